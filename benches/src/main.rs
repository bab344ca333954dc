//! Times agentdsl beside its peers, and checks every result.
//!
//! Each family of workloads gives a list of [`Row`](row::Row)s. To add a row, add it to its
//! family's `rows`; to add a family, add its `rows` to the list in [`compare`].

mod behaviours;
mod builds;
mod harness;
mod http;
mod memory;
mod messages;
mod nats;
mod navigation;
mod options;
mod protocols;
mod reasoning;
mod row;
mod runtime;
mod size;
mod solo;
mod table;
mod xmpp;

use std::error::Error;
use std::io;
use std::process::ExitCode;

use crate::options::{Options, Request, USAGE};

fn main() -> ExitCode {
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn serve() -> Result<(), Box<dyn Error>> {
    let request = Request::parse(std::env::args().skip(1));
    match request.map_err(|mistake| format!("{mistake}\n\n{USAGE}"))? {
        Request::Compare(options) => compare(&options)?,
        Request::Weigh { library, agents } => println!("{}", memory::weigh(&library, agents)),
        Request::Help => println!("{USAGE}"),
    }
    Ok(())
}

fn compare(options: &Options) -> io::Result<()> {
    let families = [
        messages::rows,
        memory::rows,
        reasoning::rows,
        behaviours::rows,
        protocols::rows,
        navigation::rows,
        xmpp::rows,
        http::rows,
        nats::rows,
        builds::rows,
    ];
    let rows: Vec<_> = families.iter().flat_map(|rows| rows(options.size)).collect();
    let lines = harness::measure(&rows, options);
    if lines.is_empty() {
        return Err(io::Error::other("no workload's name matches the filter"));
    }
    let write = if options.tsv { table::write_tsv } else { table::write_aligned };
    write(&lines, &mut io::stdout().lock())
}
