//! Templates, and an agent's life, in JSON.

use agentdsl::http::{Config, ServiceError};
use reqwest::Method;
use serde_json::{Value, json};

use super::rig::{Rig, TALLY, Tally, answer, assert_refused, text};

#[tokio::test]
async fn an_agent_is_created_listed_described_and_deleted() {
    let rig = Rig::new().await;
    assert_eq!(text(rig.request(Method::GET, "ping")).await, (200, "pong".into()));
    let (status, created) = rig.create("bo b/ü?").await;
    let path = "agents/bo%20b%2F%C3%BC%3F";
    assert_eq!((status, &created["@id"]), (200, &json!(rig.url(path))));
    assert_eq!(
        (&created["agentId"], &created["agentTemplate"]),
        (&json!("bo b/ü?"), &json!(TALLY))
    );
    assert_eq!(created["action"][1], rig.url(&format!("{path}?capability=divide%20it")));
    assert_eq!(rig.get(path).await.1["action"], created["action"]);
    for list in ["agents", "agents/"] {
        let agents = rig.get(list).await.1["@graph"].take();
        assert_eq!(
            [&agents[0]["@id"], &agents[1]["@id"]],
            [&json!(rig.url("agents/ann")), &created["@id"]]
        );
    }

    assert_eq!(answer(rig.request(Method::DELETE, path)).await, (200, Value::Null));
    assert_eq!(*rig.desk.notes.lock().unwrap(), ["stopped"]);
    for method in [Method::GET, Method::POST, Method::DELETE] {
        assert_refused(answer(rig.request(method, path)).await, 404, "no agent `bo b/ü?`");
    }
    assert_eq!(rig.create("bo b/ü?").await.0, 200);
}

#[tokio::test]
async fn a_creation_that_is_refused_says_why_and_creates_nothing() {
    let rig = Rig::with(agentdsl::Config::default(), Config::default().agent_limit(2)).await;
    assert_refused(rig.create("ann").await, 403, "already an agent named `ann`");
    for id in ["", "..", "a\nb", &"x".repeat(256)] {
        assert_refused(rig.create(id).await, 412, "cannot be an agent's id");
    }
    let unknown = json!({ "agentId": "bob", "agentTemplate": "urn:other" });
    assert_refused(answer(rig.json("agents", unknown)).await, 412, "no template <urn:other>");
    assert_refused(answer(rig.json("agents", r#"{"id": 1}"#)).await, 400, "`agentId`");
    assert_refused(answer(rig.json("agents", "")).await, 400, "the body is empty");
    assert_eq!(rig.system.population(), 1);

    assert_eq!(rig.create("bob").await.0, 200);
    assert_refused(rig.create("cy").await, 503, "limit of 2 agents");
    answer(rig.request(Method::DELETE, "agents/bob")).await;
    assert_eq!(rig.create("cy").await.0, 200);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn creations_at_once_keep_to_the_limit() {
    let rig = Rig::with(agentdsl::Config::default(), Config::default().agent_limit(9)).await;
    let body = |n: u32| json!({ "agentId": (n / 2).to_string(), "agentTemplate": TALLY });
    let creations = (0..64).map(|n| answer(rig.json("agents", body(n))));
    let statuses = tokio::task::JoinSet::from_iter(creations).join_all().await;
    assert_eq!(statuses.iter().filter(|(status, _)| *status == 200).count(), 8);
    assert_eq!(rig.system.population(), 9);
}

#[tokio::test]
async fn an_agent_that_stops_by_itself_is_gone_and_others_in_the_system_are_hidden() {
    let rig = Rig::new().await;
    rig.system.spawn("private", Tally::new(rig.desk.clone())).unwrap();
    let ended = rig.system.lookup("ann").unwrap().ended();
    rig.post("quit", "").await;
    ended.await;
    assert_eq!(rig.get("agents/ann").await.0, 404);
    assert_eq!(rig.get("agents").await.1["@graph"], json!([]));
    assert_eq!(rig.create("private").await.0, 403);
}

#[tokio::test]
async fn a_template_has_its_label_and_endpoints_and_an_iri_of_its_own() {
    let rig = Rig::new().await;
    let template = rig.get("templates").await.1["@graph"][0].take();
    assert_eq!(
        [&template["@id"], &template["@type"], &template["label"]],
        [TALLY, "AgentTemplate", "A tally"]
    );
    assert_eq!(template["endpoint"][2]["capability"], "note");
    assert_eq!(template["endpoint"][2]["event"]["@type"], "StringEvent");

    let register = |iri| {
        let desk = rig.desk.clone();
        rig.service.register(iri, "Another", move || Tally::new(desk.clone()))
    };
    assert!(matches!(register(TALLY), Err(ServiceError::TemplateTaken(_))));
    assert!(matches!(register("Tally"), Err(ServiceError::InvalidIri(..))));
}

#[tokio::test]
async fn a_behaviours_state_can_be_read_while_it_runs_and_after() {
    let rig = Rig::new().await;
    rig.total().await;
    let link = rig.get("agents/ann").await.1["behavior"][0]["@id"].take();
    assert_eq!(link, rig.url("agents/ann/behaviors/Idle"));

    let tree =
        rig.get("agents/ann/behaviors/Idle?method=info&mode=normal").await.1["@graph"].take();
    let nodes =
        tree.as_array().unwrap().iter().map(|it| format!("{} {}", it["@type"], it["state"]));
    let expected = [
        "bt:BehaviorTree RUNNING",
        "bt:Sequence RUNNING",
        "bt:Priority SUCCEEDED",
        "bt:Condition FAILED",
        "bt:Action SUCCEEDED",
        "bt:Invert RUNNING",
        "bt:Wait RUNNING",
        "bt:Action FRESH",
    ];
    assert_eq!(nodes.map(|it| it.replace('"', "")).collect::<Vec<_>>(), expected);
    assert_eq!(tree[1]["hasChildren"], json!([2, 5, 7].map(|at| &tree[at]["@id"])));
    assert_eq!(tree[5]["hasChild"], tree[6]["@id"]);

    let machine = rig.get("agents/ann/behaviors/Settle").await.1["@graph"][0].take();
    assert_eq!([&machine["state"], &machine["currentState"]], ["FINISHED", "Done"]);
    assert_refused(rig.get("agents/ann/behaviors/Nap").await, 404, "it has run `Idle`, `Settle`");
    assert_refused(rig.get("agents/ann/behaviors/Idle?method=debug").await, 400, "only `info`");
}

#[tokio::test]
async fn a_nested_router_gives_links_that_work() {
    let rig = Rig::new().await;
    let own = axum::Router::new().route("/", axum::routing::get(|| async { "home" }));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let root = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, own.nest("/farms/{id}", rig.service.router())).into_future(),
    );

    let get = rig.client.get(format!("{root}/farms/7/ajan/agents/ann"));
    let link = answer(get.header("accept", "application/json")).await.1["action"][0].take();
    assert_eq!(link, format!("{root}/farms/7/ajan/agents/ann?capability=add"));
    let post = rig.client.post(link.as_str().unwrap()).header("content-type", "application/json");
    assert_eq!(text(post.body("4")).await, (200, String::new()));
    assert_eq!((rig.total().await, text(rig.client.get(root)).await.1), (json!(4), "home".into()));
}
