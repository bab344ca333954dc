//! Protocol roles that are played in another process.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use super::codec::{BadValue, Codec, Networked, Payload};
use super::exchange::Exchange;
use super::frame::{Enactment, Frame, Verb};
use super::network::Remote;
use super::ticket::Waiting;
use super::transport::Link;
use crate::mail::error::{Refusal, Undeliverable};
use crate::protocol::cast::{Cast, News, Packed, Port};
use crate::protocol::instance::Instance;
use crate::protocol::stage::Stage;
use crate::sync::lock;
use crate::{Casting, Failure, Peer, Role, RoleName, SpaceError};

impl<P: crate::Protocol> Casting<P> {
    /// Casts a player that is in another process, which must open a space of the same name with
    /// the same players. It will not open if the node has another space of its name.
    ///
    /// Over UDP that name is all that tells casts apart, so each role has only one player.
    pub fn cast_remote<N: RoleName<P>>(self, _role: N, remote: Remote) -> Self
    where
        P: Networked,
    {
        let one_cast = !remote.outlet.link.names_casts();
        self.cast_port(
            <N::Role>::INDEX,
            Arc::new(RemotePlayer { remote, codec: Codec::of::<P>() }),
            one_cast,
        )
    }
}

pub(crate) struct RemotePlayer {
    remote: Remote,
    codec: Codec,
}

impl RemotePlayer {
    fn behind(port: &dyn Port) -> Option<&Self> {
        (port as &dyn Any).downcast_ref()
    }

    pub(crate) fn link(&self) -> &dyn Link {
        &*self.remote.outlet.link
    }

    fn frame(&self, instance: &Instance, sender: &Peer) -> Result<Frame, String> {
        let Remote { peer, outlet } = &self.remote;
        let (exchange, schema) = (&outlet.exchange, instance.schema());
        let value = exchange
            .in_context(|| self.codec.encode(instance))
            .ok_or("the code that writes it panicked")?;
        let value = value.map_err(|why| why.to_string())?;
        let players = instance
            .cast
            .players
            .iter()
            .filter(|_| self.link().names_casts())
            .map(|it| it.port.peer());
        let address = |player| {
            exchange.address_of(&player).ok_or(format!("`{player}` has no address on this network"))
        };
        let cast = players.map(address).collect::<Result<_, _>>()?;
        let enactment =
            Enactment { space: instance.cast.space.name.clone(), cast, schema: Some(schema) };
        let frame = Frame::new(Verb::Emit, peer.name().to_owned(), schema.name, value);
        Ok(outlet.sign(Frame { enactment: Some(enactment), ..frame }, sender))
    }
}

impl Port for RemotePlayer {
    fn peer(&self) -> Peer {
        self.remote.peer()
    }

    fn enter(&self, space: &Arc<Stage>) -> Result<(), SpaceError> {
        let Exchange { spaces, me, .. } = &*self.remote.outlet.exchange;
        if spaces.serve(space) {
            Ok(())
        } else {
            Err(SpaceError::NameTaken(space.name.clone(), me.clone()))
        }
    }

    fn check_room(&self) -> Result<(), Refusal> {
        self.remote.outlet.check_room()
    }

    fn pack(&self, draft: &Instance) -> Result<Option<Packed<'_>>, Failure> {
        let Some(role) = draft.schema().sender else { return Ok(None) };
        let (sender, Remote { peer, outlet }) =
            (draft.cast.players[role].port.peer(), &self.remote);
        let frame =
            self.frame(draft, &sender).and_then(|it| outlet.check(&it, &sender).map(|()| it));
        let frame = frame.map_err(|why| Undeliverable::Unfit(why).failure(draft, peer))?;
        Ok(Some(Box::new(move |sent| {
            outlet.send(frame, sender, peer, Waiting::Role(sent.clone()))
        })))
    }

    /// Only the inputs come here, and each process gives those to its own players.
    fn deliver(&self, _: &Arc<Instance>) {}

    /// The other process has a space of its own, which tells it.
    fn notify(&self, _: News) {}
}

/// The spaces that have a player on one network, by name. Only local code adds to it.
#[derive(Default)]
pub(crate) struct Spaces(Mutex<HashMap<String, Weak<Stage>>>);

impl Spaces {
    pub(crate) fn named(&self, name: &str) -> Result<Arc<Stage>, Rejection> {
        let space = lock(&self.0).get(name).and_then(Weak::upgrade);
        space.ok_or_else(|| Rejection::UnknownSpace(name.to_owned()))
    }

    /// Takes the messages that name this space, for as long as it exists. False if another does.
    fn serve(&self, space: &Arc<Stage>) -> bool {
        let mut spaces = lock(&self.0);
        let exists = |space: &Weak<Stage>| space.strong_count() > 0;
        if spaces.get(&space.name).is_some_and(|it| exists(it) && it.as_ptr() != Arc::as_ptr(space))
        {
            return false;
        }
        if spaces.len() == spaces.capacity() {
            spaces.retain(|_, space| exists(space));
        }
        spaces.insert(space.name.clone(), Arc::downgrade(space));
        true
    }
}

/// Why a protocol message was refused.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("there is no space named `{0}`")]
    UnknownSpace(String),
    #[error("it does not name one player for each role")]
    NoCast,
    #[error("`{0}` does not play `{1}` in the space `{2}` here")]
    NotPlaying(Peer, &'static str, String),
    #[error("the protocol `{0}` has no message `{1}`")]
    UnknownSchema(&'static str, String),
    #[error("`{0}` does not go from a remote player to a local one")]
    WrongDirection(&'static str),
    #[error("`{0}` may come only from `{1}`")]
    WrongSender(&'static str, Peer),
    #[error("its parameters are not a JSON object: {0}")]
    NoPayload(serde_json::Error),
    #[error("in `{0}`, {1}")]
    BadValue(&'static str, BadValue),
}

impl Exchange {
    /// Reads a message of this cast, if `vouches` for its sender. Gives its local recipients too.
    pub(crate) fn read_role_message<'a>(
        &self,
        cast: &'a Arc<Cast>,
        (name, payload): (&str, &Payload<'_>),
        vouches: impl FnOnce(&'a RemotePlayer) -> bool,
    ) -> Result<(Arc<Instance>, Vec<&'a dyn Port>), Rejection> {
        let protocol = cast.schema();
        let found = protocol.messages.iter().enumerate().find(|(_, message)| message.name == name);
        let (index, schema) =
            found.ok_or_else(|| Rejection::UnknownSchema(protocol.name, name.into()))?;
        let port = |role: usize| &*cast.players[role].port;
        let recipients = schema.recipients.iter().map(|role| port(*role));
        let recipients: Vec<_> =
            recipients.filter(|it| RemotePlayer::behind(*it).is_none()).collect();
        let sender = (schema.sender.map(port).and_then(RemotePlayer::behind))
            .filter(|_| !recipients.is_empty())
            .ok_or(Rejection::WrongDirection(schema.name))?;
        if !(std::ptr::eq(&*sender.remote.outlet.exchange, self) && vouches(sender)) {
            return Err(Rejection::WrongSender(schema.name, sender.peer()));
        }
        let instance = sender.codec.decode(self, cast.clone(), index, payload);
        Ok((instance.map_err(|why| Rejection::BadValue(schema.name, why))?.into(), recipients))
    }

    pub(super) fn take_role_message(
        &self,
        frame: &Frame,
        from: &Peer,
        agent: &Peer,
    ) -> Result<(), Rejection> {
        let Enactment { space, cast, .. } = frame.enactment.as_ref().ok_or(Rejection::NoCast)?;
        let space = self.spaces.named(space)?;
        let is_whole = cast.len() == space.schema.roles.len();
        let players = is_whole
            .then(|| cast.iter().map(|it| self.peer_at(it, None).ok()).collect::<Option<_>>());
        let cast = space.cast_of(players.flatten().ok_or(Rejection::NoCast)?);
        let cast =
            cast.map_err(|(player, role)| Rejection::NotPlaying(player, role, space.name.clone()))?;
        let payload = serde_json::from_str(frame.value.get()).map_err(Rejection::NoPayload)?;
        let (instance, mut recipients) =
            self.read_role_message(&cast, (&frame.name, &payload), |it| it.peer() == *from)?;
        // Each recipient is sent a frame of its own.
        recipients.retain(|recipient| recipient.peer() == *agent);
        recipients.first().ok_or(Rejection::WrongDirection(instance.schema().name))?;
        recipients.iter().for_each(|recipient| recipient.deliver(&instance));
        Ok(())
    }
}
