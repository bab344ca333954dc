//! Tests that build a crate of their own, most of them around protocols that others wrote.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use crate::package::{Package, ROOT};

fn shared(path: &str) -> PathBuf {
    let path = Path::new(ROOT).join("../shared/bspl").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

fn purchase(name: &str) -> Package {
    let package = Package::new(name, include_str!("programs/purchase.rs"));
    let protocol = fs::read(shared("corpus/scenarios/purchase/purchase.bspl")).unwrap();
    package.write("purchase.bspl", protocol);
    package
}

#[test]
#[ignore = "needs the corpus in ../shared/bspl, beside the repository"]
fn the_corpus_purchase_protocol_is_enacted_unchanged_on_both_drivers() {
    let package = purchase("purchase");
    for driver in ["sim", "system"] {
        let output = package.cargo(&format!("run -- {driver} 2000 1"));
        assert_eq!(output, "1000 delivered, 1000 rejected, [0, 0, 0] kept\n", "on {driver}");
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the corpus in ../shared/bspl, beside the repository, and a release build"]
fn memory_stays_flat_over_five_million_purchases() {
    let output = purchase("memory").cargo("run --release -- system 1000000 5 memory");
    println!("{output}");
    assert!(output.contains("2500000 delivered, 2500000 rejected, [0, 0, 0] kept\n"));
    let resident =
        output.lines().filter_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    let kilobytes: Vec<u64> = resident.map(|it| it.trim().parse().unwrap()).collect();
    let [first, _, _, _, last] = kilobytes[..] else { panic!("one reading for each million") };
    // That is one byte for each later enactment.
    assert!(last <= first + 4000, "it grew from {first} kB to {last} kB");
}

#[test]
#[ignore = "needs the corpus and its verdicts in ../shared/bspl, beside the repository"]
fn every_safe_and_live_protocol_of_the_corpus_compiles_with_no_warning() {
    let table = fs::read_to_string(shared("verdicts.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    let mut main = "//! The corpus.\n#![deny(warnings, missing_docs)]\nfn main() {}\n".to_owned();
    let mut sound = 0;
    for (number, file) in rows.chunk_by(|a, b| a[0] == b[0]).enumerate() {
        // A note may correct the verdict in its column.
        let holds = |row: &Vec<&str>, column: usize, property: &str| {
            let is_corrected = row[6].starts_with("WRONG") || row[6].starts_with("DOUBTFUL");
            let says = |value| is_corrected && row[6].contains(&format!("{property}={value}"));
            says(true) || (row[column] == "true" && !says(false))
        };
        let count =
            file.iter().filter(|row| holds(row, 3, "safe") && holds(row, 4, "live")).count();
        if count == 0 {
            continue;
        }
        sound += count;
        let waived = [(3, "safe"), (4, "live")].into_iter();
        let waived = waived.filter(|(at, it)| !file.iter().all(|row| holds(row, *at, it)));
        let allow: String = waived.map(|(_, it)| format!("#[allow(not_{it})] ")).collect();
        let path = shared("corpus").join(file[0][0]);
        let include = format!("agentdsl::protocol! {{ {allow} pub include {path:?}; }}");
        writeln!(main, "/// One file.\npub mod file_{number} {{ {include} }}").unwrap();
    }
    println!("{sound} protocols");
    assert!(sound > 50);
    Package::new("corpus", &main).cargo("check");
}

#[test]
#[ignore = "builds a crate"]
fn a_change_to_an_included_file_causes_a_rebuild() {
    let main = r#"
        agentdsl::protocol! { include "ping.bspl"; }
        fn main() {
            let space = agentdsl::Space::<ping::Protocol>::new("empty");
            print!("{}", space.open().unwrap_err());
        }
    "#;
    let package = Package::new("rebuild", main);
    for role in ["First", "Second"] {
        let text =
            format!("Ping {{ roles {role}, B parameters out id key {role} -> B: ping[out id] }}");
        package.write("ping.bspl", text);
        let output = package.cargo("run");
        assert!(output.starts_with(&format!("the role `{role}` needs")), "{output}");
    }
}
