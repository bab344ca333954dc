//! Our scene, in a real Godot.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use agentdsl::prelude::*;
use agentdsl::vesna::{Body, BodyError, Direction, Map, RemoteBody};
use tempfile::TempDir;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::minds::{Rover, cause, go_to};
use super::rig::{Mind, closed_port, soon};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Godot {
    process: Child,
    printed: UnboundedReceiver<String>,
    _home: TempDir,
}

impl Godot {
    fn start(address: SocketAddr, speed: u32) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut process = Command::new("godot3-server")
            .args(["--path", &format!("{ROOT}/godot")])
            .args([format!("--port={}", address.port()), format!("--speed={speed}")])
            .env("HOME", home.path())
            .stdout(Stdio::piped())
            .spawn()
            .expect("godot3-server should be installed: run .ci/godot");
        let (print, printed) = unbounded_channel();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut positions = lines.filter(|line| line.contains(" x="));
        std::thread::spawn(move || positions.try_for_each(|line| print.send(line)));
        Self { process, printed, _home: home }
    }

    async fn expect(&mut self, lines: &[&str]) {
        for line in lines {
            assert_eq!(soon(self.printed.recv()).await.expect("Godot has ended"), *line);
        }
    }
}

impl Drop for Godot {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

const TO_THE_COFFEE: [&str; 5] = [
    "arrived at x=0.0 z=0.0",
    "arrived at x=6.0 z=0.0",
    "arrived at x=9.0 z=0.0",
    "arrived at x=10.0 z=1.5",
    "arrived at x=10.5 z=1.5",
];

#[tokio::test]
#[ignore = "needs godot3-server"]
async fn an_agent_crosses_the_studio_and_can_reach_every_place_in_it() {
    let (address, system) = (closed_port().1, System::new());
    let map = Map::load(format!("{ROOT}/examples/office.tsv")).unwrap();
    let body = Body::from(system.spawn("body", RemoteBody::new(address.into())).unwrap());
    let rover = system.spawn("ann", Rover::new(map.start_at("lobby").unwrap(), body)).unwrap();
    let journey = rover.achieve(go_to("coffee_machine"));

    let mut godot = Godot::start(address, 300);
    soon(journey).await.unwrap();
    godot.expect(&TO_THE_COFFEE).await;
    for place in map.regions() {
        soon(rover.achieve(go_to(place))).await.unwrap();
    }
    system.shutdown().await;
}

#[tokio::test]
#[ignore = "needs godot3-server"]
async fn every_action_has_its_effect() {
    let address = closed_port().1;
    let (mut godot, mind) =
        (Godot::start(address, 300), Mind::new(RemoteBody::new(address.into())));
    let body = &mind.body;
    let actions: [(&dyn Fn() -> Handle<()>, &str); 9] = [
        (&|| body.step(), "arrived at x=-9.0 z=-1.0"),
        (&|| body.rotate(Direction::Right), "facing x=1.0 z=0.0"),
        (&|| body.step_by(2.5), "arrived at x=-6.5 z=-1.0"),
        (&|| body.walk_to("kitchen"), "arrived at x=9.0 z=0.0"),
        (&|| body.look_at("terrace"), "facing x=0.0 z=-1.0"),
        (&|| body.grab("cup"), "grab cup at x=10.5 z=1.0"),
        (&|| body.walk_to("library"), "arrived at x=-3.0 z=-5.0"),
        (&|| body.release("cup"), "release cup at x=-3.0 z=-5.0"),
        (&|| body.jump(), "jumped at x=-3.0 z=-5.0"),
    ];
    for (act, effect) in actions {
        soon(act()).await.unwrap();
        godot.expect(&[effect]).await;
    }

    let noticed = mind.noticed().await;
    let id = noticed.iter().find_map(|it| it.strip_prefix("sight(counter, ")?.strip_suffix(')'));
    let id = id.expect("it should have seen the counter").parse().unwrap();
    soon(body.walk_to(("counter", id))).await.unwrap();
    godot.expect(&["arrived at x=10.0 z=1.5"]).await;
    for target in [body.walk_to("moon"), body.walk_to(("cup", id))] {
        assert!(cause(soon(target).await.unwrap_err()).ends_with("`failed`: unknown_target"));
    }
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs godot3-server"]
async fn the_body_outlives_a_restart_of_godot() {
    let address = closed_port().1;
    let (mut stuck, mind) = (Godot::start(address, 0), Mind::new(RemoteBody::new(address.into())));
    soon(mind.body.jump()).await.unwrap();
    stuck.expect(&["jumped at x=-9.0 z=0.0"]).await;
    let walk = mind.body.walk_to("gallery");
    mind.body.look_at("gallery");
    stuck.expect(&["facing x=1.0 z=0.0"]).await;
    drop(stuck);
    let failure = soon(walk).await.unwrap_err();
    assert!(matches!(failure.cause().downcast_ref(), Some(BodyError::LinkLost(_))), "{failure}");

    let mut godot = Godot::start(address, 300);
    soon(mind.body.walk_to("workshop")).await.unwrap();
    godot.expect(&["arrived at x=3.0 z=-5.0"]).await;
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs godot3-server"]
async fn the_example_drives_the_body_and_its_exit_code_says_whether_it_arrived() {
    let address = closed_port().1;
    let mut godot = Godot::start(address, 300);
    let office = |target| {
        let command = format!(
            "run --quiet --all-features --example office -- \
             --body ws://{address} --map examples/office.tsv --from lobby --to {target}"
        );
        let output = Command::new(env!("CARGO")).args(command.split(' ')).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(office("moon"), (Some(1), "error: `moon` is not on the map\n".into()));
    assert_eq!(office("coffee_machine"), (Some(0), String::new()));
    godot.expect(&TO_THE_COFFEE).await;
}
