//! The untyped `Message`, `Template`, and dispatch.

use agentdsl::prelude::*;
use agentdsl::{Message, Template};

use crate::behaviours::stage::{Host, on_stage};

behaviour! {
    cyclic Reader for Host { name: char, template: Template }
    receives message: Message if self.template.matches(message);
    run => {
        let message = self.recv().await;
        agent.say(format!("{} got {}", self.name, message.body));
    }
}

fn signed(sender: &str, message: Message) -> Message {
    Message { sender: sender.into(), ..message }
}

#[test]
fn posting_fills_in_an_empty_sender_only_and_needs_no_server() {
    on_stage(|stage| {
        let mut bob = stage.world.reserve::<Host>("bob");
        let message = Message::new("bob", "hi").thread("t").meta("language", "en");
        for (written, delivered) in [("", "host"), ("ann", "ann")] {
            let posted = signed(written, message.clone());
            stage.with(|host| host.post(posted)).unwrap();
            assert_eq!(bob.take(), Some(signed(delivered, message.clone())));
        }
    });
}

#[test]
fn posting_to_nobody_fails() {
    on_stage(|stage| {
        let failure = stage.with(|host| host.post(Message::new("bob", "hi"))).unwrap_err();
        assert_eq!(failure.kind(), FailureKind::Undelivered);
        assert_eq!(failure.to_string(), "no agent is named `bob`");
    });
}

#[test]
fn every_matching_behaviour_gets_the_message() {
    on_stage(|stage| {
        stage.add(Reader::new('a', Template::thread("x")));
        stage.add(Reader::new('b', Template::thread("y")));
        stage.add(Reader::new('c', Template::any()));
        stage.send(Message::new("host", "1").thread("x"));
        assert_eq!(stage.after(1), "a got 1@0, c got 1@0");
        stage.send(Message::new("host", "2"));
        assert_eq!(stage.after(1), "c got 2@1");
    });
}

#[test]
fn each_behaviour_has_its_own_copy_and_its_own_queue_and_no_condition_matches_all() {
    behaviour! {
        cyclic Scribbler for Host { pause: u64 }
        receives message: Message;
        run => {
            agent.sleep(secs(self.pause)).await;
            let mut message = self.recv().await;
            message.body.push('!');
            agent.say(message.body);
        }
    }
    on_stage(|stage| {
        stage.add(Scribbler::new(1));
        stage.add(Scribbler::new(5));
        stage.send(Message::new("host", "a"));
        stage.send(Message::new("host", "b").thread("t").meta("k", "v"));
        assert_eq!(stage.after(60), "a!@1, b!@2, a!@5, b!@10");
    });
}

#[test]
fn an_unmatched_message_is_reported_and_not_kept_for_later_behaviours() {
    on_stage(|stage| {
        stage.add(Reader::new('a', Template::body("wanted")));
        stage.send(Message::new("host", "stray"));
        stage.add(Reader::new('b', Template::any()));
        assert_eq!(stage.after(1), "");
        let failure = stage.world.reported();
        assert_eq!(failure.kind(), FailureKind::NoPlan);
        assert!(failure.to_string().contains("stray"), "{failure}");
    });
}

#[test]
fn a_template_field_must_be_exactly_equal() {
    let message = signed("ann", Message::new("bob", "hello").thread("talk"));
    let fields = [
        (Template::to as fn(String) -> Template, "bob"),
        (Template::sender, "ann"),
        (Template::body, "hello"),
        (Template::thread, "talk"),
    ];
    for (template, value) in fields {
        assert!(template(value.into()).matches(&message));
        for other in [&value[..2], &value.to_uppercase(), "*", ""] {
            assert!(!template(other.into()).matches(&message), "{other:?} matched {value:?}");
        }
    }
}

#[test]
fn template_metadata_is_a_subset_and_never_matches_by_default() {
    let wanted = Template::meta("performative", "inform") & Template::meta("language", "en");
    let mut message = Message::new("bob", "");
    assert!(!wanted.matches(&message));
    message = message.meta("performative", "inform").meta("ontology", "weather");
    assert!(!wanted.matches(&message));
    // The map is a plain field, to read and to write.
    message.metadata.insert("language".into(), "en".into());
    assert!(wanted.matches(&message));
    assert!(!wanted.matches(&message.meta("language", "fr")));
}

#[test]
fn templates_combine_with_and_or_xor_and_not() {
    let messages = [("", ""), ("b", ""), ("", "t"), ("b", "t")]
        .map(|(body, thread)| Message::new("bob", body).thread(thread));
    let table = |template: Template| messages.each_ref().map(|it| u8::from(template.matches(it)));
    let (body, thread) = (|| Template::body("b"), || Template::thread("t"));
    assert_eq!(table(body() & thread()), [0, 0, 0, 1]);
    assert_eq!(table(body() | thread()), [0, 1, 1, 1]);
    assert_eq!(table(body() ^ thread()), [0, 1, 1, 0]);
    assert_eq!(table(!body()), [1, 0, 1, 0]);
    assert_eq!(table(!(body() | thread()) | body() & thread()), [1, 0, 0, 1]);
    assert_eq!(table(Template::default()), [1, 1, 1, 1]);
}

#[test]
fn a_predicate_selects_what_no_template_can() {
    behaviour! {
        oneshot Question -> String;
        receives message: Message if message.body.ends_with('?');
        run => self.recv().await.body,
    }
    on_stage(|stage| {
        let question = stage.add(Question::new());
        stage.add(Reader::new('a', Template::any()));
        stage.send(Message::new("host", "well."));
        stage.send(Message::new("host", "well?"));
        assert_eq!(stage.join(question), Ok("well?".into()));
    });
}

#[test]
fn a_reply_swaps_the_names_and_keeps_the_thread_and_all_metadata() {
    behaviour! {
        cyclic Echo;
        receives message: Message;
        run => { let message = self.recv().await; agent.post(message.reply("pong"))?; }
    }
    on_stage(|stage| {
        let mut ann = stage.world.reserve::<Host>("ann");
        let tagged = |message: Message| message.thread("t").meta("performative", "query");
        stage.add(Echo::new());
        stage.send(signed("ann", tagged(Message::new("host", "ping"))));
        stage.pass(0);
        assert_eq!(ann.take(), Some(signed("host", tagged(Message::new("ann", "pong")))));
    });
}

#[test]
fn a_bare_name_matches_any_resource_and_a_full_one_only_its_own() {
    for (wanted, name, matches) in [
        ("ann@host", "ann@host", true),
        ("ann@host", "ann@host/phone", true),
        ("ann@host/phone", "ann@host/phone", true),
        ("ann@host/phone", "ann@host/desk", false),
        ("ann@host/phone", "ann@host", false),
        ("ann@host", "ann@hostel", false),
        ("team", "team/ann", false),
    ] {
        let (from, to) = (signed(name, Message::default()), Message::new(name, ""));
        assert_eq!(Template::sender(wanted).matches(&from), matches, "{wanted} from {name}");
        assert_eq!(Template::to(wanted).matches(&to), matches, "{wanted} to {name}");
    }
}

#[test]
fn a_message_for_a_full_name_reaches_the_agent_with_the_bare_one() {
    on_stage(|stage| {
        let mut ann = stage.world.reserve::<Host>("ann@host");
        stage.with(|host| host.post(Message::new("ann@host/phone", "hi"))).unwrap();
        assert_eq!(ann.take::<Message>().unwrap().body, "hi");
    });
}
