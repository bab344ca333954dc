//! How each rule's facts are stored and kept up to date.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Printer;
use super::beliefs::Relation;
use crate::agent::check::rules::Use;
use crate::agent::lower::Method;
use crate::query::Atom;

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

    pub(super) fn is_recursive(&self, rule: usize, atom: &Atom) -> bool {
        self.rule_number(&atom.name).is_some_and(|used| self.lowered.rules.is_cycle(rule, used))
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
}
