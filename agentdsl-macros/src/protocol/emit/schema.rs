//! The `Protocol` type, and the table that the runtime works from.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Part, Printer};
use crate::protocol::lower::Carrier;
use crate::protocol::model::{Adornment, Exposure, Parameter, Protocol, Role, Slot};

impl Printer<'_> {
    pub(super) fn schema(&self) -> Part {
        let Self { arguments, parameters: generics, layout, .. } = self;
        let Protocol { title, safe, roles, parameters, .. } = self.protocol;
        let roles = roles.iter().map(|Role { name, min, max, .. }| {
            let (min, max) =
                (*min as usize, max.map_or(quote!(usize::MAX), |max| quote!(#max as usize)));
            quote!(__rt::RoleSchema { name: #name, min: #min, max: #max })
        });
        let parameters = parameters.iter().map(|Parameter { name, exposure, .. }| {
            let completes = *exposure == Exposure::Out;
            quote!(__rt::ParameterSchema { name: #name, completes: #completes })
        });
        let messages = layout.messages.iter().map(message);
        let (key, key_type) = layout
            .key
            .map_or((0, quote!(())), |key| (key, self.blaming(key, self.type_of(key, 0))));
        let printer = |at: usize| {
            let typed = self.typed(at);
            quote!(|value, f| __rt::fmt::Debug::fmt(&(&__rt::Show(#typed::view(value))).debug(), f))
        };
        let (keys, others): (Vec<_>, Vec<_>) =
            (0..layout.is_key.len()).partition(|at| layout.is_key[*at]);
        let [key_printers, other_printers] =
            [&keys, &others].map(|all| Vec::from_iter(all.iter().copied().map(printer)));
        let docs = quote!(#[doc = "The protocol as a type, for a `Space`."]);
        let Part { items, impls } =
            self.marker(&docs, &format_ident!("Protocol"), &quote!(self::Protocol), 1);
        let impls = quote! {
            #impls

            static SCHEMA: __rt::Schema = __rt::Schema {
                name: #title,
                safe: #safe,
                roles: &[#(#roles),*],
                parameters: &[#(#parameters),*],
                messages: &[#(#messages),*],
                key: #key,
            };

            impl<#generics> __rt::Protocol for self::Protocol<#arguments> {
                const SCHEMA: &'static __rt::Schema = &SCHEMA;
                type Key = #key_type;

                fn print_key(parameter: usize) -> __rt::Printer {
                    __rt::if_inspected! { #(if parameter == #others { return #other_printers; })* }
                    match parameter { #(#keys => #key_printers,)* _ => |_, f| f.write_str("..") }
                }
            }
        };
        Part { items, impls }
    }
}

fn message(Carrier { message, is_input, fields, links }: &Carrier) -> TokenStream {
    let (name, sender, recipients) = (&message.schema, message.sender, &message.recipients);
    let sender = if *is_input { quote!(__rt::None) } else { quote!(__rt::Some(#sender)) };
    let fields = fields.iter().map(|Slot { parameter, adornment, key, wire_name }| {
        let out = *adornment == Adornment::Out;
        quote!(__rt::FieldSchema { parameter: #parameter, name: #wire_name, out: #out, key: #key })
    });
    let nils = message
        .slots
        .iter()
        .filter(|slot| slot.adornment == Adornment::Nil)
        .map(|slot| slot.parameter);
    quote!(__rt::MessageSchema {
        name: #name, sender: #sender, recipients: &[#(#recipients),*], fields: &[#(#fields),*], links: #links, nils: &[#(#nils),*],
    })
}
