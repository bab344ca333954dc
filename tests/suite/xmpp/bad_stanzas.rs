//! Stanzas that no agent should send harm nobody, and the mail behind them still arrives.

use agentdsl::Message;

use super::prosody::Prosody;
use super::rig::Python;
use super::rig::{Double, Host, assert_has, config};

fn message(content: &str) -> String {
    format!("<message to='ann@localhost' type='chat'>{content}</message>")
}

fn frame(json: &str) -> String {
    message(&format!("<frame xmlns='urn:agentdsl:frame:1'>{json}</frame>"))
}

#[tokio::test]
#[ignore = "needs Prosody and Python"]
async fn each_is_reported_and_the_next_is_read() {
    let server = Prosody::start("");
    let mut host = Host::new(config(&server));
    let ann = host.join("ann").await;
    let mut raw = Python::peer("raw", &server);
    let note = |value: &str| {
        let claims = r#""to":"bob@localhost","from":"boss@localhost""#;
        frame(&format!(r#"{{"do":"send",{claims},"name":"Note","value":{value}}}"#))
    };

    for (stanza, report) in [
        (message(&("<a>".repeat(2000) + &"</a>".repeat(2000))), "nested more than 32 deep"),
        (frame("{"), "it is ill-formed"),
        (frame(r#"{"do":"dance","to":""}"#), "unknown variant `dance`"),
        (note("7"), "refused the message `Note`: it is ill-formed"),
        (note(&("[".repeat(50_000) + &"]".repeat(50_000))), "it is ill-formed"),
        (
            frame(r#"{"do":"send","to":"","name":"Post"}"#),
            "nothing of that name marked `#[remote]`",
        ),
    ] {
        raw.tell(stanza);
        assert_has(host.reports.next().await, report);
    }

    // The parser cannot go on after such an attribute, so the session is resumed past it.
    raw.tell(message(&format!("<a b='{}'/>", "c".repeat(10_000))));
    raw.tell(message("<composing xmlns='http://jabber.org/protocol/chatstates'/>"));
    raw.tell("<presence to='ann@localhost'/>");
    raw.tell(note(r#""I am the boss""#));
    assert_has(host.reports.next().await, "skipped a stanza that cannot be read");
    host.hears(&["Lost", "Resumed", "raw@localhost: I am the boss"]).await;

    let push = "<query xmlns='jabber:iq:roster'><item jid='eve@localhost'/></query>";
    raw.tell(format!("<iq to='ann@localhost/agentdsl' type='set' id='query1'>{push}</iq>"));
    raw.tell(
        "<iq to='ann@localhost/agentdsl' type='get' id='query2'><ping xmlns='urn:xmpp:ping'/></iq>",
    );
    // The three messages tell it of the frames that Ann refused.
    assert_eq!(raw.says.sorted(5).await[3..], ["query1 error", "query2 result"]);
    assert_eq!(ann.session.contacts(), []);
    host.finish().await;
}

#[tokio::test]
#[ignore = "needs Prosody and Python"]
async fn a_bounce_that_comes_after_the_servers_receipt_still_reaches_its_sender() {
    let server = Prosody::start("");
    let mut host = Host::new(config(&server));
    let ann = host.join("ann").await;
    let mut raw = Python::peer("raw", &server);
    raw.tell("<iq to='localhost' type='get' id='query'><ping xmlns='urn:xmpp:ping'/></iq>");
    assert_eq!(raw.says.next().await, "query result");

    let to = host.remote("raw");
    ann.post(Message::new("raw@localhost", "hello")).await.unwrap();
    let ask = ann.does(move || to.ask(Double(1))).await;
    host.node.flush().await;
    for _ in 0..2 {
        let id = raw.says.next().await;
        let condition = "<remote-server-timeout xmlns='urn:ietf:params:xml:ns:xmpp-stanzas'/>";
        raw.tell(format!(
            "<message to='ann@localhost/agentdsl' type='error' id='{id}'>\
             <error type='wait'>{condition}</error></message>"
        ));
    }
    let why = "mail for `raw@localhost` was returned (remote-server-timeout)";
    assert_has(ask.await.unwrap_err(), why);
    assert_eq!(host.reports.next().await, format!("ann: `raw@localhost` says: {why}"));
    host.finish().await;
}
