//! Puts the files in `page/` together as one document, which loads nothing else.

use std::hash::{BuildHasher, RandomState};

use serde::Serialize;

/// Each module after those that it imports.
const MODULES: [&str; 11] = [
    include_str!("page/dom.js"),
    include_str!("page/model.js"),
    include_str!("page/roster.js"),
    include_str!("page/behaviours.js"),
    include_str!("page/events.js"),
    include_str!("page/mind.js"),
    include_str!("page/chart.js"),
    include_str!("page/view.js"),
    include_str!("page/live.js"),
    include_str!("page/replay.js"),
    include_str!("page/main.js"),
];

pub(super) struct Page {
    pub policy: String,
    pub html: String,
}

impl Page {
    pub(super) fn live() -> Self {
        Self::new("'self'", "")
    }

    pub(super) fn saved(run: &impl Serialize) -> Self {
        let json = serde_json::to_string(run).expect("a run is text, numbers and lists");
        // A `<` can only be inside a string, and without one nothing can end the element.
        Self::new("'none'", &json.replace('<', "\\u003c"))
    }

    fn new(connect: &str, data: &str) -> Self {
        let nonce = [0, 1].map(|it| format!("{:016x}", RandomState::new().hash_one(it))).concat();
        let policy = format!(
            "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; \
             img-src data:; connect-src {connect}; base-uri 'none'; form-action 'none'; \
             require-trusted-types-for 'script'"
        );
        let html = format!(
            include_str!("page/index.html"),
            policy = policy,
            nonce = nonce,
            style = include_str!("page/style.css"),
            script = MODULES.map(without_imports).concat(),
            data = data,
        );
        Self { policy, html }
    }
}

/// The modules become one, in which each name is in scope already.
fn without_imports(module: &str) -> String {
    let mut is_import = false;
    let is_kept = |line: &&str| {
        let is_dropped = is_import || line.starts_with("import ");
        is_import = is_dropped && !line.trim_end().ends_with(';');
        !is_dropped
    };
    module.split_inclusive('\n').filter(is_kept).collect()
}
