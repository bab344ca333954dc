//! A form for each message. Its type says which of its `out`s have been set.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Part, Printer};
use crate::protocol::lower::Carrier;
use crate::protocol::model::{Adornment, Slot};
use crate::tokens::text;

fn slots(carrier: &Carrier, adornment: Adornment) -> impl Iterator<Item = (usize, &Slot)> {
    carrier.fields.iter().enumerate().filter(move |(_, slot)| slot.adornment == adornment)
}

impl Printer<'_> {
    pub(super) fn forms(&self) -> Part {
        let sent = || self.layout.messages.iter().filter(|carrier| !carrier.is_input);
        let (forms, known): (Part, Part) =
            (sent().map(|it| self.form(it)).collect(), sent().map(|it| self.known(it).0).collect());
        let (form_items, known_items) = (forms.items, known.items);
        let items = quote! {
            /// Each message's form: what `on enabled` binds, and `emit` takes.
            pub mod form {
                use super::__rt;
                #form_items

                /// The `in` values of each form, which the form dereferences to.
                pub mod known { #known_items }
            }
        };
        Part { items, impls: [forms.impls, known.impls].into_iter().collect() }
    }

    fn known(&self, carrier: &Carrier) -> (Part, TokenStream) {
        let (ident, doc) = (
            &carrier.message.ident,
            format!("What the sender of `{}` knows.", carrier.message.name),
        );
        let ins: Vec<_> = slots(carrier, Adornment::In).collect();
        self.record(&quote!(#[doc = #doc]), (ident, &quote!(self::form::known::#ident), 2), &ins)
    }

    /// What ties a message to its sender and its form.
    pub(super) fn sending(&self, carrier: &Carrier, ty: &TokenStream) -> TokenStream {
        let Self { arguments, parameters, .. } = self;
        let (ident, sender, known) =
            (&carrier.message.ident, self.role_type(carrier.message.sender), self.known(carrier).1);
        let signals = slots(carrier, Adornment::Out)
            .filter(|(_, slot)| self.is_signal(slot.parameter))
            .map(|(position, slot)| {
                let signal = self.stored(slot.parameter, &quote!(()));
                quote!(instance.set(#position, #signal);)
            });
        quote! {
            impl<#parameters> __rt::Sendable for #ty {
                type Sender = #sender;
                type Form = self::form::#ident<#arguments>;
                type Search = self::search::Search<Self, #arguments>;

                fn form(mut instance: __rt::Instance) -> Self::Form {
                    #(#signals)*
                    self::form::#ident { known: #known, draft: instance, outs: __rt::PhantomData }
                }
            }

            #[diagnostic::do_not_recommend]
            impl<#parameters> __rt::SentBy<#sender> for #ty {}
        }
    }

    fn form(&self, carrier: &Carrier) -> Part {
        let Self { arguments, parameters, .. } = self;
        let (ident, visibility) = (&carrier.message.ident, self.visibility(2));
        let outs: Vec<_> = slots(carrier, Adornment::Out)
            .filter(|(_, slot)| !self.is_signal(slot.parameter))
            .collect();
        let states: Vec<_> = (0..outs.len()).map(|at| format_ident!("Out{at}")).collect();
        let unset = outs.iter().map(|(_, slot)| &self.protocol.parameters[slot.parameter].ident);
        let (doc, label) = (format!("The form of `{}`.", carrier.message.name), text(ident));
        let items = quote! {
            #[doc = #doc]
            #[must_use = "a form sends nothing until it is given to `emit`"]
            #visibility struct #ident<#arguments #(#states = super::bound::#unset<#arguments>),*> {
                pub(super) known: known::#ident<#arguments>,
                pub(super) draft: __rt::Instance,
                pub(super) outs: __rt::PhantomData<fn() -> (#(#states,)*)>,
            }
        };
        let (generics, ty) =
            (quote!(#parameters #(#states),*), quote!(self::form::#ident<#arguments #(#states),*>));
        let setters =
            outs.iter().enumerate().map(|(nth, out)| self.setter(ident, &states, nth, *out));
        let impls = quote! {
            impl<#generics> #ty { #(#setters)* }

            impl<#generics> ::core::ops::Deref for #ty {
                type Target = self::form::known::#ident<#arguments>;

                fn deref(&self) -> &Self::Target {
                    &self.known
                }
            }

            impl<#generics> __rt::Clone for #ty {
                fn clone(&self) -> Self {
                    Self { known: self.known.clone(), draft: self.draft.clone(), outs: self.outs }
                }
            }

            impl<#generics> __rt::fmt::Debug for #ty {
                fn fmt(&self, f: &mut __rt::fmt::Formatter<'_>) -> __rt::fmt::Result {
                    f.debug_tuple(#label).field(&self.known).finish()
                }
            }

            impl<#generics> __rt::Form for #ty {
                type Protocol = self::Protocol<#arguments>;
                type Message = self::#ident<#arguments>;

                fn draft(&self) -> &__rt::Instance {
                    &self.draft
                }
            }

            impl<#parameters #(#states: __rt::IsFilled),*> __rt::Complete for #ty {
                fn into_draft(self) -> __rt::Instance {
                    self.draft
                }
            }
        };
        Part { items, impls }
    }

    fn setter(
        &self,
        form: &Ident,
        states: &[Ident],
        nth: usize,
        (position, slot): (usize, &Slot),
    ) -> TokenStream {
        let (parameter, arguments) = (&self.protocol.parameters[slot.parameter], &self.arguments);
        let (name, doc) = (&parameter.field, format!("Sets `{}`.", parameter.name));
        let after = states
            .iter()
            .enumerate()
            .map(|(at, state)| if at == nth { quote!(__rt::Filled) } else { quote!(#state) });
        let (argument, stored) = self.setter_argument(slot.parameter);
        quote! {
            #[doc = #doc]
            pub fn #name(mut self, value: #argument) -> self::form::#form<#arguments #(#after),*> {
                self.draft.set(#position, #stored);
                self::form::#form { known: self.known, draft: self.draft, outs: __rt::PhantomData }
            }
        }
    }
}
