//! What tracing costs: one optimised program, built with the hooks and without them.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;

use super::package::{Dependencies, Package, run};
use crate::row::{Row, Target};

const PROGRAM: &str = include_str!("../../programs/errands.rs");

pub fn rows() -> [Row; 2] {
    let built = |flags: &'static str| {
        Rc::new(LazyCell::new(move || {
            let package = Package::new(Dependencies::Ours);
            (package.build_optimised("errands", PROGRAM, flags), package)
        }))
    };
    let (with_hooks, without) = (built(""), built("--cfg agentdsl_untraced"));
    let trial = |program: Rc<LazyCell<(PathBuf, Package), _>>, arguments: &'static [&str]| {
        move || run(Command::new(&program.0).args(arguments)).trim().parse().expect("a time")
    };
    [
        Row::new("trace/nobody_listens", Target::Ratio(0.9), trial(with_hooks.clone(), &[]))
            .beside("hooks compiled out", trial(without, &[])),
        Row::new("trace/one_listener", Target::LEVEL, trial(with_hooks, &["listen"])),
    ]
}
