//! Each event names the cause that a reader would, with no other in between.

use agentdsl::prelude::*;
use agentdsl::trace::{self, Trace, What};

/// Each event's text, and its cause's.
fn links(trace: &Trace, agent: &str) -> Vec<String> {
    let words = |event: &trace::Event| match &event.what {
        What::NoPlan { rejections } => format!("not `{}`", rejections[0].part),
        what => what.to_string(),
    };
    let own = trace.iter().filter(|event| event.agent.name() == agent);
    own.filter_map(|it| Some(format!("{} < {}", words(it), words(trace.why(it).next()?)))).collect()
}

protocol! {
    Loan {
        roles Borrower, Lender
        parameters out id: u32 key, out verdict: bool

        Borrower -> Lender: apply[out id]
        Lender -> Borrower: grant[in id, out verdict]
        Lender -> Borrower: refuse[in id, out verdict]
    }
}

agent! {
    struct Client;
    plays loan::Borrower;

    on enabled loan::Apply(form) => self.emit(form.id(1))?,
}

agent! {
    struct Bank;
    plays loan::Lender;

    pub belief funds: u32;
    belief busy;

    +funds(9) => { +busy; }
    on enabled loan::Grant(form) if funds(n), n > 5 => self.emit(form.verdict(true))?,
}

#[test]
fn a_told_belief_is_the_cause_of_its_plan() {
    let mut sim = Sim::new(0);
    let bank = sim.spawn("bank", Bank::new()).unwrap();
    sim.record();
    bank.tell(bank::belief::Funds(9)).unwrap();
    sim.run().unwrap();
    let wanted = [
        "believed funds(9) < told bank funds(9)",
        "chose a plan < believed funds(9)",
        "believed busy < chose a plan",
    ];
    assert_eq!(links(&sim.trace(), "bank"), wanted);
}

#[test]
fn forms_follow_from_their_message_and_a_waiting_one_gives_each_reason_once() {
    let mut sim = Sim::new(0);
    let (ann, bank) = (sim.spawn("ann", Client::new()), sim.spawn("bank", Bank::new()));
    let (ann, bank) = (ann.unwrap(), bank.unwrap());
    sim.record();
    let space = Space::<loan::Protocol>::new("town");
    space.cast(loan::Borrower, &ann).cast(loan::Lender, &bank).open().unwrap();
    for funds in [1, 2, 6] {
        sim.run_for(secs(1)).unwrap();
        bank.tell(bank::belief::Funds(funds)).unwrap();
    }
    sim.run_for(secs(1)).unwrap();
    let mut links = links(&sim.trace(), "bank");
    links.retain(|it| it.contains("Loan/"));
    let wanted = [
        "observed Loan/apply[id = 1] from ann < emitted Loan/apply[id = 1] to bank",
        "may emit Loan/grant[id = 1] < observed Loan/apply[id = 1] from ann",
        "may emit Loan/refuse[id = 1] < observed Loan/apply[id = 1] from ann",
        "not `funds(n)` < may emit Loan/grant[id = 1]",
        "not `n > 5` < may emit Loan/grant[id = 1]",
        "chose a plan < may emit Loan/grant[id = 1]",
        "emitted Loan/grant[id = 1] to ann < chose a plan",
    ];
    assert_eq!(links, wanted);
}

agent! {
    struct Divider;

    on n: u32 if n > 5 => {}
    on n: u32 if 1 / n > 0 => {}
}

#[test]
fn a_context_that_panics_leaves_no_reasons_for_another_agents_plan() {
    let mut sim = Sim::new(0);
    sim.record();
    sim.expect(|report| report.failure.kind() == FailureKind::Panicked);
    sim.spawn("first", Divider::new()).unwrap().send(0).unwrap();
    sim.spawn("second", Divider::new()).unwrap().send(6).unwrap();
    sim.run().unwrap();
    let trace = sim.trace();
    let last = &trace.last().unwrap().what;
    assert!(matches!(last, What::Plan { passed_over } if passed_over.is_empty()), "{trace}");
}
