//! The body of a protocol: messages and references.

use super::declarations::Mention;
use super::parser::Parser;
use super::token::Kind;
use super::tree::{Argument, Message, Protocol, Reference, Slot, Statement};
use crate::diagnostics::did_you_mean;
use crate::protocol::model::{Adornment, Exposure};

const MESSAGE_HELP: &str = "a message looks like `Buyer -> Seller: order[in id, out item]`";
const STATEMENT_HELP: &str = "write `Buyer -> Seller: order[in id, out item]` or \
                              `Pay(Buyer, Seller, id)`, with nothing between one and the next";
const ADORNMENT_HELP: &str = "write `in` if the sender must know it, `out` if the message binds \
                              it, or `nil` if the sender must not know it";
/// How many tokens to look ahead for the end of a reference's type arguments.
const LONGEST_TYPE_ARGUMENTS: usize = 256;

impl Parser<'_> {
    /// Reads up to the protocol's closing brace, or to where that should be.
    pub(super) fn statements(&mut self, protocol: &mut Protocol) {
        while !self.at_end_of_body() {
            let statement = self.statement();
            if let Some(statement) = self.report(statement) {
                protocol.statements.push(statement);
            } else {
                protocol.lost_statements = true;
                while !self.at_statement() {
                    self.skip_tree();
                }
            }
        }
    }

    /// Whether a statement surely starts here, or the body ends.
    pub(super) fn at_statement(&self) -> bool {
        let start = self.peek_attributes();
        let second = self.peek(start + 1);
        let generic = second.is('<') && self.type_arguments_end_in_a_call(start + 1);
        let opens = second.kind == Kind::Arrow || second.is('(') || generic;
        (self.peek(start).word().is_some() && opens) || self.at_end_of_body()
    }

    /// Tells the reference `Sub<T>(..)` from the type `Vec<T>`.
    fn type_arguments_end_in_a_call(&self, open: usize) -> bool {
        let mut depth = 0_usize;
        for ahead in open..open + LONGEST_TYPE_ARGUMENTS {
            let token = self.peek(ahead);
            depth = depth + usize::from(token.is('<')) - usize::from(token.is('>'));
            if depth == 0 {
                return self.peek(ahead + 1).is('(');
            }
        }
        false
    }

    fn at_end_of_body(&self) -> bool {
        // A file may lack the brace, and go on to the next protocol.
        let (words, after) = self.peek_title(0);
        self.at('}') || self.at_end() || (self.in_file() && words > 0 && after.is('{'))
    }

    fn statement(&mut self) -> syn::Result<Statement> {
        let docs = self.docs();
        let (words, after) = self.peek_title(0);
        if words > 0 && (after.is('(') || (after.is('<') && !self.in_file())) {
            if let Some(doc) = docs.first() {
                let help = "document the protocol that it refers to, or use a `//` comment";
                self.errors.on(doc, "a reference cannot have a doc comment", help);
            }
            return self.reference().map(Statement::Reference);
        }

        let sender = self.name("a message or a reference", STATEMENT_HELP)?;
        if self.peek(0).kind != Kind::Arrow {
            return Err(self.expected("`->`", MESSAGE_HELP));
        }
        self.next();
        let mut recipients = vec![self.name("a recipient", MESSAGE_HELP)?];
        while self.eat(',') && !self.at(':') {
            recipients.push(self.name("a recipient", MESSAGE_HELP)?);
        }
        self.eat(':');
        let name = self.name("the name of the message", MESSAGE_HELP)?;
        // Without brackets a message would have no key, so they are not optional in practice.
        if !self.eat('[') {
            return Err(self.expected("`[` and the message's parameters", MESSAGE_HELP));
        }
        let mut slots = Vec::new();
        self.list(']', &mut slots, Self::slot)?;
        Ok(Statement::Message(Message { docs, sender, recipients, name, slots }))
    }

    fn slot(&mut self) -> syn::Result<Slot> {
        let first = self.peek(0);
        let Mention { adornment, name, key } = self.untyped_mention()?;
        let adornment = match adornment {
            Some(Exposure::In) => Adornment::In,
            Some(Exposure::Out) => Adornment::Out,
            Some(Exposure::Nil) => Adornment::Nil,
            None if self.peek(0).word().is_none() => {
                let problem = format!("`{}` needs `in`, `out` or `nil` before it", name.text);
                return Err(name.place.error(problem, ADORNMENT_HELP));
            }
            _ => {
                let word = first.word().unwrap_or_default();
                let problem = format!("expected `in`, `out` or `nil`, found `{word}`");
                let typo = if adornment.is_none() { word } else { "" };
                let help = did_you_mean(typo, ["in", "out", "nil"], ADORNMENT_HELP);
                return Err(first.place.error(problem, help));
            }
        };
        Ok(Slot { name, adornment, key })
    }

    fn reference(&mut self) -> syn::Result<Reference> {
        let title = self.title("the title of a protocol", STATEMENT_HELP)?;
        let (mut type_arguments, mut arguments) = (Vec::new(), Vec::new());
        if self.eat('<') {
            self.list('>', &mut type_arguments, Self::rust_type)?;
        }
        if !self.eat('(') {
            return Err(self.expected("`(`", STATEMENT_HELP));
        }
        self.list(')', &mut arguments, |parser| {
            let Mention { adornment, name, key } = parser.untyped_mention()?;
            Ok(Argument { name, adornment, key })
        })?;
        Ok(Reference { title, type_arguments, arguments })
    }

    fn untyped_mention(&mut self) -> syn::Result<Mention> {
        let mention = self.mention()?;
        if self.at(':') {
            let help =
                format!("give `{}` its type in `parameters` or `private`", mention.name.text);
            return Err(self.peek(0).place.error("a type cannot be given here", help));
        }
        Ok(mention)
    }
}
