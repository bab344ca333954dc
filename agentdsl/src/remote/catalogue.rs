//! The types of agent that a node knows, and how each thing that they mark is written and read.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLockReadGuard};

use serde_json::value::RawValue;

use super::call::Call;
use super::codec::Portable;
use super::exchange::Exchange;
use super::frame::Verb;
use crate::goal::pursuit;
use crate::mail::cell::Cell;
use crate::mail::letter::{self, Letter};
use crate::mail::reply;
use crate::runtime::exposure::{
    BeliefVisitor, GoalVisitor, Layout, MessageVisitor, RuleVisitor, VisitRemote,
};
use crate::runtime::plan;
use crate::show::opaque_debug;
use crate::{Accepts, Agent, Believes, Message, Peer, Pursues, Shares};

/// An agent that can be put on a network: all that it marks `#[remote]` is made of types that are
/// `Serialize + Deserialize`.
pub trait Reachable: Agent + VisitRemote<Items> {}

impl<A: Agent + VisitRemote<Items>> Reachable for A {}

type Write = dyn Fn(&Exchange, &dyn Any) -> Result<Box<RawValue>, String> + Send + Sync;
pub(super) type Read = dyn Fn(&Exchange, &RawValue) -> Result<Box<dyn Any>, String> + Send + Sync;
/// Takes the call out, unless it is refused.
type Take = dyn Fn(&mut Option<Call>, &RawValue) -> Result<(), String> + Send + Sync;

/// One verb for one message, goal or belief.
pub(super) struct Item {
    pub verb: Verb,
    pub name: &'static str,
    ty: TypeId,
    pub reply: TypeId,
    pub write: Box<Write>,
    pub read_reply: Arc<Read>,
    pub take: Box<Take>,
}

/// What one type of agent marks.
#[derive(Default)]
pub struct Items(Vec<Arc<Item>>);

#[derive(Default)]
pub(super) struct Catalogue {
    /// By the type of the agent's cell.
    kinds: foldhash::HashMap<TypeId, Arc<Items>>,
    by_name: HashMap<&'static str, Arc<Items>>,
    /// For a recipient whose type is not known: as the first type that was known has it.
    by_type: Items,
}

/// The name of a [`Message`]'s frame. Whoever posts one need know nothing of its recipient.
pub const MESSAGE: &str = "Message";

fn cell_type(agent: &Peer) -> Option<TypeId> {
    agent.0.as_deref().map(|cell| (cell as &dyn Any).type_id())
}

impl Catalogue {
    pub(super) fn new() -> Self {
        let mut catalogue = Self::default();
        catalogue.by_type.add::<Message, ()>(
            Verb::Send,
            MESSAGE,
            Exchange::write,
            Exchange::read,
            |_, _| Ok(()),
        );
        catalogue
    }

    pub(super) fn is_reachable(&self, local: &Peer) -> bool {
        self.kind_of(local).is_some_and(|items| !items.0.is_empty())
    }

    pub(super) fn is_marked<M: 'static>(&self, local: &Peer) -> bool {
        self.kind_of(local).is_some()
            && self.outbound(local, Verb::Send, TypeId::of::<M>()).is_some()
    }

    pub(super) fn kind_of(&self, agent: &Peer) -> Option<&Arc<Items>> {
        let named = || self.by_name.get(agent.abroad()?.kind.as_deref()?);
        self.kinds.get(&cell_type(agent)?).or_else(named)
    }

    /// How to send this to a remote agent.
    pub(super) fn outbound(&self, to: &Peer, verb: Verb, ty: TypeId) -> Option<Arc<Item>> {
        let items = self.kind_of(to).map_or(&self.by_type, |items| items);
        items.0.iter().find(|item| item.ty == ty && item.verb == verb).cloned()
    }
}

impl Exchange {
    pub(super) fn catalogue(&self) -> RwLockReadGuard<'_, Catalogue> {
        self.catalogue.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// False if it was known.
    pub(super) fn learn<A: Reachable>(&self) -> bool {
        let mut catalogue = self.catalogue.write().unwrap_or_else(PoisonError::into_inner);
        if catalogue.kinds.contains_key(&TypeId::of::<Cell<A>>()) {
            return false;
        }
        let mut items = Items::default();
        A::visit(&mut items);
        catalogue.by_type.0.extend(items.0.iter().cloned());
        let items = Arc::new(items);
        catalogue.by_name.entry(A::NAME).or_insert_with(|| items.clone());
        catalogue.kinds.insert(TypeId::of::<Cell<A>>(), items);
        true
    }
}

impl Items {
    pub(super) fn named(&self, verb: Verb, name: &str) -> Option<Arc<Item>> {
        self.0.iter().find(|item| item.verb == verb && item.name == name).cloned()
    }

    fn add<T: 'static, R: 'static>(
        &mut self,
        verb: Verb,
        name: &'static str,
        write: impl Fn(&Exchange, &T) -> Result<Box<RawValue>, String> + Send + Sync + 'static,
        read_reply: impl Fn(&Exchange, &RawValue) -> Result<R, String> + Send + Sync + 'static,
        take: impl Fn(&mut Option<Call>, &RawValue) -> Result<(), String> + Send + Sync + 'static,
    ) {
        self.0.push(Arc::new(Item {
            verb,
            name,
            ty: TypeId::of::<T>(),
            reply: TypeId::of::<R>(),
            // A request for facts names their type, and has no value.
            write: Box::new(move |exchange, value| {
                value.downcast_ref().map_or_else(|| Ok(Box::default()), |it| write(exchange, it))
            }),
            read_reply: Arc::new(move |exchange, json| Ok(Box::new(read_reply(exchange, json)?))),
            take: Box::new(take),
        }));
    }
}

impl<A: Agent + Accepts<M, Reply: Portable>, M: Portable + Send + 'static> MessageVisitor<A, M>
    for Items
{
    fn message(&mut self, name: &'static str) {
        let name = if TypeId::of::<M>() == TypeId::of::<Message>() { MESSAGE } else { name };
        self.add::<M, A::Reply>(Verb::Send, name, Exchange::write, Exchange::read, |call, json| {
            Call::post(call, json, |agent: &mut A, mut message: M, from, responder| {
                // What the message says of its sender is only the sender's word, and a local name.
                if let Some(message) = (&mut message as &mut dyn Any).downcast_mut::<Message>()
                    && crate::message::bare(&message.sender) != from.name()
                {
                    from.name().clone_into(&mut message.sender);
                }
                letter::deliver(agent, Letter { message, from, responder }, |reply| reply)
            })
        });
    }
}

impl<A, G, Row> GoalVisitor<A, G, Row> for Items
where
    A: Agent + Pursues<G, Output: Portable>,
    G: Clone + Send + 'static,
    Row: Portable + Send + 'static,
{
    fn visit(&mut self, name: &'static str, Layout { make, split }: Layout<G, Row>) {
        let write = move |exchange: &Exchange, goal: &G| exchange.write(&split(goal));
        self.add::<G, A::Output>(Verb::Achieve, name, write, Exchange::read, move |call, json| {
            Call::post(call, json, move |agent: &mut A, row, from, responder| {
                // An ask that is dropped has its failure reported.
                let responder = responder.unwrap_or_else(|| reply::channel().0);
                Some(pursuit::intention(agent, make(row), Some(from), responder))
            })
        });
    }
}

impl<A: Agent + Believes<B>, B: 'static, Row: Portable + Send + 'static> RuleVisitor<A, B, Row>
    for Items
{
    fn visit(&mut self, name: &'static str, Layout { make, split }: Layout<B, Row>) {
        let read = move |exchange: &Exchange, json: &RawValue| {
            Ok(exchange.read::<Vec<Row>>(json)?.into_iter().map(make).collect())
        };
        self.add::<B, Vec<B>>(
            Verb::Facts,
            name,
            |_, _| Ok(Box::default()),
            read,
            move |call, json| {
                Call::post(call, json, move |agent: &mut A, (), _, responder| {
                    plan::conclude(
                        Ok(Vec::from_iter(agent.all_facts().iter().map(split))),
                        responder,
                    );
                    None
                })
            },
        );
    }
}

impl<A, B, Row> BeliefVisitor<A, B, Row> for Items
where
    A: Agent + Believes<B> + Shares<B>,
    B: 'static,
    Row: Portable + Send + 'static,
{
    fn visit(&mut self, name: &'static str, Layout { make, split }: Layout<B, Row>) {
        RuleVisitor::<A, B, Row>::visit(self, name, Layout { make, split });
        let changes = [(Verb::Tell, A::told as fn(&mut A, B, Peer)), (Verb::Untell, A::untold)];
        for (verb, apply) in changes {
            let write = move |exchange: &Exchange, fact: &B| exchange.write(&split(fact));
            self.add::<B, ()>(verb, name, write, Exchange::read, move |call, json| {
                Call::post(call, json, move |agent: &mut A, row, from, responder| {
                    apply(agent, make(row), from);
                    plan::conclude(Ok(()), responder);
                    None
                })
            });
        }
    }
}

opaque_debug!(Items);
