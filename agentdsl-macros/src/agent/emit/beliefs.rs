//! A store for each belief and rule, the methods that change it, and the events that it raises.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::Type;

use super::Printer;
use super::plans::Arm;
use crate::agent::ast::{Belief, Trigger};
use crate::agent::lower::Method;
use crate::tokens::{camel_case, prefixed};

/// A belief or a rule.
pub(super) struct Relation<'a> {
    pub name: &'a Ident,
    pub docs: &'a TokenStream,
    pub columns: Vec<&'a Type>,
    pub public: bool,
    pub belief: Option<&'a Belief>,
    /// A rule's number.
    pub rule: Option<usize>,
}

impl Relation<'_> {
    pub(super) fn field(&self) -> Ident {
        prefixed("belief", self.name)
    }

    pub(super) fn row(&self) -> TokenStream {
        let columns = &self.columns;
        quote!((#(#columns,)*))
    }

    /// A closure that gives one fact's text.
    fn show(&self) -> TokenStream {
        let (name, row) = (crate::tokens::text(self.name), self.row());
        let at = (0..self.columns.len()).map(syn::Index::from);
        quote!(|_row: &#row| __rt::shown_fact(#name, &[#(&(&__rt::Show(&_row.#at)).debug()),*]))
    }

    /// Whether it records who told each fact.
    fn is_told(&self) -> bool {
        self.public && self.belief.is_some()
    }

    fn variant(&self, added: bool) -> Ident {
        format_ident!(
            "{}{}",
            if added { "Added" } else { "Removed" },
            camel_case(self.name),
            span = Span::call_site()
        )
    }

    /// Variables for the columns.
    fn values(&self) -> Vec<Ident> {
        (0..self.columns.len()).map(|at| format_ident!("value{at}")).collect()
    }
}

impl<'a> Printer<'a> {
    pub(super) fn relations(&self) -> impl Iterator<Item = Relation<'a>> + use<'a> {
        let beliefs = self.agent.beliefs.iter().map(|it| Relation {
            name: &it.name,
            docs: &it.docs,
            columns: it.columns(),
            public: it.public,
            belief: Some(it),
            rule: None,
        });
        let rules = self.checked.rules.iter().enumerate().map(|(number, it)| Relation {
            name: &it.name,
            docs: &it.docs,
            columns: it.columns.iter().collect(),
            public: it.public,
            belief: None,
            rule: Some(number),
        });
        beliefs.chain(rules)
    }

    fn store_type(&self, relation: &Relation<'_>, rt: &TokenStream) -> TokenStream {
        let (row, columns) = (relation.row(), &relation.columns);
        let (store, shape) =
            match (relation.belief, relation.rule.map(|rule| (rule, self.lowered.methods[rule]))) {
                (_, Some((rule, Method::Tabled))) => return quote!(#rt::Tabled<#rule, #row>),
                (_, Some((rule, Method::Direct))) => return quote!(#rt::Direct<#rule, #row>),
                (Some(belief), _) => (
                    if belief.keys.is_empty() { quote!(Single) } else { quote!(Relation) },
                    if belief.value.is_some() { quote!(#rt::Map) } else { quote!(#rt::Set) },
                ),
                _ => (quote!(Relation), quote!(#rt::Set)),
            };
        match relation.is_told() {
            true => {
                quote!(#rt::Told<#rt::#store<#row, #shape>, (#rt::Peer, #(#columns,)*), #shape>)
            }
            false => quote!(#rt::Facts<#rt::#store<#row, #shape>>),
        }
    }

    /// As visible as the agent, because a behaviour's queries read them.
    pub(super) fn store_fields(&self, krate: &TokenTree) -> TokenStream {
        let visibility = &self.agent.visibility;
        let field = |relation: Relation<'_>| {
            let (field, ty) =
                (relation.field(), self.store_type(&relation, &quote!(#krate::__private)));
            quote!(#[doc(hidden)] #[allow(private_interfaces, dead_code, clippy::type_complexity)] #visibility #field: #ty,)
        };
        self.relations().map(field).collect()
    }

    /// For the constructor: statements that fill the stores, and the fields that hold them.
    pub(super) fn initial_stores(&self) -> (TokenStream, TokenStream) {
        let (mut statements, mut fields) = (TokenStream::new(), TokenStream::new());
        for (number, relation) in self.relations().enumerate() {
            let (field, store, ty) = (
                relation.field(),
                format_ident!("store{number}"),
                self.store_type(&relation, &quote!(__rt)),
            );
            statements.extend(quote!(let mut #store: #ty = __rt::Default::default();));
            fields.extend(quote!(#field: #store,));
            let Some((belief, initial)) =
                relation.belief.and_then(|it| Some((it, it.initial.as_ref()?)))
            else {
                continue;
            };
            let values = relation.values();
            let fact = crate::query::emit::tuple(&values);
            statements.extend(match (&belief.keys[..], &belief.value) {
                ([], None) => quote!(let holds: bool = #initial; if holds { #store.insert(()); }),
                ([], Some(_)) => quote!(#store.insert((#initial,));),
                _ => {
                    quote!(for #fact in #initial { #store.insert((#(__rt::initial(#values),)*)); })
                }
            });
        }
        (statements, fields)
    }

    fn has_plans(&self, relation: &Relation<'_>, sign: bool) -> bool {
        let is_for = |trigger: &Trigger| matches!(trigger, Trigger::Belief { added, name, .. } if *added == sign && name == relation.name);
        self.agent.plans.iter().any(|plan| is_for(&plan.trigger))
    }

    /// The enum of belief events, its type, and the arms that handle them.
    pub(super) fn changes(&self) -> (TokenStream, TokenStream, TokenStream) {
        let (mut variants, mut clones, mut arms) =
            (TokenStream::new(), TokenStream::new(), TokenStream::new());
        let relations: Vec<_> = self.relations().collect();
        for (relation, added) in relations
            .iter()
            .flat_map(|it| [(it, true), (it, false)])
            .filter(|(it, added)| self.has_plans(it, *added))
        {
            let (variant, row) = (relation.variant(added), relation.row());
            variants.extend(if relation.is_told() {
                quote!(#variant(__rt::Telling<#row>),)
            } else {
                quote!(#variant(#row),)
            });
            clones.extend(
                quote!(Self::#variant(ref fact) => Self::#variant(__rt::Clone::clone(fact)),),
            );
        }
        let mut rank = self.agent.goals.iter().filter(|goal| goal.maintain.is_some()).count();
        for plan in &self.agent.plans {
            let Trigger::Belief { added, name, .. } = &plan.trigger else { continue };
            let Some(relation) = relations.iter().find(|it| it.name == name) else { continue };
            let (variant, mut arm) = (relation.variant(*added), Arm::for_arguments(plan));
            let row = &arm.pattern;
            // Only a plan that asks who told it hears of a second source for a known fact.
            let fact = match (relation.is_told(), &plan.from) {
                (false, _) => quote!(#row),
                (true, None) => quote!((#row, _, true)),
                (true, Some(_)) => quote!((#row, ref source, _)),
            };
            (arm.pattern, arm.sender) =
                (quote!(__rt::Event::Belief(__Change::#variant(#fact))), quote!(source.clone()));
            arms.extend(self.choosing_arm(plan, arm, &quote!(()), Some(rank)));
            rank += 1;
        }
        let (declaration, ty) = self.hidden_enum("__Change", variants);
        let (parameters, _, bounds) = self.generics.split_for_impl();
        if !self.generics.params.is_empty() {
            clones.extend(quote!(Self::Unused(never, _) => match never {},));
        }
        let clone = quote! {
            impl #parameters __rt::Clone for #ty #bounds {
                fn clone(&self) -> Self {
                    match *self { #clones }
                }
            }
        };
        (quote!(#declaration #clone), ty, arms)
    }

    /// Makes one store's changes final.
    pub(super) fn commit(&self, relation: &Relation<'_>) -> TokenStream {
        let field = relation.field();
        let [added, removed] = [true, false].map(|added| {
            let variant = relation.variant(added);
            if self.has_plans(relation, added) {
                quote!(__rt::Some(__Change::#variant))
            } else {
                quote!(__rt::None)
            }
        });
        let tables: Vec<_> = self
            .relations()
            .filter(|rule| self.depends(rule, relation, Method::Tabled))
            .map(|it| it.field())
            .collect();
        let forget = (!tables.is_empty()).then(
            || quote!(if self.#field.is_changed() { #(self.#tables.forget(&mut self.__mind);)* }),
        );
        let ty = self.struct_type("belief", relation.name, relation.columns.iter().copied());
        let show = relation.show();
        let label = quote!(__rt::Label { ty: const { __rt::TypeId::of::<#ty>() }, show: #show });
        quote!(#forget self.#field.commit(&mut self.__mind, __rt::Some(#label), #added, #removed);)
    }

    /// Other rules are left out, because solving one could take any time.
    pub(super) fn show_beliefs(&self) -> TokenStream {
        let is_kept =
            |it: &Relation<'_>| it.rule.is_none_or(|at| self.lowered.methods[at] == Method::Kept);
        let shown = self.relations().filter(is_kept).map(|it| {
            let (name, field, show) = (crate::tokens::text(it.name), it.field(), it.show());
            let is_rule = it.rule.is_some();
            quote!(_into.add(#name, #is_rule, &self.#field, #show);)
        });
        quote!(__rt::if_inspected! {
            fn show_beliefs(&self, _into: &mut __rt::Beliefs) { #(#shown)* }
        })
    }

    /// What follows each change to a belief.
    fn settle(&self, relation: &Relation<'_>) -> TokenStream {
        if self.feeds_kept_rules(relation) {
            quote!(self.__derive(false);)
        } else {
            self.commit(relation)
        }
    }

    pub(super) fn first_commit(&self) -> TokenStream {
        let told = self.relations().filter(Relation::is_told).map(|it| it.field());
        let alone = self
            .relations()
            .filter(|it| it.belief.is_some() && !self.feeds_kept_rules(it))
            .map(|it| self.commit(&it));
        let derive =
            self.lowered.methods.contains(&Method::Kept).then(|| quote!(self.__derive(true);));
        quote!(#(self.#told.adopt(&self.__mind.me());)* #(#alone)* #derive)
    }

    pub(super) fn beliefs(&self) -> TokenStream {
        self.relations()
            .flat_map(|it| {
                [self.reading(&it), it.belief.map(|_| self.writing(&it)).unwrap_or_default()]
            })
            .collect()
    }

    fn reading(&self, relation: &Relation<'_>) -> TokenStream {
        let (field, path) = (relation.field(), self.struct_path("belief", relation.name));
        let ty = self.struct_type("belief", relation.name, relation.columns.iter().copied());
        let at: Vec<_> = (0..relation.columns.len()).map(syn::Index::from).collect();
        let any = at.iter().map(|_| quote!(__rt::Any));
        let believes = self.implement(
            quote!(__rt::Believes<#ty>),
            quote! {
                fn all_facts(&self) -> __rt::Vec<#ty> {
                    let rows = self.#field.select(self, __rt::View::Now, (#(#any,)*));
                    rows.map(|row| #path { #(#at: __rt::Clone::clone(&row.#at)),* }).collect()
                }

                fn has_fact(&self, fact: &#ty) -> bool {
                    self.#field.select(self, __rt::View::Now, (#(&fact.#at,)*)).next().is_some()
                }
            },
        );
        let reveals = relation.public.then(|| self.implement(quote!(__rt::Reveals<#ty>), quote!()));
        quote!(#believes #reveals)
    }

    fn writing(&self, relation: &Relation<'_>) -> TokenStream {
        let Relation { name, columns, .. } = relation;
        let (field, values, visibility) =
            (relation.field(), relation.values(), &self.agent.visibility);
        let (believe, forget) = (prefixed("believe", name), prefixed("forget", name));
        let (settle, settling) =
            (format_ident!("__settle_{}", name, span = Span::call_site()), self.settle(relation));
        let at = (0..columns.len()).map(syn::Index::from);
        let (ty, row) =
            (self.struct_type("belief", name, columns.iter().copied()), quote!((#(fact.#at,)*)));
        let (insert, me, me_by_ref) = match relation.is_told() {
            true => (
                quote_spanned!(name.span()=> support),
                quote!(self.__mind.me()),
                quote!(&self.__mind.me()),
            ),
            false => (quote_spanned!(name.span()=> insert), quote!(), quote!()),
        };
        let docs = [
            format!("`+{name}(..)`: adds the fact."),
            format!("`-{name}(..)`: removes every fact that matches. `None` matches anything."),
        ];
        let [believe_doc, forget_doc] = &docs;
        let methods = self.implement(
            quote!(),
            quote! {
                #[doc = #believe_doc]
                #[inline]
                #[track_caller]
                #visibility fn #believe(&mut self, #(#values: #columns),*) {
                    __rt::acting();
                    self.#field.#insert((#(#values,)*), #me);
                    self.#settle();
                }

                #[doc = #forget_doc]
                #[inline]
                #[track_caller]
                #visibility fn #forget(&mut self, #(#values: __rt::Option<#columns>),*) {
                    __rt::acting();
                    self.#field.remove((#(#values.as_ref(),)*));
                    self.#settle();
                }

                #[inline]
                fn #settle(&mut self) {
                    #settling
                }
            },
        );
        let stores = self.implement(
            quote!(__rt::Stores<#ty>),
            quote! {
                fn preload(&mut self, fact: #ty) {
                    self.#field.insert(#row);
                }

                fn replace_all(&mut self, facts: impl __rt::Iterator<Item = #ty>) {
                    self.#field.replace(facts.map(|fact| #row), #me_by_ref);
                    self.#settle();
                }
            },
        );
        let shares = relation.is_told().then(|| {
            self.implement(
                quote!(__rt::Shares<#ty>),
                quote! {
                    fn show(fact: &#ty) -> &dyn __rt::fmt::Debug { fact }

                    fn told(&mut self, fact: #ty, from: __rt::Peer) {
                        self.#field.support(#row, from);
                        self.#settle();
                    }

                    fn untold(&mut self, fact: #ty, from: __rt::Peer) {
                        self.#field.withdraw(#row, from);
                        self.#settle();
                    }
                },
            )
        });
        quote!(#[allow(dead_code, private_interfaces, clippy::too_many_arguments)] #methods #stores #shares)
    }
}
