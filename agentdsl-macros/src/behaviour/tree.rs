//! The grammar of behaviour trees, which it flattens into a table.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::code::statement::{arm_body_end, block_like_end};
use crate::declaration::item::Item;
use crate::diagnostics::{Errors, did_you_mean};
use crate::tokens::{
    At, Tokens, as_typed, inside, is_variable, list, local, own_brackets, parse_pattern,
};

const DEEPEST: usize = 64;

const WORDS: [&str; 15] = [
    "sequence", "fallback", "reactive", "parallel", "invert", "force", "repeat", "retry", "until",
    "timeout", "wait", "check", "do", "run", "receive",
];

pub(super) struct Node {
    /// A value of the runtime's `Kind`.
    pub kind: TokenStream,
    pub label: String,
    pub place: proc_macro2::Span,
    /// The place after its last descendant.
    pub end: usize,
    pub role: Part,
    pub code: Vec<TokenTree>,
}

/// What a node's Rust code is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Nothing,
    Condition,
    Count,
    Duration,
    Action,
}

pub(super) fn root(item: &Item, nodes: &mut Vec<Node>, errors: &mut Errors) -> Option<()> {
    item.docs("a tree's node", &[], errors);
    if !nodes.is_empty() {
        errors.at(item.head.span(0), "a tree has one root", "put the nodes in a `sequence { .. }`");
        return None;
    }
    let before = errors.count();
    children(&list(Item { attributes: Vec::new(), ..item.clone() }), 0, nodes, errors);
    (errors.count() == before).then_some(())
}

/// Adds the nodes in `rest`, and says how many stand directly in it.
fn children(mut rest: &Tokens, depth: usize, nodes: &mut Vec<Node>, errors: &mut Errors) -> usize {
    let mut count = 0;
    loop {
        let attributes = crate::declaration::item::take_attributes(&mut rest);
        for attribute in attributes.iter().filter(|it| !it.is("doc")) {
            errors.on(
                attribute,
                "a tree's node takes no attributes",
                "put `#[atomic]` on a block inside the action",
            );
        }
        if rest.is_empty() {
            return count;
        }
        let end = if rest.is_punct(0, ";") || rest.is_punct(0, ",") {
            1
        } else {
            node(rest, depth, nodes, errors)
        };
        count += usize::from(!rest.is_punct(0, ";") && !rest.is_punct(0, ","));
        rest = &rest[end.clamp(1, rest.len())..];
    }
}

/// Adds the node at the start of `tokens`, and says where it ends.
fn node(tokens: &Tokens, depth: usize, nodes: &mut Vec<Node>, errors: &mut Errors) -> usize {
    let semicolon = (0..tokens.len()).find(|at| tokens.is_punct(*at, ";")).unwrap_or(tokens.len());
    let word = tokens.ident(0).map(ToString::to_string).unwrap_or_default();
    if matches!(&*word, "wait" | "check" | "do" | "run" | "receive") {
        let arrow = (0..semicolon).find(|at| word == "receive" && tokens.is_punct(*at, "=>"));
        let end = match arrow {
            Some(arrow) => arrow + 2 + arm_body_end(&tokens[arrow + 2..]),
            None if word == "do" => block_like_end(&tokens[1..]).map_or(semicolon, |end| end + 1),
            None => semicolon,
        };
        let (kind, role, code) = leaf(&word, &tokens[..end], arrow, errors).unwrap_or((
            quote!(Wait),
            Part::Nothing,
            Vec::new(),
        ));
        nodes.push(Node {
            kind,
            label: label(&tokens[..arrow.unwrap_or(end)]),
            place: tokens.span(0),
            end: nodes.len() + 1,
            role,
            code,
        });
        return end;
    }
    let Some(end) = (0..semicolon).find(|at| tokens.group(*at, Delimiter::Brace).is_some()) else {
        unknown(tokens, &word, errors);
        return semicolon;
    };
    let Some((kind, role, is_composite)) = branch(&tokens[..end]) else {
        unknown(tokens, &word, errors);
        return end + 1;
    };
    if depth > DEEPEST {
        errors.at(
            tokens.span(0),
            format!("this tree is more than {DEEPEST} levels deep"),
            "move part of it to a sub-tree",
        );
        return end + 1;
    }
    let (own, code) =
        (nodes.len(), tokens.group(1, Delimiter::Parenthesis).map(inside).unwrap_or_default());
    nodes.push(Node {
        kind,
        label: label(&tokens[..end]),
        place: tokens.span(0),
        end: 0,
        role,
        code,
    });
    let count = children(
        &tokens.group(end, Delimiter::Brace).map(inside).unwrap_or_default(),
        depth + 1,
        nodes,
        errors,
    );
    if count == 0 {
        errors.at(
            tokens.span(end),
            format!("this `{word}` has no children"),
            "add a node, such as `do ..;`",
        );
    } else if count > 1 && !is_composite {
        errors.at(
            tokens.span(0),
            format!("`{word}` takes one child"),
            "put its children in a `sequence { .. }`",
        );
    }
    nodes[own].end = nodes.len();
    end + 1
}

/// A node with children: its kind, what its argument is, and whether it takes several.
fn branch(head: &Tokens) -> Option<(TokenStream, Part, bool)> {
    let words = head.iter().map(|token| match token {
        TokenTree::Group(group)
            if group.delimiter() == Delimiter::Parenthesis && !group.stream().is_empty() =>
        {
            "()".to_owned()
        }
        other => other.to_string(),
    });
    Some(match &*words.collect::<Vec<_>>().join(" ") {
        "sequence" => (quote!(Series { on: true, reactive: false }), Part::Nothing, true),
        "fallback" => (quote!(Series { on: false, reactive: false }), Part::Nothing, true),
        "reactive sequence" => (quote!(Series { on: true, reactive: true }), Part::Nothing, true),
        "reactive fallback" => (quote!(Series { on: false, reactive: true }), Part::Nothing, true),
        "parallel all" => (quote!(Parallel { on: true }), Part::Nothing, true),
        "parallel any" => (quote!(Parallel { on: false }), Part::Nothing, true),
        "invert" => (quote!(Invert), Part::Nothing, false),
        "force success" => (quote!(Force(true)), Part::Nothing, false),
        "force failure" => (quote!(Force(false)), Part::Nothing, false),
        "repeat" => (quote!(Loop { on: true }), Part::Nothing, false),
        "repeat ()" => (quote!(Loop { on: true }), Part::Count, false),
        "retry ()" => (quote!(Loop { on: false }), Part::Count, false),
        "until" | "until success" => (quote!(Loop { on: false }), Part::Nothing, false),
        "timeout ()" => (quote!(Timeout), Part::Duration, false),
        _ => return None,
    })
}

fn unknown(tokens: &Tokens, word: &str, errors: &mut Errors) {
    let help = match word {
        "reactive" => "write `reactive sequence { .. }` or `reactive fallback { .. }`".to_owned(),
        "parallel" => "write `parallel all { .. }` or `parallel any { .. }`".to_owned(),
        "force" => "write `force success { .. }` or `force failure { .. }`".to_owned(),
        "repeat" | "retry" => format!("write `{word}(count) {{ .. }}`"),
        "timeout" => "write `timeout(duration) { .. }`".to_owned(),
        _ if WORDS.contains(&word) => format!("write `{word} {{ .. }}`"),
        _ => did_you_mean(word, WORDS, "an action starts with `do`, and a condition with `check`"),
    };
    errors.at(tokens.span(0), "expected a node of the tree", help);
}

fn leaf(
    word: &str,
    tokens: &Tokens,
    arrow: Option<usize>,
    errors: &mut Errors,
) -> Option<(TokenStream, Part, Vec<TokenTree>)> {
    let (place, rest) = (tokens.span(0), &tokens[1..]);
    if rest.is_empty() || arrow.is_some_and(|arrow| arrow + 2 == tokens.len()) {
        errors.at(
            tokens.span(tokens.len()),
            "expected an expression after this",
            "finish the node, and end it with `;`",
        );
        return None;
    }
    let code = match word {
        "check" => return Some((quote!(Check), Part::Condition, rest.to_vec())),
        "wait" => {
            let duration =
                rest.group(0, Delimiter::Parenthesis).filter(|_| rest.len() == 1).map(inside);
            return Some((quote!(Wait), Part::Duration, duration.unwrap_or_else(|| rest.to_vec())));
        }
        "run" => {
            let (child, value) = (local("child", place), rest.stream());
            quote_spanned!(place=> { let #child = #value; agent.perform(#child).await })
        }
        "receive" => {
            let pattern = parse_pattern(&tokens[1..arrow.unwrap_or(tokens.len())], place, errors)?;
            let then = arrow.map_or(quote!({}), |arrow| tokens[arrow + 2..].stream());
            let (received, this) = (quote_spanned!(place=> .await), Ident::new("self", place));
            quote! {
                match #this.__mailbox.recv_if(|message| match message {
                    #[allow(unused_variables)] #pattern => true,
                    #[allow(unreachable_patterns)] _ => false,
                }) #received {
                    __rt::Some(#pattern) => #then,
                    _ => fail!("another message came first"),
                }
            }
        }
        _ if signs(rest) == Some(1) => {
            quote_spanned!(place=> __rt::GoalResult(do #(#rest)*).verdict())
        }
        _ if rest.is_punct(0, "+") || rest.is_punct(0, "-") || signs(rest).is_some() => {
            quote!({ #(#rest)*; })
        }
        _ => own_brackets(rest).stream(),
    };
    Some((quote!(Action), Part::Action, list(code)))
}

/// If the tokens are a goal, how many `!` it has.
fn signs(tokens: &Tokens) -> Option<usize> {
    let name = (0..tokens.len()).take_while(|at| tokens.is_punct(*at, "!")).count();
    let end = name + 1 + usize::from(tokens.group(name + 1, Delimiter::Parenthesis).is_some());
    (name > 0 && tokens.ident(name).is_some_and(is_variable) && end == tokens.len()).then_some(name)
}

/// A node's own tokens, as they were typed, and cut short if they are long.
fn label(tokens: &Tokens) -> String {
    const LONGEST: usize = 60;
    let mut text = as_typed(tokens);
    if let Some((end, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(end.., "..");
    }
    text
}
