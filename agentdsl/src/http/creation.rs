//! A request to create an agent, in JSON or in AJAN's vocabulary.

use std::sync::Arc;

use serde::Deserialize;

use super::body::{Body, Kind};
use super::description;
use super::hosted::{Hosted, Knowledge};
use super::problem::Problem;
use super::service::Shared;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Initialisation {
    agent_id: String,
    agent_template: String,
    /// Turtle, in a string.
    #[cfg(feature = "rdf")]
    #[serde(default)]
    agent_init_knowledge: Knowledge,
}

/// All of the request is checked first, so one that is refused changes nothing.
pub(super) fn create(
    service: &Arc<Shared>,
    base: &str,
    body: Body<'_>,
) -> Result<Arc<Hosted>, Problem> {
    if body.bytes.is_empty() {
        let why = "the body is empty; with curl, send text that starts with `@` by `--data-raw`";
        return Err(Problem::malformed(why));
    }
    let request: Initialisation = match body.media_type.is(super::media::JSON) {
        #[cfg(feature = "rdf")]
        false => rdf::read(&body.decode(Kind::Graph)?)?,
        _ => body.decode(Kind::Json)?,
    };
    let id = &request.agent_id;
    let template = service.template_for(&request.agent_template, id)?;
    let knowledge: Knowledge = description::self_knowledge(Some(base), id, &template);
    #[cfg(feature = "rdf")]
    let knowledge =
        rdf::add(knowledge, &request.agent_init_knowledge, description::agent_iri(base, id));
    Ok(service.host(template, id, &knowledge)?)
}

#[cfg(feature = "rdf")]
mod rdf {
    use axum::http::StatusCode;

    use super::{Initialisation, Problem};
    use crate::rdf::{Graph, NamedNode, NamedOrBlankNode, Quad, Term};

    fn is_ajan(iri: &NamedNode, name: &str) -> bool {
        iri.as_str().strip_prefix("http://www.ajan.de/ajan-ns#") == Some(name)
    }

    fn refuse(why: String) -> Problem {
        Problem::new(StatusCode::PRECONDITION_FAILED, why)
    }

    fn only<T: PartialEq>(found: impl Iterator<Item = T>, what: &str) -> Result<T, Problem> {
        let mut found: Vec<_> = found.collect();
        // The same triple may be in several graphs.
        found.dedup();
        let count = found.len();
        let only = found.pop().filter(|_| count == 1);
        only.ok_or_else(|| refuse(format!("a creation needs one {what}, and this has {count}")))
    }

    /// Whatever is not said of the initialisation itself is knowledge.
    pub(super) fn read(graph: &Graph) -> Result<Initialisation, Problem> {
        let is_initialisation = |quad: &Quad| {
            quad.predicate == oxigraph::model::vocab::rdf::TYPE
                && matches!(&quad.object, Term::NamedNode(it) if is_ajan(it, "AgentInitialisation"))
        };
        let subjects = graph.iter().filter(is_initialisation).map(|quad| quad.subject);
        let subject = only(subjects, "`ajan:AgentInitialisation`")?;
        let (own, rest): (Vec<_>, Vec<_>) = graph.iter().partition(|quad| quad.subject == subject);
        let values =
            |name| own.iter().filter(move |it| is_ajan(&it.predicate, name)).map(|it| &it.object);
        if values("managedTDB").next().is_some() {
            return Err(refuse(
                "`ajan:managedTDB` is not supported: knowledge is kept in memory".into(),
            ));
        }
        let id = only(values("agentId"), "`ajan:agentId`")?;
        let template = only(values("agentTemplate"), "`ajan:agentTemplate`")?;
        match (id, template) {
            (Term::Literal(id), Term::NamedNode(template)) => Ok(Initialisation {
                agent_id: id.value().to_owned(),
                agent_template: template.as_str().to_owned(),
                agent_init_knowledge: rest.into_iter().collect(),
            }),
            (Term::Literal(_), _) => {
                Err(refuse(format!("the `ajan:agentTemplate` {template} is not an IRI")))
            }
            _ => Err(refuse(format!("the `ajan:agentId` {id} is not a literal"))),
        }
    }

    /// As a subject, `ajan:This` stands for the agent.
    pub(super) fn add(mut knowledge: Graph, given: &Graph, agent_iri: String) -> Graph {
        let agent = NamedNode::new_unchecked(agent_iri);
        for mut quad in given.iter() {
            if matches!(&quad.subject, NamedOrBlankNode::NamedNode(it) if is_ajan(it, "This")) {
                quad.subject = agent.clone().into();
            }
            knowledge.insert(quad);
        }
        knowledge
    }
}
