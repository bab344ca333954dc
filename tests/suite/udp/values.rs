//! Users' own types on the wire.

use agentdsl::prelude::*;
use agentdsl::protocols::request;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use super::rig::*;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Sum {
    Number(f64),
    Of(Vec<Sum>),
    #[serde(deserialize_with = "panics")]
    Trap(u8),
}

fn panics<'de, D: Deserializer<'de>>(_: D) -> Result<u8, D::Error> {
    panic!("a mistake in the user's code")
}

impl Sum {
    fn total(&self) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Of(terms) => terms.iter().map(Self::total).sum(),
            Self::Trap(_) => 0.0,
        }
    }
}

agent! {
    pub struct Adder;
    plays request::Server<Sum, f64>;

    on enabled request::Reply(form) => {
        let total = form.question.total();
        self.emit(form.answer(total))?;
    }
}

async fn adder() -> (Host, Puppet) {
    let (host, client) = (Host::new(no_resends()).await, Puppet::new().await);
    Space::<request::Protocol<Sum, f64>>::new("shop")
        .cast(request::Server, &host.system.spawn("adder", Adder::new()).unwrap())
        .cast_remote(request::Client, host.node.at(client.address()))
        .open()
        .unwrap();
    (host, client)
}

fn ask(id: u64, question: &str) -> String {
    let message = message("Request/ask", json!({ "id": id, "question": "?" }));
    message.to_string().replace("\"?\"", question)
}

#[tokio::test]
async fn a_generic_protocol_carries_a_users_type_and_a_signal_is_true() {
    let (host, client) = adder().await;
    let question = json!({ "Of": [{ "Number": 1.5 }, { "Number": 2.0 }] });
    client
        .send(&host, json!([message("Request/ask", json!({ "id": 1, "question": question }))]))
        .await;
    assert_eq!(
        client.receive(1).await[0]["payload"],
        json!({ "id": 1, "question": question, "answer": 3.5, "closed": true })
    );
}

#[tokio::test]
async fn a_value_that_is_too_deep_or_panics_its_reader_spoils_only_its_own_message() {
    let (mut host, client) = adder().await;
    let deep = r#"{"Of":["#.repeat(6000) + &"]}".repeat(6000);
    let entries = [ask(1, &deep), ask(2, r#"{"Trap":0}"#), ask(3, r#"{"Number":1}"#)];
    client.send_to(host.node.address(), format!("[{}]", entries.join(",")).as_bytes()).await;
    assert_eq!(client.receive(1).await[0]["payload"]["id"], 3);
    assert!(
        host.reports.next().await.contains("`question` is ill-formed: recursion limit exceeded")
    );
    assert!(host.reports.next().await.ends_with("the code that reads `question` panicked"));
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Label {
    Word(String),
    Pair(u8, u8),
}

protocol! {
    pub Note {
        roles Writer, Reader
        parameters out label: Label key, out sum: Option<Sum>

        Writer -> Reader: jot[out label, out sum]
    }
}

pub struct Jot(Label, Option<Sum>);

agent! {
    pub struct Writer;
    plays note::Writer;

    on Jot(label, sum) if enabled note::Jot(form) => self.emit(form.label(label).sum(sum))?,
}

#[tokio::test]
async fn what_would_end_a_python_process_is_refused_by_emit() {
    let (host, reader) = (Host::new(no_resends()).await, Puppet::new().await);
    let writer = host.system.spawn("writer", Writer::new()).unwrap();
    let casting = Space::new("shop").cast(note::Writer, &writer);
    casting.cast_remote(note::Reader, host.node.at(reader.address())).open().unwrap();

    let (word, one) = (|| Label::Word("a".into()), || Some(Sum::Number(1.0)));
    let deep = (0..100).fold(Sum::Number(1.0), |sum, _| Sum::Of(vec![sum]));
    for (jot, why) in [
        (Jot(Label::Pair(1, 2), one()), "the key `label` would be an array or an object"),
        (Jot(word(), None), "`sum` would be `null`"),
        (Jot(word(), Some(deep)), "`sum` is ill-formed: recursion limit exceeded"),
    ] {
        let refused = writer.ask(jot).await.unwrap_err().to_string();
        assert!(refused.contains(why), "{refused}");
    }
    writer.ask(Jot(word(), one())).await.unwrap();
    assert_eq!(
        reader.receive(1).await[0]["payload"],
        json!({ "label": "a", "sum": { "Number": 1.0 } })
    );
}

#[test]
fn a_parameter_without_serde_is_an_error_only_where_it_is_put_on_a_network() {
    trybuild::TestCases::new().compile_fail("tests/suite/udp/ui/parameter_without_serde.rs");
}
