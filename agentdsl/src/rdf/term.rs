//! Rust values as RDF terms, and back.

use oxigraph::model::vocab::xsd;

use super::{BlankNode, Literal, NamedNode, NamedOrBlankNode, Term};

/// A value that a query can take as `$name`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a value in SPARQL",
    note = "use a number, a `bool`, a string or a term such as `NamedNode`, or implement `agentdsl::rdf::ToTerm`"
)]
pub trait ToTerm {
    /// The term. A string is always a literal: make an IRI with [`NamedNode::new`].
    fn to_term(&self) -> Term;
}

/// A type that a `SELECT` can give.
#[diagnostic::on_unimplemented(
    message = "a `SELECT` cannot give a `{Self}`",
    note = "use a number, `bool`, `String`, a term such as `NamedNode`, or an `Option` of one, or implement `agentdsl::rdf::FromTerm`"
)]
pub trait FromTerm: Sized {
    /// The value, if the term is one of this type.
    fn from_term(term: &Term) -> Option<Self>;

    /// The value for a variable that is not bound, if there is one.
    #[must_use]
    fn unbound() -> Option<Self> {
        None
    }
}

impl<T: ToTerm + ?Sized> ToTerm for &T {
    fn to_term(&self) -> Term {
        T::to_term(self)
    }
}

impl<T: FromTerm> FromTerm for Option<T> {
    fn from_term(term: &Term) -> Option<Self> {
        T::from_term(term).map(Some)
    }

    fn unbound() -> Option<Self> {
        Some(None)
    }
}

macro_rules! terms {
    ($($kind:ty),*) => {$(
        impl ToTerm for $kind {
            fn to_term(&self) -> Term {
                self.clone().into()
            }
        }

        impl FromTerm for $kind {
            fn from_term(term: &Term) -> Option<Self> {
                term.clone().try_into().ok()
            }
        }
    )*};
}

terms!(Term, NamedNode, BlankNode, NamedOrBlankNode, Literal);

impl ToTerm for str {
    fn to_term(&self) -> Term {
        Literal::new_simple_literal(self).into()
    }
}

impl ToTerm for String {
    fn to_term(&self) -> Term {
        self.as_str().to_term()
    }
}

/// The text of any literal, or an IRI.
impl FromTerm for String {
    fn from_term(term: &Term) -> Option<Self> {
        match term {
            Term::Literal(literal) => Some(literal.value().to_owned()),
            Term::NamedNode(iri) => Some(iri.as_str().to_owned()),
            _ => None,
        }
    }
}

impl ToTerm for bool {
    fn to_term(&self) -> Term {
        Literal::from(*self).into()
    }
}

impl FromTerm for bool {
    fn from_term(term: &Term) -> Option<Self> {
        match text_of(term, &["boolean"])? {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }
}

const NUMBERS: &[&str] = &[
    "integer",
    "decimal",
    "double",
    "float",
    "long",
    "int",
    "short",
    "byte",
    "unsignedLong",
    "unsignedInt",
    "unsignedShort",
    "unsignedByte",
    "positiveInteger",
    "negativeInteger",
    "nonNegativeInteger",
    "nonPositiveInteger",
];

/// The text of a literal that has one of these XML Schema types.
fn text_of<'a>(term: &'a Term, types: &[&str]) -> Option<&'a str> {
    let Term::Literal(literal) = term else { return None };
    let name = literal.datatype().as_str().strip_prefix("http://www.w3.org/2001/XMLSchema#")?;
    types.contains(&name).then(|| literal.value())
}

macro_rules! integers {
    ($($kind:ty)*) => {$(
        impl ToTerm for $kind {
            fn to_term(&self) -> Term {
                Literal::new_typed_literal(self.to_string(), xsd::INTEGER).into()
            }
        }

        /// Any number that is whole and in range.
        impl FromTerm for $kind {
            fn from_term(term: &Term) -> Option<Self> {
                whole(text_of(term, NUMBERS)?)?.parse().ok()
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

/// The digits of a number that has no fraction, as `28`, `28.0` and `2.8E1` have none.
fn whole(number: &str) -> Option<String> {
    if number.contains(['e', 'E']) {
        return Some(number.parse::<f64>().ok()?.to_string());
    }
    let (digits, fraction) = number.split_once('.').unwrap_or((number, ""));
    fraction.bytes().all(|digit| digit == b'0').then(|| digits.to_owned())
}

macro_rules! floats {
    ($($kind:ty)*) => {$(
        impl ToTerm for $kind {
            fn to_term(&self) -> Term {
                Literal::from(*self).into()
            }
        }

        /// Any number.
        impl FromTerm for $kind {
            fn from_term(term: &Term) -> Option<Self> {
                text_of(term, NUMBERS)?.parse().ok()
            }
        }
    )*};
}

floats!(f32 f64);
