//! The task that owns a node's socket. Nothing else here does I/O.

use std::io::ErrorKind;
use std::sync::Arc;

use tokio::net::UdpSocket;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::inbound;
use super::node::Exchange;
use crate::complaints::Complaints;

/// How many datagrams are read before it is the turn of sending, so that a flood cannot stop that.
const BATCH: usize = 64;

pub(super) struct Pump {
    socket: UdpSocket,
    exchange: Arc<Exchange>,
    complaints: Complaints,
    /// Dropped last, which tells `Node::close` that the rest has been.
    _alive: watch::Sender<()>,
}

impl Pump {
    pub(super) fn new(
        socket: UdpSocket,
        exchange: Arc<Exchange>,
        alive: watch::Sender<()>,
    ) -> Self {
        Self { socket, complaints: Complaints::new(exchange.me.clone()), exchange, _alive: alive }
    }

    pub(super) async fn run(mut self) {
        let mut buffer = vec![0; usize::from(u16::MAX)];
        loop {
            let next_resend = self.send().await;
            if self.exchange.is_closing() && self.exchange.links().iter().all(|it| it.is_idle()) {
                return;
            }
            let alarm = next_resend.into_iter().chain(self.complaints.next_due()).min();
            tokio::select! {
                _ = self.socket.readable() => {}
                () = self.exchange.stir.notified() => {}
                () = sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => {}
            }
            self.receive(&mut buffer);
            // The agents answer meanwhile, so their messages share datagrams with the receipts.
            tokio::task::yield_now().await;
        }
    }

    /// Sends what is due, and says when more will be.
    async fn send(&mut self) -> Option<Instant> {
        let (now, links) = (Instant::now(), self.exchange.links());
        for link in &links {
            for datagram in link.transmit(now).0 {
                if let Err(why) = self.socket.send_to(&datagram, link.address).await {
                    let address = link.address;
                    self.complaints.make(now, format_args!("could not send to {address}: {why}"));
                }
            }
        }
        links.iter().filter_map(|link| link.next_due()).min()
    }

    fn receive(&mut self, buffer: &mut [u8]) {
        let Self { socket, exchange, complaints, .. } = self;
        let now = Instant::now();
        complaints.catch_up(now);
        for _ in 0..BATCH {
            match socket.try_recv_from(buffer) {
                Ok((length, source)) => {
                    inbound::receive(exchange, &buffer[..length], source, |why| {
                        complaints.make(now, format_args!("refused what {source} sent: {why}"));
                    });
                }
                Err(why) if why.kind() == ErrorKind::WouldBlock => return,
                // This is how Windows says that an earlier datagram found nobody listening.
                Err(why) if why.kind() == ErrorKind::ConnectionReset => {}
                Err(why) => complaints.make(now, format_args!("could not receive: {why}")),
            }
        }
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        self.exchange.close();
        self.exchange.links().iter().for_each(|link| link.abandon());
    }
}
