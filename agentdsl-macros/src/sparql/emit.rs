//! Resolves the names of a `sparql!`, and prints it as a `static` and one call.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::call::{self, Call};
use super::check::{Checked, Form, check};
use super::knowledge::built_in;
use crate::code::{Rewriter, Role, Tracker};
use crate::diagnostics::{did_you_mean, placeholder, with_help};
use crate::tokens::{At, Tokens, list, text};

pub(crate) fn rewrite(rewriter: &mut Rewriter<'_>, name: &Ident, tokens: &Tokens) -> TokenStream {
    if rewriter.role == Role::Tracked(Tracker::Rule) {
        let help = "ask in a plan's context, a goal's condition or `wait!`";
        rewriter.errors.at(name.span(), "a rule cannot use `sparql!`", help);
        return placeholder();
    }
    let Some(call) = call::parse(tokens, name.span(), rewriter.errors) else {
        return placeholder();
    };
    print(rewriter, &call, name.span()).unwrap_or_else(|error| {
        rewriter.errors.push(error);
        placeholder()
    })
}

fn refuse<T>(place: Span, problem: impl ToString, help: impl ToString) -> syn::Result<T> {
    Err(syn::Error::new(place, with_help(problem.to_string(), help.to_string())))
}

fn print(rewriter: &mut Rewriter<'_>, call: &Call<'_>, place: Span) -> syn::Result<TokenStream> {
    let source = call.text.value();
    let checked = check(&source).map_err(|message| syn::Error::new(call.text.span(), message))?;
    let is_condition =
        rewriter.in_query || matches!(rewriter.role, Role::Condition | Role::Tracked(_));
    check_form(call, &checked.form, is_condition)?;
    let prefixes = checked.prefixes.iter().map(|name| prefix(rewriter, name, call.text.span()));
    let prefixes = prefixes.collect::<syn::Result<Vec<_>>>()?;
    let values = values(rewriter, call, &checked)?;

    let ours = Span::call_site().located_at(place);
    let (agent, graph) = (rewriter.setting.agent_at(place), call.graph.map(|it| rewriter.rust(it)));
    let source = call.graph.map_or(ours, |graph| ours.located_at(graph.span(0)));
    let view = match &graph {
        None => quote_spanned!(ours=> __rt::rdf::View::of(&*#agent)),
        Some(graph) if is_condition && rewriter.role != Role::Function => {
            quote_spanned!(source=> __rt::rdf::Source::watched_view(&(#graph), &*#agent))
        }
        Some(graph) => quote_spanned!(source=> __rt::rdf::Source::view(&(#graph))),
    };
    let mut run = match (&checked.form, &graph) {
        (Form::Ask, _) => quote_spanned!(ours=> __SPARQL.ask(#view, &__values)),
        (Form::Graph, _) => quote_spanned!(ours=> __SPARQL.construct(#view, &__values)),
        (Form::Select(_), _) => {
            let cells = call.columns.iter().map(|(name, ty)| {
                let (variable, place) = (text(name), ours.located_at(list(ty).span(0)));
                quote_spanned!(place=> __solution.get::<#ty>(#variable))
            });
            let row = match &cells.collect::<Vec<_>>()[..] {
                [only] => quote!(#only),
                cells => quote!(__rt::Ok((#(#cells?),*))),
            };
            quote_spanned!(ours=> __SPARQL.select(#view, &__values, |__solution| #row))
        }
        (Form::Update, None) => {
            quote_spanned!(ours=> __rt::rdf::update(&mut *#agent, &__SPARQL, &__values))
        }
        (Form::Update, Some(graph)) => {
            quote_spanned!(source=> (#graph).__update(&__SPARQL, &__values))
        }
    };
    if call.negated {
        run = quote_spanned!(ours=> #run.map(|holds| !holds));
    }
    if is_condition {
        run = quote_spanned!(ours=> __rt::rdf::or_report(#run));
    }
    let (text, names) = (&checked.text, &checked.prefixes);
    Ok(quote_spanned!(ours=> ({
        static __SPARQL: __rt::rdf::Sparql = __rt::rdf::Sparql::new(#text, &[#((#names, #prefixes)),*]);
        let __values = [#(#values),*];
        #run
    })))
}

fn check_form(call: &Call<'_>, form: &Form, is_condition: bool) -> syn::Result<()> {
    let place = call.text.span();
    match (form, call.columns.first()) {
        (Form::Ask, None) => Ok(()),
        _ if call.negated => refuse(place, "`not` goes before an `ASK`", "make this query one"),
        (Form::Update, _) if is_condition => {
            refuse(place, "a condition cannot change a graph", "move this to a body or an action")
        }
        (Form::Select(selected), None) => {
            let first = selected.first().map_or("name", String::as_str);
            let help = format!("write `sparql!({first}: Type, .. from \"SELECT ..\")`");
            refuse(place, "a `SELECT` needs its variables listed, with their Rust types", help)
        }
        (Form::Select(selected), _) => call.columns.iter().try_for_each(|(name, _)| {
            if selected.contains(&text(name)) {
                return Ok(());
            }
            let help = did_you_mean(&text(name), selected, "add it after `SELECT`");
            refuse(name.span(), format!("the query does not select `?{}`", text(name)), help)
        }),
        (_, Some((name, _))) => {
            refuse(name.span(), "only a `SELECT` binds variables", "remove all before the query")
        }
        (_, None) => Ok(()),
    }
}

/// A constant expression for the prefix's IRI.
fn prefix(rewriter: &Rewriter<'_>, name: &str, place: Span) -> syn::Result<TokenStream> {
    let problem = format!("unknown prefix `{name}:`");
    let inline = format!("start the query with `PREFIX {name}: <..>`");
    let declare = format!("declare it in the agent with `prefix {name} = \"..\";`, or {inline}");
    let setting = &rewriter.setting;
    if let Some(vocabulary) = setting.vocabulary {
        let knowledge = &vocabulary.knowledge;
        return match knowledge.iri_of(name) {
            Some(iri) => Ok(quote!(#iri)),
            None if knowledge.is_broken => Ok(quote!("")),
            None => refuse(place, problem, declare),
        };
    }
    let otherwise = match (built_in(name), setting.is_for_one_agent) {
        (Some(iri), false) => return Ok(quote!(#iri)),
        (None, false) => return refuse(place, problem, inline),
        (Some(iri), true) => quote!(__rt::Ok(#iri)),
        (None, true) => {
            let message = with_help(problem, declare);
            quote!(__rt::Err(#message))
        }
    };
    let agent = &setting.agent_type;
    let declared = quote!({
        #[allow(unused_imports)]
        use __rt::rdf::NoPrefixes as _;
        <#agent>::__PREFIXES
    });
    Ok(quote_spanned!(place=> __rt::rdf::prefix(#declared, #name, #otherwise)))
}

/// An expression for each value's term. As in `format!`, a value that is not given is a variable.
fn values(
    rewriter: &mut Rewriter<'_>,
    call: &Call<'_>,
    checked: &Checked<'_>,
) -> syn::Result<Vec<TokenStream>> {
    for (at, (name, _)) in call.values.iter().enumerate() {
        if call.values[..at].iter().any(|(earlier, _)| earlier == name) {
            return refuse(name.span(), format!("`{name}` is given twice"), "remove one");
        }
        if !checked.values.contains(&&*text(name)) {
            let help = did_you_mean(&text(name), &checked.values, "use it there, or remove it");
            return refuse(name.span(), format!("the query has no `${}`", text(name)), help);
        }
    }
    let term = |name: &&str| {
        let (value, place) = match call.values.iter().find(|(given, _)| text(given) == *name) {
            Some((_, value)) => (rewriter.rust(value), value.span(0)),
            None => (variable(name, call.text.span())?, call.text.span()),
        };
        let place = Span::call_site().located_at(place);
        Ok(quote_spanned!(place=> __rt::rdf::ToTerm::to_term(&(#value))))
    };
    checked.values.iter().map(term).collect()
}

fn variable(name: &str, place: Span) -> syn::Result<TokenStream> {
    let parse = |word: &str| syn::parse_str::<Ident>(word);
    let Ok(mut variable) = parse(name).or_else(|_| parse(&format!("r#{name}"))) else {
        let help = "write `$name` there, and `, name = value` after the query";
        return refuse(place, format!("`${name}` does not name a Rust variable"), help);
    };
    variable.set_span(place);
    Ok(quote!(#variable))
}
