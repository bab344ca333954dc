//! The roles that an agent plays, and its plans for what happens in them.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use super::Printer;
use super::plans::Arm;
use crate::agent::ast::{ProtocolEvent, Role, Trigger};
use crate::code::this;
use crate::diagnostics::with_help;
use crate::query::emit::message_witness;
use crate::tokens::{At, list};

/// A path's names, without its generics.
fn names(path: &syn::Path) -> Vec<String> {
    path.segments
        .iter()
        .map(|segment| segment.ident.to_string())
        .filter(|name| name != "bound")
        .collect()
}

fn names_role(event: ProtocolEvent) -> bool {
    matches!(event, ProtocolEvent::Ready | ProtocolEvent::Failed | ProtocolEvent::Completed)
}

fn share_generics(roles: &[&syn::Path]) -> bool {
    let generics = |role: &syn::Path| {
        role.segments.last().map(|it| it.arguments.to_token_stream().to_string())
    };
    roles.iter().all(|role| generics(role) == generics(roles[0]))
}

/// Whether roles with the same module in their paths are surely of one protocol.
fn share_a_protocol(roles: &[&syn::Path]) -> bool {
    roles.iter().all(|role| role.segments.len() > 1) && share_generics(roles)
}

impl Printer<'_> {
    pub(super) fn roles(&self) -> TokenStream {
        let plays = |Role { path, auto }: &Role| {
            let plays =
                self.implement(quote!(__rt::Plays<#path>), quote!(const AUTO: bool = #auto;));
            // A role's name is also a value, and that has no generics.
            let (colon, segments) =
                (&path.leading_colon, path.segments.iter().map(|segment| &segment.ident));
            let check = auto.then(|| quote_spanned!(list(path).span(0)=> const _: () = __rt::check_auto(&#colon #(#segments)::*);));
            let automatic = auto.then(|| self.implement(quote!(__rt::Automatic<#path>), quote!()));
            quote!(#plays #automatic #check)
        };
        let mut output: TokenStream = self.agent.roles.iter().map(plays).collect();
        if let [Role { path, .. }] =
            self.agent.roles.iter().filter(|role| role.auto).collect::<Vec<_>>()[..]
        {
            let visibility = &self.agent.visibility;
            let method = self.implement(quote!(), quote! {
                /// The variables of the enactment with this first key.
                #visibility fn enactment(&mut self, key: impl __rt::Given<__rt::KeyOf<#path>>) -> __rt::VariablesOf<'_, #path> {
                    __rt::enactment::<Self, #path>(self, key)
                }
            });
            output.extend(quote!(#[allow(dead_code, private_interfaces, private_bounds)] #method));
        }
        output
    }

    /// The roles that a trigger may be about, as far as its path shows.
    fn candidates(&self, event: ProtocolEvent, path: &[TokenTree]) -> Vec<&syn::Path> {
        let named =
            syn::parse2::<syn::Path>(path.stream()).map(|path| names(&path)).unwrap_or_default();
        let fits = |path: &&syn::Path| match names_role(event) {
            true => names(path) == named,
            false => names(path).split_last().map(|it| it.1) == named.split_last().map(|it| it.1),
        };
        let roles = self.agent.roles.iter().filter(|it| it.auto || event != ProtocolEvent::Bound);
        roles.map(|role| &role.path).filter(fits).collect()
    }

    /// The role that a trigger is about, if its path shows that. If not, Rust infers it.
    fn role_for(&self, event: ProtocolEvent, path: &[TokenTree]) -> TokenStream {
        let roles = self.candidates(event, path);
        match roles[..] {
            [role] => quote!(#role),
            // A parameter is the whole protocol's, so any of its roles leads to it.
            [role, ..] if event == ProtocolEvent::Bound && share_a_protocol(&roles) => {
                quote!(#role)
            }
            _ if names_role(event) => path.stream(),
            _ => quote_spanned!(path.span(path.len())=> _),
        }
    }

    /// A value that names the first of several roles to receive the message of a `witness`.
    /// Inference alone cannot choose one if the message has several recipients.
    fn recipient_for(&self, path: &[TokenTree]) -> Option<TokenStream> {
        let roles = self.candidates(ProtocolEvent::Received, path);
        let [first, _, ..] = roles[..] else { return None };
        let last = quote!(__rt::Otherwise(__rt::PhantomData::<#first>));
        let chain = roles.iter().rfold(
            last,
            |rest, role| quote!(__rt::Among(witness, __rt::PhantomData::<#role>, #rest)),
        );
        share_generics(&roles).then(|| quote!(#chain.role()))
    }

    /// The error for a trigger that no role of the agent could serve, whatever its path.
    fn lack_of_roles(&self, event: ProtocolEvent, path: &[TokenTree]) -> Option<TokenStream> {
        let (problem, help) = match &self.agent.roles[..] {
            [] => ("this agent plays no role", "add a line such as `plays protocol::Role;`"),
            roles if event == ProtocolEvent::Bound && !roles.iter().any(|role| role.auto) => (
                "`on bound` needs a role that is played in the variable style",
                "write `#[auto]` before the `plays`, or use `on received`",
            ),
            _ => return None,
        };
        Some(syn::Error::new_spanned(path.stream(), with_help(problem, help)).to_compile_error())
    }

    pub(super) fn listen(&self) -> TokenStream {
        let this = this(Span::call_site());
        let (mut done, mut listeners) = (Vec::new(), TokenStream::new());
        for plan in &self.agent.plans {
            let family = plan.trigger.family(0);
            let Trigger::Protocol { event, path, .. } = &plan.trigger else { continue };
            if done.contains(&family) {
                continue;
            }
            if let Some(error) = self.lack_of_roles(*event, path) {
                listeners.extend(error);
                done.push(family);
                continue;
            }
            let plans = self
                .agent
                .plans
                .iter()
                .zip(&self.checked.bodies)
                .filter(|(it, _)| it.trigger.family(0) == family);
            let reads_fields = plans.clone().any(|(_, found)| found.reads_self);
            let arms = plans.map(|(plan, _)| {
                let patterns = plan.trigger.patterns();
                let arm = Arm {
                    pattern: quote!(#(#patterns)*),
                    sender: quote!(origin.sender()),
                    ..Arm::default()
                };
                self.choosing_arm(plan, arm, &quote!(()), None)
            });
            let choose = quote!(|#this, subject, origin| match subject { #(#arms)* _ => __rt::Chosen::Nothing(()) });
            let (role, witness, place) =
                (self.role_for(*event, path), message_witness(path), path.span(path.len()));
            let listeners_ = crate::tokens::local("listeners", place);
            listeners.extend(match event {
                ProtocolEvent::Enabled => quote_spanned!(place=> #listeners_.enabled::<#role, _>(#witness, #reads_fields, #choose);),
                ProtocolEvent::Received => match self.recipient_for(path) {
                    Some(role) => {
                        let arguments = quote!(#role, witness, #choose);
                        let call = quote_spanned!(place=> #listeners_.received_as(#arguments));
                        quote!({ let witness: fn(_) = #witness; #call; })
                    }
                    None => quote_spanned!(place=> #listeners_.received::<#role, _>(#witness, #choose);),
                },
                ProtocolEvent::Bound => quote_spanned!(place=> #listeners_.bound::<#role, _, _>(#witness, #choose);),
                ProtocolEvent::Ready => quote_spanned!(place=> #listeners_.ready::<#role>(#choose);),
                ProtocolEvent::Failed => quote_spanned!(place=> #listeners_.failed::<#role>(#choose);),
                ProtocolEvent::Completed => quote_spanned!(place=> #listeners_.completed::<#role>(#choose);),
            });
            done.push(family);
        }
        match listeners.is_empty() {
            true => listeners,
            false => quote!(fn listen(listeners: &mut __rt::Listeners<Self>) { #listeners }),
        }
    }
}
