//! Graphs in requests, in replies and in calls.

use agentdsl::http::{Call, Config};
use agentdsl::prelude::*;
use agentdsl::rdf::{Format, Graph, Knows};
use reqwest::Method;
use serde::Deserialize;

use super::rig::{Rig, TALLY, answer, assert_refused, text};

const AJAN: &str = "http://www.ajan.de/ajan-ns#";

#[derive(Clone, Deserialize)]
struct Facts(Graph);

#[derive(Deserialize)]
struct Double(Graph);

#[derive(Deserialize)]
struct Consult(String);

agent! {
    struct Scholar;
    prefix x = "urn:x:";

    #[endpoint("facts")]
    accepts Facts;

    start => { self.add_behaviour(Study::new()); }

    #[endpoint("double")]
    on Double(numbers) -> Graph => {
        sparql!("CONSTRUCT { ?s x:double ?d } { ?s x:n ?n BIND(2 * ?n AS ?d) }" in numbers)?
    }

    #[endpoint("consult")]
    on Consult(url) -> bool => self.perform(Ask::new(url)).await.is_ok(),
}

behaviour! {
    tree Study for Scholar;
    receives facts: Facts;
    repeat { receive Facts(graph) => agent.learn(&graph), }
}

behaviour! {
    tree Ask for Scholar { url: String }
    do {
        let numbers = sparql!("CONSTRUCT WHERE { ?s x:n ?n }")?;
        let reply = Call::post(&self.url).graph(&numbers).timeout(secs(20)).await?;
        agent.revise(&reply.graph()?)
    }
}

async fn rig() -> Rig {
    let rig = Rig::with(agentdsl::Config::default(), Config::default()).await;
    rig.service.register("urn:x:Scholar", "A \"scholar\"", Scholar::new).unwrap();
    rig.service.create("urn:x:Scholar", "sue").unwrap();
    rig
}

fn turtle(text: &str) -> String {
    format!("@prefix ajan: <{AJAN}> . @prefix x: <urn:x:> . {text}")
}

fn graph(text: &str) -> Graph {
    turtle(text).parse().unwrap()
}

impl Rig {
    fn send(
        &self,
        path: &str,
        media_type: &str,
        body: impl Into<reqwest::Body>,
    ) -> reqwest::RequestBuilder {
        self.request(Method::POST, path).header("content-type", media_type).body(body)
    }

    async fn read(&self, path: &str) -> Graph {
        Call::get(self.url(path)).await.unwrap().graph().unwrap()
    }

    /// What an agent knows, apart from itself.
    async fn learnt(&self, id: &str) -> Graph {
        let knowledge = self.read(&format!("agents/{id}/knowledge")).await;
        knowledge.iter().filter(|quad| quad.subject.to_string().starts_with("<urn:x:")).collect()
    }
}

#[tokio::test]
async fn a_creation_gives_the_same_agent_in_every_format() {
    let rig = rig().await;
    for (id, format) in Format::ALL.into_iter().enumerate() {
        let creation = graph(&format!(
            "[] a ajan:AgentInitialisation ; ajan:agentId '{id}' ; ajan:agentTemplate x:Scholar ;
                ajan:agentInitKnowledge x:a . x:a x:n 1 . ajan:This x:owns x:a ."
        ));
        let description = Call::post(rig.url("agents")).graph_as(&creation, format).await.unwrap();
        let iri = rig.url(&format!("agents/{id}"));
        let link =
            description.graph().unwrap().values::<String>(&iri, &format!("{AJAN}agentKnowledge"));
        let expected = format!(
            "<{iri}> a ajan:Agent, ajan:This ; ajan:agentId '{id}' ; ajan:agentTemplate x:Scholar ;
                ajan:agentRoot <{}> ; ajan:agentKnowledge <{iri}/knowledge> ; x:owns x:a . x:a x:n 1 .",
            rig.url("agents/")
        );
        assert_eq!(
            Call::get(&link[0]).await.unwrap().graph().unwrap(),
            graph(&expected),
            "{format}"
        );
    }
    let json = r#"{"agentId": "j", "agentTemplate": "urn:x:Scholar", "agentInitKnowledge": "<urn:x:a> <urn:x:n> 1 ."}"#;
    assert_eq!(answer(rig.json("agents", json)).await.0, 200);
    assert_eq!(rig.learnt("j").await, graph("x:a x:n 1 ."));
}

#[tokio::test]
async fn a_creation_that_is_refused_changes_nothing() {
    let rig = rig().await;
    let cases = [
        ("ajan:agentId 'sue' ; ajan:agentTemplate x:Scholar", 403, "already an agent"),
        ("ajan:agentTemplate x:Scholar", 412, "one `ajan:agentId`, and this has 0"),
        ("ajan:agentId 'a', 'b' ; ajan:agentTemplate x:Scholar", 412, "and this has 2"),
        ("ajan:agentId x:a ; ajan:agentTemplate x:Scholar", 412, "is not a literal"),
        ("ajan:agentId 'a' ; ajan:agentTemplate 'Scholar'", 412, "is not an IRI"),
        ("ajan:agentId 'a' ; ajan:agentTemplate x:Other", 412, "no template <urn:x:Other>"),
        ("ajan:agentId 'a' ; ajan:managedTDB []", 412, "is not supported"),
        (". [] a ajan:AgentInitialisation", 412, "one `ajan:AgentInitialisation`, and this has 2"),
        ("\n\najan:agentId", 400, "invalid Turtle at line 3"),
    ];
    for (rest, status, cause) in cases {
        let body = turtle(&format!("x:a x:n 1 . [] a ajan:AgentInitialisation ; {rest} ."));
        assert_refused(answer(rig.send("agents/", "text/turtle", body)).await, status, cause);
    }
    assert_eq!((rig.system.population(), rig.learnt("sue").await), (2, Graph::new()));
}

#[tokio::test]
async fn a_body_that_is_not_wholly_rdf_is_refused_and_changes_nothing() {
    let rig = rig().await;
    let post = |media_type, body: String| {
        answer(rig.send("agents/sue?capability=facts", media_type, body))
    };
    assert_refused(
        post("text/turtle", turtle("x:a x:n 1 .\nx:a y:n 2 .")).await,
        400,
        "at line 2: The prefix y:",
    );
    for media_type in ["application/json", "text/plain", "application/x-www-form-urlencoded"] {
        assert_refused(post(media_type, turtle("x:a x:n 1 .")).await, 415, "`text/turtle`");
    }
    assert_eq!(rig.learnt("sue").await, Graph::new());
    assert_refused(rig.get("agents/sue/knowledge?query=ASK%7B%7D").await, 400, "takes no query");
}

#[tokio::test]
async fn a_requests_headers_never_enter_knowledge() {
    let rig = rig().await;
    let mut expected = rig.read("agents/sue/knowledge").await;
    expected.merge(&graph("x:a x:n 1 ."));
    let request = rig.send("agents/sue?capability=facts", "text/turtle", turtle("x:a x:n 1 ."));
    assert_eq!(
        answer(request.bearer_auth("s3cret").header("cookie", "a=b")).await.1["agentId"],
        "sue"
    );
    assert_eq!(rig.read("agents/sue/knowledge").await, expected);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn a_tree_gets_every_graph_of_64_clients() {
    let rig = rig().await;
    let post = |n| {
        answer(rig.send(
            "agents/sue?capability=facts",
            "text/turtle",
            turtle(&format!("x:a x:n [ x:is {n} ] .")),
        ))
    };
    let answers = (0..64).map(post).collect::<tokio::task::JoinSet<_>>().join_all().await;
    assert!(answers.iter().all(|(status, _)| *status == 200));
    assert_eq!(rig.learnt("sue").await.len(), 64);
}

#[tokio::test]
async fn the_answer_is_in_the_format_that_the_client_likes_best() {
    let rig = rig().await;
    let wishes = [
        ("*/*", Format::Turtle),
        ("text/html, application/xml;q=0.9", Format::Turtle),
        ("text/turtle;q=0.2, application/rdf+xml;q=0.5, application/trig;q=0", Format::RdfXml),
    ];
    for (accept, format) in Format::ALL.map(|it| (it.media_type(), it)).into_iter().chain(wishes) {
        let call = Call::post(rig.url("agents/sue?capability=double")).header("accept", accept);
        let reply = call.graph(&graph("x:a x:n 4 .")).await.unwrap();
        assert!(reply.header("content-type").unwrap().starts_with(format.media_type()), "{accept}");
        assert_eq!(reply.graph().unwrap(), graph("x:a x:double 8 ."));
    }
}

#[tokio::test]
async fn templates_agents_behaviours_and_errors_are_in_ajans_vocabulary() {
    let rig = rig().await;
    let values =
        |graph: &Graph, subject: &str, predicate: &str| graph.values::<String>(subject, predicate);
    let (a, label) = (
        "http://www.w3.org/1999/02/22-rdf-syntax-ns#type",
        "http://www.w3.org/2000/01/rdf-schema#label",
    );
    let templates = rig.read("templates").await;
    assert_eq!(values(&templates, TALLY, a), [format!("{AJAN}AgentTemplate")]);
    assert_eq!(values(&templates, "urn:x:Scholar", label), ["A \"scholar\""]);
    let capabilities =
        templates.iter().filter(|it| it.predicate.as_str() == format!("{AJAN}capability"));
    assert_eq!(capabilities.count(), 9);
    let events = values(&templates, "urn:x:Scholar", &format!("{AJAN}event"));
    let events = events.iter().flat_map(|it| [label, a].map(|of| values(&templates, it, of)));
    let events = events.flatten().collect::<Vec<_>>().join(" ").replace(AJAN, "");
    for event in ["Facts ModelQueueEvent", "Double ModelQueueEvent", "Consult StringEvent"] {
        assert!(events.contains(event), "{events}");
    }

    let (agents, sue) = (rig.read("agents/").await, rig.url("agents/sue"));
    assert!(
        values(&agents, &sue, "http://www.ajan.de/actn#action")
            .contains(&format!("{sue}?capability=facts"))
    );
    let study = format!("{sue}/behaviors/Study");
    assert_eq!(values(&agents, &sue, &format!("{AJAN}behavior")), [&*study]);
    let tree = rig.read("agents/sue/behaviors/Study?method=info").await;
    assert_eq!(
        values(&tree, &format!("{study}#1"), "http://www.ajan.de/behavior/bt-ns#state"),
        ["RUNNING"]
    );

    let (status, error) = text(rig.client.get(rig.url("agents/%22%20.%20%3Ca%3E"))).await;
    let objects: Vec<_> = graph(&error).iter().map(|quad| quad.object.to_string()).collect();
    assert_eq!((status, objects.len()), (404, 2));
    assert!(objects.contains(&format!("<{AJAN}Exception>")), "{error}");
    assert!(objects.contains(&r#""there is no agent `\" . <a>`""#.to_owned()), "{error}");
}

#[tokio::test]
async fn a_leaf_calls_a_service_with_a_graph_and_takes_in_its_reply() {
    let rig = rig().await;
    rig.service.create("urn:x:Scholar", "tom").unwrap();
    answer(rig.send(
        "agents/sue?capability=facts",
        "text/turtle",
        turtle("x:a x:n 4 ; x:double 0 ."),
    ))
    .await;
    let consult =
        |path| answer(rig.send("agents/sue?capability=consult", "text/plain", rig.url(path)));
    assert_eq!(consult("agents/nobody?capability=double").await.1, false);
    assert_eq!(consult("agents/tom?capability=double").await.1, true);
    assert_eq!(rig.learnt("sue").await, graph("x:a x:n 4 ; x:double 8 ."));
}
