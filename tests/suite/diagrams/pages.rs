//! What `cargo doc` makes of the diagrams.

use std::fs;
use std::path::Path;

use crate::package::Package;

#[test]
#[ignore = "builds the library again, in a package of its own"]
fn rustdoc_shows_each_diagram_with_its_text_intact_and_no_warning() {
    let source = format!("#![deny(warnings)]\n{}\nfn main() {{}}", include_str!("awkward.rs"));
    Package::new("drawn", &source).cargo("doc --no-deps");
    let pages = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages/doc/drawn");
    let expected: [(_, &[_]); 4] = [
        (
            "struct.Écho.html",
            &[
                r#"words&#91;0] == "&#60;script&#62;alert(1)&#60;/script&#62;"</code>"#,
                "&#91;Missing] &#91;a](b) `code` | #35; &#38;amp; *bold* _it_ https://example.com",
                "one  ``` assert!(false); ```      &#60;/div&#62; &#60;!--",
                "<tr><td><code>+!end(_)</code></td><td><code>!待つ</code></td></tr>",
            ],
        ),
        (
            "struct.Keywords.html",
            &[
                ">Note(Vec&#60;&#91;u8; 1]&#62;)</text>",
                "<td><code>Größe</code></td><td><code>End</code>, <code>Größe</code></td>",
            ],
        ),
        (
            "struct.Operators.html",
            &[r#"&#60;/text&#62;&#60;/svg&#62; ``` &#91;x] 日本語")</text>"#],
        ),
        (
            "reserved/index.html",
            &[
                "<p>Has Mermaid’s keywords for names.</p>",
                ">Käufer</text>",
                ">activate</text>",
                "<code>out 値</code>",
            ],
        ),
    ];
    for (page, parts) in expected {
        let html = fs::read_to_string(pages.join(page)).unwrap();
        for part in parts {
            assert!(html.contains(part), "{page} lacks {part}");
        }
        assert!(!html.contains("rust-example-rendered"), "{page} has a doctest");
    }
}
