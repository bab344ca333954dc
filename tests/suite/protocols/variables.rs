//! The variable style: plans set parameters, and messages leave by themselves.

use agentdsl::Plays;
use agentdsl::prelude::*;

use super::{Do, settle, sorted, visit, why};
use crate::world::{Log, World, on_both};

protocol! {
    Sale {
        roles Buyer[1..], Seller[1..]
        parameters out id: u8 key, out item, out count: u32, out price: u32

        Buyer -> Seller: ask[out id, out item, out count]
        Seller -> Buyer: tell[in id, in item, out price]
        Buyer -> Seller: acknowledge[in id, in price]
    }
}

agent! {
    struct Buyer { log: Log }
    #[auto] plays sale::Buyer;

    on bound sale::Item(item) in id from who => self.log.say(format!("{who} wants {item} in {id}")),
    on bound sale::Price(price) in id from who => self.log.say(format!("{who} asks {price} in {id}")),
    on completed sale::Buyer in id => self.log.say(format!("{id} is complete")),
    on Do(act): Do<Buyer> => act(self),
}

agent! {
    struct Seller { log: Log }
    belief price(String): u32 = [("pen", 3)];
    #[auto] plays sale::Seller;

    on enabled sale::Tell(form) if price(form.item, each) => {
        let count = self.enactment(form.id).with(form.player(sale::Buyer)).get_count().unwrap();
        self.enactment(form.id).with(form.player(sale::Buyer)).set_price(each * count)?;
    }
    on received sale::Acknowledge { id, .. } from who => self.log.say(format!("{who} saw {id}")),
    on Do(act): Do<Seller> => act(self),
}

fn market<const B: usize, const S: usize>(
    world: &mut World,
    buyers: [&str; B],
    sellers: [&str; S],
) -> ([Addr<Buyer>; B], [Addr<Seller>; S], Log) {
    let log = Log::default();
    let buyers = buyers.map(|name| world.spawn(name, Buyer::new(log.clone())));
    let sellers = sellers.map(|name| world.spawn(name, Seller::new(log.clone())));
    let casting = Space::<sale::Protocol>::new("market").cast_all(sale::Buyer, &buyers);
    casting.cast_all(sale::Seller, &sellers).open().unwrap();
    (buyers, sellers, log)
}

fn ask(buyer: &mut Buyer, item: &str) {
    buyer.enactment(1).set_item(item).unwrap().set_count(2).unwrap();
}

#[test]
fn a_message_leaves_once_its_last_parameter_is_set() {
    on_both(|world| {
        let ([ann], [shop], log) = market(world, ["ann"], ["shop"]);
        visit(world, &ann, |it| it.enactment(1).set_item("pen").map(drop)).unwrap();
        assert_eq!(log.take(), "ann wants pen in 1");
        assert_eq!(visit(world, &shop, |it| it.open_enactments(sale::Seller)), 0);
        let known =
            visit(world, &ann, |it| (it.enactment(1).get_item(), it.enactment(1).get_count()));
        assert_eq!(known, (Some("pen".to_owned()), None));

        visit(world, &ann, |it| it.enactment(1).set_count(2).map(drop)).unwrap();
        assert_eq!(
            sorted(log.take().split(", ")),
            ["1 is complete", "ann saw 1", "shop asks 6 in 1"]
        );
        assert_eq!(visit(world, &ann, |it| it.open_enactments(sale::Buyer)), 0);
        assert_eq!(visit(world, &shop, |it| it.open_enactments(sale::Seller)), 0);
    });
}

#[test]
fn a_variable_is_set_once_and_only_in_an_enactment_that_exists_or_can_be_opened() {
    on_both(|world| {
        let ([ann], [shop], _) = market(world, ["ann"], ["shop"]);
        let set = |it: &mut Buyer| it.enactment(1).set_item("ink").map(drop);
        visit(world, &ann, set).unwrap();
        assert_eq!(why(visit(world, &ann, set)), "`item` is bound already in this enactment");
        visit(world, &ann, |it| it.enactment(1).set_count(2).map(drop)).unwrap();
        assert_eq!(why(visit(world, &ann, set)), "`item` is bound already in this enactment");
        assert_eq!(
            why(visit(world, &shop, |it| it.enactment(2).set_price(1).map(drop))),
            "`Sale` has no open enactment with that key, and no cast to open one with"
        );
    });
}

#[test]
fn setting_a_variable_of_a_freed_enactment_is_refused() {
    on_both(|world| {
        let ([ann], _, _) = market(world, ["ann"], ["shop"]);
        visit(world, &ann, |it| ask(it, "pen"));
        let again = |it: &mut Buyer| it.enactment(1).set_item("ink")?.set_count(1).map(drop);
        assert!(visit(world, &ann, again).is_err());
        assert_eq!(visit(world, &ann, |it| it.open_enactments(sale::Buyer)), 0);
    });
}

#[test]
fn values_that_were_set_and_never_sent_can_be_dropped() {
    on_both(|world| {
        let ([ann], _, _) = market(world, ["ann"], ["shop"]);
        visit(world, &ann, |it| it.enactment(1).set_item("ink").map(drop)).unwrap();
        assert_eq!(visit(world, &ann, |it| it.drop_enactment(sale::Buyer, 1)), 1);
        assert_eq!(visit(world, &ann, |it| it.open_enactments(sale::Buyer)), 0);
    });
}

#[test]
fn an_opener_sets_for_every_cast_unless_it_names_a_player() {
    on_both(|world| {
        let ([ann], [_, stall], log) = market(world, ["ann"], ["shop", "stall"]);
        visit(world, &ann, |it| ask(it, "pen"));
        let said = log.take();
        assert!(said.contains("shop asks 6 in 1") && said.contains("stall asks 6 in 1"), "{said}");

        let ask_one = move |it: &mut Buyer| {
            it.enactment(2).with(&stall).set_item("pen")?.set_count(3).map(drop)
        };
        visit(world, &ann, ask_one).unwrap();
        assert_eq!(
            sorted(log.take().split(", ")),
            ["2 is complete", "ann saw 2", "ann wants pen in 2", "stall asks 9 in 2"]
        );
    });
}

#[test]
fn a_key_that_two_others_chose_needs_a_player() {
    on_both(|world| {
        let ([ann, bob], [shop], log) = market(world, ["ann", "bob"], ["shop"]);
        visit(world, &ann, |it| ask(it, "ink"));
        visit(world, &bob, |it| ask(it, "nib"));
        log.take();
        let refusal = why(visit(world, &shop, |it| it.enactment(1).set_price(5).map(drop)));
        assert!(refusal.ends_with("choose one with `.with(player)`"), "{refusal}");
        visit(world, &shop, move |it| it.enactment(1).with(&bob).set_price(5).map(drop)).unwrap();
        assert_eq!(
            sorted(log.take().split(", ")),
            ["1 is complete", "bob saw 1", "shop asks 5 in 1"]
        );
    });
}

protocol! {
    Order {
        roles Diner, Cook
        parameters out table: u8 key, out course: char key, out dish, out plate
        private sauce

        Diner -> Cook: sit[out table]
        Diner -> Cook: choose[in table, out course, out dish]
        Diner -> Cook: season[in table, out sauce]
        Cook -> Diner: serve[in table, in course, in dish, in sauce, out plate]
    }
}

agent! {
    struct Person { log: Log, served: Vec<u8> = Vec::new() }
    #[auto] plays order::Diner;
    #[auto] plays order::Cook;

    on enabled order::Serve(form) => {
        let plate = format!("{} with {}", form.dish, form.sauce);
        self.enactment_as(order::Cook, form.table).with_course(form.course).set_plate(plate)?;
    }
    on bound order::Plate(plate) in table from who if who.name() != self.name() => {
        self.log.say(format!("{plate} at {table}"));
    }
    on completed order::Cook in table => self.served.push(table),
    on Do(act): Do<Person> => act(self),

    fn choose(&mut self, course: char, dish: &str) -> Result<(), Failure> {
        self.enactment_as(order::Diner, 1).with_course(course).set_dish(dish).map(drop)
    }
}

#[test]
fn each_child_has_variables_of_its_own_and_shares_its_parents() {
    on_both(|world| {
        let log = Log::default();
        let [diner, cook] = ["diner", "cook"].map(|it| world.spawn(it, Person::new(log.clone())));
        let casting = Space::<order::Protocol>::new("cafe").cast(order::Diner, &diner);
        casting.cast(order::Cook, &cook).open().unwrap();
        settle(world);

        visit(world, &diner, |it| it.enactment_as(order::Diner, 1).open().map(drop)).unwrap();
        assert_eq!(visit(world, &cook, |it| it.open_enactments(order::Cook)), 1);
        visit(world, &diner, |it| it.choose('a', "soup").and(it.choose('b', "fish"))).unwrap();
        let refusal = why(visit(world, &diner, |it| it.choose('a', "salad")));
        assert_eq!(refusal, "`dish` is bound already in this enactment");
        assert_eq!(log.take(), "");

        visit(world, &diner, |it| it.enactment_as(order::Diner, 1).set_sauce("dill").map(drop))
            .unwrap();
        assert_eq!(sorted(log.take().split(", ")), ["fish with dill at 1", "soup with dill at 1"]);
        visit(world, &diner, |it| it.choose('c', "cake")).unwrap();
        assert_eq!(log.take(), "cake with dill at 1");

        assert_eq!(visit(world, &cook, |it| it.served.clone()), [1, 1, 1], "once for each child");

        // That child has been freed.
        assert!(visit(world, &diner, |it| it.choose('c', "pie")).is_err());
    });
}

protocol! {
    /// `stamp` binds nothing, and `seal` has none of the first key.
    Archive {
        roles Author, Notary, Clerk
        parameters out book: u8 key, out page: u8 key, out mark: u8 key
        private wax

        Author -> Clerk: write[out book, out page]
        Notary -> Clerk: seal[out mark, out wax]
        Clerk -> Author: stamp[in book, in page, in mark]
    }
}

agent! {
    struct Scribe { stamps: Vec<(u8, u8)> = Vec::new() }
    plays archive::Author;
    plays archive::Notary;

    on (book, page): (u8, u8) if enabled archive::Write(form) => self.emit(form.book(book).page(page))?,
    on mark: u8 if enabled archive::Seal(form) => self.emit(form.mark(mark).wax("red"))?,
    on received archive::Stamp { book, page, .. } => self.stamps.push((book, page)),
    on Do(act): Do<Scribe> => act(self),
}

agent! {
    struct Clerk;
    #[auto] plays archive::Clerk;
}

agent! {
    struct NosyClerk;
    #[auto] plays archive::Clerk;

    on bound archive::Wax(_) in book => panic!("a seal belongs to no book, not even {book}"),
}

fn stamp_three_pages<A: Plays<archive::Clerk>>(world: &mut World, clerk: &Addr<A>) {
    let scribe = world.spawn("scribe", Scribe::new());
    let casting = Space::<archive::Protocol>::new("vault").cast(archive::Clerk, clerk);
    casting.cast(archive::Author, &scribe).cast(archive::Notary, &scribe).open().unwrap();
    scribe.send((1_u8, 1_u8)).unwrap();
    scribe.send((2_u8, 1_u8)).unwrap();
    scribe.send(9_u8).unwrap();
    scribe.send((1_u8, 2_u8)).unwrap();
    settle(world);
    assert_eq!(sorted(visit(world, &scribe, |it| it.stamps.clone())), [(1, 1), (1, 2), (2, 1)]);
}

#[test]
fn a_message_that_binds_nothing_leaves_for_every_combination_of_keys() {
    on_both(|world| {
        let clerk = world.spawn("clerk", Clerk::new());
        stamp_three_pages(world, &clerk);
    });
}

#[test]
fn a_plan_that_asks_for_the_first_key_does_not_apply_to_a_message_without_it() {
    on_both(|world| {
        let clerk = world.spawn("clerk", NosyClerk::new());
        stamp_three_pages(world, &clerk);
    });
}
