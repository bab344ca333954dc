//! `include "path" { name: Type };`

use std::io;
use std::path::{Path, PathBuf};

use syn::parse::Parse;
use syn::{LitStr, Type};

use super::lex_text;
use super::parser::Parser;
use super::token::Kind;
use super::tree::{Header, Name, Protocol, Source};
use crate::diagnostics::did_you_mean;
use crate::protocol::place::Place;

const MAX_FILE_BYTES: usize = 1 << 20;
const INCLUDE_HELP: &str = "write `include \"protocols/name.bspl\";`, with any types before the \
                            `;`, as in `{ id: u64, item: String }`";

/// Where included files come from.
pub(crate) struct Files<'a> {
    /// The directory that paths are relative to.
    pub(crate) root: PathBuf,
    pub(crate) read: &'a dyn Fn(&Path) -> io::Result<String>,
}

impl Parser<'_> {
    pub(super) fn include(&mut self, header: &Header, files: &Files<'_>, source: &mut Source) {
        self.next();
        let literal = self.path();
        let Some(literal) = self.report(literal) else {
            source.lost_items = true;
            return self.skip_item();
        };

        let (before, first) = (self.errors.count(), source.protocols.len());
        let whole = self.file(&literal, header, files, source);
        source.lost_items |= !whole;
        let file_errors = self.errors.count() - before;

        let protocols = &mut source.protocols[first..];
        let types = self.types();
        let all_declared = whole && protocols.iter().all(|protocol| !protocol.lost_declarations);
        for (position, (name, ty)) in types.iter().enumerate() {
            if types[..position].iter().any(|(earlier, _)| earlier.text == name.text) {
                let problem = format!("`{}` is given a type twice", name.text);
                self.errors.push(name.place.error(problem, "remove one of the two"));
            } else if !give_type(name, ty, protocols) && all_declared {
                self.errors.push(no_such_parameter(name, &literal, protocols));
            }
        }
        for protocol in protocols {
            protocol.broken |= self.errors.count() > before + file_errors;
        }
    }

    fn path(&mut self) -> syn::Result<LitStr> {
        match &self.peek(0).kind {
            Kind::Literal(text) if text.starts_with(['"', 'r']) => {
                self.rust("path", 1, <LitStr as Parse>::parse)
            }
            _ => Err(self.expected("a path in quotes", INCLUDE_HELP)),
        }
    }

    /// The rest of an `include`, after its path.
    fn types(&mut self) -> Vec<(Name, Type)> {
        let mut types = Vec::new();
        if self.at('{') {
            let parsed =
                self.within_group(|parser| parser.list('}', &mut types, Parser::typed_name));
            self.report(parsed);
        }
        if !self.eat(';') {
            self.errors.push(self.expected("`;`", INCLUDE_HELP));
        }
        types
    }

    fn typed_name(&mut self) -> syn::Result<(Name, Type)> {
        let name = self.name("the name of a parameter", INCLUDE_HELP)?;
        if !self.eat(':') {
            return Err(self.expected("`:` and a type", INCLUDE_HELP));
        }
        Ok((name, self.rust_type()?))
    }

    /// Adds the file's protocols to `source`, and says whether it found them all.
    fn file(
        &mut self,
        literal: &LitStr,
        header: &Header,
        files: &Files<'_>,
        source: &mut Source,
    ) -> bool {
        let path = files.root.join(literal.value());
        let text = read(&path, literal, files);
        let Some(text) = self.report(text) else { return false };
        source.files.push(path);

        let tokens = lex_text::lex(&text, literal);
        let mut parser = Parser::new(&tokens, self.errors);
        let mut file = Source::default();
        // At least once, so that an empty file is an error.
        loop {
            parser.protocol_item(header.clone(), &mut file);
            if parser.at_end() {
                break;
            }
        }
        source.protocols.append(&mut file.protocols);
        !file.lost_items
    }
}

fn read(path: &Path, literal: &LitStr, files: &Files<'_>) -> syn::Result<String> {
    let (place, written) = (Place::from(literal.span()), literal.value());
    match (files.read)(path) {
        Ok(text) if text.len() <= MAX_FILE_BYTES => Ok(text),
        Ok(_) => Err(place.error(
            format!("`{written}` is larger than {} MiB", MAX_FILE_BYTES >> 20),
            "split it into several files",
        )),
        Err(error) => {
            let help = match error.kind() {
                io::ErrorKind::InvalidData => "save the file as UTF-8",
                _ => "the path is relative to the directory of the package's `Cargo.toml`",
            };
            Err(place.error(format!("cannot read `{written}`: {error}"), help))
        }
    }
}

/// Gives the type to each parameter of that name, and says whether there was one.
fn give_type(name: &Name, ty: &Type, protocols: &mut [Protocol]) -> bool {
    let mut found = false;
    for parameter in protocols.iter_mut().flat_map(|protocol| &mut protocol.parameters) {
        if parameter.name.text == name.text {
            parameter.ty = Some(ty.clone());
            found = true;
        }
    }
    found
}

fn no_such_parameter(name: &Name, literal: &LitStr, protocols: &[Protocol]) -> syn::Error {
    let declared = protocols.iter().flat_map(|it| &it.parameters).map(|it| &it.name.text);
    name.place.error(
        format!("`{}` declares no parameter `{}`", literal.value(), name.text),
        did_you_mean(&name.text, declared, "spell the name as the file does"),
    )
}
