//! Nested and composite keys.

use agentdsl::prelude::*;

use super::{Do, only, settle, sorted, visit, why};
use crate::world::{World, on_both};

protocol! {
    pub Packing {
        roles Merchant, Labeller, Wrapper, Packer
        parameters out order: u8 key, out item: char key, out status
        private label, wrapping

        Merchant -> Labeller: open[out order]
        Merchant -> Wrapper: add[in order, out item]
        Labeller -> Packer: labelled[in order, out label]
        Wrapper -> Packer: wrapped[in order, in item, out wrapping]
        Packer -> Merchant: packed[in order, in item, in label, in wrapping, out status]
    }

    /// Neither key is the other's parent.
    Exam {
        roles Registrar, Setter, Marker
        parameters out student: char key, out paper: u8 key, out mark: u8

        Registrar -> Marker: enrol[out student]
        Setter -> Marker: set[out paper]
        Marker -> Registrar: marked[in student, in paper, out mark]
    }

    /// `refund` shares no key with `sold`, and is tied to it only through `complain`.
    Complaint {
        roles Till, Customer, Desk
        parameters out case: char key, out amount: u32
        private sale: u8, price: u32

        Till -> Customer: receipt[out sale key]
        Till -> Desk: sold[in sale key, out price]
        Customer -> Desk: complain[out case, in sale key]
        Desk -> Customer: refund[in case, in price, out amount]
    }
}

agent! {
    struct Hand;
    plays packing::Merchant;
    plays packing::Labeller;
    plays packing::Wrapper;
    plays packing::Packer;

    on Do(act): Do<Hand> => act(self),

    fn open(&mut self, order: u8) -> Result<(), Failure> {
        self.emit(only(query!(f if enabled packing::Open(f))).order(order))
    }
    fn add(&mut self, order: u8, item: char) -> Result<(), Failure> {
        self.emit(only(query!(f if enabled packing::Add(f), f.order == order)).item(item))
    }
    fn label(&mut self, order: u8) -> Result<(), Failure> {
        let form = only(query!(f if enabled packing::Labelled(f), f.order == order));
        self.emit(form.label(format!("label {order}")))
    }
    fn wrap(&mut self, order: u8, item: char) -> Result<(), Failure> {
        let form = only(query!(f if enabled packing::Wrapped(f), f.order == order, f.item == item));
        self.emit(form.wrapping(format!("paper {order}{item}")))
    }
    fn packable(&self) -> Vec<packing::form::Packed> {
        query!(f if enabled packing::Packed(f)).collect()
    }
}

/// Runs `test` for each order of the events, with a number for its agents' names.
fn in_every_order<T: Copy>(events: &[T], test: impl Fn(&mut World, usize, &[T])) {
    let orders = events.iter().fold(vec![Vec::new()], |orders, event| {
        let insert = |order: Vec<T>| {
            (0..=order.len()).map(move |at| [&order[..at], &[*event], &order[at..]].concat())
        };
        orders.into_iter().flat_map(insert).collect()
    });
    on_both(|world| orders.iter().enumerate().for_each(|(run, order)| test(world, run, order)));
}

/// A merchant, a labeller, a wrapper and a packer, and two orders that share an item's name.
fn warehouse(world: &mut World, run: usize) -> [Addr<Hand>; 4] {
    let hands = [0, 1, 2, 3].map(|at| world.spawn(&format!("hand {run}.{at}"), Hand::new()));
    Space::<packing::Protocol>::new("warehouse")
        .cast(packing::Merchant, &hands[0])
        .cast(packing::Labeller, &hands[1])
        .cast(packing::Wrapper, &hands[2])
        .cast(packing::Packer, &hands[3])
        .open()
        .unwrap();
    visit(world, &hands[0], |it| {
        [1, 2].into_iter().for_each(|order| it.open(order).unwrap());
        for (order, item) in [(1, 'a'), (1, 'b'), (2, 'a')] {
            it.add(order, item).unwrap();
        }
    });
    hands
}

#[test]
fn a_child_sees_its_parent_and_no_sibling_in_every_order_of_arrival() {
    let events = [(1, None), (2, None), (1, Some('a')), (1, Some('b')), (2, Some('a'))];
    in_every_order(&events, |world, run, events| {
        let [_, labeller, wrapper, packer] = warehouse(world, run);
        for (at, &(order, item)) in events.iter().enumerate() {
            match item {
                None => visit(world, &labeller, move |it| it.label(order)).unwrap(),
                Some(item) => visit(world, &wrapper, move |it| it.wrap(order, item)).unwrap(),
            }
            let arrived = &events[..=at];
            let labelled = arrived.iter().filter(|(order, _)| arrived.contains(&(*order, None)));
            let expected = labelled.filter_map(|&(order, item)| {
                Some((order, item?, format!("label {order}"), format!("paper {order}{}", item?)))
            });
            let forms = visit(world, &packer, |it| it.packable());
            let found =
                forms.iter().map(|f| (f.order, f.item, f.label.clone(), f.wrapping.clone()));
            assert_eq!(sorted(found), sorted(expected), "after {arrived:?}");
        }
    });
}

#[test]
fn a_childs_key_is_used_once_for_each_parent_even_after_the_child_is_freed() {
    on_both(|world| {
        let [merchant, labeller, wrapper, packer] = warehouse(world, 0);
        let used = "`Packing/add` with order = 1, item = 'b' in the space `warehouse` was not sent: \
                    that key has been used already";
        assert_eq!(why(visit(world, &merchant, |it| it.add(1, 'b'))), used);

        visit(world, &labeller, |it| it.label(1)).unwrap();
        visit(world, &wrapper, |it| it.wrap(1, 'b')).unwrap();
        visit(world, &packer, |it| it.emit(only(it.packable()).status("boxed"))).unwrap();
        assert_eq!(why(visit(world, &merchant, |it| it.add(1, 'b'))), used);
        visit(world, &merchant, |it| it.add(2, 'b')).unwrap();

        // The parent's label outlives the child that was freed.
        visit(world, &wrapper, |it| it.wrap(1, 'a')).unwrap();
        let form = only(visit(world, &packer, |it| it.packable()));
        assert_eq!((form.item, &*form.label), ('a', "label 1"));
    });
}

#[test]
fn a_role_that_sees_only_children_frees_each_and_takes_later_siblings() {
    on_both(|world| {
        let [merchant, labeller, wrapper, _] = warehouse(world, 0);
        for (order, item) in [(1, 'a'), (1, 'b'), (2, 'a')] {
            visit(world, &wrapper, move |it| it.wrap(order, item)).unwrap();
        }
        assert_eq!(visit(world, &wrapper, |it| it.open_enactments(packing::Wrapper)), 0);
        visit(world, &merchant, |it| it.add(1, 'c')).unwrap();
        visit(world, &wrapper, |it| it.wrap(1, 'c')).unwrap();

        visit(world, &labeller, |it| it.label(1)).unwrap();
        assert_eq!(visit(world, &labeller, |it| it.open_enactments(packing::Labeller)), 1);
    });
}

#[test]
fn dropping_a_parent_takes_its_children_and_ignores_those_to_come() {
    on_both(|world| {
        let [_, labeller, wrapper, packer] = warehouse(world, 0);
        visit(world, &labeller, |it| it.label(1).and(it.label(2))).unwrap();
        visit(world, &wrapper, |it| it.wrap(1, 'a').and(it.wrap(2, 'a'))).unwrap();
        assert_eq!(visit(world, &packer, |it| it.drop_enactment(packing::Packer, 1)), 1);
        visit(world, &wrapper, |it| it.wrap(1, 'b')).unwrap();
        assert_eq!(only(visit(world, &packer, |it| it.packable())).order, 2);
        assert_eq!(visit(world, &packer, |it| it.open_enactments(packing::Packer)), 1);
    });
}

agent! {
    struct Academic { marks: Vec<(char, u8, u8)> = Vec::new() }
    plays exam::Registrar;
    plays exam::Setter;
    plays exam::Marker;

    on enabled exam::Marked(form) => { let mark = form.paper * 10; self.emit(form.mark(mark))?; }
    on received exam::Marked { student, paper, mark } => self.marks.push((student, paper, mark)),
    on student: char => self.emit(only(query!(f if enabled exam::Enrol(f))).student(student))?,
    on paper: u8 => self.emit(only(query!(f if enabled exam::Set(f))).paper(paper))?,
    on Do(act): Do<Academic> => act(self),
}

#[test]
fn independent_keys_pair_up_once_each_in_every_order_of_arrival() {
    in_every_order(&[Ok('a'), Ok('b'), Err(1), Err(2)], |world, run, events| {
        let [registrar, setter, marker] =
            [0, 1, 2].map(|at| world.spawn(&format!("academic {run}.{at}"), Academic::new()));
        Space::<exam::Protocol>::new("term")
            .cast(exam::Registrar, &registrar)
            .cast(exam::Setter, &setter)
            .cast(exam::Marker, &marker)
            .open()
            .unwrap();
        let (mut students, mut papers) = (Vec::new(), Vec::<u8>::new());
        for event in events {
            match *event {
                Ok(student) => registrar.send(student).map(|()| students.push(student)).unwrap(),
                Err(paper) => setter.send(paper).map(|()| papers.push(paper)).unwrap(),
            }
            settle(world);
            let expected = students.iter().flat_map(|s| papers.iter().map(|p| (*s, *p, p * 10)));
            let marks = visit(world, &registrar, |it| it.marks.clone());
            assert_eq!(sorted(marks), sorted(expected), "in {events:?}");
        }
    });
}

agent! {
    struct Clerk;
    plays complaint::Till;
    plays complaint::Customer;
    plays complaint::Desk;

    on Do(act): Do<Clerk> => act(self),

    fn ring_up(&mut self, sale: u8) -> Result<(), Failure> {
        self.emit(only(query!(f if enabled complaint::Receipt(f))).sale(sale))
    }
    fn file(&mut self, sale: u8) -> Result<(), Failure> {
        let form = only(query!(f if enabled complaint::Sold(f), f.sale == sale));
        self.emit(form.price(u32::from(sale) * 100))
    }
    fn complain(&mut self, sale: u8, case: char) -> Result<(), Failure> {
        self.emit(only(query!(f if enabled complaint::Complain(f), f.sale == sale)).case(case))
    }
    fn refundable(&self) -> Vec<(char, u32)> {
        sorted(query!(f if enabled complaint::Refund(f)).map(|f| (f.case, f.price)))
    }
}

#[test]
fn a_value_that_is_a_key_elsewhere_is_followed_in_every_order_of_arrival() {
    in_every_order(
        &[(1, None), (2, None), (1, Some('x')), (2, Some('y'))],
        |world, run, events| {
            let [till, customer, desk] =
                [0, 1, 2].map(|at| world.spawn(&format!("clerk {run}.{at}"), Clerk::new()));
            Space::<complaint::Protocol>::new("shop")
                .cast(complaint::Till, &till)
                .cast(complaint::Customer, &customer)
                .cast(complaint::Desk, &desk)
                .open()
                .unwrap();
            visit(world, &till, |it| it.ring_up(1).and(it.ring_up(2))).unwrap();
            for (at, &(sale, case)) in events.iter().enumerate() {
                match case {
                    None => visit(world, &till, move |it| it.file(sale)).unwrap(),
                    Some(case) => {
                        visit(world, &customer, move |it| it.complain(sale, case)).unwrap()
                    }
                }
                let arrived = &events[..=at];
                let filed = arrived.iter().filter(|(sale, _)| arrived.contains(&(*sale, None)));
                let expected =
                    filed.filter_map(|&(sale, case)| Some((case?, u32::from(sale) * 100)));
                assert_eq!(
                    visit(world, &desk, |it| it.refundable()),
                    sorted(expected),
                    "{arrived:?}"
                );
            }
        },
    );
}
