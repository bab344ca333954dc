//! Boxes, text and arrows, in the page's own colours. It decides no layout.
//!
//! Nothing has an `id`, so any number of pictures can share a page.

use super::html::escape;

/// The height of a box.
pub(crate) const BOX: usize = 26;

#[derive(Default)]
pub(crate) struct Picture {
    /// Path data, for what is drawn faintly, drawn in full, and filled.
    guides: String,
    lines: String,
    solids: String,
    boxes: String,
    texts: String,
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Square,
    Round,
    /// Round, with two borders.
    Double,
    /// Square, and with no fill.
    Hollow,
}

/// Where an arrow points.
#[derive(Clone, Copy)]
pub(crate) enum Heading {
    Left,
    Right,
    Down,
}

/// The width of a box around `text`. Scripts from Hangul on may take two cells a character.
pub(crate) fn width(text: &str) -> usize {
    24 + text.chars().map(|it| if it < '\u{1100}' { 8 } else { 16 }).sum::<usize>()
}

impl Picture {
    pub(crate) fn guide(&mut self, path: &str) {
        self.guides += path;
    }

    /// A path that ends at `(x, y)`, and its head.
    pub(crate) fn arrow(&mut self, path: &str, (x, y): (usize, usize), heading: Heading) {
        let head = match heading {
            Heading::Left => "l8-4v8",
            Heading::Right => "l-8-4v8",
            Heading::Down => "l-4-8h8",
        };
        self.lines += &format!("{path} {x} {y}");
        self.solids += &format!("M{x} {y}{head}z");
    }

    pub(crate) fn dot(&mut self, (x, y): (usize, usize)) {
        self.solids += &format!("M{x} {y}m-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0");
    }

    /// Centred on `(x, y)`.
    pub(crate) fn text(&mut self, (x, y): (usize, usize), text: &str) {
        self.texts += &format!(r#"<text x="{x}" y="{}">{}</text>"#, y + 4, escape(text));
    }

    /// A box whose left side has its middle at `(x, y)`.
    pub(crate) fn node(&mut self, (x, y): (usize, usize), width: usize, shape: Shape, text: &str) {
        let mut rectangle = |inset: usize, style: &str| {
            let (x, y) = (x + inset, y + inset - BOX / 2);
            let (width, height) = (width - 2 * inset, BOX - 2 * inset);
            self.boxes +=
                &format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" {style}/>"#);
        };
        match shape {
            Shape::Square => rectangle(0, r#"rx="3""#),
            Shape::Hollow => rectangle(0, r#"rx="3" fill="none""#),
            Shape::Round | Shape::Double => rectangle(0, r#"rx="13""#),
        }
        if let Shape::Double = shape {
            rectangle(3, r#"rx="10" fill="none""#);
        }
        self.text((x + width / 2, y), text);
    }

    pub(crate) fn finish(self, width: usize, height: usize) -> String {
        let Self { guides, lines, solids, boxes, texts } = self;
        format!(
            "<svg width=\"{width}\" height=\"{height}\" viewBox=\"-.5 -.5 {width} {height}\" \
             fill=\"currentColor\" text-anchor=\"middle\" \
             style=\"display:block;margin-bottom:1em;font:13px var(--font-family-code,monospace)\">\
             <g stroke=\"currentColor\" fill-opacity=\".1\">\
             <path fill=\"none\" opacity=\".45\" d=\"{guides}\"/><path fill=\"none\" d=\"{lines}\"/>\
             {boxes}</g><path d=\"{solids}\"/>{texts}</svg>"
        )
    }
}
