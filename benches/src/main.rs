//! Times agentdsl beside its peers, and checks every result.
//!
//! Each family of workloads gives a list of [`Row`](row::Row)s. To add a row, add it to its
//! family's `rows`; to add a family, add its `rows` to the list in [`compare`].

mod behaviours;
mod builds;
mod harness;
mod memory;
mod messages;
mod options;
mod reasoning;
mod row;
mod runtime;
mod size;
mod solo;
mod table;

use std::io;
use std::process::ExitCode;

use crate::options::{Options, Request, USAGE};

fn main() -> io::Result<ExitCode> {
    match Request::parse(std::env::args().skip(1)) {
        Ok(Request::Compare(options)) => compare(&options)?,
        Ok(Request::Weigh { library, agents }) => println!("{}", memory::weigh(&library, agents)),
        Ok(Request::Help) => println!("{USAGE}"),
        Err(mistake) => {
            eprintln!("error: {mistake}\n\n{USAGE}");
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn compare(options: &Options) -> io::Result<()> {
    let families = [messages::rows, memory::rows, reasoning::rows, behaviours::rows, builds::rows];
    let rows: Vec<_> = families.iter().flat_map(|rows| rows(options.size)).collect();
    let lines = harness::measure(&rows, options);
    if lines.is_empty() {
        return Err(io::Error::other("no workload's name matches the filter"));
    }
    let write = if options.tsv { table::write_tsv } else { table::write_aligned };
    write(&lines, &mut io::stdout().lock())
}
