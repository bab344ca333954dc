//! Names and code that mean something in Mermaid, Markdown or HTML.

use agentdsl::{agent, behaviour, protocol};

agent! {
    /// Compares what it hears.
    pub struct Écho;
    belief heard(String);
    pub goal end(words: Vec<String>) -> Option<u8>;
    goal 待つ;

    +!end(words) if words.len() < 2 || words[0] == "<script>alert(1)</script>" => None,
    +!end(_) => { !待つ; Some(1) }
    +!待つ => {}
    +heard("[Missing] [a](b) `code` | #35; &amp; *bold* _it_ https://example.com") => {}
    +heard("%%{init: {'theme': 'dark'}}%% $$x$$ fa:fa-car style a:#f; direction TB \\n") => {}
    +heard("one

```
assert!(false);
```

    </div> <!--") => {}
    - heard(_) => {}
}

behaviour! {
    /// Has Mermaid's keywords for states.
    pub fsm Keywords;
    final End => {}
    initial State -> Note => Note(vec![[1]]),
    Note(rows: Vec<[u8; 1]>) -> Größe | State => if rows.is_empty() { State } else { Größe },
    Größe -> End | Größe => if agent.rng().bool() { End } else { Größe },
}

behaviour! {
    /// Has operators in its leaves.
    pub tree Operators { text: String }
    fallback {
        check self.text == "\"]) --> end" || self.text.len() < 3;
        do self.text.push_str("</text></svg> ``` [x] 日本語");
    }
}

protocol! {
    /// Has Mermaid's keywords for names.
    pub Reserved {
        roles end, participant, Käufer
        parameters out note key, out alt, out 値
        end -> participant, Käufer: over[out note]
        participant -> participant: activate[in note, out alt]
        Käufer -> end: par[in note, out 値]
    }
}
