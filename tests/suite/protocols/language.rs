//! The rest of BSPL: `nil`, recipients, repeated names, inputs, references and awkward names.

use agentdsl::prelude::*;

use super::{Do, only, settle, sorted, visit};
use crate::world::{Log, World, on_both};

protocol! {
    /// A guest may cancel, and the host confirms only while it has not heard of that.
    pub Booking {
        roles Guest, Host
        parameters out id: u8 key, out outcome
        private cancelled: ()

        Guest -> Host: book[out id]
        Guest -> Host: cancel[in id, nil outcome, out cancelled]
        Host -> Guest: confirm[in id, nil cancelled, out outcome]
        Host -> Guest: release[in id, in cancelled, out outcome]
    }
}

agent! {
    struct Party;
    plays booking::Guest;
    plays booking::Host;

    on Do(act): Do<Party> => act(self),

    fn book(&mut self, id: u8) -> Result<(), Failure> {
        self.emit(only(query!(f if enabled booking::Book(f))).id(id))
    }
    fn cancel_booking(&mut self, id: u8) -> Result<(), Failure> {
        self.emit(only(query!(f if enabled booking::Cancel(f), f.id == id)))
    }
    fn confirm(&mut self, id: u8) -> Result<(), Failure> {
        self.emit(only(query!(f if enabled booking::Confirm(f), f.id == id)).outcome("yours"))
    }
    fn choices(&self) -> Vec<(u8, &'static str)> {
        let cancel = query!(f if enabled booking::Cancel(f)).map(|f| (f.id, "cancel"));
        let confirm = query!(f if enabled booking::Confirm(f)).map(|f| (f.id, "confirm"));
        let release = query!(f if enabled booking::Release(f)).map(|f| (f.id, "release"));
        sorted(cancel.chain(confirm).chain(release))
    }
}

#[test]
fn learning_a_nil_parameter_disables_a_form_in_that_enactment_only() {
    on_both(|world| {
        let [guest, host] = ["guest", "host"].map(|name| world.spawn(name, Party::new()));
        let casting = Space::new("inn").cast(booking::Guest, &guest).cast(booking::Host, &host);
        let _: Space<booking::Protocol> = casting.open().unwrap();
        visit(world, &guest, |it| (1..=3).try_for_each(|id| it.book(id))).unwrap();
        visit(world, &guest, |it| it.cancel_booking(1)).unwrap();
        visit(world, &host, |it| it.confirm(2)).unwrap();
        assert_eq!(visit(world, &guest, |it| it.choices()), [(3, "cancel")]);
        assert_eq!(visit(world, &host, |it| it.choices()), [(1, "release"), (3, "confirm")]);
    });
}

protocol! {
    Notice {
        roles Chair, Left, Right
        parameters out id: u8 key, out minutes
        private draft

        Chair -> Chair: note[out id, out draft]
        Chair -> Left, Right, Chair: circulate[in id, in draft, out minutes]
    }
}

agent! {
    struct Chair { log: Log }
    plays notice::Chair;

    on id: u8 => self.emit(only(query!(f if enabled notice::Note(f))).id(id).draft("draft"))?,
    on received notice::Note { draft, .. } from who => self.log.say(format!("{draft} from {who}")),
    on enabled notice::Circulate(form) => self.emit(form.minutes("minutes"))?,
    on received notice::Circulate { minutes, .. } => self.log.say(format!("chair has {minutes}")),
    on Do(act): Do<Chair> => act(self),
}

agent! {
    struct Member { log: Log }
    plays notice::Left;
    plays notice::Right;

    on received notice::Circulate { id, minutes, .. } from who => {
        self.log.say(format!("{} has {minutes} {id} from {who}", self.name()));
    }
}

fn hold_a_meeting(world: &mut World, left: &Addr<Member>, right: &Addr<Member>, log: &Log) {
    let chair = world.spawn("chair", Chair::new(log.clone()));
    let casting = Space::<notice::Protocol>::new("board").cast(notice::Chair, &chair);
    casting.cast(notice::Left, left).cast(notice::Right, right).open().unwrap();
    chair.send(1).unwrap();
    settle(world);
    assert_eq!(visit(world, &chair, |it| it.open_enactments(notice::Chair)), 0);
}

#[test]
fn each_recipient_receives_once_and_that_may_include_the_sender() {
    on_both(|world| {
        let log = Log::default();
        let [ann, bob] = ["ann", "bob"].map(|name| world.spawn(name, Member::new(log.clone())));
        hold_a_meeting(world, &ann, &bob, &log);
        assert_eq!(
            sorted(log.take().split(", ")),
            [
                "ann has minutes 1 from chair",
                "bob has minutes 1 from chair",
                "chair has minutes",
                "draft from chair"
            ]
        );
    });
}

#[test]
fn an_agent_in_two_roles_of_one_cast_receives_in_each() {
    on_both(|world| {
        let log = Log::default();
        let ann = world.spawn("ann", Member::new(log.clone()));
        hold_a_meeting(world, &ann, &ann, &log);
        assert_eq!(log.take().matches("ann has minutes 1").count(), 2);
    });
}

protocol! {
    Odd Names {
        roles A, B
        parameters out orderID: u8 key, out type, out results-id: u8, out self: bool

        A -> B: send-it[out orderID, out type]
        B -> A: send-it[in orderID, in type, out results-id]
        A -> B: send-it[in orderID, in results-id, out self]
    }
}

agent! {
    struct Namer { log: Log }
    plays odd_names::A;
    plays odd_names::B;

    on enabled odd_names::SendIt(form) => self.emit(form.order_id(1).r#type("first"))?,
    on enabled odd_names::SendIt2(form) if form.r#type == "first" => self.emit(form.results_id(2))?,
    on enabled odd_names::SendIt3(form) => self.emit(form.self_(true))?,
    on received last @ odd_names::SendIt3 { .. } => self.log.say(format!("{last:?}")),
}

#[test]
fn repeated_names_are_numbered_and_others_are_spelt_as_rust_spells_them() {
    on_both(|world| {
        let log = Log::default();
        let [a, b] = ["a", "b"].map(|name| world.spawn(name, Namer::new(log.clone())));
        let casting = Space::<odd_names::Protocol>::new("names");
        casting.cast(odd_names::A, &a).cast(odd_names::B, &b).open().unwrap();
        settle(world);
        assert_eq!(log.take(), "SendIt3 { order_id: 1, results_id: 2, self_: true }");
    });
}

protocol! {
    Pay<Money> {
        roles Payer, Payee
        parameters in bill: u8 key, in amount: Money, out receipt
        private token: u32

        Payer -> Payee: transfer[in bill, in amount, out token]
        Payee -> Payer: thank[in bill, in token, out receipt]
    }

    /// Each use of `Pay` has a `token` of its own.
    Rental {
        roles Tenant, Landlord
        parameters out lease: u8 key, out paid, out returned
        private rent: u32, deposit: u32

        Landlord -> Tenant: let[out lease, out rent, out deposit]
        Pay(Tenant, Landlord, lease, rent, paid)
        Pay(Landlord, Tenant, lease, deposit, returned)
    }

    /// Its input has no key, so it holds for every enactment.
    Greeting {
        roles Host, Visitor
        parameters in language, out id: u8 key, out words

        Visitor -> Host: knock[out id]
        Host -> Visitor: greet[in id, in language, out words]
    }
}

agent! {
    struct Account { log: Log }
    plays pay::Payer<f32>;
    plays pay::Payee<f32>;

    on enabled pay::Transfer(form) => self.emit(form.token(7))?,
    on enabled pay::Thank(form) => self.emit(form.receipt("thanks"))?,
    on received pay::Thank { bill, receipt, .. } => self.log.say(format!("{receipt} for {bill}")),
    on Do(act): Do<Account> => act(self),
}

#[test]
fn an_open_protocol_starts_when_it_is_given_its_inputs() {
    on_both(|world| {
        let log = Log::default();
        let [payer, payee] =
            ["payer", "payee"].map(|it| world.spawn(it, Account::new(log.clone())));
        let space = Space::<pay::Protocol<f32>>::new("bank").cast(pay::Payer, &payer);
        let space = space.open_waiting().unwrap();
        let early = space.input(pay::Input { bill: 1, amount: 2.5 }).unwrap_err();
        assert!(early.to_string().contains("`Payee` needs at least 1"), "{early}");

        space.join(pay::Payee, &payee).unwrap();
        for bill in [1, 2, 1] {
            space.input(pay::Input { bill, amount: 2.5 }).unwrap();
        }
        settle(world);
        assert_eq!(log.take(), "thanks for 1, thanks for 2");
        assert_eq!(visit(world, &payer, |it| it.open_enactments(pay::Payer)), 0);
        assert_eq!(visit(world, &payee, |it| it.open_enactments(pay::Payee)), 0);
    });
}

agent! {
    struct Neighbour { log: Log }
    plays greeting::Host;
    plays greeting::Visitor;

    on id: u8 => self.emit(only(query!(f if enabled greeting::Knock(f))).id(id))?,
    on enabled greeting::Greet(form) => self.emit(form.words("hello"))?,
    on received greeting::Greet { id, language, .. } => self.log.say(format!("{id} in {language}")),
}

#[test]
fn an_input_without_a_key_serves_enactments_before_and_after_it() {
    on_both(|world| {
        let log = Log::default();
        let [host, visitor] = ["h", "v"].map(|it| world.spawn(it, Neighbour::new(log.clone())));
        let casting = Space::<greeting::Protocol>::new("door").cast(greeting::Host, &host);
        let space = casting.cast(greeting::Visitor, &visitor).open().unwrap();
        visitor.send(1).unwrap();
        settle(world);
        assert_eq!(log.take(), "");
        space.input(greeting::Input { language: "Welsh".into() }).unwrap();
        settle(world);
        assert_eq!(log.take(), "1 in Welsh");
        visitor.send(2).unwrap();
        settle(world);
        assert_eq!(log.take(), "2 in Welsh");
    });
}

agent! {
    struct Signatory { log: Log }
    plays rental::Tenant;
    plays rental::Landlord;

    on enabled rental::Let(form) => self.emit(form.lease(1).rent(500).deposit(900))?,
    on enabled rental::PayTransfer(form) => self.emit(form.pay_token(1))?,
    on enabled rental::PayThank(form) => self.emit(form.paid("rent"))?,
    on enabled rental::Pay2Transfer(form) => self.emit(form.pay2_token(2))?,
    on enabled rental::Pay2Thank(form) => self.emit(form.returned("deposit"))?,
    on received it @ rental::PayThank { .. } => self.log.say(format!("{} {}", it.paid, it.pay_token)),
    on received it @ rental::Pay2Thank { .. } => self.log.say(format!("{} {}", it.returned, it.pay2_token)),
}

#[test]
fn a_protocol_used_twice_keeps_its_private_parameters_apart() {
    on_both(|world| {
        let log = Log::default();
        let [tenant, landlord] = ["t", "l"].map(|it| world.spawn(it, Signatory::new(log.clone())));
        let casting = Space::<rental::Protocol>::new("flat").cast(rental::Tenant, &tenant);
        casting.cast(rental::Landlord, &landlord).open().unwrap();
        settle(world);
        assert_eq!(sorted(log.take().split(", ")), ["deposit 2", "rent 1"]);
    });
}
