//! Two nodes on a bad network.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use agentdsl::prelude::*;
use agentdsl::udp;
use tokio::net::UdpSocket;

use super::market::Orders;
use super::rig::{ANY_PORT, Host, eventually};

const CHANCE: f64 = 0.3;

#[derive(Debug, Default)]
struct Harm {
    arrived: AtomicUsize,
    lost: AtomicUsize,
    duplicated: AtomicUsize,
    overtaken: AtomicUsize,
}

/// Passes what each of two addresses sends it to the other, badly.
async fn relay(socket: UdpSocket, ends: [SocketAddr; 2], seed: u64, harm: Arc<Harm>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut befalls = |count: &AtomicUsize| {
        let it_does = rng.f64() < CHANCE;
        count.fetch_add(it_does.into(), Relaxed);
        it_does
    };
    let mut held = [Vec::new(), Vec::new()];
    let mut buffer = vec![0; 1 << 16];
    loop {
        let (length, source) = socket.recv_from(&mut buffer).await.unwrap();
        let to = usize::from(source == ends[0]);
        harm.arrived.fetch_add(1, Relaxed);
        if befalls(&harm.lost) {
            continue;
        }
        for _ in 0..=u8::from(befalls(&harm.duplicated)) {
            held[to].push(buffer[..length].to_vec());
            if !befalls(&harm.overtaken) {
                while let Some(newest) = held[to].pop() {
                    socket.send_to(&newest, ends[to]).await.unwrap();
                }
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn ten_thousand_enactments_complete_once_each_through_a_lossy_relay() {
    let config = udp::Config::default().back_off(millis(50), millis(200)).tries(u32::MAX);
    let (mut left, mut right) = (Host::new(config.clone()).await, Host::new(config).await);
    let (socket, harm) = (UdpSocket::bind(ANY_PORT).await.unwrap(), Arc::new(Harm::default()));
    let middle = socket.local_addr().unwrap();
    tokio::spawn(relay(socket, [left.node.address(), right.node.address()], 7, harm.clone()));
    let (buyer, mut bought) = left.buyer(left.node.at(middle));
    let (_, mut sold) = right.seller(right.node.at(middle));

    let orders = Orders::new(10_000);
    orders.place(&buyer);
    assert!(bought.sorted(10_000).await == orders.buyer_says);
    assert!(sold.sorted(10_000).await == orders.seller_says);

    // The buyer's last copies are sent while the seller is still there to take them wrongly.
    eventually(left.node.close()).await;
    left.system.shutdown().await;
    right.system.shutdown().await;
    for lines in [&mut bought, &mut sold, &mut left.reports, &mut right.reports] {
        assert_eq!(lines.so_far(), [""; 0]);
    }
    println!("{harm:?}");
    assert!(
        [&harm.lost, &harm.duplicated, &harm.overtaken].iter().all(|it| it.load(Relaxed) > 500)
    );
}
