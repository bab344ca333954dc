//! Doc comments, `#[allow(..)]` and visibility. A file has none of them: there, `#` is a comment.

use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, Token, Visibility, parse::Parse};

use super::parser::Parser;
use super::tree::{Allowed, Header};
use crate::diagnostics::did_you_mean;

const ALLOW_HELP: &str = "write `#[allow(not_safe)]`, `#[allow(not_live)]` or both in one list";

impl Parser<'_> {
    /// What comes before a protocol or an `include`.
    pub(super) fn header(&mut self) -> Header {
        let mut header =
            Header { docs: Vec::new(), allowed: Allowed::default(), vis: Visibility::Inherited };
        for attribute in self.attributes() {
            if attribute.path().is_ident("allow") {
                self.allow(&attribute, &mut header.allowed);
            } else {
                header.docs.extend(self.doc(attribute));
            }
        }
        if self.at_word("pub") {
            let length = if self.peek(1).is('(') { 2 + self.peek(1).encloses } else { 1 };
            let vis = self.rust("visibility", length, Visibility::parse);
            header.vis = self.report(vis).unwrap_or(Visibility::Inherited);
        }
        header
    }

    /// What comes before a role, a parameter or a message.
    pub(super) fn docs(&mut self) -> Vec<Attribute> {
        self.attributes().into_iter().filter_map(|attribute| self.doc(attribute)).collect()
    }

    /// How many tokens the attributes that come next take up.
    pub(super) fn peek_attributes(&self) -> usize {
        let mut ahead = 0;
        while let Some(length) = self.attribute_length(ahead) {
            ahead += length;
        }
        ahead
    }

    fn attribute_length(&self, ahead: usize) -> Option<usize> {
        let bracket = self.peek(ahead + 1);
        (self.peek(ahead).is('#') && bracket.is('[')).then_some(2 + bracket.encloses)
    }

    fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while let Some(length) = self.attribute_length(0) {
            let parsed = self.rust("attribute", length, Attribute::parse_outer);
            attributes.extend(self.report(parsed).into_iter().flatten());
        }
        attributes
    }

    fn doc(&mut self, attribute: Attribute) -> Option<Attribute> {
        let (problem, help) = match attribute.path().get_ident().map(Ident::to_string).as_deref() {
            Some("doc") => return Some(attribute),
            Some("cfg" | "cfg_attr") => (
                "a protocol is verified as a whole, so its parts cannot be conditional",
                "put the `#[cfg]` on the whole `protocol!` invocation",
            ),
            Some("allow") => {
                ("`#[allow]` applies to a whole protocol", "move it before the protocol's title")
            }
            _ => (
                "this attribute is not supported in `protocol!`",
                "use doc comments, and on a protocol `#[allow(not_safe)]` or `#[allow(not_live)]`",
            ),
        };
        self.errors.on(attribute, problem, help);
        None
    }

    fn allow(&mut self, attribute: &Attribute, allowed: &mut Allowed) {
        let Ok(names) = attribute.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated)
        else {
            let problem = "only `not_safe` and `not_live` can be allowed here";
            return self.errors.on(attribute, problem, ALLOW_HELP);
        };
        for name in names {
            match name.to_string().as_str() {
                "not_safe" => allowed.not_safe = true,
                "not_live" => allowed.not_live = true,
                other => self.errors.at(
                    name.span(),
                    format!("`{other}` is not something that a protocol can allow"),
                    did_you_mean(other, ["not_safe", "not_live"], ALLOW_HELP),
                ),
            }
        }
    }
}
