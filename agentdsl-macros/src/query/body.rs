//! `query!`, `holds!` and `wait!`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use super::check::{Binding, resolve};
use super::emit::{Scope, first, loops, tuple};
use super::{Literal, parse};
use crate::code::{Rewriter, Role, Tracker};
use crate::tokens::{At, Tokens, find_variable, find_word};

pub(crate) fn rewrite(rewriter: &mut Rewriter<'_>, name: &Ident, tokens: &Tokens) -> TokenStream {
    let is_list = |end: &usize| {
        (0..*end).all(|at| {
            if at % 2 == 0 { tokens.ident(at).is_some() } else { tokens.is_punct(at, ",") }
        })
    };
    let (listed, query) = match find_word(tokens, "if").filter(is_list) {
        Some(end) => {
            ((0..end).filter_map(|at| tokens.ident(at)).cloned().collect(), &tokens[end + 1..])
        }
        None => (Vec::new(), tokens),
    };
    let before = rewriter.errors.count();
    let mut query = parse::query(query, name.span(), rewriter.errors);
    let vocabulary = rewriter.setting.vocabulary;
    resolve(&mut query, Binding::Only(&listed), &Default::default(), vocabulary, rewriter.errors);

    let bound: Vec<_> = query.iter().flat_map(Literal::binds).collect();
    let parsed = rewriter.errors.count() == before;
    for unbound in listed.iter().filter(|name| parsed && !bound.contains(name)) {
        let problem = format!("nothing in this query binds `{unbound}`");
        rewriter.errors.at(
            unbound.span(),
            problem,
            "use it as an argument of a belief, or remove it",
        );
    }
    for literal in &query {
        if let Literal::Atom(atom) | Literal::Not(atom) = literal {
            rewriter.found.nested.push(atom.clone());
        }
    }
    rewriter.found.listed.extend(bound);

    if name == "wait" {
        return wait(rewriter, name, &query, &listed);
    }
    let (role, in_query) = (rewriter.role, std::mem::replace(&mut rewriter.in_query, true));
    if matches!(role, Role::Plan(_) | Role::Hook(_)) {
        rewriter.role = Role::Condition;
    }
    let rewritten = if name == "holds" {
        let first = first(rewriter, &query, Scope::default(), &[]);
        let first = quote!(&#first);
        quote_spanned!(name.span()=> ::core::option::Option::is_some(#first))
    } else {
        let loops = loops(rewriter, &query, &mut Scope::default(), &mut |_, scope| {
            let values = tuple(listed.iter().map(|name| scope.value(name)));
            quote!(solutions.push(#values);)
        });
        let solutions = quote!({ let mut solutions = __rt::Vec::new(); #loops solutions });
        quote_spanned!(name.span()=> ::core::iter::IntoIterator::into_iter(#solutions))
    };
    (rewriter.role, rewriter.in_query) = (role, in_query);
    rewritten
}

fn wait(
    rewriter: &mut Rewriter<'_>,
    name: &Ident,
    query: &[Literal],
    listed: &[Ident],
) -> TokenStream {
    let outer = rewriter.setting.agent_at(name.span());
    let mut setting = rewriter.setting.clone();
    // In a `fn` the agent is a real `self`, which no closure can have as a parameter.
    if rewriter.role == Role::Function {
        setting.agent = crate::code::this(name.span());
    }
    let agent = &setting.agent;
    let mut inner = Rewriter::new(&setting, Role::Tracked(Tracker::Wait), rewriter.errors);
    let first = first(&mut inner, query, Scope::default(), listed);
    let mut rust = query.iter().flat_map(Literal::rust);
    if let Some(read) = rust.find_map(|it| find_variable(it, "agent"))
        && setting.vocabulary.is_none()
    {
        let problem = "`wait!` cannot read `agent`, because nothing tracks changes to fields";
        inner.errors.at(read, problem, "make the value a belief, or copy it to a variable first");
    }
    quote_spanned!(name.span()=> __rt::wait(&*#outer, |#agent| #first))
}
