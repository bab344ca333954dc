//! A state machine's graph and a tree's outline, as Mermaid and as pictures.

use proc_macro2::TokenStream;
use quote::quote;

use super::Printer;
use crate::behaviour::ast::{Kind, State};
use crate::behaviour::tree::{Node, Part};
use crate::diagram::html::{code, row, table};
use crate::diagram::mermaid::label;
use crate::diagram::svg::{BOX, Heading, Picture, Shape, width};
use crate::diagram::{constant, figure};
use crate::tokens::{as_typed, list, text};

impl Printer<'_> {
    /// `inherent` with the picture as its docs, which leaves the struct's own alone, and `Diagram`.
    pub(super) fn with_diagram(&self, inherent: TokenStream) -> TokenStream {
        let (mermaid, docs) = match self.behaviour.kind {
            Kind::Fsm => graph(&self.behaviour.states),
            Kind::Tree => outline(&self.behaviour.nodes),
            _ => return inherent,
        };
        let (name, constant) = (&self.behaviour.name, constant(&mermaid));
        quote!(#docs #inherent impl __rt::Diagram for #name { #constant })
    }
}

/// The states stand in a column. Moves down curve to the right of it, and moves up to the left.
fn graph(declared: &[State]) -> (String, TokenStream) {
    let mut states: Vec<_> = declared.iter().collect();
    if let Some(initial) = states.iter().position(|state| state.initial.is_some()) {
        states[..=initial].rotate_right(1);
    }
    let (mut mermaid, mut names, mut titles) = ("stateDiagram-v2\n".to_owned(), vec![], vec![]);
    for (at, state) in states.iter().enumerate() {
        names.push(text(&state.name));
        titles.push(title(state));
        mermaid += &format!("    state \"{}\" as s{at}\n", label(&titles[at]));
    }
    mermaid += "    [*] --> s0\n";

    let (y, bulge) = (|at| 48 + at * 54, |rows: usize| 28 + (rows * 900).isqrt());
    let (left, wide) = (bulge(states.len()) * 3 / 4, titles.iter().map(|it| width(it)).max());
    let (wide, mut picture, mut rows) = (wide.unwrap_or(0), Picture::default(), String::new());
    let (middle, right) = (left + wide / 2, left + wide);
    picture.dot((middle, 6));
    picture.arrow(&format!("M{middle} 6"), (middle, y(0) - BOX / 2), Heading::Down);
    for (from, state) in states.iter().enumerate() {
        let mut moves = Vec::new();
        for name in state.moves.iter().map(text) {
            let Some(to) = names.iter().position(|it| *it == name) else { continue };
            mermaid += &format!("    s{from} --> s{to}\n");
            moves.push(code(&name));
            let reach = bulge(from.abs_diff(to));
            let (x, far, start, end, heading) = if to == from + 1 {
                (middle, middle, y(from) + BOX / 2, y(to) - BOX / 2, Heading::Down)
            } else if to < from {
                (left, left.saturating_sub(reach), y(from) - 6, y(to) + 6, Heading::Right)
            } else {
                (right, right + reach, y(from) + 6, y(to) - 6, Heading::Left)
            };
            picture.arrow(&format!("M{x} {start}C{far} {start} {far} {end}"), (x, end), heading);
        }
        if state.is_final {
            mermaid += &format!("    s{from} --> [*]\n");
        }
        let shape = if state.is_final { Shape::Double } else { Shape::Square };
        picture.node((left, y(from)), wide, shape, &titles[from]);
        let moves = if state.is_final { "None: it is final".to_owned() } else { moves.join(", ") };
        rows += &row(&[&code(&titles[from]), &moves]);
    }
    let html =
        picture.finish(right + left, y(states.len()) - 38) + &table(&["State", "Moves"], &rows);
    (mermaid, figure("The states and their moves, starting at the dot.", &html))
}

/// The name, and the types of the data.
fn title(State { name, data, .. }: &State) -> String {
    let types: Vec<_> = data.iter().map(|(_, ty)| as_typed(&list(ty))).collect();
    if types.is_empty() { text(name) } else { format!("{}({})", text(name), types.join(", ")) }
}

/// Each node has a row, indented under its parent.
fn outline(nodes: &[Node]) -> (String, TokenStream) {
    let (mut mermaid, mut picture, mut widest) =
        ("flowchart TD\n".to_owned(), Picture::default(), 0);
    let y = |at| 14 + at * 34;
    // Each ancestor of the node in hand, and how many of its children have been drawn.
    let mut ancestors: Vec<(usize, usize)> = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        ancestors.retain(|(ancestor, _)| nodes[*ancestor].end > at);
        let (open, close, shape) = match node.role {
            _ if node.end > at + 1 => ("{{", "}}", Shape::Hollow),
            Part::Condition => ("([", "])", Shape::Round),
            _ => ("[", "]", Shape::Square),
        };
        mermaid += &format!("    n{at}{open}\"{}\"{close}\n", label(&node.label));
        let (x, wide) = (1 + ancestors.len() * 32, width(&node.label));
        picture.node((x, y(at)), wide, shape, &node.label);
        widest = widest.max(x + wide);
        if let Some((parent, children)) = ancestors.last_mut() {
            *children += 1;
            // Mermaid may move siblings about, so their edges say which comes first.
            let is_alone = *children == 1 && node.end == nodes[*parent].end;
            let order = if is_alone { String::new() } else { format!("|{children}|") };
            mermaid += &format!("    n{parent} -->{order} n{at}\n");
            picture.guide(&format!("M{} {}V{}H{x}", x - 18, y(*parent) + BOX / 2, y(at)));
        }
        ancestors.push((at, 0));
    }
    let html = picture.finish(widest + 1, nodes.len() * 34);
    (mermaid, figure("The tree, with each node's children in order below it.", &html))
}
