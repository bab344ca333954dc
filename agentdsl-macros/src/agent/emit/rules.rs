//! Each rule's clauses as loops: from a question, and from each kind of change.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::Printer;
use super::beliefs::Relation;
use crate::agent::ast::Clause;
use crate::agent::check::rules::{Use, atom_variables};
use crate::agent::lower::{Method, can_hoist, join_order};
use crate::code::{Rewriter, Role, Setting, this};
use crate::diagnostics::Errors;
use crate::query::emit::{Scope, each, loops, store};
use crate::query::{Argument, Literal};

impl Printer<'_> {
    fn rule_number(&self, name: &Ident) -> Option<usize> {
        self.checked.rules.iter().position(|rule| rule.name == *name)
    }

    fn uses(&self, rule: usize) -> impl Iterator<Item = &Use> {
        self.checked.rules[rule].clauses.iter().flat_map(|(_, uses)| uses)
    }

    /// Whether `rule` is evaluated by `method`, and reads `relation` directly or through others.
    pub(super) fn depends(
        &self,
        rule: &Relation<'_>,
        relation: &Relation<'_>,
        method: Method,
    ) -> bool {
        rule.rule.filter(|rule| self.lowered.methods[*rule] == method).is_some_and(|rule| {
            let mut below = (0..self.checked.rules.len())
                .filter(|it| *it == rule || self.lowered.rules.reaches(rule, *it));
            below.any(|rule| self.uses(rule).any(|it| it.atom.name == *relation.name))
        })
    }

    pub(super) fn feeds_kept_rules(&self, relation: &Relation<'_>) -> bool {
        self.relations().any(|rule| self.depends(&rule, relation, Method::Kept))
    }

    fn is_recursive(&self, rule: usize, used: &Use) -> bool {
        self.rule_number(&used.atom.name)
            .is_some_and(|used| self.lowered.rules.is_cycle(rule, used))
    }

    pub(super) fn rules(&self) -> TokenStream {
        let rules: Vec<_> = self.relations().filter(|it| it.rule.is_some()).collect();
        let strata = self.lowered.rules.strata();
        let members = |stratum: &[usize]| {
            let rows = stratum.iter().map(|rule| rules[*rule].row());
            quote!(&[#(&__rt::Rule::<#stratum, #rows>(__rt::PhantomData)),*])
        };
        let (mut output, mut steps, mut commits) =
            (TokenStream::new(), TokenStream::new(), TokenStream::new());
        for stratum in &strata {
            let members = members(stratum);
            for &rule in stratum {
                let (field, row) = (rules[rule].field(), rules[rule].row());
                output.extend(self.derives(rule, &row));
                output.extend(match self.lowered.methods[rule] {
                    Method::Direct => continue,
                    Method::Tabled => self.implement(quote!(__rt::Tables<#rule, #row>), quote! {
                        const STRATUM: &'static [&'static dyn __rt::TabledRule<Self>] = #members;

                        fn tabled(&self) -> &__rt::Tabled<#rule, #row> {
                            &self.#field
                        }
                    }),
                    Method::Kept => {
                        commits.extend(self.commit(&rules[rule]));
                        self.implement(quote!(__rt::Keeps<#rule, #row>), quote! {
                            fn kept(&mut self) -> &mut __rt::Facts<__rt::Relation<#row, __rt::Set>> {
                                &mut self.#field
                            }
                        })
                    }
                });
            }
            if self.lowered.methods[stratum[0]] == Method::Kept {
                let is_read = |it: &Relation<'_>| {
                    stratum
                        .iter()
                        .flat_map(|rule| self.uses(*rule))
                        .any(|used| used.atom.name == *it.name)
                };
                let inputs = self.relations().filter(is_read).map(|it| it.field());
                steps.extend(quote!(if from_scratch #(|| self.#inputs.is_changed())* { __rt::derive(self, #members, from_scratch); }));
            }
        }
        if !steps.is_empty() {
            let inputs = self
                .relations()
                .filter(|it| it.belief.is_some() && self.feeds_kept_rules(it))
                .map(|it| self.commit(&it));
            output.extend(self.implement(
                quote!(),
                quote!(fn __derive(&mut self, from_scratch: bool) { #steps #(#inputs)* #commits }),
            ));
        }
        output
    }

    fn derives(&self, rule: usize, row: &TokenStream) -> TokenStream {
        let method = self.lowered.methods[rule];
        let (mut solve, mut follow) = (TokenStream::new(), TokenStream::new());
        for (clause, uses) in &self.checked.rules[rule].clauses {
            let clause = &self.agent.clauses[*clause];
            solve.extend(self.solve(rule, clause, uses));
            for used in
                uses.iter().filter(|used| method == Method::Kept || self.is_recursive(rule, used))
            {
                follow.extend(self.follow(rule, clause, used));
            }
        }
        let this = this(Span::call_site());
        self.implement(
            quote!(__rt::Derives<#rule, #row>),
            quote! {
                fn solve(&self, want: __rt::Want<'_, #row>, found: &mut __rt::Found<#row>) {
                    let #this = self;
                    #solve
                }

                fn follow(&self, pass: __rt::Pass, found: &mut __rt::Found<#row>) {
                    let #this = self;
                    #follow
                }
            },
        )
    }

    /// Starts from an atom that the question gives a value for, and from a belief before a
    /// recursive atom, which would ask a wider question.
    fn solve(&self, rule: usize, clause: &Clause, uses: &[Use]) -> TokenStream {
        let free = atom_variables(&clause.body);
        let wanted = clause.head.iter().enumerate().filter_map(|(at, (argument, _))| {
            match (argument, syn::Index::from(at)) {
                (Argument::Name(name), at) if free.contains(name) => {
                    Some((name.clone(), quote!(want.#at.as_ref())))
                }
                _ => None,
            }
        });
        let wanted: Vec<_> = wanted.collect();
        let from = |first: Option<usize>| {
            let (errors, mut scope) = (&mut Errors::default(), Scope::default());
            scope.wanted.clone_from(&wanted);
            let order = join_order(&clause.body, Vec::new(), None, first);
            loops(
                &mut Rewriter::new(&self.setting, Role::Condition, errors),
                &order,
                &mut scope,
                &mut |rewriter, scope| {
                    let head = head(rewriter, clause, scope);
                    quote!(if found.offer(#head, want) { return; })
                },
            )
        };
        let mut starts: Vec<_> = uses
            .iter()
            .filter(|used| used.plain.is_some_and(|at| can_hoist(&clause.body, at)))
            .collect();
        starts.sort_by_key(|used| self.is_recursive(rule, used));
        // The way that it was written is the last resort anyway.
        starts.pop_if(|used| used.plain == Some(0));
        let branches = starts.iter().filter_map(|used| {
            let given: Vec<_> = wanted
                .iter()
                .filter(|(name, _)| used.atom.names().any(|it| it == name))
                .map(|it| &it.1)
                .collect();
            let loops = (!given.is_empty()).then(|| from(used.plain))?;
            Some(quote!(if #(#given.is_some())||* { #loops } else))
        });
        let otherwise = from(None);
        quote!(#(#branches)* { #otherwise })
    }

    /// Starts from each changed fact of one atom.
    fn follow(&self, rule: usize, clause: &Clause, used: &Use) -> TokenStream {
        let setting = Setting { view: quote!(pass.view()), ..self.setting.clone() };
        let errors = &mut Errors::default();
        let rewriter = &mut Rewriter::new(&setting, Role::Condition, errors);
        let changes = match used.plain {
            Some(_) if self.is_recursive(rule, used) => quote!(frontier),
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
                    quote!(found.push(#head);)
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
            quote!({ #clones __rt::initial(#value) })
        }
        Argument::Any => crate::code::placeholder(),
    });
    quote!((#(#values,)*))
}
