//! Where the user wrote something: among the macro's tokens, or in an included file.

use std::fmt::Display;
use std::rc::Rc;

use proc_macro2::Span;

use crate::diagnostics::with_help;

#[derive(Clone)]
pub(super) struct Place {
    /// The token, or for a file the literal that names it.
    pub(super) span: Span,
    pub(super) in_file: Option<FilePosition>,
}

#[derive(Clone)]
pub(super) struct FilePosition {
    pub(super) path: Rc<str>,
    /// Counted from 1, as is the column, which counts characters.
    pub(super) line: usize,
    pub(super) column: usize,
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { span, in_file: None }
    }
}

impl Place {
    /// Says what is wrong here, and how to fix it.
    pub(super) fn error(&self, problem: impl Display, help: impl Display) -> syn::Error {
        self.note(with_help(problem, help))
    }

    /// An error with no help of its own, to point out a place that another error involves.
    pub(super) fn note(&self, mut text: String) -> syn::Error {
        if let Some(FilePosition { path, line, column }) = &self.in_file {
            let end_of_headline = text.find('\n').unwrap_or(text.len());
            text.insert_str(end_of_headline, &format!("\n --> {path}:{line}:{column}"));
        }
        syn::Error::new(self.span, text)
    }

    pub(super) fn line(&self) -> usize {
        self.in_file.as_ref().map_or_else(|| self.span.start().line, |position| position.line)
    }
}
