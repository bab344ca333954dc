//! Maps as people type them and spreadsheets save them.

use agentdsl::vesna::Map;

fn load(contents: impl AsRef<[u8]>) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("map.tsv");
    std::fs::write(&file, contents).unwrap();
    match Map::load(&file) {
        Ok(map) => Ok(map.facts().map(|fact| fact.to_string()).collect::<Vec<_>>().join(" ")),
        Err(error) => Err(error.to_string().replace(file.to_str().unwrap(), "FILE")),
    }
}

const CLEAN: &str = "relation\ta\tb\nec\thall\tcafé\nntpp\ttea urn\tcafé\n";

#[test]
fn every_way_of_saving_a_table_gives_the_same_map() {
    let utf16 = |order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(order).collect()
    };
    let texts = [
        CLEAN,
        CLEAN.trim_end(),
        &CLEAN.replace('\n', "\r"),
        &format!("\u{feff}{}", CLEAN.replace('\t', ",").replace('\n', "\r\n")),
        &format!("sep=;\n{}", CLEAN.replace('\t', ";").replace('\n', ";;\n;;;;\n")),
        &format!("Our office, floor 2\n\n{CLEAN}\n\n# The end\nrelation\ta\tb\n"),
        "\"relation\",\"a\",\"b\"\n\"ec\",\"hall\",\"café\"\n\"ntpp\", \"tea urn\", \"café\"\n",
        "Relation , A , B\nEC, hall\u{a0}, café\n Ntpp ,tea urn,café",
        "id,b,note,a,relation\n1,café,\"two\nlines\",hall,ec\n2,café,,tea urn,ntpp\n",
        "\t\t\t\n\trelation\ta\tb\n\tec\thall\tcafé\n\tntpp\ttea urn\tcafé\n",
        "relation  a          b\nec        hall       café # open\nntpp      \"tea urn\"  café\n",
        "#,relation,a,b\n1,ec,hall,café\n# later, perhaps, po\n2,ntpp,tea urn,café\n",
        "# relation a b\nec hall café\n# ec hall yard\nntpp \"tea urn\" café\n",
        "ec|hall|café\nntpp|tea urn|café\n",
    ];
    let files = texts.map(|text| text.as_bytes().to_vec());
    for file in files.into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        let expected = Ok("ec(hall, café) ntpp(tea urn, café)");
        assert_eq!(load(&file).as_deref(), expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    for (rows, expected) in [
        ("\n\nnttp,cup,den", "line 5: `nttp` is not a relation: write one of dc, ec, po, eq, tpp,"),
        (
            "ec,den",
            "line 3: expected a relation and two regions, with ',' between them, not `ec,den`",
        ),
        ("ec,,den", "line 3: expected a relation and two regions"),
        ("ec\tden\tlab", "line 3: expected a relation and two regions, with ','"),
        (
            "ec,den,lab, east",
            "line 3: `east` is in no column: if it is part of a name, put that in",
        ),
        ("ec,den,\"lab\nec,lab,yard", "line 3: a quotation mark opens here, and is not closed"),
        ("# see,\"plan\nec,lab,yard", "line 3: a quotation mark opens here"),
        ("ec,Den,lab", "line 3: `Den` differs only in case from `den` on line 2"),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let why = load(format!("relation,a,b\nec,hall,den\n{rows}\n").replace('\n', ending));
            let why = why.unwrap_err();
            assert!(why.starts_with(&format!("FILE: {expected}")), "{why}");
        }
    }
}

#[test]
fn a_file_that_is_no_map_is_refused() {
    for (contents, expected) in [
        (&b""[..], "the map has no facts"),
        (b"relation,a,b\n", "the map has no facts"),
        (
            b"kind,from,to\nec,a,b",
            "line 1: expected the columns `relation`, `a` and `b`, not `kind,from,to`",
        ),
        (b"ce,hall,den\nec,den,lab", "line 1: expected the columns"),
        (b"relation,a,b,note\nec,a,b,\"odd\nec,b,c,\n", "line 2: a quotation mark opens here"),
        (b"relation,a,b\nec,hall,caf\xe9", "line 2: this is not UTF-8: save it as \"CSV UTF-8\""),
        (b"a,relation,b\n#12,ec,hall", "line 2: this has a fact, but starts with `#`"),
        (b"PK\x03\x04\x14\0\0\0", "line 1: this is not UTF-8"),
        (&vec![b'\n'; (64 << 20) + 1], "a map may be at most 64 MiB"),
    ] {
        let why = load(contents).unwrap_err();
        assert!(why.starts_with(&format!("FILE: {expected}")), "{why}");
    }
    assert!(Map::load("no such map").unwrap_err().to_string().starts_with("no such map: "));
}
