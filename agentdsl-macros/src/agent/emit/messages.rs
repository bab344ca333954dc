//! The inbox, and the plans for each type of message.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Type;

use super::Printer;
use super::plans::Arm;
use crate::agent::ast::{Plan, Trigger};
use crate::agent::check::show;
use crate::code::BindSelf;
use crate::tokens::{At, list};

/// One type of message.
struct Accepted<'a> {
    ty: &'a Type,
    reply: TokenStream,
    plans: Vec<&'a Plan>,
}

impl<'a> Printer<'a> {
    fn accepted(&self) -> Vec<Accepted<'a>> {
        let planned = self.agent.plans.iter().filter_map(|plan| match &plan.trigger {
            Trigger::Message { ty, reply, .. } => Some((&**ty, reply.as_deref(), Some(plan))),
            _ => None,
        });
        let mut accepted: Vec<(String, Accepted<'a>)> = Vec::new();
        for (ty, reply, plan) in planned.chain(self.agent.accepts.iter().map(|ty| (ty, None, None)))
        {
            let (name, reply) = (show(ty), reply.map_or(quote!(()), |reply| quote!(#reply)));
            match accepted.iter_mut().find(|(known, _)| *known == name) {
                // One with another reply has had its error.
                Some((_, known)) => {
                    known.plans.extend(plan.filter(|_| show(&known.reply) == show(&reply)))
                }
                None => {
                    accepted.push((name, Accepted { ty, reply, plans: plan.into_iter().collect() }))
                }
            }
        }
        accepted.into_iter().map(|(_, it)| it).collect()
    }

    /// The inbox's enum, and its part of `Program`.
    pub(super) fn inbox(&self) -> (TokenStream, TokenStream) {
        let accepted = self.accepted();
        let variants: Vec<_> = (0..accepted.len()).map(|at| format_ident!("Message{at}")).collect();
        let (types, replies): (Vec<_>, Vec<_>) =
            accepted.iter().map(|it| (it.ty, &it.reply)).unzip();
        let (declaration, ty) =
            self.hidden_enum("__Inbox", quote!(#(#variants(__rt::Letter<#types, #replies>),)*));
        let items = quote! {
            type Inbox = #ty;

            #[inline]
            fn open<__O: __rt::Opener<Self>>(inbox: Self::Inbox, opener: __O) -> __O::Output {
                match inbox { #(__Inbox::#variants(letter) => opener.open::<#types>(letter),)* }
            }

            fn offer_ports(lookup: &mut __rt::Lookup<'_, Self>) {
                #(lookup.offer::<#types>();)*
            }
        };
        (declaration, items)
    }

    pub(super) fn messages(&self) -> TokenStream {
        self.accepted()
            .iter()
            .enumerate()
            .map(|(at, accepted)| self.accepts(at, accepted))
            .collect()
    }

    fn accepts(&self, at: usize, Accepted { ty, reply, plans }: &Accepted<'_>) -> TokenStream {
        let variant = format_ident!("Message{at}");
        let needs_sender = plans.iter().any(|plan| plan.from.is_some());
        let restarts =
            self.agent.preemptive && plans.iter().any(|plan| self.body(plan, None).waits);
        let copy = restarts.then(|| {
            let copy = quote_spanned!(list(ty).span(0)=> __rt::copy_for_restart::<#ty>);
            quote!(const COPY: __rt::Option<fn(&#ty) -> #ty> = __rt::Some(#copy);)
        });
        let arms = plans.iter().map(|plan| {
            let patterns = plan.trigger.patterns();
            let arm = Arm {
                pattern: quote!(#(#patterns)*),
                sender: quote!(from.clone()),
                ..Arm::default()
            };
            self.choosing_arm(plan, arm, reply, None)
        });
        self.implement(
            quote!(__rt::Accepts<#ty>),
            quote! {
                type Reply = #reply;
                const NEEDS_SENDER: bool = #needs_sender;
                #copy

                #[inline]
                fn seal(letter: __rt::Letter<#ty, #reply>) -> Self::Inbox {
                    __Inbox::#variant(letter)
                }

                fn describe(message: &#ty) -> __rt::String {
                    __rt::shown(&(&__rt::Show(message)).debug())
                }

                #[inline]
                fn choose(&mut self, message: #ty, from: &__rt::Peer) -> __rt::Chosen<#ty, #reply> {
                    #BindSelf
                    match message {
                        #(#arms)*
                        message => __rt::Chosen::Nothing(message),
                    }
                }
            },
        )
    }
}
