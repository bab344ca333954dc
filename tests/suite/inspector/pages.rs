//! The live page and the saved one, as a user drives them.

use agentdsl::inspector::{Inspector, Recording};
use agentdsl::prelude::*;

use super::agents::{Clerk, Fetch, MARKUP, Note, Porter, Ticker, clerk, open_sale};
use super::browser::Browser;

fn assert_markup_is_text(page: &mut Browser) {
    page.shows("#beliefs .relation:first-child .fact", &[&format!("note({MARKUP:?})")]);
    page.shows("h1", &[MARKUP]);
    let harm = "[window.ran ?? 0, document.images.length, document.scripts.length]";
    assert_eq!(page.evaluate(harm), serde_json::json!([0, 0, 2]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs Chromium"]
async fn one_agent_in_ten_thousand_is_found_watched_and_stopped() {
    let system = System::new();
    system.on_report(drop);
    let spawn = |n| system.spawn(format!("clerk-{n}"), Clerk::new()).unwrap();
    let clerks = Vec::from_iter((0..10_000).map(spawn));
    let inspector = Inspector::serve(&system).unwrap();
    let mut page = Browser::open(&inspector.url());
    page.shows("#count", &["10,000 agents"]);
    assert!(page.evaluate("document.querySelectorAll('*').length").as_u64().unwrap() < 1000);

    page.type_in("#search", "9876");
    page.shows(".agent .name", &["clerk-9876"]);
    page.click(".agent", "clerk-9876");
    page.shows("#beliefs .fact", &["coins(3)", "rich"]);
    clerks[9876].send(Fetch(2)).unwrap();
    page.shows("#beliefs .fact", &["coins(1)"]);
    page.shows("#lanes .lane", &["outside", "clerk-9876"]);
    page.shows("#history .words", &["Fetch(2)"]);

    page.click("#beliefs button", "coins(1)");
    page.shows("#why .what > b", &["clerk-9876", "clerk-9876", "clerk-9876", "outside"]);
    clerks[9876].send(Fetch(5)).unwrap();
    page.shows("#unplanned .rejection code", &["n >= price"]);
    page.shows(".agent .bad", &["1"]);

    page.click("button", "Stop agent");
    page.shows(".agent.ended .name", &["clerk-9876"]);
    assert_eq!(system.population(), 9999);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs Chromium"]
async fn markup_in_a_belief_or_a_name_is_shown_as_text() {
    let system = System::new();
    let inspector = Inspector::serve(&system).unwrap();
    system.spawn(MARKUP, Clerk::new()).unwrap().send(Note(MARKUP.into())).unwrap();
    let mut page = Browser::open(&inspector.url());
    page.click(".agent", "script");
    assert_markup_is_text(&mut page);
}

#[test]
#[ignore = "needs Chromium"]
fn a_simulation_is_stepped_resumed_and_paused() {
    let mut sim = Sim::new(0);
    sim.spawn("porter", Porter::new()).unwrap();
    sim.spawn("ticker", Ticker::new()).unwrap();
    open_sale(&sim);
    sim.run_for(Duration::ZERO).unwrap();
    let inspector = Inspector::serve(&sim).unwrap();
    let mut page = Browser::open(&inspector.url());
    std::thread::spawn(move || sim.run_for(minutes(30)));

    page.click(".agent", "ticker");
    page.shows("#status, #clock, #beliefs .fact", &["paused", "0.000 s", "count(0)"]);
    for n in 1..=2 {
        page.click("#step", "");
        let (time, count) = (format!("{n}.000 s"), format!("count({n})"));
        page.shows("#status, #clock, #beliefs .fact", &["paused", &time, &count]);
    }
    page.click(".agent", "ann");
    page.shows(
        "#enactments .fact",
        &["id = 7", "item = \"tea\"", "price", "paid", "quote from stall"],
    );
    page.click(".agent", "porter");
    page.shows("#behaviours .state.lit", &["Open"]);
    page.shows("#behaviours .node .lit", &["sequence", "do agent.sleep(hours(2)).await"]);

    page.click("#behaviours button", "Stop");
    page.click("#resume", "Resume");
    page.shows("#status, #behaviours .state", &["running"]);
    page.click("#resume", "Pause");
    page.shows("#status", &["paused"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_saved_run_has_the_same_views_at_each_moment() {
    let mut sim = Sim::new(0);
    let clerk = sim.spawn(MARKUP, Clerk::new()).unwrap();
    let recording = Recording::start(&sim);
    clerk.send(Note(MARKUP.into())).unwrap();
    sim.block_on(clerk.achieve(clerk::goal::Errand { to: 4 })).unwrap().unwrap();
    sim.spawn("latecomer", Ticker::new()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.html");
    recording.save(&file).unwrap();

    let mut page = Browser::open(&format!("file://{}", file.display()));
    page.shows("#count, #clock", &["3:00:00.000", "2 agents"]);
    page.click(".agent", "script");
    assert_markup_is_text(&mut page);
    page.shows("#goals .fact, .danger", &[]);

    page.click("#back", "");
    page.click("#back", "");
    page.shows("#count, #clock", &["2:00:00.000", "1 agent"]);
    page.shows("#goals .fact", &["errand(4)", "walk(4)", "rest"]);
    page.evaluate("slider.value = 0; slider.dispatchEvent(new Event('input'))");
    page.shows("#beliefs .fact, #history .words", &["coins(3)", "rich"]);
    page.click("#play", "");
    page.shows("#clock, #play", &["3:00:00.000", "Play"]);
}
