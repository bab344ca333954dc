//! Goals that call themselves. One operation is one goal.

use std::future::ready;
use std::hint::black_box;

use agentdsl::prelude::*;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{BY_HAND, NEAR_HAND_WRITTEN};
use crate::row::{Row, time};
use crate::size::Size;
use crate::solo::Solo;

const FIB_OF: u64 = 22;
const FIB_VALUE: u64 = 17_711;
const FIB_CALLS: u64 = 57_313;

pub fn rows(size: Size) -> Vec<Row> {
    let (steps, repeats) = (size.of(5_000_000), size.of(20));
    let sum = (steps, (1..=steps).sum());
    let fibs = (repeats * FIB_CALLS, repeats * FIB_VALUE);
    vec![
        row("tail_goal", sum, move |it| it.ask(SumTo(steps)), move || sum_to(steps)),
        row("fib", fibs, move |it| it.ask(Fibs(repeats)), move || repeat(repeats, fib)),
        row(
            "fib_awaiting",
            fibs,
            move |it| it.ask(AwaitingFibs(repeats)),
            move || repeat(repeats, |n| awaiting_fib(n).now_or_never().expect("nothing waits")),
        ),
    ]
}

fn row(
    name: &str,
    (goals, expected): (u64, u64),
    ours: impl Fn(&mut Solo<Counter>) -> u64 + 'static,
    by_hand: impl Fn() -> u64 + 'static,
) -> Row {
    let ours = move || {
        let mut counter = Solo::new(Counter::new());
        time(goals, expected, || ours(&mut counter))
    };
    Row::new(format!("reasoning/{name}"), NEAR_HAND_WRITTEN, ours)
        .beside(BY_HAND, move || time(goals, expected, &by_hand))
}

struct SumTo(u64);
struct Fibs(u64);
struct AwaitingFibs(u64);

agent! {
    struct Counter;

    goal sum(left: u64, total: u64) -> u64;
    goal fib(n: u64) -> u64;
    goal awaiting_fib(n: u64) -> u64;

    +!sum(0, total) => total,
    +!sum(left, total) => {
        let total = total + black_box(left);
        !sum(left - 1, total)
    }

    +!fib(n @ 0..2) => black_box(n),
    +!fib(n) => {
        let a = !fib(n - 1);
        let b = !fib(n - 2);
        a + b
    }

    // The await at the leaves makes every level a goal that can wait.
    +!awaiting_fib(n @ 0..2) => ready(black_box(n)).await,
    +!awaiting_fib(n) => {
        let a = !awaiting_fib(n - 1);
        let b = !awaiting_fib(n - 2);
        a + b
    }

    on SumTo(last) -> u64 => !sum(last, 0),
    on Fibs(repeats) -> u64 => {
        let mut total = 0;
        for _ in 0..repeats {
            let value = !fib(black_box(FIB_OF));
            total += value;
        }
        total
    }
    on AwaitingFibs(repeats) -> u64 => {
        let mut total = 0;
        for _ in 0..repeats {
            let value = !awaiting_fib(black_box(FIB_OF));
            total += value;
        }
        total
    }
}

/// By hand, a tail call is a loop.
fn sum_to(last: u64) -> u64 {
    (1..last + 1).rev().map(black_box).sum()
}

fn repeat(repeats: u64, fib: impl Fn(u64) -> u64) -> u64 {
    (0..repeats).map(|_| fib(black_box(FIB_OF))).sum()
}

fn fib(n: u64) -> u64 {
    if n < 2 { black_box(n) } else { fib(n - 1) + fib(n - 2) }
}

fn awaiting_fib(n: u64) -> BoxFuture<'static, u64> {
    Box::pin(async move {
        if n < 2 {
            ready(black_box(n)).await
        } else {
            awaiting_fib(n - 1).await + awaiting_fib(n - 2).await
        }
    })
}
