//! One operation is a goal that chooses among 100 plans, by its argument and a belief.

use std::hint::black_box;

use agentdsl::prelude::*;

use super::{BY_HAND, NEAR_HAND_WRITTEN};
use crate::row::{Row, time};
use crate::size::Size;
use crate::solo::Solo;

const PLANS: u64 = 100;

/// Asks for the sum of this many choices, which take each plan in turn.
struct Choose(u64);

pub fn rows(size: Size) -> Vec<Row> {
    let choices = size.of(2_000_000);
    let expected = (0..choices).map(|turn| turn % PLANS).sum();
    let ours = move || {
        let mut dispatcher = Solo::new(Dispatcher::new());
        time(choices, expected, || dispatcher.ask(Choose(choices)))
    };
    let by_hand = move || {
        let on_duty = black_box(true);
        let choose = |turn| handle(black_box(turn % PLANS), on_duty).expect("a plan");
        time(choices, expected, || (0..choices).map(choose).sum())
    };
    vec![Row::new("reasoning/choice_of_100", NEAR_HAND_WRITTEN, ours).beside(BY_HAND, by_hand)]
}

macro_rules! plans {
    ($($code:tt)*) => {
        agent! {
            struct Dispatcher;

            belief on_duty = true;
            goal handle(code: u64) -> u64;

            $(+!handle($code) if on_duty => black_box($code),)*

            on Choose(choices) -> u64 => {
                let mut total = 0;
                for turn in 0..choices {
                    let chosen = !handle(black_box(turn % PLANS));
                    total += chosen;
                }
                total
            }
        }

        fn handle(code: u64, on_duty: bool) -> Option<u64> {
            match code {
                $($code if on_duty => Some(black_box($code)),)*
                _ => None,
            }
        }
    };
}

plans! {
     0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19
    20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
    40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59
    60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79
    80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99
}
