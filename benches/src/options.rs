//! The command line.

use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::size::Size;

pub const USAGE: &str = "\
Usage: agentdsl-benches [OPTIONS] [FILTER]...

Runs the workloads whose names contain any FILTER, or all of them.

  --tsv             Print tab-separated columns, in nanoseconds and bytes
  --all-peers       Print a row for each peer, not only for the fastest
  --only-ours       Run no peers, for profiling
  --runs N          Take the median of N runs [default: 5]
  --scale 1|10|100  Set the size of the workloads [default: 10]
  --smoke           Check every result once, at tiny sizes and without timing builds";

/// The flag with which the benchmark starts itself to measure memory.
pub const WEIGH: &str = "--weigh";

pub enum Request {
    Compare(Options),
    Weigh { library: String, agents: u64 },
    Help,
}

pub struct Options {
    pub filters: Vec<String>,
    pub tsv: bool,
    pub all_peers: bool,
    pub only_ours: bool,
    pub runs: usize,
    pub size: Size,
}

impl Request {
    pub fn parse(mut args: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Options::default();
        while let Some(arg) = args.next() {
            match arg.as_str() {
                "--tsv" => options.tsv = true,
                "--all-peers" => options.all_peers = true,
                "--only-ours" => options.only_ours = true,
                "--runs" => options.runs = value::<NonZeroUsize>(&arg, args.next())?.get(),
                "--scale" => options.size = value(&arg, args.next())?,
                "--smoke" => (options.size, options.runs) = (Size::Smoke, 1),
                "--help" | "-h" => return Ok(Self::Help),
                WEIGH => {
                    let library = value(&arg, args.next())?;
                    return Ok(Self::Weigh { library, agents: value(&arg, args.next())? });
                }
                _ if arg.starts_with('-') => return Err(format!("there is no option `{arg}`")),
                _ => options.filters.push(arg),
            }
        }
        Ok(Self::Compare(options))
    }
}

fn value<T: FromStr>(flag: &str, text: Option<String>) -> Result<T, String> {
    let text = text.ok_or_else(|| format!("`{flag}` needs a value"))?;
    text.parse().map_err(|_| format!("`{flag}` cannot be `{text}`"))
}

impl Options {
    pub fn selects(&self, workload: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| workload.contains(filter))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            filters: Vec::new(),
            tsv: false,
            all_peers: false,
            only_ours: false,
            runs: 5,
            size: Size::Standard,
        }
    }
}
