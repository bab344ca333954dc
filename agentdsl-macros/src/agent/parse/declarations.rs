//! `belief`, `rule`, `goal`, `accepts` and `plays`.

use proc_macro2::{Delimiter, Ident, TokenTree};
use syn::Type;
use syn::parse::Parse;

use super::all;
use crate::agent::ast::{Belief, Clause, Goal, Role};
use crate::declaration::item::Item;
use crate::diagnostics::Errors;
use crate::query::parse::{argument, query};
use crate::tokens::{
    At, Tokens, find_colon, find_in_type, inside, is_identifier, is_member, is_variable,
    parse_type, parse_with, split_types,
};

const MOST_COLUMNS: usize = 8;

/// The name after the keyword, what is in the brackets after it, and the rest.
fn signature<'a>(
    item: &'a Item,
    errors: &mut Errors,
) -> Option<(Ident, Vec<TokenTree>, &'a Tokens)> {
    let head = &item.head[..];
    let is_usable = |name: &&Ident| is_variable(name) && is_identifier(name);
    let Some(name) = head.ident(1).filter(is_usable).filter(|name| *name != "not") else {
        let problem = format!("expected the {}'s name", head[0]);
        errors.at(head.span(1), problem, "a name is in `snake_case`, and is not a keyword");
        return None;
    };
    let parentheses = head.group(2, Delimiter::Parenthesis).map(inside);
    let rest = &head[2 + usize::from(parentheses.is_some())..];
    Some((name.clone(), parentheses.unwrap_or_default(), rest))
}

fn check_columns(name: &Ident, columns: usize, errors: &mut Errors) -> Option<()> {
    if columns > MOST_COLUMNS {
        let problem = format!("`{name}` has {columns} arguments, and the limit is {MOST_COLUMNS}");
        errors.at(name.span(), problem, "put some of them in a struct");
    }
    (columns <= MOST_COLUMNS).then_some(())
}

/// A float is the commonest type without `Eq` and `Hash`, and rustc would object at every use.
fn refuse_floats<'a>(
    keys: impl IntoIterator<Item = &'a Type>,
    help: &str,
    errors: &mut Errors,
) -> Option<()> {
    let is_float = |ty: &&Type| matches!(ty, Type::Path(it) if it.path.is_ident("f32") || it.path.is_ident("f64"));
    let Some(float) = keys.into_iter().find(is_float) else { return Some(()) };
    errors.on(float, "facts are looked up by this argument, so it cannot be a float", help);
    None
}

pub(super) fn belief(item: &Item, errors: &mut Errors) -> Option<Belief> {
    let docs = item.docs("a belief", &["remote"], errors);
    let (name, keys, mut rest) = signature(item, errors)?;
    // A key may be given a name, for the reader.
    let key = |key: &Tokens| {
        parse_type(
            &key[find_colon(key).filter(|at| *at == 1).map_or(0, |_| 2)..],
            name.span(),
            errors,
        )
    };
    let keys = all(split_types(&keys).into_iter().map(key))?;
    refuse_floats(
        &keys,
        "make it the value, as in `belief name(Key): f64`, or use an integer",
        errors,
    )?;
    let mut value = None;
    if rest.is_punct(0, ":") {
        let end = find_in_type(rest, 1, |at| rest.is_punct(at, "="));
        value = Some(parse_type(&rest[1..end], rest.span(0), errors)?);
        rest = &rest[end..];
    }
    if !rest.is_empty() && (!rest.is_punct(0, "=") || rest.len() == 1) {
        errors.at(
            rest.span(0),
            "expected `: Type`, `= initial` or `;`",
            "write `belief name(Key): Value = initial;`",
        );
        return None;
    }
    check_columns(&name, keys.len() + usize::from(value.is_some()), errors)?;
    Some(Belief {
        docs,
        public: item.is_public(),
        name,
        keys,
        value,
        initial: rest.get(1..).map(At::stream),
    })
}

pub(super) fn clause(item: &Item, errors: &mut Errors) -> Option<Clause> {
    let docs = item.docs("a rule", &["remote"], errors);
    let (name, head, rest) = signature(item, errors)?;
    let column = |column: &Tokens| match find_colon(column) {
        Some(colon) => Some((
            argument(&column[..colon]),
            Some(parse_type(&column[colon + 1..], column.span(colon), errors)?),
        )),
        None => Some((argument(column), None)),
    };
    let head = all(split_types(&head).into_iter().map(column))?;
    check_columns(&name, head.len(), errors)?;
    let types = head.iter().filter_map(|(_, ty)| ty.as_ref());
    refuse_floats(types, "use an integer, or leave it out and look it up by its key", errors)?;
    if !rest.is_word(0, "if") {
        let place = rest.first().map_or(name.span(), TokenTree::span);
        errors.at(
            place,
            "expected `if` and the rule's body",
            format!("write `rule {name}(..) if query;`"),
        );
        return None;
    }
    let before = errors.count();
    let body = query(&rest[1..], rest.span(0), errors);
    (errors.count() == before).then(|| Clause { docs, public: item.is_public(), name, head, body })
}

pub(super) fn goal(mut item: Item, errors: &mut Errors) -> Option<Goal> {
    const FLAGS: [&str; 3] = ["exclusive", "backtrack", "maintain"];
    const CLAUSES: [&str; 3] = ["requires", "ensures", "until"];

    let [exclusive, backtrack, mut maintain] = FLAGS.map(|flag| item.take_flag(flag));
    let docs = item.docs("a goal", &[&FLAGS[..], &["remote"]].concat(), errors);
    let (name, parameters, mut rest) = signature(&item, errors)?;
    let parameters =
        all(split_types(&parameters).into_iter().map(|it| parameter(it, &name, errors)))?;
    let next_clause = |rest: &Tokens| {
        let is_clause = |at: &usize| {
            CLAUSES.iter().any(|word| rest.is_word(*at, word)) && !is_member(rest, *at)
        };
        (1..rest.len()).find(is_clause).unwrap_or(rest.len())
    };
    let mut result = None;
    if rest.is_punct(0, "->") {
        let end = next_clause(rest);
        result = Some(parse_type(&rest[2..end], rest.span(1), errors)?);
        rest = &rest[end..];
    }
    let mut conditions = [None, None, None];
    while !rest.is_empty() {
        let which = CLAUSES.iter().position(|word| rest.is_word(0, word));
        let Some(which) = which.filter(|which| conditions[*which].is_none()) else {
            let otherwise = "a goal may have `-> Result`, and then one each of `requires`, `ensures` and `until`";
            let known = CLAUSES.iter().filter(|_| which.is_none());
            let help = crate::diagnostics::did_you_mean(&rest[0].to_string(), known, otherwise);
            errors.at(rest.span(0), format!("unexpected `{}` in a goal", rest[0]), help);
            // Its `until` may be in what is left.
            maintain = None;
            break;
        };
        let end = next_clause(rest);
        conditions[which] = Some(query(&rest[1..end], rest.span(0), errors));
        rest = &rest[end..];
    }
    let [requires, ensures, until] = conditions;
    let (public, exclusive, backtrack) =
        (item.is_public(), exclusive.is_some(), backtrack.is_some());
    Some(Goal {
        docs,
        public,
        name,
        heading: crate::tokens::as_typed(&item.head),
        parameters,
        result,
        requires,
        ensures,
        until,
        exclusive,
        backtrack,
        maintain,
    })
}

fn parameter(tokens: &Tokens, goal: &Ident, errors: &mut Errors) -> Option<(Ident, Type)> {
    let Some(name) = tokens.ident(0).filter(|name| find_colon(tokens) == Some(1) && *name != "_")
    else {
        let place = tokens.first().map_or(goal.span(), TokenTree::span);
        errors.at(place, "a goal's parameter has a name and a type", "write `name: Type`");
        return None;
    };
    Some((name.clone(), parse_type(&tokens[2..], tokens.span(1), errors)?))
}

/// The comma list after a keyword, which has at least one part.
fn listed(item: &Item) -> Vec<&Tokens> {
    Some(split_types(&item.head[1..]))
        .filter(|parts| !parts.is_empty())
        .unwrap_or_else(|| vec![&[]])
}

pub(super) fn accepts(item: &Item, errors: &mut Errors) -> Vec<Type> {
    item.docs("`accepts`", &["remote", "endpoint"], errors);
    item.refuse_visibility("`accepts`", errors);
    listed(item).into_iter().filter_map(|ty| parse_type(ty, item.head.span(0), errors)).collect()
}

pub(super) fn roles(mut item: Item, errors: &mut Errors) -> Vec<Role> {
    let auto = item.take_flag("auto").is_some();
    item.docs("`plays`", &["auto"], errors);
    item.refuse_visibility("`plays`", errors);
    let path = |path| {
        parse_with(
            syn::Path::parse,
            path,
            ("a role, such as `purchase::Seller`,", item.head.span(0)),
            errors,
        )
    };
    listed(&item).into_iter().filter_map(path).map(|path| Role { path, auto }).collect()
}
