//! Real regions, against which to check the reasoning: sets of cells in a row of seven.

use agentdsl::vesna::Relation::{self, Dc, Ec, Eq, Ntpp, Ntppi, Po, Tpp, Tppi};

pub const REGIONS: std::ops::Range<u8> = 1..1 << 7;

pub fn relation(a: u8, b: u8) -> Relation {
    let widened = |cells: u8| (cells | cells << 1 | cells >> 1) & (REGIONS.end - 1);
    let is_in = |part: u8, whole: u8| part & !whole == 0;
    let tests = [
        (a == b, Eq),
        (is_in(widened(a), b), Ntpp),
        (is_in(widened(b), a), Ntppi),
        (is_in(a, b), Tpp),
        (is_in(b, a), Tppi),
        (a & b != 0, Po),
        (widened(a) & b != 0, Ec),
    ];
    tests.into_iter().find(|(holds, _)| *holds).map_or(Dc, |(_, relation)| relation)
}
