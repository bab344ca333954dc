//! Maps that contradict themselves.

use agentdsl::vesna::{Map, Relation};

use super::geometry::{REGIONS, relation};

const NAMES: usize = 6;
const ANY: u8 = u8::MAX;

type Stated = (Relation, usize, usize);

fn refusal(facts: &str) -> String {
    facts.replace(';', "\n").parse::<Map>().unwrap_err().to_string()
}

#[test]
fn the_facts_to_blame_are_listed_and_no_others() {
    assert_eq!(
        refusal("relation a b; ntpp cup den; ec hall den; dc den lab; ntpp mat hall; tpp cup lab"),
        "these facts cannot all be true, so change or remove one:\n  \
         line 2: ntpp(cup, den)\n  line 4: dc(den, lab)\n  line 6: tpp(cup, lab)"
    );
    assert_eq!(
        refusal("ec hall den; po den den"),
        "this fact cannot be true, since a region is only ever `eq` to itself:\n  line 2: po(den, den)"
    );
}

#[test]
fn nesting_has_a_limit() {
    let dolls = |count| (0..count).map(|it| format!("ntpp {it} {}\n", it + 1)).collect::<String>();
    assert_eq!(dolls(100).parse::<Map>().unwrap().regions().len(), 101);
    let expected = "line 1: `0` is inside or equal to more than 100 regions, which is the limit";
    assert_eq!(refusal(&dolls(101)), expected);
    assert_eq!(refusal(&dolls(10_000)), expected);
}

fn bit(relation: Relation) -> u8 {
    1 << relation as u8
}

/// RCC-8's table of composition, as real regions show it, with a bit for each possible relation.
fn composition() -> [[u8; 8]; 8] {
    let between: Vec<Vec<_>> = REGIONS.map(|a| REGIONS.map(|b| relation(a, b)).collect()).collect();
    let mut table = [[0; 8]; 8];
    for from_a in &between {
        for (ab, from_b) in from_a.iter().zip(&between) {
            for (bc, ac) in from_b.iter().zip(from_a) {
                table[*ab as usize][*bc as usize] |= bit(*ac);
            }
        }
    }
    table
}

/// Path consistency, which decides facts such as these.
fn can_be_true(facts: &[Stated], table: &[[u8; 8]; 8]) -> bool {
    let members = |set: u8| (0..8).filter(move |it| set >> it & 1 == 1);
    let mut possible = [[ANY; NAMES]; NAMES];
    (0..NAMES).for_each(|it| possible[it][it] = bit(Relation::Eq));
    for &(relation, a, b) in facts {
        let mut inverses = table[relation as usize].iter();
        possible[a][b] &= bit(relation);
        possible[b][a] &= 1 << inverses.position(|it| it & bit(Relation::Eq) != 0).unwrap();
    }
    loop {
        let before = possible;
        for at in 0..NAMES.pow(3) {
            let (a, b, c) = (at / NAMES / NAMES, at / NAMES % NAMES, at % NAMES);
            let (first, second) = (possible[a][b], possible[b][c]);
            if first != ANY && second != ANY {
                let allowed =
                    members(first).flat_map(|x| members(second).map(move |y| table[x][y]));
                possible[a][c] &= allowed.fold(0, |all, more| all | more);
            }
        }
        if possible == before || possible.as_flattened().contains(&0) {
            return !possible.as_flattened().contains(&0);
        }
    }
}

#[test]
fn a_map_is_refused_exactly_when_it_cannot_be_true() {
    let table = composition();
    assert_eq!(table.as_flattened().iter().map(|it| it.count_ones()).sum::<u32>(), 193);

    let (mut rng, mut refused) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..3000 {
        let facts: Vec<Stated> = (0..rng.usize(3..9))
            .map(|_| (Relation::ALL[rng.usize(..8)], rng.usize(..NAMES), rng.usize(1..NAMES)))
            .map(|(relation, a, offset)| (relation, a, (a + offset) % NAMES))
            .collect();
        match Map::from_facts(facts.iter().map(|&(it, a, b)| (it, a.to_string(), b.to_string()))) {
            Ok(_) => assert!(can_be_true(&facts, &table), "{facts:?}"),
            Err(error) => {
                let blamed: Vec<_> = error.lines().iter().map(|line| facts[line - 1]).collect();
                assert!(!can_be_true(&blamed, &table), "{error}");
                refused += 1;
            }
        }
    }
    assert!((500..2500).contains(&refused), "{refused} is too lopsided to show much");
}
