//! AJAN's routes.

use axum::Router;
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::get;

use super::endpoint::{Answer, Posted};
use super::media::{JSON, Syntax};
use super::problem::{Problem, listed};
use super::visit::{Visit, respond};
use super::{Service, creation, description};

type Served = Result<Response, Problem>;

/// Makes a handler of a function that may have a problem.
macro_rules! handler {
    ($serve:ident) => {
        |visit: Visit| async move { $serve(&visit).await.unwrap_or_else(|it| visit.refuse(&it)) }
    };
}

pub(super) fn all() -> Router<Service> {
    let (templates, agents) =
        (get(handler!(templates)), get(handler!(list)).post(handler!(create)));
    let agent = get(handler!(describe)).post(handler!(post)).delete(handler!(delete));
    let router = Router::new()
        .route("/ajan/ping", get(|_: Visit| async { "pong" }))
        .route("/ajan/templates", templates.clone())
        .route("/ajan/templates/", templates)
        .route("/ajan/agents", agents.clone())
        .route("/ajan/agents/", agents)
        .route("/ajan/agents/{id}", agent)
        .route("/ajan/agents/{id}/behaviors/{behavior}", get(handler!(behaviour)));
    #[cfg(feature = "rdf")]
    let router = router.route("/ajan/agents/{id}/knowledge", get(handler!(knowledge)));
    router
}

async fn templates(visit: &Visit) -> Served {
    visit
        .describe(visit.service.templates().iter().map(|it| description::template(it)).collect())
        .await
}

async fn list(visit: &Visit) -> Served {
    let (base, agents) = (visit.base()?, visit.service.agents());
    visit.describe(agents.iter().map(|agent| description::agent(&base, agent)).collect()).await
}

async fn create(visit: &Visit) -> Served {
    let (service, base) = (visit.service.clone(), visit.base()?);
    let create = move |body: super::body::Body<'_>| {
        creation::create(&service, &base, body).map(|agent| description::agent(&base, &agent))
    };
    visit.describe(visit.with_body(create).await?).await
}

async fn describe(visit: &Visit) -> Served {
    visit.describe(description::agent(&visit.base()?, &*visit.agent()?)).await
}

async fn post(visit: &Visit) -> Served {
    let (agent, capability) = (visit.agent()?, visit.parameter("capability"));
    let endpoints = &agent.template.endpoints;
    let Some(endpoint) = endpoints.iter().find(|it| Some(it.capability) == capability.as_deref())
    else {
        let (id, known) = (agent.id(), listed(endpoints.iter().map(|it| it.capability)));
        return Err(Problem::malformed(match capability {
            Some(name) => format!("`{id}` has no capability `{name}`; it has {known}"),
            None => format!("add `?capability=name` to the URL; `{id}` has {known}"),
        }));
    };
    let (post, kind) = (endpoint.post, endpoint.kind);
    // AJAN's clients get the description. Once the message is posted, nothing may refuse it.
    let expects_rdf = Syntax::accepted(&visit.request.headers).is_some_and(|it| it != Syntax::Json);
    let base = (kind.is_graph() || expects_rdf).then(|| visit.base()).transpose()?;
    let recipient = agent.clone();
    match (visit.with_body(move |body| post(&recipient, kind, body)).await?, base) {
        (Posted::Queued, None) => Ok(Response::default()),
        (Posted::Queued, Some(base)) => visit.describe(description::agent(&base, &agent)).await,
        (Posted::Asked(answer), _) => match visit.patiently(answer).await?? {
            Answer::Json(bytes) => Ok(respond(JSON, bytes)),
            #[cfg(feature = "rdf")]
            // The plan has run, so this must not look like a refusal that is worth sending again.
            Answer::Graph(graph) => (visit.give_graph(graph).await)
                .map_err(|why| Problem { status: StatusCode::INTERNAL_SERVER_ERROR, ..why }),
        },
    }
}

/// The wait is bounded by the system's own deadline for stopping.
async fn delete(visit: &Visit) -> Served {
    let agent = visit.agent()?;
    agent.stop();
    agent.peer.ended().await;
    visit.service.forget(&agent.peer);
    Ok(Response::default())
}

async fn behaviour(visit: &Visit) -> Served {
    let (agent, name) = (visit.agent()?, visit.segment("behavior"));
    let views = agent.behaviours();
    let Some(view) = views.iter().find(|view| view.name() == name) else {
        let known = listed(views.iter().map(|view| view.name()));
        let why = format!("`{}` has run no behaviour `{name}`; it has run {known}", agent.id());
        return Err(Problem::new(StatusCode::NOT_FOUND, why));
    };
    if let Some(method) = visit.parameter("method").filter(|method| method != "info") {
        return Err(Problem::malformed(format_args!("there is no method `{method}`, only `info`")));
    }
    let agent_iri = description::agent_iri(&visit.base()?, agent.id());
    visit.describe(description::behaviour(&agent_iri, view)).await
}

#[cfg(feature = "rdf")]
async fn knowledge(visit: &Visit) -> Served {
    let agent = visit.agent()?;
    if visit.request.uri.query().is_some_and(|query| !query.is_empty()) {
        return Err(Problem::malformed("this gives the whole graph, and takes no query"));
    }
    let graph = visit.patiently((agent.template.read_knowledge)(&agent)?).await??;
    visit.give_graph(graph).await
}
