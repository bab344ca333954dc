//! Against the real Python adapter. `AGENTDSL_PYTHON` names an interpreter that has `bspl` 1.1.0.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::{Child, Command, Stdio};

use agentdsl::udp;

use super::market::Orders;
use super::rig::{Host, Lines};

/// Python never resends, so a burst has to fit in a socket's buffer.
const PURCHASES: usize = 60;

struct Python {
    process: Child,
    address: SocketAddr,
    says: Lines,
}

impl Python {
    async fn start(role: &str, other: &Host, items: &[String]) -> Self {
        let interpreter = std::env::var_os("AGENTDSL_PYTHON")
            .expect("set AGENTDSL_PYTHON to the path that `.ci/python` prints");
        let mut process = Command::new(interpreter)
            .args(["-X", "utf8"])
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/udp/python/trader.py"))
            .args([role, &other.node.address().port().to_string()])
            .args(items)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("AGENTDSL_PYTHON should name an interpreter");
        let (output, (log, says)) = (process.stdout.take().unwrap(), Lines::new());
        std::thread::spawn(move || {
            BufReader::new(output).lines().for_each(|it| log.say(it.unwrap()))
        });
        let mut python = Self { process, address: (Ipv4Addr::LOCALHOST, 0).into(), says };
        let port = python.says.next().await.parse().unwrap();
        python.address.set_port(port);
        python
    }

    fn begin(&mut self) {
        writeln!(self.process.stdin.as_mut().unwrap()).unwrap();
    }

    /// Ends its input, and so the process, and gives what it wrote to standard error.
    fn complaints(&mut self) -> String {
        drop(self.process.stdin.take());
        let mut complaints = String::new();
        if let Some(mut stderr) = self.process.stderr.take() {
            stderr.read_to_string(&mut complaints).unwrap();
        }
        complaints
    }

    fn finish(mut self) {
        assert_eq!(self.complaints(), "");
        assert!(self.process.wait().unwrap().success());
        assert_eq!(self.says.so_far(), [""; 0]);
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        self.process.kill().ok();
        eprint!("{}", self.complaints());
        self.process.wait().ok();
    }
}

#[tokio::test]
#[ignore = "needs Python with bspl"]
async fn a_rust_buyer_buys_from_a_python_seller() {
    let (host, orders) = (Host::new(udp::Config::default()).await, Orders::new(PURCHASES));
    let mut seller = Python::start("Seller", &host, &[]).await;
    let (buyer, mut bought) = host.buyer(host.node.at(seller.address));

    orders.place(&buyer);
    assert_eq!(bought.sorted(PURCHASES).await, orders.buyer_says);
    assert_eq!(seller.says.sorted(PURCHASES).await, orders.seller_says);
    host.finish().await;
    seller.finish();
}

#[tokio::test]
#[ignore = "needs Python with bspl"]
async fn a_python_buyer_buys_from_a_rust_seller() {
    let (host, orders) = (Host::new(udp::Config::default()).await, Orders::new(PURCHASES));
    let mut buyer = Python::start("Buyer", &host, &orders.items).await;
    let (_, mut sold) = host.seller(host.node.at(buyer.address));

    buyer.begin();
    assert_eq!(buyer.says.sorted(PURCHASES).await, orders.buyer_says);
    assert_eq!(sold.sorted(PURCHASES).await, orders.seller_says);
    host.finish().await;
    buyer.finish();
}
