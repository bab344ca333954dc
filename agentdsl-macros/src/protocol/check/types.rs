//! Carries Rust types across a reference. A macro cannot resolve types, so it goes by their tokens.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Type, parse_quote};

use crate::protocol::syntax::tree::Reference;
use crate::tokens::regroup;

/// The most tokens in a type once its type parameters are replaced. Each reference in a chain could
/// otherwise double it.
const MAX_TOKENS: usize = 80;

/// What the type parameters of a referenced protocol stand for.
pub(super) enum Substitution {
    Known(Vec<(Ident, Type)>),
    /// They could not be worked out, which has been reported.
    Unknown,
}

impl Substitution {
    /// Takes the reference's type arguments if it has any. Otherwise a type parameter stands for
    /// the type of an argument passed as exactly that type, which is `String` if all such are
    /// untyped.
    ///
    /// `passed` pairs each typed public parameter's type with that of its argument. `declared` has
    /// every type in the referenced protocol, each of which must survive the substitution.
    pub(super) fn new<'t>(
        generics: &[Ident],
        reference: &Reference,
        passed: &[(&Type, Option<&Type>)],
        mut declared: impl Iterator<Item = &'t Type>,
    ) -> syn::Result<Self> {
        let Reference { title, type_arguments, .. } = reference;
        let error = |problem: String| {
            let names: Vec<_> = generics.iter().map(Ident::to_string).collect();
            let help = match names.join(", ").as_str() {
                "" => "remove the type arguments".to_owned(),
                names => format!("write `{}<{names}>(..)`, with a type for each name", title.text),
            };
            title.place.error(problem, help)
        };
        let infer = |generic: &Ident| {
            let exact = || passed.iter().filter(|(declared, _)| *generic == spell(declared));
            let given = exact().find_map(|(_, given)| given.cloned());
            given.or_else(|| exact().next().map(|_| parse_quote!(String))).ok_or_else(|| {
                error(format!("nothing says what `{generic}` of `{}` stands for", title.text))
            })
        };
        let types = match (type_arguments.len(), generics.len()) {
            (0, _) => generics.iter().map(infer).collect::<syn::Result<_>>()?,
            (given, wanted) if given == wanted => type_arguments.clone(),
            (given, wanted) => {
                let problem =
                    format!("`{}` takes {wanted} type arguments, not {given}", title.text);
                return Err(error(problem));
            }
        };

        let substitution = Self::Known(generics.iter().cloned().zip(types).collect());
        if declared.any(|ty| substitution.apply(ty).is_none()) {
            return Err(title.place.error(
                format!("these types make one in `{}` too long, or no type at all", title.text),
                "give the type argument a name with `type`, outside the macro, and pass that",
            ));
        }
        Ok(substitution)
    }

    /// A type of the referenced protocol, in the terms of the referring one.
    pub(super) fn apply(&self, ty: &Type) -> Option<Type> {
        match self {
            Self::Known(types) if types.is_empty() => Some(ty.clone()),
            Self::Known(types) => {
                let tokens = replace(ty.to_token_stream(), types);
                (length(tokens.clone()) <= MAX_TOKENS).then(|| syn::parse2(tokens).ok())?
            }
            Self::Unknown => None,
        }
    }
}

fn replace(tokens: TokenStream, types: &[(Ident, Type)]) -> TokenStream {
    let mut output = TokenStream::new();
    // In `path::T` the name is not the type parameter.
    let mut in_path = false;
    for tree in tokens {
        let replacement = types.iter().find(|(generic, _)| match &tree {
            TokenTree::Ident(ident) => !in_path && ident == generic,
            _ => false,
        });
        in_path = matches!(&tree, TokenTree::Punct(punct) if punct.as_char() == ':');
        match (replacement, tree) {
            (Some((_, ty)), _) => ty.to_tokens(&mut output),
            (None, TokenTree::Group(old)) => {
                regroup(&old, replace(old.stream(), types)).to_tokens(&mut output);
            }
            (None, tree) => tree.to_tokens(&mut output),
        }
    }
    output
}

fn length(tokens: TokenStream) -> usize {
    let of_tree = |tree| match tree {
        TokenTree::Group(group) => 2 + length(group.stream()),
        _ => 1,
    };
    tokens.into_iter().map(of_tree).sum()
}

/// The type as text, with a space only after a comma and between two words.
pub(super) fn spell(ty: &Type) -> String {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut text = String::new();
    for piece in ty.to_token_stream().to_string().replace(',', ", ").split_whitespace() {
        if text.ends_with(',') || (text.ends_with(is_word) && piece.starts_with(is_word)) {
            text.push(' ');
        }
        text.push_str(piece);
    }
    text
}
