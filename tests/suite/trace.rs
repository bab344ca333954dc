//! Trace events: what they say, what caused them, and on which line.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use agentdsl::prelude::*;
use agentdsl::trace::{self, Event, Trace, What};

/// The source line that an event points at.
fn line_of(event: &Event) -> &'static str {
    let at = event.location.unwrap_or_else(|| panic!("no location: {event}"));
    assert!(at.file().ends_with("trace.rs"), "{event}");
    include_str!("trace.rs").lines().nth(at.line() as usize - 1).unwrap().trim()
}

fn words<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<String> {
    events.into_iter().map(|event| format!("{} {}", event.agent, event.what)).collect()
}

fn recording() -> Sim {
    let mut sim = Sim::new(0);
    sim.record();
    sim
}

#[derive(Debug)]
struct Order(u32);

#[derive(Debug)]
struct Packed(u32);

agent! {
    struct Office;
    accepts Packed;
}

agent! {
    struct Packer { office: Addr<Office> }

    belief ordered(u32);
    belief boxes: u32 = 1;
    pub belief open;
    pub goal pack(order: u32);
    goal fetch(times: u32);

    on Order(n) => {
        +ordered(n);
    }
    +ordered(n) => { !!pack(n); }

    +!pack(n) if open, boxes(left), left > 0 => {
        !fetch(1);
        +boxes(left - 1);
        self.office.send(Packed(n))?;
    }
    +!pack(n) if n > 100 => {}
    +!fetch(0) => self.sleep(secs(1)).await,
    +!fetch(n) => !fetch(n - 1),
}

fn packer(sim: &Sim) -> (Addr<Packer>, agentdsl::Reserved<Office>) {
    let office = sim.reserve::<Office>("office").unwrap();
    let packer = sim.spawn("ann", Packer::new(office.addr())).unwrap();
    packer.tell(packer::belief::Open).unwrap();
    (packer, office)
}

#[test]
fn each_event_has_its_time_its_line_and_its_causes() {
    let mut sim = recording();
    let (ann, mut office) = packer(&sim);
    ann.send(Order(7)).unwrap();
    ann.send(Order(8)).unwrap();
    sim.run().unwrap();
    assert_eq!(office.take::<Packed>().unwrap().0, 7);

    let trace = sim.trace();
    let sent = trace.assert_has(trace::sent::<Packed>().by(&ann).to(office.addr()).containing("8"));
    assert_eq!((sent.time, line_of(sent)), (secs(1), "self.office.send(Packed(n))?;"));
    let causes: Vec<_> = trace.why(sent).collect();
    assert_eq!(
        words(causes.clone()),
        [
            "ann chose a plan",
            "ann adopted pack(8)",
            "ann chose a plan",
            "ann believed ordered(8)",
            "ann chose a plan",
            "ann received Order(8) from outside",
            "outside sent Order(8) to ann",
        ]
    );
    assert_eq!(
        [0, 2, 3, 4, 6].map(|at| line_of(causes[at])),
        [
            "+!pack(n) if open, boxes(left), left > 0 => {",
            "+ordered(n) => { !!pack(n); }",
            "+ordered(n);",
            "on Order(n) => {",
            "ann.send(Order(8)).unwrap();",
        ]
    );
    let open = trace.assert_has(trace::believed::<packer::belief::Open>());
    assert_eq!(words(trace.why(open)), ["outside told ann open"]);
    trace.assert_order([
        trace::forgot::<packer::belief::Boxes>(),
        trace::achieved::<packer::goal::Pack>(),
    ]);
    trace.assert_none(trace::failed::<packer::goal::Pack>());
    assert!(office.take::<Packed>().is_some());
}

#[test]
fn goals_name_their_parents_and_say_how_they_ended() {
    let mut sim = recording();
    let (ann, _office) = packer(&sim);
    let (first, second) = (
        ann.achieve(packer::goal::Pack { order: 1 }),
        ann.achieve(packer::goal::Pack { order: 2 }),
    );
    sim.run_for(millis(1)).unwrap();
    first.cancel();
    second.cancel();
    sim.run().unwrap();

    let trace = sim.trace();
    let goal = |id| trace.iter().find(|event| event.id == id).unwrap().what.to_string();
    let goals = trace.iter().filter_map(|event| match event.what {
        What::Adopted { parent: Some(parent), .. } => {
            Some(format!("{}, within: {}", event.what, goal(parent)))
        }
        What::Adopted { .. } | What::GoalEnded { .. } => Some(event.what.to_string()),
        _ => None,
    });
    let start = |n| {
        [
            format!("adopted pack({n})"),
            format!("adopted fetch(1), within: adopted pack({n})"),
            "went on from fetch(1)".to_owned(),
            format!("adopted fetch(0), within: adopted pack({n})"),
        ]
    };
    let end = |n| ["gave up fetch(0)".to_owned(), format!("gave up pack({n})")];
    assert_eq!(Vec::from_iter(goals), [&start(1)[..], &start(2), &end(1), &end(2)].concat());
}

#[test]
fn when_no_plan_applies_the_event_says_which_part_of_each_context_was_false() {
    let mut sim = recording();
    let (ann, mut office) = packer(&sim);
    let pack =
        |sim: &mut Sim, order| sim.block_on(ann.achieve(packer::goal::Pack { order })).unwrap();
    pack(&mut sim, 1).unwrap();
    pack(&mut sim, 2).unwrap_err();
    ann.untell(packer::belief::Open).unwrap();
    pack(&mut sim, 3).unwrap_err();
    pack(&mut sim, 101).unwrap();
    office.take::<Packed>().unwrap();

    let trace = sim.trace();
    let parts = trace.iter().filter_map(|event| match &event.what {
        What::NoPlan { rejections: all } | What::Plan { passed_over: all } if !all.is_empty() => {
            Some((
                words(trace.why(event).take(1)).concat(),
                Vec::from_iter(all.iter().map(|it| it.part)),
            ))
        }
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(parts),
        [
            ("ann adopted pack(2)".to_owned(), vec!["left > 0", "n > 100"]),
            ("ann adopted pack(3)".to_owned(), vec!["open", "n > 100"]),
            ("ann adopted pack(101)".to_owned(), vec!["open"]),
        ]
    );
    assert_eq!(
        line_of(trace.assert_has(trace::no_plan())),
        "+!pack(n) if open, boxes(left), left > 0 => {"
    );
}

protocol! {
    Greeting {
        roles Host, Guest
        parameters out id: u32 key, out word: String

        Host -> Guest: hello[out id]
        Guest -> Host: answer[in id, out word]
    }
}

agent! {
    struct Host;
    plays greeting::Host;
    on enabled greeting::Hello(form) => self.emit(form.id(4))?,
    on received greeting::Answer { .. } => self.add_behaviour(Serve::new()).await?,
}

agent! {
    struct Guest;
    plays greeting::Guest;
    on enabled greeting::Answer(form) => self.emit(form.word("a secret"))?,
}

behaviour! {
    fsm Serve;
    initial Pour -> Done => { agent.perform(Stir::new()).await?; Done }
    final Done => {}
}

behaviour! {
    tree Stir;
    fallback {
        check false;
        wait(secs(1));
    }
}

#[test]
fn protocol_steps_states_and_nodes_are_events() {
    let mut sim = recording();
    let (host, guest) =
        (sim.spawn("host", Host::new()).unwrap(), sim.spawn("guest", Guest::new()).unwrap());
    Space::new("hall").cast(greeting::Host, &host).cast(greeting::Guest, &guest).open().unwrap();
    sim.run().unwrap();

    let trace = sim.trace();
    let pour = trace.assert_has(trace::entered("Pour"));
    assert!(line_of(pour).starts_with("initial Pour"));
    assert_eq!(
        words(trace.why(pour)),
        [
            "host began Serve",
            "host chose a plan",
            "host observed Greeting/answer[id = 4] from guest",
            "guest emitted Greeting/answer[id = 4] to host",
            "guest chose a plan",
            "guest may emit Greeting/answer[id = 4]",
            "guest observed Greeting/hello[id = 4] from host",
            "host emitted Greeting/hello[id = 4] to guest",
            "host chose a plan",
            "host may emit Greeting/hello[]",
        ]
    );
    assert!(line_of(trace.assert_has(trace::emitted::<greeting::Answer>())).contains("a secret"));
    assert!(trace.iter().all(|event| !event.what.to_string().contains("secret")));
    let failed = trace.assert_has(
        trace::matching("a node", |it| matches!(it.what, What::Node { .. })).containing("Failed"),
    );
    assert_eq!(line_of(failed), "check false;");
    trace.assert_order([trace::observed::<greeting::Hello>().by(&guest), trace::entered("Done")]);
}

#[test]
fn a_failed_assertion_says_what_was_expected_and_shows_the_events() {
    let mut sim = recording();
    let (ann, _office) = packer(&sim);
    ann.send(Order(101)).unwrap();
    sim.run_for(millis(1)).unwrap();
    let message = |check: &dyn Fn(&Trace)| {
        *catch_unwind(AssertUnwindSafe(|| check(&sim.trace())))
            .unwrap_err()
            .downcast::<String>()
            .unwrap()
    };
    let missing = message(&|it| _ = it.assert_has(trace::sent::<Packed>().by(&ann)));
    assert!(
        missing.starts_with("expected `sent Packed by ann`")
            && missing.contains("adopted pack(101)"),
        "{missing}"
    );
    let present = message(&|it| it.assert_none(trace::received::<Order>()));
    assert!(
        present.contains("because") && present.contains("outside sent Order(101)"),
        "{present}"
    );
    let disorder =
        message(&|it| it.assert_order([trace::received::<Order>(), trace::sent::<Order>()]));
    assert!(disorder.starts_with("expected `sent Order` after"), "{disorder}");
}

#[tokio::test]
async fn a_listener_hears_a_system_until_it_is_dropped_and_text_is_one_short_line() {
    struct Shout(String);

    impl std::fmt::Debug for Shout {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str(&self.0)
        }
    }

    agent! {
        struct Echo;
        on Shout(text) -> usize => text.len(),
    }

    let (system, heard) = (System::new(), Arc::new(Mutex::new(Vec::new())));
    let echo = system.spawn("echo", Echo::new()).unwrap();
    let kept = heard.clone();
    let listening = system.listen(move |event| kept.lock().unwrap().push(event.what.to_string()));
    echo.ask(Shout(format!("a\nb{}", "é".repeat(100_000)))).await.unwrap();
    let unheard = echo.ask(Shout(String::new()));
    drop(listening);
    assert_eq!(unheard.await.unwrap(), 0);

    let text = format!("a b{}…", "é".repeat(510));
    assert_eq!(
        *heard.lock().unwrap(),
        [
            format!("asked echo {text}"),
            format!("received {text} from outside"),
            "chose a plan".to_owned(),
            "answered outside".to_owned(),
            "asked echo ".to_owned(),
        ]
    );
}

#[test]
fn events_feed_tracing() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing_subscriber::filter::LevelFilter::TRACE)
        .with_writer(log.reopen().unwrap());
    let _listening = tracing_subscriber::util::SubscriberInitExt::set_default(subscriber.finish());
    let mut sim = Sim::new(0);
    let (_ann, _office) = packer(&sim);
    sim.run().unwrap();
    let log = std::fs::read_to_string(log).unwrap();
    assert!(log.contains("agentdsl::trace: believed open agent=ann id=4 cause=3"), "{log}");
}

#[test]
fn a_debug_that_panics_ends_no_agent() {
    struct Brittle;

    impl std::fmt::Debug for Brittle {
        fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            panic!("it cannot be shown")
        }
    }

    agent! {
        struct Juggler;
        start => self.raise(Brittle)?,
        on Brittle => {}
    }

    let mut sim = recording();
    sim.spawn("juggler", Juggler::new()).unwrap();
    sim.run().unwrap();
    sim.trace().assert_has(trace::received::<Brittle>());
}
