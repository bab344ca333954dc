//! A visit of the parameters' types, from which a transport learns how to encode them.

use quote::quote;

use super::{Part, Printer};

impl Printer<'_> {
    pub(super) fn wire(&self) -> Part {
        let Self { arguments, parameters: generics, .. } = self;
        let parameters = 0..self.protocol.parameters.len();
        let types: Vec<_> = parameters.clone().map(|at| self.type_of(at, 0)).collect();
        let stored = parameters.map(|at| self.stored(at, &quote!(value)));
        let impls = quote! {
            impl<#generics __Visitor> __rt::VisitParameters<__Visitor> for self::Protocol<#arguments>
            where
                #(__Visitor: __rt::ParameterVisitor<#types>,)*
            {
                fn visit_parameters(visitor: &mut __Visitor) {
                    #(__rt::ParameterVisitor::<#types>::parameter(visitor, |value| #stored);)*
                }
            }
        };
        Part { impls, ..Part::default() }
    }
}
