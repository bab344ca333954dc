//! Prints a resolved query as nested loops, one for each atom.
//!
//! A variable stays a reference into its fact for as long as only atoms use it, and is cloned
//! when Rust code first does.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{Argument, Atom, Literal};
use crate::code::Rewriter;
use crate::diagnostics::placeholder;
use crate::tokens::{At, Tokens, mentions, prefixed, text};

/// The variables in scope at one point of a query.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    variables: Vec<Variable>,
    loops: usize,
    /// For a rule's head variables: the value that may be wanted of each, as an `Option<T>`.
    wanted: Vec<(Ident, TokenStream)>,
    /// A variable that holds the fewest literals that have been left to pass.
    progress: Option<Ident>,
}

#[derive(Clone)]
struct Variable {
    name: Ident,
    /// The loop in which it became an owned value, if it has.
    owned_in: Option<usize>,
}

/// Prints what happens for each solution.
pub(crate) type Innermost<'a, 'b> = dyn FnMut(&mut Rewriter<'b>, &mut Scope) -> TokenStream + 'a;

impl Scope {
    pub(crate) fn wanting(wanted: Vec<(Ident, TokenStream)>) -> Self {
        Self { wanted, ..Self::default() }
    }

    pub(crate) fn counting_down(progress: Ident) -> Self {
        Self { progress: Some(progress), ..Self::default() }
    }

    /// Adds a variable that is a reference.
    pub(crate) fn borrow(&mut self, name: &Ident) {
        self.variables.push(Variable { name: name.clone(), owned_in: None });
    }

    fn own(&mut self, name: &Ident) {
        self.variables.retain(|it| it.name != *name);
        self.variables.push(Variable { name: name.clone(), owned_in: Some(self.loops) });
    }

    fn get(&self, name: &Ident) -> Option<&Variable> {
        self.variables.iter().find(|it| it.name == *name)
    }

    /// Clones the references among `names`, for Rust code that is about to use them.
    pub(crate) fn materialise(&mut self, names: &BTreeSet<String>) -> TokenStream {
        let borrowed = self
            .variables
            .iter_mut()
            .filter(|it| it.owned_in.is_none() && names.contains(&text(&it.name)));
        let cloned = borrowed.map(|variable| {
            variable.owned_in = Some(self.loops);
            &variable.name
        });
        let names: Vec<_> = cloned.collect();
        quote!(#(#[allow(unused_variables)] let #names = __rt::Clone::clone(#names);)*)
    }

    /// A variable's value. It is moved only if no loop that may borrow it, or need it again, is open.
    pub(crate) fn value(&self, name: &Ident) -> TokenStream {
        let ours = Span::call_site().located_at(name.span());
        match self.get(name).map(|it| (&it.name, it.owned_in)) {
            Some((name, None)) => quote_spanned!(ours=> __rt::Clone::clone(&*#name) ),
            Some((name, Some(depth))) if depth < self.loops => {
                quote_spanned!(ours=> __rt::Clone::clone(&#name))
            }
            Some((name, Some(_))) => quote!(#name),
            None => placeholder(),
        }
    }

    /// A copy of a variable that may be needed again.
    pub(crate) fn copy(&self, name: &Ident) -> TokenStream {
        Self { loops: usize::MAX, ..self.clone() }.value(name)
    }
}

/// The field of the agent that holds an atom's facts.
pub(crate) fn store(rewriter: &Rewriter<'_>, atom: &Atom) -> TokenStream {
    let (agent, field) =
        (rewriter.setting.agent_at(atom.name.span()), prefixed("belief", &atom.name));
    let sources =
        atom.from.as_ref().map(|from| quote_spanned!(from.span(atom.name.span())=> .sources));
    quote!(#agent.#field #sources)
}

pub(crate) fn loops<'b>(
    rewriter: &mut Rewriter<'b>,
    literals: &[Literal],
    scope: &mut Scope,
    innermost: &mut Innermost<'_, 'b>,
) -> TokenStream {
    let Some((literal, rest)) = literals.split_first() else { return innermost(rewriter, scope) };
    let for_rust = literal.rust().into_iter().flat_map(mentions).collect();
    let clones = scope.materialise(&for_rust);
    let left = literals.len();
    let progress = scope.progress.as_ref().map(|it| quote!(if #left < #it { #it = #left; }));
    let step = match literal {
        Literal::Atom(atom) => {
            let facts = select(rewriter, atom, scope);
            each(atom, &facts, scope, |_| true, |scope| loops(rewriter, rest, scope, innermost))
        }
        Literal::Not(atom) => {
            let fact = next_of(&select(rewriter, atom, scope));
            let inner = loops(rewriter, rest, scope, innermost);
            quote!(if #fact.is_none() { #inner })
        }
        Literal::Let { pattern, value } => {
            let (pattern, value) = (pattern.stream(), rewriter.rust(value));
            literal.binds().iter().for_each(|name| scope.own(name));
            let inner = loops(rewriter, rest, scope, innermost);
            quote!(match #value { #pattern => { #inner } #[allow(unreachable_patterns)] _ => {} })
        }
        Literal::Test(test) => {
            let test = rewriter.rust(test);
            let inner = loops(rewriter, rest, scope, innermost);
            quote!(let holds: bool = #test; if holds { #inner })
        }
        Literal::Select { names, call } => {
            let (row, solutions) = (tuple(names), rewriter.rust(call));
            scope.loops += 1;
            names.iter().for_each(|name| scope.own(name));
            let inner = loops(rewriter, rest, scope, innermost);
            quote!(match __rt::IntoIterator::into_iter(#solutions) {
                mut solutions_left => while let __rt::Some(#row) = solutions_left.next() { #inner }
            })
        }
        Literal::Enabled { message, form, negated } => {
            let forms = enabled_forms(rewriter, message, form.as_ref(), rest, scope);
            scope.loops += 1;
            form.iter().for_each(|form| scope.own(form));
            let inner = loops(rewriter, rest, scope, innermost);
            let form = form.as_ref().map_or(quote!(_), |form| quote!(#form));
            match negated {
                true => quote!(if __rt::Iterator::next(&mut #forms).is_none() { #inner }),
                false => quote!(for #form in #forms { #inner }),
            }
        }
    };
    quote!(#progress #clones #step)
}

/// rustc finds an argument's wrong type again in each expression that has the result's type. Where
/// they all have one span, it says so once.
fn select(rewriter: &mut Rewriter<'_>, atom: &Atom, scope: &Scope) -> TokenStream {
    let wanted =
        |name: &Ident| scope.wanted.iter().find(|(it, _)| it == name).map(|(_, wanted)| wanted);
    let is_given = |argument: &&Argument| match argument {
        Argument::Any => false,
        Argument::Name(name) => scope.get(name).is_some() || wanted(name).is_some(),
        Argument::Value(_) => true,
    };
    let place = match atom.columns().filter(is_given).collect::<Vec<_>>()[..] {
        [only] => only.span(atom.name.span()),
        _ => atom.name.span(),
    };
    let (peer, mut terms) = (quote!(__rt::Peer), Vec::new());
    for (column, argument) in atom.columns().enumerate() {
        let given = |value| match column == 0 && atom.from.is_some() {
            true => quote_spanned!(place=> &#peer::from(&(#value))),
            false => quote_spanned!(place=> &(#value)),
        };
        terms.push(match argument {
            Argument::Any => quote!(__rt::Any),
            Argument::Name(name) => match (scope.get(name), wanted(name)) {
                (Some(Variable { owned_in: None, .. }), _) => quote!(#name),
                (Some(_), _) => given(quote!(#name)),
                (None, Some(wanted)) => quote_spanned!(place=> (#wanted).as_ref()),
                (None, None) => quote!(__rt::Any),
            },
            Argument::Value(tokens) => given(rewriter.rust(tokens)),
        });
    }
    let (store, agent, view) =
        (store(rewriter, atom), &rewriter.setting.agent, &rewriter.setting.view);
    let agent = quote!(&*#agent);
    quote_spanned!(place=> (#store).select(#agent, #view, (#(#terms,)*)))
}

/// Loops over `facts`, binding those of the atom's new names that `binds` accepts.
pub(crate) fn each(
    atom: &Atom,
    facts: &TokenStream,
    scope: &mut Scope,
    binds: impl Fn(&Ident) -> bool,
    inner: impl FnOnce(&mut Scope) -> TokenStream,
) -> TokenStream {
    scope.loops += 1;
    let row = format_ident!("fact{}", scope.loops);
    let known = scope.clone();
    let mut steps = TokenStream::new();
    for (column, argument) in atom.columns().enumerate() {
        let Argument::Name(name) = argument else { continue };
        let column = syn::Index::from(column);
        if known.get(name).is_some() || !binds(name) {
        } else if scope.get(name).is_some() {
            steps.extend(quote!(if #row.#column != *#name { continue; }));
        } else {
            steps.extend(quote!(#[allow(unused_variables)] let #name = &#row.#column;));
            scope.borrow(name);
        }
    }
    let inner = inner(scope);
    let open = Ident::new("__facts", place_of(facts));
    let next = next_of(&quote!(#open));
    quote!(match #facts { mut #open => while let __rt::Some(#row) = #next { #steps #inner } })
}

/// The next of some facts, all at their own span, which the head of a `for` would not keep.
fn next_of(facts: &TokenStream) -> TokenStream {
    quote_spanned!(place_of(facts)=> ::core::iter::Iterator::next(&mut #facts))
}

fn place_of(facts: &TokenStream) -> Span {
    facts.clone().into_iter().last().map_or_else(Span::call_site, |token| token.span())
}

/// The enabled forms of a message. A later `form.key == value` narrows the search to that key.
fn enabled_forms(
    rewriter: &mut Rewriter<'_>,
    message: &Tokens,
    form: Option<&Ident>,
    rest: &[Literal],
    scope: &mut Scope,
) -> TokenStream {
    let later: Vec<_> = rest
        .iter()
        .flat_map(Literal::binds)
        .filter(|it| scope.get(it).is_none())
        .chain(form.cloned())
        .collect();
    let mut hints = TokenStream::new();
    for literal in rest {
        let Literal::Test(test) = literal else { continue };
        let compares = test.ident(0) == form && test.is_punct(1, ".") && test.is_punct(3, "==");
        let (Some(field), Some(value)) = (test.ident(2).filter(|_| compares), test.get(5..)) else {
            continue;
        };
        let is_simple =
            (0..value.len()).all(|at| value.ident(at).is_some() || value.is_punct(at, "."));
        let names = mentions(value);
        if is_simple && !value.is_empty() && !later.iter().any(|name| names.contains(&text(name))) {
            let (method, value) = (prefixed("with", field), rewriter.rust(value));
            hints.extend(quote_spanned!(field.span()=> .#method(&#value)));
        }
    }
    let (agent, witness) = (&rewriter.setting.agent, message_witness(message));
    let search = quote_spanned!(message.span(0)=> __rt::search(&*#agent, #witness));
    quote!(__rt::forms(&*#agent, #search #hints))
}

/// A closure whose parameter has a message's type. A pattern, unlike a type, may leave generics out.
pub(crate) fn message_witness(message: &Tokens) -> TokenStream {
    let place = message.first().map_or_else(Span::call_site, proc_macro2::TokenTree::span);
    quote_spanned!(place=> |#(#message)* { .. }| ())
}

/// An expression: `Some` of the `outputs` for the first solution, or `None`.
pub(crate) fn first(
    rewriter: &mut Rewriter<'_>,
    literals: &[Literal],
    mut scope: Scope,
    outputs: &[Ident],
) -> TokenStream {
    let label = syn::Lifetime::new(&format!("'query{}", rewriter.queries), Span::call_site());
    rewriter.queries += 1;
    let loops = loops(rewriter, literals, &mut scope, &mut |_, scope| {
        let values = outputs.iter().map(|name| scope.value(name));
        let values = tuple(values);
        quote!(break #label __rt::Some(#values);)
    });
    quote!(#label: { #loops #[allow(unreachable_code)] __rt::None })
}

/// A tuple, except that one value stands alone.
pub(crate) fn tuple<T: quote::ToTokens>(values: impl IntoIterator<Item = T>) -> TokenStream {
    match &values.into_iter().collect::<Vec<_>>()[..] {
        [value] => quote!(#value),
        values => quote!((#(#values),*)),
    }
}
