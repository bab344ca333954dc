//! The example, in its three processes.

use std::io::read_to_string;
use std::process::{Child, Command, Stdio};

use super::rig::{stored, until};
use super::server::{JETSTREAM, Server};
use crate::package::{ROOT, check_market_account};

fn cargo(verb: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args([verb, "--quiet", "--all-features", "--example", "market_nats"]).current_dir(ROOT);
    // Build scripts watch these, and would have their crates built again.
    let is_of_this_package =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(is_of_this_package) {
            command.env_remove(name);
        }
    }
    command
}

struct Part(Child);

impl Drop for Part {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn the_market_runs_in_three_processes_in_any_order() {
    assert!(cargo("build").status().unwrap().success());
    let server = Server::start(JETSTREAM);
    for order in [["buyers", "shops", "courier"], ["courier", "shops", "buyers"]] {
        let mut account = String::new();
        let start = |part| {
            let mut command = cargo("run");
            command.args(["--", part, &server.url()]).stdout(Stdio::piped()).stderr(Stdio::piped());
            Part(command.spawn().unwrap())
        };
        for Part(part) in &mut order.map(start) {
            until(async || part.try_wait().unwrap().is_some()).await;
            let reports = read_to_string(part.stderr.take().unwrap()).unwrap();
            assert!(part.wait().unwrap().success() && reports.is_empty(), "{reports}");
            account += &read_to_string(part.stdout.take().unwrap()).unwrap();
        }
        check_market_account(&account);
        assert!(account.contains("brings kettle to buyers/ann"), "{account}");
        stored(&server, 0).await;
    }
}
