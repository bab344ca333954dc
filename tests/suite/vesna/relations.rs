//! What the library's rules derive from a map.

use agentdsl::prelude::*;
use agentdsl::vesna::{Map, Relation};

use super::geometry::{REGIONS, relation};
use super::minds::rover::belief::{self, Inside, SameRegion};
use super::minds::{Outing, Rover, map};

fn believed(rover: &Rover, a: &str, b: &str) -> Vec<Relation> {
    let holds = |relation: &Relation| {
        let (a, b) = (a.to_owned(), b.to_owned());
        match relation {
            Relation::Dc => rover.believes(&belief::Dc(a, b)),
            Relation::Ec => rover.believes(&belief::Ec(a, b)),
            Relation::Po => rover.believes(&belief::Po(a, b)),
            Relation::Eq => rover.believes(&belief::Eq(a, b)),
            Relation::Tpp => rover.believes(&belief::Tpp(a, b)),
            Relation::Ntpp => rover.believes(&belief::Ntpp(a, b)),
            Relation::Tppi => rover.believes(&belief::Tppi(a, b)),
            Relation::Ntppi => rover.believes(&belief::Ntppi(a, b)),
        }
    };
    Relation::ALL.into_iter().filter(holds).collect()
}

#[test]
fn relations_are_symmetric_or_inverse_and_pass_through_containment() {
    let facts = "ec hall den; po den door; dc hall lab; eq den study; eq office study;
        tpp desk den; ntppi desk pen; tpp drawer desk; ntpp mat hall; tpp lamp den; tpp hall house";
    let Outing { sim, rover, .. } = Outing::new(&map(facts), "hall");
    let rover = sim.peek(&rover);
    for fact in map("ec den hall; po door den; dc lab hall; eq office den; tppi den desk;
        ntpp pen desk; ntpp pen den; ntppi office pen; ntpp mat house; ec hall office;
        po study door; tpp desk study; dc lab mat; dc mat den; dc drawer mat")
    .facts()
    {
        assert_eq!(believed(&rover, fact.a, fact.b), [fact.relation], "{fact}");
    }
    // It may or may not touch the wall.
    assert_eq!(believed(&rover, "drawer", "den"), []);
    assert!(rover.believes(&Inside("drawer".into(), "office".into())));
    assert!(!rover.believes(&Inside("den".into(), "office".into())));
    assert!(rover.believes(&SameRegion("lamp".into(), "desk".into())));
    assert!(!rover.believes(&SameRegion("lamp".into(), "pen".into())));
}

#[test]
fn all_that_is_derived_about_real_regions_is_true_of_them() {
    let (mut rng, mut derived) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..100 {
        let mut regions: Vec<_> =
            (0..6).map(|_| rng.u8(REGIONS) & rng.u8(REGIONS) | 1 << rng.u8(..7)).collect();
        regions.extend([regions[0], regions[0] | regions[1], regions[1] | regions[2]]);
        let pairs = || (0..regions.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let truth = |(a, b): (usize, usize)| {
            (relation(regions[a], regions[b]), a.to_string(), b.to_string())
        };
        let stated: Vec<_> = pairs().filter(|pair| *pair == (1, 0) || rng.bool()).collect();

        let map = Map::from_facts(stated.iter().copied().map(truth)).unwrap();
        let Outing { sim, rover, .. } = Outing::new(&map, "0");
        for pair in pairs() {
            let (relation, a, b) = truth(pair);
            let believed = believed(&sim.peek(&rover), &a, &b);
            if stated.contains(&pair) || !believed.is_empty() {
                assert_eq!(believed, [relation], "{pair:?} of {regions:?}");
                derived += usize::from(!stated.contains(&pair));
            }
        }
    }
    assert!(derived > 100, "only {derived}");
}
