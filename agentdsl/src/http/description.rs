//! Templates, agents, behaviours and errors in AJAN's vocabulary.
//!
//! Each is written once, as JSON-LD that also reads well as plain JSON. The other syntaxes are
//! converted from that.

use serde_json::{Value, json};

use super::body::Kind;
use super::hosted::{Hosted, Knowledge, Template};
use crate::{BehaviourView, NodeStatus, NodeView};

/// A whole document, from one resource or from an array of them.
pub(super) fn document(resources: Value) -> Value {
    let link = |iri: &str| json!({ "@id": iri, "@type": "@id" });
    let mut document =
        if resources.is_array() { json!({ "@graph": resources }) } else { resources };
    document["@context"] = json!({
        "@vocab": "http://www.ajan.de/ajan-ns#",
        "bt": "http://www.ajan.de/behavior/bt-ns#",
        "label": "http://www.w3.org/2000/01/rdf-schema#label",
        "action": link("http://www.ajan.de/actn#action"),
        "agentKnowledge": { "@type": "@id" },
        "agentRoot": { "@type": "@id" },
        "agentTemplate": { "@type": "@id" },
        "state": "bt:state",
        "hasChild": link("bt:hasChild"),
        "hasChildren": { "@id": "bt:hasChildren", "@type": "@id", "@container": "@list" },
    });
    document
}

/// Text as one segment of a path, or as a value in a query.
pub(super) fn escaped(text: &str) -> String {
    let pieces = form_urlencoded::byte_serialize(text.as_bytes());
    pieces.map(|piece| if piece == "+" { "%20" } else { piece }).collect()
}

pub(super) fn agent_iri(base: &str, id: &str) -> String {
    format!("{base}/ajan/agents/{}", escaped(id))
}

pub(super) fn error(message: &str) -> Value {
    json!({ "@type": "Exception", "label": message })
}

pub(super) fn template(template: &Template) -> Value {
    let events = template.endpoints.iter().map(|endpoint| {
        let kind = match endpoint.kind {
            Kind::Json => "MappingEvent",
            Kind::Text => "StringEvent",
            #[cfg(feature = "rdf")]
            Kind::Graph => "ModelQueueEvent",
        };
        let label = endpoint.message.to_string();
        let id = format!("urn:agentdsl:event:{}:{}", escaped(&template.iri), escaped(&label));
        let event = json!({ "@id": id, "@type": kind, "label": label });
        (json!({ "@type": "Endpoint", "capability": endpoint.capability, "event": event }), event)
    });
    let (endpoints, events): (Vec<_>, Vec<_>) = events.unzip();
    json!({
        "@id": template.iri,
        "@type": "AgentTemplate",
        "label": template.label,
        "endpoint": endpoints,
        "event": events,
    })
}

fn identity(iri: &str, id: &str, template: &Template) -> Value {
    let mut agent =
        json!({ "@id": iri, "@type": "Agent", "agentId": id, "agentTemplate": template.iri });
    if cfg!(feature = "rdf") && !iri.starts_with("urn:") {
        agent["agentKnowledge"] = format!("{iri}/knowledge").into();
    }
    agent
}

pub(super) fn agent(base: &str, agent: &Hosted) -> Value {
    let iri = agent_iri(base, agent.id());
    let capabilities = agent.template.endpoints.iter().map(|it| escaped(it.capability));
    let mut description = identity(&iri, agent.id(), &agent.template);
    description["action"] = capabilities.map(|it| format!("{iri}?capability={it}")).collect();
    description["behavior"] = agent.behaviours().iter().map(|view| summary(&iri, view)).collect();
    description
}

/// What an agent knows of itself from the start. With no base, it has no links.
#[cfg(feature = "rdf")]
pub(super) fn self_knowledge(base: Option<&str>, id: &str, template: &Template) -> Knowledge {
    let iri =
        base.map_or_else(|| format!("urn:agentdsl:agent:{}", escaped(id)), |it| agent_iri(it, id));
    let mut agent = identity(&iri, id, template);
    agent["@type"] = json!(["Agent", "This"]);
    agent["agentRoot"] = base.map(|base| format!("{base}/ajan/agents/")).into();
    to_graph(&document(agent))
}

#[cfg(not(feature = "rdf"))]
pub(super) fn self_knowledge(_: Option<&str>, _: &str, _: &Template) -> Knowledge {
    Knowledge::default()
}

#[cfg(feature = "rdf")]
pub(super) fn to_graph(document: &Value) -> crate::rdf::Graph {
    let graph = crate::rdf::Graph::parse(document.to_string(), crate::rdf::Format::JsonLd);
    graph.expect("a description is JSON-LD")
}

fn behaviour_iri(agent_iri: &str, view: &BehaviourView) -> String {
    format!("{agent_iri}/behaviors/{}", escaped(view.name()))
}

fn summary(agent_iri: &str, view: &BehaviourView) -> Value {
    let state = match (view.is_finished(), view.nodes().first()) {
        (false, _) => "RUNNING",
        (true, Some(root)) => state(root.status),
        (true, None) => "FINISHED",
    };
    let iri = behaviour_iri(agent_iri, view);
    json!({ "@id": iri, "@type": "bt:BehaviorTree", "label": view.name(), "state": state })
}

/// The behaviour, and then each of its nodes.
pub(super) fn behaviour(agent_iri: &str, view: &BehaviourView) -> Value {
    let (iri, nodes) = (behaviour_iri(agent_iri, view), view.nodes());
    let link = |at: usize| format!("{iri}#{at}");
    let mut whole = summary(agent_iri, view);
    if let Some(state) = view.state() {
        whole["currentState"] = state.into();
    }
    if !nodes.is_empty() {
        whole["hasChild"] = link(0).into();
    }
    let describe = |(at, node): (usize, &NodeView)| {
        let below = (at + 1..nodes.len()).take_while(|below| nodes[*below].depth > node.depth);
        let mut children = below.filter(|below| nodes[*below].depth == node.depth + 1).map(link);
        let (class, is_composite) = class(node.label);
        let mut description = json!({ "@id": link(at), "@type": class, "label": node.label, "state": state(node.status) });
        if is_composite {
            description["hasChildren"] = children.collect();
        } else if let Some(child) = children.next() {
            description["hasChild"] = child.into();
        }
        description
    };
    [whole].into_iter().chain(nodes.iter().enumerate().map(describe)).collect()
}

fn state(status: NodeStatus) -> &'static str {
    match status {
        NodeStatus::Idle => "FRESH",
        NodeStatus::Running => "RUNNING",
        NodeStatus::Succeeded => "SUCCEEDED",
        NodeStatus::Failed => "FAILED",
        NodeStatus::Cancelled => "CANCELLED",
    }
}

/// The nearest of AJAN's classes to a node as it was written, and whether it has a list of children.
fn class(label: &str) -> (&'static str, bool) {
    let words: Vec<_> = label.split(|c: char| !c.is_alphabetic()).take(2).collect();
    match words[..] {
        ["sequence"] | ["reactive", "sequence"] => ("bt:Sequence", true),
        ["fallback"] | ["reactive", "fallback"] => ("bt:Priority", true),
        ["parallel", "all"] => ("bt:Parallel", true),
        ["parallel", "any"] => ("bt:PrioParallel", true),
        ["invert"] => ("bt:Invert", false),
        ["force", "success"] => ("bt:IsSucceeding", false),
        ["force", "failure"] => ("bt:IsFailing", false),
        ["repeat", ..] => ("bt:Repeater", false),
        ["retry" | "until", ..] => ("bt:UntilSuccess", false),
        ["timeout", ..] => ("bt:Decorator", false),
        ["wait", ..] => ("bt:Wait", false),
        ["check", ..] => ("bt:Condition", false),
        ["receive", ..] => ("bt:HandleQueueEvent", false),
        ["run", ..] => ("bt:LoadBehavior", false),
        _ => ("bt:Action", false),
    }
}
