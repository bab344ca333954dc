//! Prints the results, for people or for programs.

use std::io::{self, Write};
use std::{array, iter};

use crate::harness::{Cost, Line};
use crate::row::Unit;

const HEADINGS: [&str; 6] = ["workload", "ours", "peer", "theirs", "ratio", "target"];

/// Tab-separated columns of bare numbers.
pub fn write_tsv(lines: &[Line], out: &mut dyn Write) -> io::Result<()> {
    let table = cells(lines, |cost| format!("{:.2}", cost.amount), |ratio| format!("{ratio:.3}"));
    table.iter().try_for_each(|cells| writeln!(out, "{}", cells.join("\t")))
}

/// Aligned columns with units, and a mark on each line that is short of its target.
pub fn write_aligned(lines: &[Line], out: &mut dyn Write) -> io::Result<()> {
    let table = cells(lines, with_unit, |ratio| format!("{ratio:.2}x"));
    let [w0, w1, w2, w3, w4, w5] = array::from_fn(|column| {
        table.iter().map(|cells| cells[column].chars().count()).max().unwrap_or_default()
    });
    let marks = lines.iter().map(|line| if line.ratio < line.target { "  short" } else { "" });
    for (cells, mark) in iter::zip(table, iter::once("").chain(marks)) {
        let [workload, ours, peer, theirs, ratio, target] = cells;
        writeln!(
            out,
            "{workload:w0$}  {ours:>w1$}  {peer:w2$}  {theirs:>w3$}  {ratio:>w4$}  {target:>w5$}{mark}"
        )?;
    }
    Ok(())
}

fn cells(lines: &[Line], cost: fn(Cost) -> String, ratio: fn(f64) -> String) -> Vec<[String; 6]> {
    let body = lines.iter().map(|line| {
        [
            Some(line.workload.clone()),
            line.ours.map(cost),
            line.peer.map(str::to_owned),
            line.theirs.map(cost),
            line.ratio.map(ratio),
            line.target.map(ratio),
        ]
        .map(Option::unwrap_or_default)
    });
    iter::once(HEADINGS.map(str::to_owned)).chain(body).collect()
}

fn with_unit(Cost { amount, unit }: Cost) -> String {
    match unit {
        Unit::Bytes => format!("{amount:.0} B"),
        Unit::Nanoseconds => match amount {
            ..1e4 => format!("{amount:.1} ns"),
            ..1e7 => format!("{:.1} µs", amount / 1e3),
            ..1e9 => format!("{:.1} ms", amount / 1e6),
            _ => format!("{:.2} s", amount / 1e9),
        },
    }
}
