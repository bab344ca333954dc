//! What the verdict promises: whatever agents choose, and in whatever order, enactments complete.

use agentdsl::prelude::*;
use agentdsl::protocols::contract_net;
use agentdsl::{Complete, Faults, Rng, Sends};

use super::keys::packing;
use super::language::booking;
use super::purchase::trade;
use super::sorted;

/// What sending a form does to the enactment that is named.
enum Effect {
    Opens(String),
    Continues,
    Completes(String),
}

use Effect::{Completes, Continues, Opens};

type Emission = Box<dyn FnOnce(&mut Gambler) -> Result<(), Failure>>;

struct Move(Effect, Emission);

fn sending<F: Complete + 'static>(effect: Effect, form: F) -> Move
where
    Gambler: Sends<F::Message>,
{
    Move(effect, Box::new(|gambler| gambler.emit(form)))
}

agent! {
    struct Gambler;
    plays trade::Buyer;
    plays trade::Seller;
    plays trade::Shipper;
    plays booking::Guest;
    plays booking::Host;
    plays packing::Merchant;
    plays packing::Labeller;
    plays packing::Wrapper;
    plays packing::Packer;
    plays contract_net::Manager<u8, u8, u8>;
    plays contract_net::Bidder<u8, u8, u8>;

    /// The forms that make a new enactment, with `n` as its key.
    fn openings(&self, n: u8) -> Vec<Move> {
        let (mut all, item) = (Vec::new(), char::from(n));
        all.extend(query!(f if enabled trade::Rfq(f)).map(|f| sending(Opens(format!("trade {n}")), f.id(n.into()).item("pen"))));
        all.extend(query!(f if enabled booking::Book(f)).map(|f| sending(Opens(format!("booking {n}")), f.id(n))));
        all.extend(query!(f if enabled packing::Open(f)).map(|f| sending(Continues, f.order(n))));
        all.extend(query!(f if enabled packing::Add(f)).map(|f| sending(Opens(format!("item {} {n}", f.order)), f.item(item))));
        all.extend(query!(f if enabled contract_net::Call(f)).map(|f| sending(Opens(format!("call {n}")), f.id(n.into()).task(n))));
        all
    }

    /// The other forms. Values differ from call to call, so that a second binding would conflict.
    fn moves(&self, n: u8) -> Vec<Move> {
        let (mut all, text) = (Vec::new(), &n.to_string());
        let ends = |name: &str, id: u64| Completes(format!("{name} {id}"));
        all.extend(query!(f if enabled trade::Quote(f)).map(|f| sending(Continues, f.price(n.into()))));
        all.extend(query!(f if enabled trade::Accept(f)).map(|f| sending(Continues, f.address(text))));
        all.extend(query!(f if enabled trade::Reject(f)).map(|f| sending(ends("trade", f.id), f.outcome(text))));
        all.extend(query!(f if enabled trade::Ship(f)).map(|f| sending(Continues, f)));
        all.extend(query!(f if enabled trade::Deliver(f)).map(|f| sending(ends("trade", f.id), f.outcome(text))));

        all.extend(query!(f if enabled booking::Cancel(f)).map(|f| sending(Continues, f)));
        all.extend(query!(f if enabled booking::Confirm(f)).map(|f| sending(ends("booking", f.id.into()), f.outcome(text))));
        all.extend(query!(f if enabled booking::Release(f)).map(|f| sending(ends("booking", f.id.into()), f.outcome(text))));

        all.extend(query!(f if enabled packing::Labelled(f)).map(|f| sending(Continues, f.label(text))));
        all.extend(query!(f if enabled packing::Wrapped(f)).map(|f| sending(Continues, f.wrapping(text))));
        all.extend(query!(f if enabled packing::Packed(f)).map(|f| sending(ends(&format!("item {}", f.order), f.item.into()), f.status(text))));

        all.extend(query!(f if enabled contract_net::Bid(f)).map(|f| sending(Continues, f.offer(n))));
        all.extend(query!(f if enabled contract_net::Refuse(f)).map(|f| sending(Continues, f)));
        all.extend(query!(f if enabled contract_net::Accept(f)).map(|f| sending(ends("call", f.id), f)));
        all.extend(query!(f if enabled contract_net::Reject(f)).map(|f| sending(ends("call", f.id), f)));
        all.extend(query!(f if enabled contract_net::Done(f)).map(|f| sending(Continues, f.work(n))));
        all.extend(query!(f if enabled contract_net::Failed(f)).map(|f| sending(Continues, f.reason(text))));
        all
    }

    /// In the roles that can always tell when an enactment is over.
    fn kept(&self) -> [usize; 7] {
        [
            self.open_enactments(trade::Buyer),
            self.open_enactments(trade::Seller),
            self.open_enactments(trade::Shipper),
            self.open_enactments(booking::Guest),
            self.open_enactments(packing::Labeller),
            self.open_enactments(packing::Wrapper),
            self.open_enactments(contract_net::Manager),
        ]
    }
}

/// Casts every role at random, so that an agent may well send to itself.
fn cast(gamblers: &[Addr<Gambler>], rng: &mut Rng) -> Result<(), agentdsl::SpaceError> {
    let mut any = || &gamblers[rng.usize(..gamblers.len())];
    let casting = Space::<trade::Protocol>::new("trade").cast(trade::Buyer, any());
    casting.cast(trade::Seller, any()).cast(trade::Shipper, any()).open()?;
    let casting = Space::<booking::Protocol>::new("booking");
    casting.cast(booking::Guest, any()).cast(booking::Host, any()).open()?;
    let casting = Space::<packing::Protocol>::new("packing").cast(packing::Merchant, any());
    let casting = casting.cast(packing::Labeller, any()).cast(packing::Wrapper, any());
    casting.cast(packing::Packer, any()).open()?;
    let casting = Space::<contract_net::Protocol<u8, u8, u8>>::new("net");
    let casting = casting.cast(contract_net::Manager, any());
    casting.cast_all(contract_net::Bidder, gamblers).open().map(drop)
}

#[test]
fn every_enactment_completes_once_whatever_is_chosen_on_a_bad_network() {
    const ENACTMENTS: u8 = 30;
    for seed in 0..30 {
        let (mut sim, mut rng) = (Sim::new(seed), Rng::with_seed(seed));
        sim.set_faults(Faults::default().loss(0.3).duplication(0.3).delay(millis(1)..millis(900)));
        let gamblers = ["a", "b", "c"].map(|name| sim.spawn(name, Gambler::new()).unwrap());
        cast(&gamblers, &mut rng).unwrap();
        let (mut keys, mut opened, mut completed) = (0, Vec::new(), Vec::new());
        loop {
            sim.run_for(millis(rng.u64(..100))).unwrap();
            let (gambler, opens) = (&gamblers[rng.usize(..3)], keys < ENACTMENTS && rng.bool());
            keys += u8::from(opens);
            let effect = sim.update(gambler, |it| {
                let moves = if opens { it.openings(keys) } else { it.moves(rng.u8(..)) };
                rng.choice(moves).map(|Move(effect, send)| send(it).map(|()| effect).unwrap())
            });
            match effect {
                Some(Opens(name)) => opened.push(name),
                Some(Completes(name)) => completed.push(name),
                None if keys == ENACTMENTS => {
                    sim.run().unwrap();
                    if gamblers.iter().all(|it| sim.peek(it).moves(0).is_empty()) {
                        break;
                    }
                }
                Some(Continues) | None => {}
            }
        }
        assert!(opened.len() > 3, "seed {seed}");
        assert_eq!(sorted(completed), sorted(opened), "seed {seed}");
        assert!(gamblers.iter().all(|it| sim.peek(it).kept() == [0; 7]), "seed {seed}");
    }
}
