//! What the reader makes of correct input.

use std::path::Path;

use proc_macro2::{Delimiter, Group};
use quote::{ToTokens, quote};

use super::{accepted, read_text, read_tokens};
use crate::protocol::model::{Adornment, Exposure, Protocol};

pub(super) const INLINE: &str = r#"
    /// Sells a lot.
    pub(crate) protocol Lot Sale<T, U> {
        roles
            /// Runs it.
            Seller, Bidder[1..], Judge[2..=5], Clerk[3],
        parameters
            /// Tells sales apart.
            out lotID: u64 key, out type key: u8, out item: Vec<(T, U)>, opt results-id,
        private paid: fn(u8) -> Option<T>, price
        /// Opens it.
        Seller -> Bidder, Judge: offer[out lotID, out type, out item, nil price,]
        Pay(Bidder, Seller, in lotID, out price)
    }
    #[allow(not_live)] pub include "p.bspl" { amount: [u8; 4], };
"#;

pub(super) const FILE: &str = "\u{feff}# Paying\r\nPay { // by card\r\n  \
    roles From, To[1..=2]\r\n  \
    parameters in key id, out amount: float\r\n  private token,\r\n  \
    From→To: get-token[in id, out token]\r\n  To↦From pin[in id: key int]\r\n  \
    From->To: pay[in id, in token, out amount,]\r\n}\r\n";

fn text(tokens: impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}

fn joined<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(" ")
}

fn types(protocol: &Protocol) -> String {
    joined(&protocol.parameters, |it| it.ty.as_ref().map_or("-".into(), text))
}

#[test]
fn the_whole_grammar_reaches_the_model() {
    let [sale, pay] = &accepted(INLINE, FILE)[..] else { panic!("two protocols") };
    assert_eq!((&*sale.title, &*text(&sale.module)), ("Lot Sale", "lot_sale"));
    assert_eq!((&*text(&sale.vis), &*text(&pay.vis)), ("pub(crate)", "pub"));
    assert_eq!(joined(&sale.generics, |it| text(it)), "T U");
    assert_eq!(
        joined(&sale.roles, |it| format!("{}:{}:{:?}", it.ident, it.min, it.max)),
        "Seller:1:Some(1) Bidder:1:None Judge:2:Some(5) Clerk:3:Some(3)"
    );
    assert_eq!(
        joined(&sale.parameters, |it| format!("{}:{}:{}", it.name, it.field, it.key)),
        "lotID:lot_id:true type:r#type:true item:item:false results-id:results_id:false \
         paid:paid:false price:price:false Pay/token:token:false"
    );
    assert_eq!(types(sale), "u64 u8 Vec<(T,U)> - fn(u8)->Option<T> [u8;4] -");
    assert_eq!(sale.parameters[3].exposure, Exposure::Opt);
    assert_eq!(
        joined(&sale.messages, |it| format!("{}:{}", it.schema, it.ident)),
        "Lot Sale/offer:Offer Pay/get-token:GetToken Pay/pin:Pin Pay/pay:Pay"
    );
    let docs = [&sale.docs, &sale.roles[0].docs, &sale.parameters[0].docs, &sale.messages[0].docs];
    assert_eq!(docs.map(Vec::len), [1; 4]);

    let inlined = &sale.messages[3];
    assert_eq!((inlined.sender, &inlined.recipients[..]), (1, &[0][..]));
    let slots = inlined.slots.iter().map(|it| (it.parameter, it.adornment, it.key, &*it.wire_name));
    assert!(slots.eq([
        (0, Adornment::In, true, "id"),
        (6, Adornment::In, false, "token"),
        (5, Adornment::Out, false, "amount"),
    ]));
    assert_eq!(read_text(INLINE, FILE).0.files, [Path::new("/package/p.bspl")]);
}

#[test]
fn fragments_from_macro_rules_are_read_through() {
    let fragment = |tokens| Group::new(Delimiter::None, tokens);
    let (vis, ty) = (fragment(quote!()), fragment(quote!(Vec<u8>)));
    let input = quote!(#vis P { roles A parameters out id: #ty key A -> A: m[out id] });
    let (read, errors) = read_tokens(input, "");
    assert_eq!((errors.count(), &*types(&read.protocols[0])), (0, "Vec<u8>"));
}

#[test]
fn a_list_ends_where_a_reference_starts() {
    for private in ["private x", "private x,", "private x,\n"] {
        for title in ["Sub", "\nLong Sub"] {
            let file = format!(
                "P {{ roles A parameters out id key {private} {title}(A, id) }}
                 {title} {{ roles A parameters out id key A -> A: m[out id] }}"
            );
            let protocol = &accepted("include \"p.bspl\";", &file)[0];
            assert_eq!((protocol.parameters.len(), protocol.messages.len()), (2, 1), "{file}");
        }
    }
}

#[test]
fn any_name_becomes_an_identifier() {
    let file = "Self { roles crate, 2nd parameters out key key
        private private, self, super, gen, 2fa, a@b>c, orderID, order-id, _, größe, x², Self
        crate -> 2nd: self[out key] }";
    let protocol = &accepted("include \"p.bspl\";", file)[0];
    assert_eq!(
        joined(&protocol.parameters, |it| format!("{}:{}", it.field, it.ident)),
        "key:Key private:Private self_:Self_ super_:Super r#gen:Gen _2fa:_2fa a_b_c:ABC \
         order_id:OrderId order_id_2:OrderId2 unnamed:Unnamed größe:Größe x:X self_2:Self2"
    );
    assert_eq!((&*text(&protocol.module), &*text(&protocol.roles[1].ident)), ("self_", "_2nd"));
}

#[test]
fn names_that_collide_are_told_apart() {
    let input = "P { roles Input, Offer parameters out id key private token
            Input -> Offer: offer[out id]
            Input -> Offer: ask[in id] Input -> Offer: ask[in id] Input -> Offer: ask2[in id]
            Input -> Offer: protocol[in id]
            Sub(Input, id) Sub(Offer, id) }
        Sub { roles A parameters in id key private token A -> A: ask[in id, out token] }
        sub { roles A parameters out id key A -> A: m[out id] }";
    let protocols = accepted(input, "");
    assert_eq!(joined(&protocols, |it| text(&it.module)), "p sub sub_2");
    assert_eq!(joined(&protocols[0].roles, |it| text(&it.ident)), "InputRole Offer");
    assert_eq!(
        joined(&protocols[0].messages, |it| format!("{}:{}", it.schema, it.ident)),
        "P/offer:OfferMessage P/ask:Ask P/ask3:Ask3 P/ask2:Ask2 P/protocol:ProtocolMessage \
         Sub/ask:SubAsk Sub2/ask:Sub2Ask"
    );
    let fields = joined(&protocols[0].parameters, |it| text(&it.field));
    assert_eq!(fields, "id token sub_token sub2_token");
}

#[test]
fn type_parameters_are_inferred_or_given() {
    let outer = |declared: &str, reference: &str| {
        let input = format!(
            "P<V> {{ roles A parameters out id key, out one{declared}, out all
                 {reference}(A, id, one, all) }}
             Sub<T> {{ roles A parameters out id: u8 key, out one: T, out all: Vec<T>
                 private other: m::T A -> A: m[out id, out one, out all] }}"
        );
        types(&accepted(&input, "")[0])
    };
    assert_eq!(outer(": (V, u8)", "Sub"), "u8 (V,u8) Vec<(V,u8)> m::T");
    assert_eq!(outer("", "Sub<Box<V>>"), "u8 Box<V> Vec<Box<V>> m::T");
    assert_eq!(outer("", "Sub"), "u8 String Vec<String> m::T");
}

#[test]
fn a_comment_ends_at_any_kind_of_line_end() {
    let file = "One { roles A parameters out id key A -> A: m[out id] } # first\n\
                Two {\u{a0}roles A \n\tparameters out id key // second\n \nA -> A: m[out id] }";
    for line_end in ["\n", "\r\n", "\r"] {
        let protocols = accepted("include \"p.bspl\";", &file.replace('\n', line_end));
        assert_eq!(
            joined(&protocols, |it| format!("{}:{}", it.title, it.messages.len())),
            "One:1 Two:1"
        );
    }
}
