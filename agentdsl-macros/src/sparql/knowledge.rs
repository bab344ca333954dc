//! `knowledge "file.ttl";` and `prefix name = "iri";`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use oxttl::TriGParser;
use proc_macro2::TokenStream;
use quote::quote;
use spargebra::term::NamedNode;
use syn::LitStr;

use crate::declaration::item::Item;
use crate::diagnostics::{Errors, with_help};
use crate::tokens::{At, Tokens, split_expressions, text};

/// What relative IRIs are resolved against when the file is loaded.
const BASE: &str = "http://www.ajan.de";

pub(super) fn built_in(prefix: &str) -> Option<&'static str> {
    Some(match prefix {
        "ajan" => "http://www.ajan.de/ajan-ns#",
        "rdf" => "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
        "rdfs" => "http://www.w3.org/2000/01/rdf-schema#",
        "xsd" => "http://www.w3.org/2001/XMLSchema#",
        _ => return None,
    })
}

/// What an agent declares of RDF.
#[derive(Default)]
pub(crate) struct Knowledge {
    files: Vec<String>,
    declared: BTreeMap<String, String>,
    /// A prefix that two files disagree about has no IRI.
    from_files: BTreeMap<String, Option<String>>,
    /// A line had an error, so a prefix that seems unknown may not be a second mistake.
    pub(super) is_broken: bool,
}

impl Knowledge {
    pub(crate) fn read(items: &[Item], errors: &mut Errors) -> Self {
        let (mut knowledge, before) = (Self::default(), errors.count());
        for item in items {
            let (what, head) = (format!("`{}`", item.head[0]), &item.head[..]);
            item.docs(&what, &[], errors);
            item.refuse_visibility(&what, errors);
            let read =
                if item.is("prefix") { knowledge.prefix(head) } else { knowledge.files(head) };
            read.unwrap_or_else(|error| errors.push(error));
        }
        Self { is_broken: errors.count() > before, ..knowledge }
    }

    fn prefix(&mut self, head: &Tokens) -> syn::Result<()> {
        let iri = head.get(3..).filter(|_| head.is_punct(2, "=")).and_then(string);
        let Some((name, iri)) = head.ident(1).zip(iri) else {
            let help = "write `prefix name = \"http://example.org/ns#\";`";
            return Err(syn::Error::new(
                head.span(1),
                with_help("expected a name and an IRI", help),
            ));
        };
        if let Err(error) = NamedNode::new(iri.value()) {
            let message =
                with_help(format!("this is not an IRI: {error}"), "write all of it, without `<>`");
            return Err(syn::Error::new(iri.span(), message));
        }
        match self.declared.entry(text(name)).or_insert_with(|| iri.value()) {
            known if *known == iri.value() => Ok(()),
            known => Err(syn::Error::new(
                name.span(),
                with_help(format!("`{name}:` already stands for <{known}>"), "rename one of them"),
            )),
        }
    }

    fn files(&mut self, head: &Tokens) -> syn::Result<()> {
        let paths: Option<Vec<_>> = split_expressions(&head[1..]).into_iter().map(string).collect();
        let Some(paths) = paths.filter(|paths| !paths.is_empty()) else {
            let message =
                with_help("expected the path of a Turtle file", "write `knowledge \"file.ttl\";`");
            return Err(syn::Error::new(head.span(1), message));
        };
        paths.iter().try_for_each(|path| {
            self.file(&path.value()).map_err(|message| syn::Error::new(path.span(), message))
        })
    }

    fn file(&mut self, written: &str) -> Result<(), String> {
        let root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
        let path = root.join(written);
        let bytes = fs::read(&path).map_err(|error| {
            let help = "the path is relative to the directory of the package's `Cargo.toml`";
            with_help(format!("cannot read `{written}`: {error}"), help)
        })?;
        let text = str::from_utf8(&bytes).map_err(|_| {
            with_help(format!("`{written}` is not UTF-8"), "save the file as UTF-8")
        })?;
        let parser = TriGParser::new().with_base_iri(BASE).map_err(|error| error.to_string())?;
        let mut quads = parser.for_slice(text.trim_start_matches('\u{feff}'));
        if let Some(error) = quads.find_map(Result::err) {
            let line = error.location().start.line + 1;
            let problem =
                format!("`{written}` is not valid Turtle, at line {line}: {}", error.message());
            return Err(with_help(problem, "for a file in another format, use `Graph::load`"));
        }
        for (name, iri) in quads.prefixes() {
            let known =
                self.from_files.entry(name.to_owned()).or_insert_with(|| Some(iri.to_owned()));
            known.take_if(|known| known != iri);
        }
        self.files.push(path.to_string_lossy().into_owned());
        Ok(())
    }

    pub(super) fn iri_of(&self, prefix: &str) -> Option<&str> {
        let own = self.declared.get(prefix).or_else(|| self.from_files.get(prefix)?.as_ref());
        own.map(String::as_str).or_else(|| built_in(prefix))
    }

    /// The runtime's part of a new agent. All agents of the type share one parsed copy of the files.
    pub(crate) fn mind(&self) -> TokenStream {
        let files = &self.files;
        if files.is_empty() {
            return quote!(__rt::Default::default());
        }
        quote!({
            static GRAPH: __rt::rdf::LazyLock<__rt::rdf::Graph> = __rt::rdf::LazyLock::new(|| {
                __rt::rdf::checked_files(&[#(::core::include_bytes!(#files)),*])
            });
            __rt::rdf::mind_knowing(&GRAPH)
        })
    }

    /// The constant in which behaviours find the agent's prefixes.
    pub(crate) fn table(&self) -> TokenStream {
        let names = self.declared.keys().chain(self.from_files.keys());
        let rows = names.filter_map(|name| self.iri_of(name).map(|iri| quote!((#name, #iri),)));
        let rows: TokenStream = rows.collect();
        if rows.is_empty() {
            return rows;
        }
        quote! {
            #[doc(hidden)]
            #[allow(dead_code, unreachable_pub)]
            pub const __PREFIXES: &'static [(&'static str, &'static str)] = &[#rows];
        }
    }
}

fn string(tokens: &Tokens) -> Option<LitStr> {
    syn::parse2(tokens.stream()).ok()
}
