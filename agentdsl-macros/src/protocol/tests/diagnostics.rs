//! Each mistake gives one error, on the right token, that says how to fix it.

use std::thread;

use super::{errors_of, read_text};

const GOOD: &str = "Shop { roles Buyer, Seller parameters out id key, out price private note \
    Buyer -> Seller: ask[out id] Seller -> Buyer: quote[in id, out price] }";
const SUB: &str = "Sub { roles A parameters in id key, out x: u8 A -> A: m[in id, out x] }";

/// `input` must give one error, which starts at the `^` and contains `text`.
#[track_caller]
fn check(input: &str, text: &str) {
    let (_, errors) = read_text(&input.replace('^', ""), GOOD);
    let messages = errors.messages();
    assert!(matches!(&messages[..], [only] if only.contains(text)), "{input}\n{messages:#?}");
    assert!(messages[0].contains("\nhelp: "), "{messages:#?}");
    let first = errors.into_tokens().into_iter().next().unwrap();
    assert_eq!(Some(first.span().start().column), input.find('^'), "{input}\n{messages:#?}");
}

/// Like [`check`], on [`GOOD`] with one edit. The mistake must read the same in a file.
#[track_caller]
fn check_edit(from: &str, to: &str, text: &str) {
    let input = GOOD.replacen(from, to, 1);
    check(&input, text);
    check_file(&input, text);
}

#[track_caller]
fn check_file(file: &str, text: &str) {
    let (read, errors) = read_text("include \"p.bspl\";", &format!("\n{}", file.replace('^', "")));
    let location = format!(" --> p.bspl:2:{}\n", file.find('^').unwrap() + 1);
    let messages = errors.messages();
    let fits = |message: &String| message.contains(text) && message.contains(&location);
    assert!(matches!(&messages[..], [only] if fits(only)), "{file}\n{messages:#?}");
    assert!(read.protocols.first().is_none_or(|protocol| protocol.broken));
}

#[track_caller]
fn check_reference(reference: &str, text: &str) {
    check(&format!("{} {SUB}", GOOD.replace('}', &format!("{reference} }}"))), text);
}

#[test]
fn sections() {
    check_edit("roles", "^role", "did you mean `roles`?");
    check_edit("parameters", "^paramters", "did you mean `parameters`?");
    check_edit("private", "^privat", "did you mean `private`?");
    check_edit("Buyer, Seller", "Buyer ^Seller", "expected `,`");
    check_edit("key, out", "key ^out", "expected `,`");
    check_edit("Buyer, Seller ", "^", "expected a role");
    check_edit("roles Buyer, Seller ", "^", "expected `roles`");
    check_edit("note", "note ^private more", "expected a message");
}

#[test]
fn cardinalities() {
    check_edit("Seller", "Seller[^2..5]", "write `[2..=5]`");
    check_edit("Seller", "Seller[^5..=2]", "nobody could play");
    check_edit("Seller", "Seller[^0]", "nobody could play");
    check_edit("Seller", "Seller[^many]", "expected a number");
    check_edit("Seller", "Seller[^99999999999]", "expected a number");
}

#[test]
fn message_syntax() {
    check_edit("Seller -> Buyer", "Seller ^=> Buyer", "expected `->`");
    check_edit("[out id]", "[out id]^;", "nothing between one and the next");
    check_edit("[in id,", "[^id,", "`id` needs `in`, `out` or `nil`");
    check_edit("[in id,", "[^opt id,", "found `opt`");
    check_edit("id, out price]", "id, ^otu price]", "did you mean `out`?");
    check_edit("id, out price]", "id ^out price]", "expected `,` or `]`");
    check_edit("ask[out id]", "ask^(out id)", "expected `[`");
    check(&GOOD.replace("[out id]", "[out id^: u64]"), "give `id` its type in `parameters`");
}

#[test]
fn unknown_and_repeated_names() {
    check_edit("-> Seller", "-> ^Seler", "did you mean `Seller`?");
    check_edit("out price]", "out ^prise]", "did you mean `price`?");
    check_edit("[in id,", "[in ^idd,", "did you mean `id`?");
    check_edit("Seller", "Seller, ^Buyer", "role `Buyer` is declared twice");
    check_edit("note", "note, ^note", "parameter `note` is declared twice");
    check_edit("-> Seller", "-> Seller, ^Seller", "sent to `Seller` twice");
    check_edit("[in id,", "[in id, in ^id,", "has `id` twice");
    check(&format!("{GOOD} ^{GOOD}"), "protocol `Shop` is declared twice");
}

#[test]
fn keys_inputs_and_outputs() {
    check(&format!("^{}", GOOD.replace(" key", "")), "protocol `Shop` has no key");
    check_edit("quote[in id,", "^quote[", "such as `in id`");
    check_edit("[in id,", "[nil ^id,", "cannot be `nil`");
    check_edit("out price ", "out price, out ^total ", "no message binds `total`");
    let input = GOOD.replace("out price ", "in price ").replace("out price", "out ^price");
    check(&input, "`quote` binds `price`, which is an input");
}

#[test]
fn references() {
    check_reference("^Sud(Buyer, id, note)", "did you mean `Sub`?");
    check_reference("^Sub(Buyer, id)", "`Sub(A, id, x)`");
    check_reference("^Shop(Buyer, Seller, id, price)", "a part of itself");
    check_reference("Sub(in ^id, Buyer, note)", "pass the roles first");
    check_reference("Sub(^id, Buyer, note)", "pass the roles first");
    check_reference("Sub(Buyer, id, ^id)", "passed to `Sub` twice");
    check_reference("Sub(Buyer, id, in ^note)", "declares `out x`");
    check_reference("^Sub<u8>(Buyer, id, note)", "remove the type arguments");
    let outer = "P { roles A parameters in id key, out y: u16 Sub(A, id, ^y) }";
    check(&format!("{outer} {SUB}"), "`y` is a `u16`, but `Sub` takes a `u8`");
    let outer = "P { roles A parameters in id key, in y Sub(A, id, ^y) }";
    check(&format!("{outer} {SUB}"), "`Sub` binds `y`, which is an input");
    let generic = SUB.replace("Sub", "Sub<T>").replace("u8", "Vec<T>");
    let outer = "P { roles A parameters in id key, out y ^Sub(A, id, y) }";
    check(&format!("{outer} {generic}"), "write `Sub<T>(..)`");
}

#[test]
fn a_mistake_in_a_referenced_protocol_is_reported_once() {
    let outer = "P { roles A parameters in id key, out y Sub(A, id, y) }";
    check(&format!("{outer} {}", SUB.replace("out x]", "out ^z]")), "no parameter `z`");
    check(&format!("{outer} {}", SUB.replace("-> A", "-> ^Z")), "no role `Z`");
    check(&format!("{outer} {}", SUB.replace("key, ", "key ^")), "expected `,`");
    check(&format!("{outer} {}", SUB.replace("u8", "u8, out ^x")), "`x` is declared twice");
    check(&format!("{outer} include ^\"missing.bspl\";"), "cannot read `missing.bspl`");
}

#[test]
fn attributes_generics_and_types() {
    check(&format!("^#[cfg(test)] {GOOD}"), "the whole `protocol!` invocation");
    check(&format!("^#[derive(Debug)] {GOOD}"), "not supported");
    check(&format!("#[allow(^not_save)] {GOOD}"), "did you mean `not_safe`?");
    check(&GOOD.replace("Seller ->", "^#[allow(not_safe)] Seller ->"), "a whole protocol");
    check(&GOOD.replace("Shop", "Shop<T^: Clone>"), "plain names");
    check(&GOOD.replace("Shop", "Shop<T, ^T>"), "declared twice");
    check(&GOOD.replace("id key", "id key: ^"), "expected a type");
    check(&GOOD.replace("id key", "id key: ^Vec<u8"), "not a valid Rust type");
}

#[test]
fn includes() {
    check("include ^p;", "expected a path in quotes");
    check("include ^\"latin1.bspl\";", "save the file as UTF-8");
    check("include \"p.bspl\" { ^prise: u32 };", "did you mean `price`?");
    check("include \"p.bspl\" { id: u8, ^id: u8 };", "given a type twice");
    check("include \"p.bspl\" { id ^u8 };", "expected `:`");
    check(&format!("include \"p.bspl\" ^{SUB}"), "expected `;`");
    check_file(&GOOD.replace(" }", "^"), "close protocol `Shop`");
    check_file(&GOOD.replace('}', &format!("^{}", SUB.replace(": u8", ""))), "expected `}`");
    check_file(&GOOD.replace("id key", "id key: Vec^<u8>"), "cannot hold Rust types");
    assert_eq!(read_text("include \"p.bspl\";", "# Nothing\n").1.count(), 1);
}

#[test]
fn types_are_refused_before_they_overflow_the_stack() {
    let test = || {
        let typed = |ty: String| GOOD.replace("id key", &format!("id key: {ty}"));
        check(&typed(format!("^{}u8", "&".repeat(5000))), "longer than 80 tokens");
        check(&typed(format!("^{}u8{}", "V<".repeat(500), ">".repeat(500))), "longer than 80");
        check(&typed(format!("^{}u8", "<".repeat(500))), "longer than 80 tokens");
        check(&typed(format!("{}^(u8){}", "(".repeat(15), ")".repeat(15))), "more than 16 deep");
        assert_eq!(errors_of(&typed(format!("{}u8", "&".repeat(75)))), [""; 0]);
        assert_eq!(errors_of(&typed(format!("[u8; {}1]", "return ".repeat(70)))), [""; 0]);
    };
    // A compiler gives a macro at least this much, which is more than a test gets.
    thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn references_that_double_at_each_level_hit_a_limit() {
    let level = |n: usize| {
        format!("L{n} {{ roles A parameters in id key L{0}(A, id) L{0}(A, id) }}", n - 1)
    };
    let levels: Vec<_> = (1..60).map(level).collect();
    let levels = levels.join(" ").replace("L9 {", "^L9 {");
    let input = format!("L0 {{ roles A parameters in id key A -> A: m[in id] }} {levels}");
    check(&input, "more than 1000 references");
}

#[test]
fn independent_mistakes_arrive_together() {
    let input = GOOD.replace("Seller p", "Seller[1..2] p").replace("-> Buyer", "-> Byer");
    let input = format!("{} {}", input.replace("[out id]", "[id]"), SUB.replace(" key", ""));
    let (read, errors) = read_text(&input, "");
    assert_eq!(errors.count(), 4, "{:#?}", errors.messages());
    assert_eq!(read.protocols.len(), 2);
}
