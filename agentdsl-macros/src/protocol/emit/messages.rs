//! A struct for each message, as a plan receives it, and one for an open protocol's inputs.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Part, Printer, docs_or};
use crate::protocol::lower::Carrier;
use crate::protocol::model::{Message, Parameter, Slot};
use crate::tokens::text;

impl Printer<'_> {
    pub(super) fn messages(&self) -> Part {
        self.layout
            .messages
            .iter()
            .enumerate()
            .map(|(at, carrier)| self.message(at, carrier))
            .collect()
    }

    /// A struct with a public field for some of a message's slots, and the expression that fills
    /// it from an `instance`.
    pub(super) fn record(
        &self,
        docs: &TokenStream,
        (name, path, depth): (&Ident, &TokenStream, usize),
        slots: &[(usize, &Slot)],
    ) -> (Part, TokenStream) {
        let Self { arguments, phantom, .. } = self;
        let parameters = || slots.iter().map(|(_, slot)| &self.protocol.parameters[slot.parameter]);
        let fields: Vec<_> = parameters().map(|parameter| &parameter.field).collect();
        let field_docs = parameters()
            .map(|Parameter { docs, name, .. }| docs_or(docs, &format!("The parameter `{name}`.")));
        let types = slots.iter().map(|(_, slot)| self.type_of(slot.parameter, depth));
        let is_used = |generic: &Ident| {
            slots.iter().any(|(_, slot)| self.generics_of(slot.parameter).contains(&generic))
        };
        let (marker, marked) = match self.protocol.generics.iter().all(is_used) {
            true => Default::default(),
            false => (
                quote!(#[doc(hidden)] pub _generics: #phantom),
                quote!(_generics: __rt::PhantomData),
            ),
        };
        let visibility = self.visibility(depth + 1);
        let items = quote! {
            #docs
            #visibility struct #name<#arguments> { #(#field_docs pub #fields: #types,)* #marker }
        };
        let positions = slots.iter().map(|(position, _)| position);
        let typed: Vec<_> = slots.iter().map(|(_, slot)| self.typed(slot.parameter)).collect();
        let filled = quote!(#path { #(#fields: #typed::field(&instance, #positions),)* #marked });
        let (generics, debug) = (&self.parameters, self.debug(path, &text(name), &fields));
        let impls = quote! {
            #debug

            impl<#generics> __rt::Clone for #path<#arguments> {
                fn clone(&self) -> Self {
                    Self { #(#fields: #typed::copy(&self.#fields),)* #marked }
                }
            }

            impl<#generics> ::core::cmp::PartialEq for #path<#arguments> {
                fn eq(&self, _other: &Self) -> bool {
                    true #(&& #typed::same(&self.#fields, &_other.#fields))*
                }
            }
        };
        (Part { items, impls }, filled)
    }

    fn message(&self, at: usize, carrier: &Carrier) -> Part {
        let Self { arguments, parameters, .. } = self;
        let Message { docs, name, ident, sender, recipients, .. } = &carrier.message;
        let summary = match carrier.is_input {
            true => "The protocol's `in` parameters, for `Space::input`.".to_owned(),
            false => format!("The message `{name}`, from `{}`.", self.protocol.roles[*sender].name),
        };
        let slots: Vec<_> = carrier.fields.iter().enumerate().collect();
        let (Part { items, impls }, filled) =
            self.record(&docs_or(docs, &summary), (ident, &quote!(self::#ident), 0), &slots);
        let ty = quote!(self::#ident<#arguments>);
        let recipients = recipients.iter().map(|role| self.role_type(*role));
        let particular =
            if carrier.is_input { self.inputs(carrier, &ty) } else { self.sending(carrier, &ty) };
        let impls = quote! {
            #impls
            #particular

            impl<#parameters> __rt::ProtocolMessage for #ty {
                const INDEX: usize = #at;

                fn read(instance: &__rt::Instance) -> Self {
                    #filled
                }
            }

            #(#[diagnostic::do_not_recommend] impl<#parameters> __rt::ReceivedBy<#recipients> for #ty {})*
        };
        Part { items, impls }
    }

    fn inputs(&self, carrier: &Carrier, ty: &TokenStream) -> TokenStream {
        let Self { arguments, parameters, .. } = self;
        let values = carrier.fields.iter().map(|slot| {
            let field = &self.protocol.parameters[slot.parameter].field;
            self.stored(slot.parameter, &quote!(self.#field))
        });
        quote! {
            impl<#parameters> __rt::Inputs for #ty {
                type Protocol = self::Protocol<#arguments>;

                fn into_values(self) -> __rt::Vec<__rt::Value> {
                    __rt::Vec::from([#(#values),*])
                }
            }
        }
    }
}
