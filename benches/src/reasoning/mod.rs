//! Goals, beliefs and rules, beside the same logic by hand and beside ascent.

mod choice;
mod closure;
mod join;
mod key;
mod recursion;
mod update;

use crate::row::{Row, Target};
use crate::size::Size;

const BY_HAND: &str = "by hand";

/// Twice the time of the code by hand, or 10 ns a step if that is more.
const NEAR_HAND_WRITTEN: Target = Target::RatioOrCost { ratio: 0.5, allowance: 10.0 };

pub fn rows(size: Size) -> Vec<Row> {
    let families = [recursion::rows, update::rows, join::rows, choice::rows, closure::rows];
    families.iter().flat_map(|rows| rows(size)).collect()
}
