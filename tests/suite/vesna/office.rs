//! The office of VEsNA's playground.

use agentdsl::vesna::{Map, Relation};

use super::minds::Outing;

#[test]
#[ignore = "needs the map in ../shared/vesna, beside the repository"]
fn from_every_room_every_object_is_reached_by_a_shortest_route() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/vesna/office-map.tsv");
    let map = Map::load(file).unwrap();
    let (nestings, passages): (Vec<_>, Vec<_>) =
        map.facts().partition(|it| it.relation == Relation::Ntpp);
    let (rooms, objects): (Vec<_>, Vec<_>) = nestings.into_iter().partition(|it| it.b == "office");
    assert_eq!(rooms.len() * objects.len(), 264);
    let adjoin =
        |x: &str, y: &str| passages.iter().any(|it| [(x, y), (y, x)].contains(&(it.a, it.b)));

    for room in rooms.iter().map(|it| it.a) {
        for object in &objects {
            let (mut near, mut distance) = (vec![room], 0);
            while !near.contains(&object.b) {
                near = map.regions().filter(|x| near.iter().any(|y| adjoin(x, y))).collect();
                distance += 1;
            }

            let mut outing = Outing::new(&map, room);
            assert_eq!(outing.go_to(object.a).unwrap().len(), distance + 1, "{room} to {object}");
            let trail = outing.trail();
            assert_eq!(trail[distance..], [object.b, object.a]);
            assert!(trail[..=distance].windows(2).all(|hop| adjoin(&hop[0], &hop[1])), "{trail:?}");
        }
    }
}
