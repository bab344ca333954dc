//! One protocol from end to end: forms, receptions, freeing and expiry.

use agentdsl::Faults;
use agentdsl::prelude::*;

use super::{Do, visit};
use crate::world::{Log, World, on_both};

protocol! {
    pub Trade {
        roles Buyer, Seller[1..], Shipper
        parameters out id: u64 key, out item: String, out price: u32, out outcome: String
        private address: String, answered: (), shipped: ()

        Buyer -> Seller: rfq[out id, out item]
        Seller -> Buyer: quote[in id, in item, out price]
        Buyer -> Seller: accept[in id, in item, in price, out address, out answered]
        Buyer -> Seller: reject[in id, in item, in price, out outcome, out answered]
        Seller -> Shipper: ship[in id, in item, in address, out shipped]
        Shipper -> Buyer: deliver[in id, in item, in address, out outcome]
    }
}

pub struct Ask(pub u64, pub &'static str);

agent! {
    pub struct Buyer { log: Log, pub done: Vec<u64> = Vec::new() }
    plays trade::Buyer;

    on Ask(id, item) => for form in query!(f if enabled trade::Rfq(f)) {
        self.emit(form.id(id).item(item))?;
    }
    on enabled trade::Accept(form) if form.price <= 10 => self.emit(form.address("home"))?,
    on enabled trade::Reject(form) => { self.done.push(form.id); self.emit(form.outcome("too dear"))?; }
    on received trade::Deliver { id, item, outcome, .. } from who => {
        self.done.push(id);
        self.log.say(format!("{item} {outcome} by {who}"));
    }
    on Do(act): Do<Buyer> => act(self),
}

agent! {
    pub struct Seller { log: Log, open: bool = true }
    belief price(String): u32 = [("pen", 3), ("gold", 900)];
    plays trade::Seller;

    on enabled trade::Quote(form) if self.open, price(form.item, p) => self.emit(form.price(p))?,
    on enabled trade::Ship(form) => self.emit(form)?,
    on received trade::Reject { item, .. } => self.log.say(format!("{item} rejected")),
    on Do(act): Do<Seller> => act(self),
}

agent! {
    pub struct Shipper;
    plays trade::Shipper;

    on enabled trade::Deliver(form) => self.emit(form.outcome("delivered"))?,
    on Do(act): Do<Shipper> => act(self),
}

struct Market {
    buyer: Addr<Buyer>,
    seller: Addr<Seller>,
    shipper: Addr<Shipper>,
    log: Log,
}

impl Market {
    fn new(
        world: &World,
        tune: fn(agentdsl::Casting<trade::Protocol>) -> agentdsl::Casting<trade::Protocol>,
    ) -> (Self, Space<trade::Protocol>) {
        let log = Log::default();
        let buyer = world.spawn("buyer", Buyer::new(log.clone()));
        let (seller, shipper) = (
            world.spawn("seller", Seller::new(log.clone())),
            world.spawn("shipper", Shipper::new()),
        );
        let casting = Space::new("market")
            .cast(trade::Buyer, &buyer)
            .cast(trade::Seller, &seller)
            .cast(trade::Shipper, &shipper);
        (Self { buyer, seller, shipper, log }, tune(casting).open().unwrap())
    }

    /// How many enactments each role is keeping.
    fn kept(&self, world: &mut World) -> [usize; 3] {
        [
            visit(world, &self.buyer, |it| it.open_enactments(trade::Buyer)),
            visit(world, &self.seller, |it| it.open_enactments(trade::Seller)),
            visit(world, &self.shipper, |it| it.open_enactments(trade::Shipper)),
        ]
    }
}

#[test]
fn three_roles_enact_both_branches_and_free_them() {
    on_both(|world| {
        let (market, _) = Market::new(world, |it| it);
        market.buyer.send(Ask(1, "pen")).unwrap();
        market.buyer.send(Ask(2, "gold")).unwrap();
        world.pass(secs(1));
        assert_eq!(market.log.take(), "gold rejected, pen delivered by shipper");
        assert_eq!(market.kept(world), [0, 0, 0]);
    });
}

#[test]
fn a_form_waits_for_its_context_whether_that_reads_beliefs_or_fields() {
    on_both(|world| {
        let (market, _) = Market::new(world, |it| it);
        let change = |world: &mut World, change: fn(&mut Seller)| {
            visit(world, &market.seller, change);
            market.log.take()
        };
        market.buyer.send(Ask(1, "ink")).unwrap();
        world.pass(secs(1));
        let close_and_price = |it: &mut Seller| {
            it.open = false;
            it.believe_price("ink".into(), 2);
        };
        assert_eq!(change(world, close_and_price), "");
        assert_eq!(market.kept(world), [1, 1, 0]);
        assert_eq!(change(world, |it| it.open = true), "ink delivered by shipper");
    });
}

#[test]
fn a_key_cannot_be_used_twice_while_it_is_remembered() {
    on_both(|world| {
        let (market, _) = Market::new(world, |it| it.retain(10, minutes(1)));
        let reused = "`Trade/rfq` with id = 1 in the space `market` was not sent: that key has been used already";
        market.buyer.send(Ask(1, "pen")).unwrap();
        for _while_open_and_once_freed in 0..2 {
            assert_eq!(
                world.wait(market.buyer.ask(Ask(1, "gold"))).unwrap_err().cause().to_string(),
                reused
            );
            world.pass(secs(1));
        }
        world.pass(minutes(1));
        market.buyer.send(Ask(1, "gold")).unwrap();
        world.pass(secs(1));
        assert_eq!(market.log.take(), "pen delivered by shipper, gold rejected");
    });
}

#[test]
fn an_enactment_that_never_ends_expires_with_a_report_or_is_dropped_without() {
    on_both(|world| {
        let (market, _) = Market::new(world, |it| it.expire_after(hours(1)));
        market.buyer.send(Ask(1, "ink")).unwrap();
        world.pass(minutes(59));
        assert_eq!(visit(world, &market.buyer, |it| it.drop_enactment(trade::Buyer, 1)), 1);
        assert_eq!(market.kept(world), [0, 1, 0]);
        world.pass(minutes(2));
        assert_eq!(
            world.reported().to_string(),
            "an enactment of `Trade` expired, 3600s after `Trade/rfq` with id = 1 in the space `market`"
        );

        // Its form went with it.
        visit(world, &market.seller, |it| it.believe_price("ink".into(), 2));
        assert_eq!((market.kept(world), &*market.log.take()), ([0, 0, 0], ""));
    });
}

#[test]
fn a_run_does_not_wait_for_expiry() {
    let mut world = World::Sim(Sim::new(0), 0);
    Market::new(&world, |it| it).0.buyer.send(Ask(1, "ink")).unwrap();
    let World::Sim(sim, _) = &mut world else { unreachable!() };
    sim.run().unwrap();
    assert_eq!(sim.now(), Duration::ZERO);
}

#[test]
fn ten_thousand_enactments_complete_once_each_on_a_bad_network() {
    let mut sim = Sim::new(3);
    sim.set_faults(Faults::default().loss(0.3).duplication(0.3).delay(millis(1)..millis(500)));
    let mut world = World::Sim(sim, 0);
    let (market, _) = Market::new(&world, |it| it);
    (0..10_000).for_each(|id| {
        market.buyer.send(Ask(id, if id % 2 == 0 { "pen" } else { "gold" })).unwrap()
    });
    world.pass(minutes(5));
    assert_eq!(market.kept(&mut world), [0, 0, 0]);
    let said = market.log.take();
    assert_eq!(
        (said.matches("pen delivered").count(), said.matches("gold rejected").count()),
        (5000, 5000)
    );

    let World::Sim(sim, _) = &world else { unreachable!() };
    let mut done = sim.peek(&market.buyer).done.clone();
    assert!(!done.is_sorted());
    done.sort_unstable();
    assert!(done.into_iter().eq(0..10_000));
}
