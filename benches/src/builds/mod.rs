//! How long `cargo build` takes on generated packages. One operation is one debug build.

mod corpus;
mod package;
mod programs;
mod protocols;
mod tracing;

use std::cell::{Cell, LazyCell};
use std::path::PathBuf;
use std::rc::Rc;

use self::package::{Dependencies, Package};
use crate::row::{Row, Target, nanos_each};
use crate::size::Size;

const SECOND: f64 = 1e9;

/// The package that all the rebuilds share. Its dependencies are built when a row first needs them.
type Warm = Rc<LazyCell<Package>>;

pub fn rows(size: Size) -> Vec<Row> {
    if size == Size::Smoke {
        return Vec::new();
    }
    let warm: Warm = Rc::new(LazyCell::new(|| Package::new(Dependencies::Ours)));
    let plans = |count| rebuild(&warm, format!("plans_{count}"), programs::agent_with_plans(count));
    let verify = |name: &str, protocol| {
        let trial = rebuild(&warm, name.to_owned(), programs::declaring(protocol));
        Row::new(format!("verify/{name}"), Target::LEVEL, trial).beside("one second", || SECOND)
    };
    let mut rows = vec![
        Row::new("build/edit_100_plans", Target::Ratio(1.0 / 3.0), plans(100))
            .beside("one plan", plans(1)),
        Row::new("build/cold", Target::Ratio(1.0 / 1.25), || {
            cold(Dependencies::Ours, programs::FIRST_AGENT)
        })
        .beside("actix", || cold(Dependencies::Actix, programs::FIRST_ACTOR))
        .slow(),
        verify("chain_160", protocols::chain(160)),
        verify("fan_out_80", protocols::fan_out(80)),
        verify("choices_30", protocols::choices(30)),
    ];
    rows.extend(tracing::rows());
    rows.extend(corpus::sound_files().map(|files| {
        Row::new("verify/corpus_slowest", Target::LEVEL, move || slowest(&warm, &files))
            .beside("one second", || SECOND)
            .slow()
    }));
    rows
}

/// The longest build of a program that includes one of these files.
fn slowest(package: &Package, files: &[PathBuf]) -> f64 {
    let program = |file| programs::declaring(format!("include {file:?};"));
    package.build("corpus", &program(&files[0]), 0);
    let builds = files.iter().map(|file| package.build("corpus", &program(file), 1));
    nanos_each(builds.max().expect("the corpus has files"), 1)
}

fn cold(dependencies: Dependencies, program: &str) -> f64 {
    nanos_each(Package::new(dependencies).build("hello", program, 0), 1)
}

/// A trial that edits a program which has been built before, and times building it again.
fn rebuild(package: &Warm, name: String, program: String) -> impl Fn() -> f64 + use<> {
    let (package, edits) = (package.clone(), Cell::new(0));
    move || {
        if edits.get() == 0 {
            package.build(&name, &program, 0);
        }
        edits.update(|edits| edits + 1);
        nanos_each(package.build(&name, &program, edits.get()), 1)
    }
}
