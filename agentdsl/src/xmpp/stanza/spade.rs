//! The data form in which SPADE carries a message's metadata and thread.

use std::collections::BTreeMap;

use tokio_xmpp::minidom::Element;
use tokio_xmpp::parsers::ns;
use xso::AsXml;

use crate::Message;
use crate::xmpp::xml::{check_text, child_text};

const TITLE: &str = "spade:x:metadata";
const THREAD: &str = "_thread_node";

/// SPADE drops the thread from a reply that has no metadata, so such a message gets this entry.
const FILLER: &str = "_keep_thread";

const LONGEST_KEY: usize = 1024;

#[derive(AsXml)]
#[xml(namespace = ns::DATA_FORMS, name = "x")]
pub(super) struct Form {
    #[xml(attribute = "type")]
    kind: &'static str,
    #[xml(child(n = ..))]
    fields: Vec<Field>,
    #[xml(extract(fields(text)))]
    title: &'static str,
}

#[derive(AsXml)]
#[xml(namespace = ns::DATA_FORMS, name = "field")]
struct Field {
    #[xml(attribute)]
    var: String,
    #[xml(attribute = "type")]
    kind: &'static str,
    #[xml(extract(fields(text)))]
    value: String,
}

impl Form {
    pub(super) fn new(
        thread: String,
        mut metadata: BTreeMap<String, String>,
    ) -> Result<Option<Self>, String> {
        check_text("its thread", &thread)?;
        for (key, value) in &metadata {
            check_key(key)?;
            check_text(format_args!("its metadata `{key}`"), value)?;
        }
        if !thread.is_empty() && metadata.values().all(String::is_empty) {
            metadata.insert(FILLER.to_owned(), "true".to_owned());
        }
        let thread = (!thread.is_empty()).then(|| (THREAD.to_owned(), thread));
        let field = |(var, value)| Field { var, kind: "text-single", value };
        let fields: Vec<_> = metadata.into_iter().chain(thread).map(field).collect();
        Ok((!fields.is_empty()).then_some(Self { kind: "form", fields, title: TITLE }))
    }
}

/// A key is an attribute, in which servers turn line breaks and tabs into spaces.
fn check_key(key: &str) -> Result<(), String> {
    if key == THREAD || key == FILLER {
        return Err(format!("the metadata key `{key}` is reserved: use `Message::thread`"));
    }
    if key.len() > LONGEST_KEY || key.contains(char::is_control) {
        return Err(format!("a metadata key must be one line of at most {LONGEST_KEY} bytes"));
    }
    check_text("a metadata key", key)
}

/// The body, thread and metadata. `None` for a stanza that only some extension has a use for.
pub(super) fn read(stanza: &Element) -> Option<Message> {
    let is_form = |it: &&Element| {
        it.is("x", ns::DATA_FORMS) && child_text(it, "title", ns::DATA_FORMS) == TITLE
    };
    let (body, form) =
        (stanza.get_child("body", ns::JABBER_CLIENT), stanza.children().find(is_form));
    // SPADE leaves an empty body out, so its emptiest message has only what servers add.
    let is_servers = |child: &Element| child.has_ns(ns::DELAY) || child.has_ns(ns::SID);
    if body.is_none() && form.is_none() && !stanza.children().all(is_servers) {
        return None;
    }
    let entry =
        |it: &Element| Some((it.attr("var")?.to_owned(), child_text(it, "value", ns::DATA_FORMS)));
    let mut metadata: BTreeMap<_, _> =
        form.into_iter().flat_map(Element::children).filter_map(entry).collect();
    metadata.remove(FILLER);
    let thread = metadata.remove(THREAD).unwrap_or_default();
    Some(Message {
        body: body.map(Element::text).unwrap_or_default(),
        thread,
        metadata,
        ..Message::default()
    })
}
