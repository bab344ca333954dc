//! Awkward but legal Rust means in a plan what it means anywhere else.

#![allow(
    clippy::needless_bool,
    clippy::nonminimal_bool,
    clippy::redundant_comparisons,
    clippy::single_element_loop,
    clippy::useless_vec,
    reason = "the code is awkward on purpose"
)]

use std::collections::HashMap;

use agentdsl::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    x: i32,
    y: i32,
}

struct Case(&'static str);

enum Shape {
    Dot { at: i32 },
    Ring { at: i32 },
    Blank,
}

type First<A, B> = <(A, B) as Pair<A, B>>::First;

trait Pair<A, B> {
    type First;
    const SIZE: i32 = 2;
}

impl<A, B> Pair<A, B> for (A, B) {
    type First = A;
}

/// Each case is a plan, in an agent with a few things to use, and what it gives.
macro_rules! cases {
    ($($name:ident == $expected:literal [$($body:tt)*])*) => {
        agent! {
            struct Awkward { base: i32 = 10, list: Vec<i32> = vec![1, 2, 3], map: HashMap<u8, u8> = HashMap::<u8, u8>::new() }

            belief mark(i32);
            goal slow(n: i32) -> i32;
            +!slow(n) => { self.sleep(secs(1)).await; n }

            $(on Case(stringify!($name)) -> i32 => $($body)*,)*

            const ORIGIN: Point = Point { x: 0, y: 0 };

            fn marks<F: Fn(i32) -> i32>(&self, map: F) -> i32 {
                query!(n if mark(n)).map(map).sum()
            }
        }

        $(
            #[test]
            fn $name() {
                let mut sim = Sim::new(0);
                let agent = sim.spawn("awkward", Awkward::new()).unwrap();
                let answer = sim.block_on(agent.ask(Case(stringify!($name))));
                assert_eq!(answer.unwrap().unwrap(), $expected);
            }
        )*
    };
}

cases! {
    closures_keep_their_own_returns == 26 [{
        let add = |a: i32, b| -> Result<i32, String> { if a < 0 { return Err("no".into()); } Ok(a + b + self.base) };
        let first = add(1, 2).unwrap_or_else(|_| self.base);
        let parse = |text: &str| Some(text.parse::<i32>().ok()? + 1);
        let either = || false || self.base | 1 == 11;
        let total = first + parse("2").unwrap_or(0) + i32::from(either()) * self.base;
        self.sleep(secs(1)).await;
        total
    }]
    a_typed_closure_has_commas_of_its_own == 3 [
        Some(3).map(|n| -> Result<i32, String> { Ok(n) }).map_or(0, |it| it.unwrap_or(0))
    ]
    qualified_paths_and_casts_have_commas_of_their_own == 12 [
        <(u8, u8) as Pair<u8, u8>>::SIZE + self.base as First<i32, u8> + HashMap::<u8, u8>::new().len() as i32
    ]
    comparisons_and_shifts_are_not_generics == 41 [{
        +mark(if self.base < 11 && 12 > self.base { 1 } else { 2 });
        let (a, b) = (self.base << 2, self.map.len() < 1);
        match b { true => return a + self.marks(|n| n), false => self.base >> 1 }
    }]
    struct_literals_can_wait == 14 [{
        let y = 1;
        let point = Point { x: do !slow(3), y };
        let Point { x, y } = Point { y: self.base + point.y, ..point };
        if (Point { x, y }) == Self::ORIGIN { return 0; }
        x + y
    }]
    labelled_blocks_and_loops_break_with_values == 9 [{
        let first = 'found: {
            for n in self.list.clone() {
                if do !slow(n) == 2 { break 'found n; }
            }
            0
        };
        let mut n = 0;
        let second = 'outer: loop {
            'inner: while n < 100 {
                n += do !slow(1);
                if n % 2 == 0 { continue 'inner; }
                if n > 5 { break 'outer n; }
            }
            +mark(-1);
        };
        +mark(first);
        self.marks(|n| n) + second
    }]
    let_else_and_let_chains_bind == 5 [{
        let 1..=5 = !slow(4) else { return -1 };
        let Some(&last) = self.list.last() else { fail!("empty") };
        if let Point { x: 0, y } = Self::ORIGIN && let [_, second, ..] = self.list[..] && y == 0 {
            +mark(second);
        }
        +mark(last);
        self.marks(|n| n)
    }]
    braces_in_conditions_are_not_bodies == 15 [{
        for shape in [Shape::Dot { at: 1 }, Shape::Blank, Shape::Ring { at: 2 }] {
            if let Shape::Dot { at } | Shape::Ring { at } = shape { +mark(at); }
            +mark(3);
        }
        if { let n = self.base; n > 0 } && if self.base > 1 { true } else { false } { +mark(4); }
        +mark(5);
        for Point { x, .. } in [Self::ORIGIN] { +mark(x); }
        -mark(0);
        match match self.base { 10 => None::<u8>, _ => Some(1) } { None => -mark(9), Some(_) => +mark(9) }
        -mark(8);
        self.marks(|n| n)
    }]
    nested_items_are_left_alone == 22 [{
        pub(crate) struct Wrapper { n: i32 }
        trait Twice { fn once(&self) -> i32; fn twice(&self) -> i32 { if self.once() == 0 { return 0; } self.once() * 2 } }
        impl Twice for Wrapper { fn once(&self) -> i32 { self.n } }
        async fn later(n: i32) -> i32 { std::future::ready(n).await }
        const fn one(n: i32) -> i32 { if n == 0 { return 1; } n }
        mod inner { pub fn zero(n: u8) -> i32 { if n > 0 { return 0; } 1 } }
        +mark(one(0));
        const { assert!(one(0) == 1) }
        +mark(later(1).await + inner::zero(1) + 2);
        Wrapper { n: self.base - 1 }.twice() + self.marks(|n| n)
    }]
    ranges_end_anywhere == 17 [{
        let mut total = self.list[..self.list.len() - 1].iter().sum::<i32>() + self.list[1..].len() as i32;
        for n in self.base.. { if n > 10 { break; } total += n; }
        +mark(2);
        for _ in 0..self.base { total += 0; }
        total + self.marks(|n| n)
    }]
    async_blocks_keep_their_own_waits == 18 [{
        let (sleep, base) = (self.sleep(secs(1)), self.base);
        let block = async move { sleep.await; if base > 0 { return base; } 0 };
        let closure = async |n: i32| std::future::ready(n).await;
        let (a, b) = (block.await, closure(3).await);
        match async { std::future::ready(5).await }.await { 5 => a + b + 5, _ => 0 }
    }]
    macros_see_self_and_waits == 25 [{
        macro_rules! bump { ($by:expr) => { self.base += $by }; }
        +mark(1);
        bump!(1);
        std::assert! { matches!(self.list[..], [1, ..] | [_, 1, ..] if self.base > 0) }
        +mark(2);
        let copies = vec![self.achieve_slow(self.base).await?; 2];
        format!("{}", copies.iter().sum::<i32>() + self.marks(|n| n)).parse::<i32>()?
    }]
    negation_is_still_negation == -10 [{
        let (empty, base) = (self.list.is_empty(), self.base);
        let full = !empty;
        if !full || !!empty || !holds!(not mark(_)) { return !base; }
        -base
    }]
    names_of_generated_variables_are_free == 21 [{
        let (value, outcome, solutions, state, fact1, message) = (1, 2, 3, 4, 5, 6);
        defer { +mark(state); }
        +mark(fact1);
        let found: i32 = query!(n if mark(n), n > solutions, mark(fact1)).sum();
        value + outcome + solutions + state + found + message
    }]
}
