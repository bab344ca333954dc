//! Which way `go_to` takes.

use std::array::from_fn;

use agentdsl::vesna::{Map, Relation};

use super::minds::{Outing, map};

fn route(facts: &str, from: &str, to: &str) -> String {
    Outing::new(&map(facts), from).go_to(to).map_or_else(|why| why, |places| places.join(" "))
}

const HOUSE: &str = "ntpp hall house; ntpp den house; ntpp lab house; ntpp vault house;
    po hall door; po door den; ec den lab; ntpp safe vault;
    ntpp desk lab; ntpp drawer desk; tppi lab stool; ntpp mat hall";

#[test]
fn a_route_goes_all_the_way_and_no_further() {
    for (from, to, expected) in [
        ("hall", "drawer", "door den lab desk drawer"),
        ("drawer", "mat", "den door hall mat"),
        ("drawer", "stool", "stool"),
        ("drawer", "lab", "lab"),
        ("hall", "door", "door"),
        ("door", "den", "den"),
        ("desk", "desk", ""),
        ("desk", "house", ""),
    ] {
        assert_eq!(route(HOUSE, from, to), expected, "from {from} to {to}");
    }
}

#[test]
fn an_unknown_or_unreachable_target_is_named() {
    assert_eq!(route(HOUSE, "hall", "attic"), "`attic` is not on the map");
    for (from, to) in [("hall", "vault"), ("hall", "safe"), ("safe", "hall")] {
        let expected = format!("`{to}` cannot be reached from `{from}`: no chain of");
        assert!(route(HOUSE, from, to).starts_with(&expected), "{}", route(HOUSE, from, to));
    }
    assert!(route("dc earth moon", "earth", "moon").contains("cannot be reached"));
    assert_eq!(map(HOUSE).start_at("attic").unwrap_err().to_string(), "`attic` is not on the map");
}

#[test]
fn a_building_is_no_short_cut_between_its_rooms_even_if_it_touches_something() {
    let facts = format!("{HOUSE}; ec house garden; ec cup saucer; ntpp cup lab; ntpp saucer lab");
    assert_eq!(route(&facts, "hall", "lab"), "door den lab");
    assert_eq!(route(&facts, "hall", "cup"), "door den lab cup");
    assert_eq!(route(&facts, "cup", "hall"), "den door hall");
    assert_eq!(route(&facts, "garden", "den"), "house den");
}

#[test]
fn a_region_that_only_groups_others_is_reached_at_its_nearest_part() {
    let facts = "ec a b; ec b c; ec c d; ntpp d wing; tpp c wing";
    assert_eq!(route(facts, "a", "wing"), "b c");
}

#[test]
fn a_room_with_no_doors_can_be_crossed_by_a_body_that_starts_in_it() {
    let mut outing = Outing::new(&map("ntpp bed cell; ntpp sink cell"), "cell");
    for target in ["bed", "sink", "cell"] {
        assert_eq!(outing.go_to(target).unwrap(), [target]);
    }
}

#[test]
fn equal_regions_share_their_doors_and_contents() {
    let facts = "ec hall kitchen; eq cucina kitchen; ntpp oven cucina";
    assert_eq!(route(facts, "hall", "oven"), "kitchen cucina oven");
    assert_eq!(route(facts, "oven", "hall"), "hall");
}

#[test]
fn routes_are_as_short_as_floyd_and_warshall_find() {
    const ROOMS: usize = 12;
    const FAR: usize = 1000;
    let pairs = || (0..ROOMS).flat_map(|a| (0..ROOMS).map(move |b| (a, b)));
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut far: [[usize; ROOMS]; ROOMS] =
            from_fn(|a| from_fn(|b| if a == b { 0 } else { FAR }));
        let in_world = |room: usize| (Relation::Ntpp, room.to_string(), "world".to_owned());
        let mut facts: Vec<_> = (0..ROOMS).map(in_world).collect();
        for (a, b) in pairs().filter(|(a, b)| a < b && rng.u8(..5) == 0) {
            (far[a][b], far[b][a]) = (1, 1);
            facts.push(([Relation::Ec, Relation::Po][b % 2], a.to_string(), b.to_string()));
        }
        for via in 0..ROOMS {
            for (a, b) in pairs() {
                far[a][b] = far[a][b].min(far[a][via] + far[via][b]);
            }
        }

        let map = Map::from_facts(facts).unwrap();
        for (from, to) in pairs() {
            let walked = Outing::new(&map, &from.to_string()).go_to(&to.to_string());
            assert_eq!(walked.as_ref().map_or(FAR, Vec::len), far[from][to], "seed {seed}");
            if let Ok(places) = walked {
                let end =
                    places.iter().map(|it| it.parse().unwrap()).fold(from, |here, next: usize| {
                        assert_eq!(far[here][next], 1, "seed {seed}");
                        next
                    });
                assert_eq!(end, to);
            }
        }
    }
}

#[test]
fn ten_thousand_rooms_in_a_row_are_walked_from_end_to_end() {
    let row = (1..10_000).map(|room| format!("ec {} {room}; ntpp {room} world;", room - 1));
    let walked = Outing::new(&map(&row.collect::<String>()), "0").go_to("9999").unwrap();
    assert!(walked.into_iter().eq((1..10_000).map(|room| room.to_string())));
}
