//! A body in an engine, reached over a WebSocket.

mod address;
mod link;
mod wire;

use tokio::sync::{mpsc, oneshot};

pub use self::address::{Address, AddressError};
use self::link::{Link, News, Outgoing};
use super::{BodyError, Motor};
use crate::secs;
use crate::show::opaque_debug;

crate::agent! {
    /// A body in an engine that speaks VEsNA's protocol, such as a scene in Godot. It needs a
    /// `System`, on a runtime whose I/O is enabled.
    ///
    /// It connects when it gets a mind or an action, keeps trying until the engine is there, and
    /// connects again whenever the link drops.
    pub struct RemoteBody {
        address: Address,
        link: Option<Link> = None,
        outbox: Option<mpsc::UnboundedSender<Outgoing>> = None,
    }

    include Motor;

    start => self.link_down(format!("{} has not answered", self.address)),
    stop => if let Some(link) = self.link.take() {
        _ = link.close().within(secs(1)).await;
    },

    +in_use => self.link = Some(Link::open(self.address.clone(), self.addr())?),

    on News::Up(outbox) => {
        self.outbox = Some(outbox);
        self.link_up();
    }
    on News::Down(why) => {
        self.outbox = None;
        self.link_down(why);
    }

    +!begin(action) => {
        let sender = self.motor.mind().unwrap_or_else(|| self.addr().peer());
        let (written, confirmed) = oneshot::channel();
        let frame = Outgoing { text: wire::encode(sender.name(), &action), written };
        // If the link has just dropped then so is the frame, which ends the wait.
        _ = self.outbox.as_ref().map(|outbox| outbox.send(frame));
        if confirmed.await.is_err() {
            fail!(BodyError::LinkLost(format!("could not write to {}", self.address)));
        }
    }
}

opaque_debug!(RemoteBody);
