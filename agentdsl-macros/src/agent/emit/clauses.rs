//! Each rule's clauses as loops: from a question, and from each kind of change.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::Printer;
use crate::agent::ast::Clause;
use crate::agent::check::rules::{Use, atom_variables};
use crate::agent::lower::Method;
use crate::agent::lower::joins::{can_hoist, join_order};
use crate::agent::lower::walk::{Step, Walk, walk};
use crate::code::{BindSelf, Rewriter, Role, Setting};
use crate::diagnostics::{Errors, placeholder};
use crate::query::emit::{Scope, each, loops, store};
use crate::query::{Argument, Literal};
use crate::tokens::At;

impl Printer<'_> {
    pub(super) fn derives(&self, rule: usize, row: &TokenStream) -> TokenStream {
        let (mut solve, mut follow) = (TokenStream::new(), TokenStream::new());
        let (declared, method) = (&self.checked.rules[rule], self.lowered.methods[rule]);
        let is_alone = (0..self.checked.rules.len())
            .all(|other| other == rule || !self.lowered.rules.is_cycle(rule, other));
        if method == Method::Tabled && is_alone {
            solve.extend(walk(self.agent, declared).map(|walk| self.walk(rule, &walk)));
        }
        for (clause, uses) in &declared.clauses {
            let clause = &self.agent.clauses[*clause];
            solve.extend(self.solve(rule, clause, &clause.body, &|rewriter, scope| {
                let head = head(rewriter, clause, scope);
                quote!(let row: #row = #head; if found.offer(row, want) { return; })
            }));
            let can_change =
                |used: &&Use| method == Method::Kept || self.is_recursive(rule, &used.atom);
            follow.extend(
                uses.iter().filter(can_change).map(|it| self.follow(rule, row, clause, it)),
            );
        }
        self.implement(
            quote!(__rt::Derives<#rule, #row>),
            quote! {
                fn solve(&self, want: __rt::Want<'_, #row>, found: &mut __rt::Found<#row>) {
                    #BindSelf
                    #solve
                }

                fn follow(&self, pass: __rt::Pass, found: &mut __rt::Found<#row>) {
                    #BindSelf
                    #follow
                }
            },
        )
    }

    /// Answers the one kind of question that `walk` is for, and returns.
    fn walk(&self, rule: usize, Walk { given, ends, steps }: &Walk<'_>) -> TokenStream {
        let (mut shape, mut restore) = (Vec::new(), TokenStream::new());
        for (at, given) in given.iter().enumerate() {
            let (value, at) = (format_ident!("given{at}"), syn::Index::from(at));
            shape.push(if *given { quote!(__rt::Some(#value)) } else { quote!(__rt::None) });
            restore.extend(given.then(|| quote!(__rt::Clone::clone_from(&mut row.#at, #value);)));
        }
        let ends = ends.iter().map(|clause| {
            self.solve(rule, clause, &clause.body, &|rewriter, scope| {
                let head = head(rewriter, clause, scope);
                quote! {
                    let mut row = #head;
                    if __rt::Derivable::fits(&row, want) { #restore found.push(row); }
                }
            })
        });
        let steps = steps.iter().map(|Step { clause, body, next }| {
            self.solve(rule, clause, body, &|_, scope| {
                let next = next.iter().map(|name| match name.map(|name| scope.copy(name)) {
                    Some(value) => quote!(__rt::Some(#value)),
                    None => quote!(__rt::None),
                });
                quote!(open.push_back((#(#next,)*));)
            })
        });
        quote! {
            if let (#(#shape,)*) = want {
                let mut open = ::std::collections::VecDeque::from([__rt::Clone::clone(want)]);
                let mut visited = ::std::collections::HashSet::new();
                while let __rt::Some(want) = &open.pop_front() {
                    if visited.insert(__rt::Clone::clone(want)) { #(#ends)* #(#steps)* }
                }
                return;
            }
        }
    }

    /// Runs `solved` for each solution of `body` that has the values in `want`.
    ///
    /// It starts from an atom that the question gives a value for, and from a belief before a
    /// recursive atom, which would ask a wider question.
    fn solve(
        &self,
        rule: usize,
        clause: &Clause,
        body: &[Literal],
        solved: &dyn Fn(&mut Rewriter<'_>, &Scope) -> TokenStream,
    ) -> TokenStream {
        let (free, mut wanted) = (atom_variables(body), Vec::new());
        for (at, (argument, _)) in clause.head.iter().enumerate() {
            if let (Argument::Name(name), at) = (argument, syn::Index::from(at)) {
                wanted.extend(free.contains(name).then(|| (name.clone(), quote!(want.#at))));
            }
        }
        let from = |first: Option<usize>| {
            let errors = &mut Errors::default();
            let rewriter = &mut Rewriter::new(&self.setting, Role::Condition, errors);
            let order = join_order(body, Vec::new(), None, first);
            let scope = &mut Scope::wanting(wanted.clone());
            loops(rewriter, &order, scope, &mut |rewriter, scope| solved(rewriter, scope))
        };
        let atoms = body.iter().enumerate().filter_map(|(at, literal)| match literal {
            Literal::Atom(atom) if can_hoist(body, at) => Some((at, atom)),
            _ => None,
        });
        let mut starts: Vec<_> = atoms.collect();
        starts.sort_by_key(|(_, atom)| self.is_recursive(rule, atom));
        // The way that it was written is the last resort anyway.
        starts.pop_if(|(at, _)| *at == 0);
        let branches = starts.iter().filter_map(|(at, atom)| {
            let given = wanted.iter().filter(|(name, _)| atom.names().any(|it| it == name));
            let given: Vec<_> = given.map(|(_, value)| value).collect();
            let loops = (!given.is_empty()).then(|| from(Some(*at)))?;
            Some(quote!(if #(#given.is_some())||* { #loops } else))
        });
        let otherwise = from(None);
        quote!(#(#branches)* { #otherwise })
    }

    /// Starts from each changed fact of one atom.
    fn follow(&self, rule: usize, row: &TokenStream, clause: &Clause, used: &Use) -> TokenStream {
        let setting = Setting { view: quote!(pass.view()), ..self.setting.clone() };
        let errors = &mut Errors::default();
        let rewriter = &mut Rewriter::new(&setting, Role::Condition, errors);
        let changes = match used.plain {
            Some(_) if self.is_recursive(rule, &used.atom) => quote!(frontier),
            Some(_) => quote!(changes_along),
            None => quote!(any_changes),
        };
        let free = atom_variables(&clause.body);
        let seeded: Vec<_> =
            used.atom.names().filter(|name| free.contains(name)).cloned().collect();
        // An atom with values to compare is evaluated again in its place.
        let is_settled = used.atom.columns().all(|it| {
            matches!(it, Argument::Any) || matches!(it, Argument::Name(name) if free.contains(name))
        });
        let order: Vec<Literal> =
            join_order(&clause.body, seeded, used.plain.filter(|_| is_settled), None);
        let store = store(rewriter, &used.atom);
        each(
            &used.atom,
            &quote!(#store.#changes(pass)),
            &mut Scope::default(),
            |name| free.contains(name),
            |scope| {
                loops(rewriter, &order, scope, &mut |rewriter, scope| {
                    let head = head(rewriter, clause, scope);
                    quote!(let row: #row = #head; found.push(row);)
                })
            },
        )
    }
}

fn head(rewriter: &mut Rewriter<'_>, clause: &Clause, scope: &Scope) -> TokenStream {
    let values = clause.head.iter().map(|(argument, _)| match argument {
        Argument::Name(name) => scope.copy(name),
        Argument::Value(tokens) => {
            let (clones, value) =
                (scope.clone().materialise(&argument.mentions()), rewriter.rust(tokens));
            let value = quote_spanned!(tokens.span(0)=> __rt::initial(#value));
            quote!({ #clones #value })
        }
        Argument::Any => placeholder(),
    });
    quote!((#(#values,)*))
}
