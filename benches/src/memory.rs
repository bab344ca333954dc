//! The resident memory of idle agents. Each figure comes from a new process, because an allocator
//! that has freed memory reuses it without growing.

use std::process::{Command, Stdio};
use std::{env, fs};

use crate::messages::libraries::{Actix, Library, Ours};
use crate::messages::workloads::School;
use crate::options::WEIGH;
use crate::row::{Row, Target};
use crate::size::Size;

const OURS: &str = "agentdsl";
const ACTIX: &str = "actix";

pub fn rows(size: Size) -> Vec<Row> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let row = |name, agents| {
        Row::new(name, Target::Ratio(2.0), move || weigh_in_child(OURS, agents))
            .beside(ACTIX, move || weigh_in_child(ACTIX, agents))
            .in_bytes()
    };
    vec![row("memory/idle", size.of(100_000)), row("memory/million", size.fixed(1_000_000)).slow()]
}

fn weigh_in_child(library: &str, agents: u64) -> f64 {
    let output = Command::new(env::current_exe().expect("the path of this program"))
        .args([WEIGH, library, &agents.to_string()])
        .stderr(Stdio::inherit())
        .output()
        .expect("this program should start");
    assert!(output.status.success(), "weighing {library} failed: {}", output.status);
    String::from_utf8_lossy(&output.stdout).trim().parse().expect("a number of bytes")
}

/// The bytes by which this process grows for each agent, its address included.
pub fn weigh(library: &str, agents: u64) -> f64 {
    match library {
        OURS => growth(&mut Ours::system(1), agents),
        ACTIX => growth(&mut Actix::start(1), agents),
        _ => panic!("there is no library named `{library}`"),
    }
}

fn growth(library: &mut impl Library, agents: u64) -> f64 {
    let school = School::new(library);
    let before = resident_bytes();
    school.spawn(library, agents);
    let after = resident_bytes();
    school.call_roll(library, agents);
    (after - before) / agents as f64
}

/// Leaves out pages that belong to files, which are the program's code.
fn resident_bytes() -> f64 {
    let status = fs::read_to_string("/proc/self/status").expect("the status of this process");
    let field = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB"));
    field.and_then(|kib| kib.trim().parse::<f64>().ok()).expect("a resident size") * 1024.0
}
