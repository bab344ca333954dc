//! Runs one test on each driver.

use std::fmt::Display;
use std::future::IntoFuture;
use std::sync::{Arc, Mutex};

use agentdsl::prelude::*;
use agentdsl::{Config, Report, Reserved, SpawnError, Spawnable};
use tokio::runtime::{Builder, Runtime};

pub enum World {
    Sim(Sim, usize),
    Tokio(System, Arc<Mutex<Vec<Report>>>, Runtime),
}

/// On `Sim`, and on `System` with Tokio's clock paused. Both keep exact time.
pub fn on_both(test: impl Fn(&mut World)) {
    on_both_with(&Config::default(), test);
}

pub fn on_both_with(config: &Config, test: impl Fn(&mut World)) {
    run([World::sim(config.clone()), World::tokio(config.clone(), false)], test);
}

/// Also on two workers in real time, for a test that does not depend on how long things take.
pub fn everywhere(test: impl Fn(&mut World)) {
    everywhere_with(&Config::default(), test);
}

pub fn everywhere_with(config: &Config, test: impl Fn(&mut World)) {
    run(
        [
            World::sim(config.clone()),
            World::tokio(config.clone(), false),
            World::tokio(config.clone(), true),
        ],
        test,
    );
}

fn run(worlds: impl IntoIterator<Item = World>, test: impl Fn(&mut World)) {
    for (mut world, name) in
        worlds.into_iter().zip(["Sim", "System, paused", "System, two workers"])
    {
        println!("on {name}");
        test(&mut world);
        let unexpected = world.reports();
        assert!(unexpected.is_empty(), "reports that the test did not look at: {unexpected:#?}");
    }
}

impl World {
    fn sim(config: Config) -> Self {
        let mut sim = Sim::with_config(7, config);
        sim.expect(|_| true);
        Self::Sim(sim, 0)
    }

    fn tokio(config: Config, parallel: bool) -> Self {
        let runtime = match parallel {
            true => Builder::new_multi_thread().worker_threads(2).enable_time().build(),
            false => Builder::new_current_thread().enable_time().start_paused(true).build(),
        };
        let runtime = runtime.unwrap();
        let system = runtime.block_on(async { System::with_config(config) });
        let reports = Arc::<Mutex<Vec<Report>>>::default();
        let sink = reports.clone();
        system.on_report(move |report| sink.lock().unwrap().push(report));
        Self::Tokio(system, reports, runtime)
    }

    pub fn try_spawn<S: Spawnable>(
        &self,
        name: &str,
        agent: S,
    ) -> Result<Addr<S::Agent>, SpawnError> {
        match self {
            Self::Sim(sim, _) => sim.spawn(name, agent),
            Self::Tokio(system, ..) => system.spawn(name, agent),
        }
    }

    pub fn spawn<S: Spawnable>(&self, name: &str, agent: S) -> Addr<S::Agent> {
        self.try_spawn(name, agent).unwrap()
    }

    pub fn reserve<A: Agent>(&self, name: &str) -> Reserved<A> {
        match self {
            Self::Sim(sim, _) => sim.reserve(name).unwrap(),
            Self::Tokio(system, ..) => system.reserve(name).unwrap(),
        }
    }

    /// Runs until the future ends.
    pub fn wait<F: IntoFuture>(&mut self, future: F) -> F::Output {
        match self {
            Self::Sim(sim, _) => sim.block_on(future).unwrap(),
            Self::Tokio(.., runtime) => runtime.block_on(future.into_future()),
        }
    }

    /// Lets time pass. On two workers it really does, so keep that to `on_both`.
    pub fn pass(&mut self, time: Duration) {
        match self {
            Self::Sim(sim, _) => sim.run_for(time).unwrap(),
            Self::Tokio(.., runtime) => runtime.block_on(async { tokio::time::sleep(time).await }),
        }
    }

    pub fn shut_down(&mut self) {
        match self {
            Self::Sim(sim, _) => sim.shutdown().unwrap(),
            Self::Tokio(system, _, runtime) => runtime.block_on(system.shutdown()),
        }
    }

    pub fn population(&self) -> usize {
        match self {
            Self::Sim(sim, _) => sim.population(),
            Self::Tokio(system, ..) => system.population(),
        }
    }

    /// The reports since the last call.
    pub fn reports(&mut self) -> Vec<Report> {
        match self {
            Self::Sim(sim, seen) => {
                sim.block_on(async {}).unwrap();
                sim.reports()[std::mem::replace(seen, sim.reports().len())..].to_vec()
            }
            Self::Tokio(_, reports, _) => std::mem::take(&mut reports.lock().unwrap()),
        }
    }

    /// The failure in the one report since the last call.
    #[track_caller]
    pub fn reported(&mut self) -> Failure {
        let reports = self.reports();
        assert_eq!(reports.len(), 1, "{reports:#?}");
        reports[0].failure.clone()
    }
}

/// What agents have said, in order.
#[derive(Clone, Debug, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn say(&self, line: impl Display) {
        self.0.lock().unwrap().push(line.to_string());
    }

    /// The lines since the last call, with commas between.
    pub fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(", ")
    }
}
