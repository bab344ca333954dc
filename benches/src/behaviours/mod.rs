//! State machines beside statig, and behaviour trees beside bonsai-bt.

mod fsm;
mod tree;

use crate::row::Row;
use crate::size::Size;

pub fn rows(size: Size) -> Vec<Row> {
    vec![fsm::row(size), tree::row(size)]
}
