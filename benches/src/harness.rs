//! Runs the contenders of each row in turn, and reduces their costs to medians and ratios.

use std::iter;

use crate::options::Options;
use crate::row::{Mean, Row, Trial, Unit};

/// One line of the results. A ratio above 1 is in our favour.
#[derive(Default)]
pub struct Line {
    pub workload: String,
    pub ours: Option<Cost>,
    pub peer: Option<&'static str>,
    pub theirs: Option<Cost>,
    pub ratio: Option<f64>,
    pub target: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub amount: f64,
    pub unit: Unit,
}

/// Measures the selected rows. A mean follows them if all of its rows were compared.
pub fn measure(rows: &[Row], options: &Options) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut means: Vec<(Mean, Vec<Option<f64>>)> = Vec::new();
    for row in rows {
        let mut compared =
            if options.selects(&row.workload) { compare(row, options) } else { Vec::new() };
        if let Some(mean) = row.mean {
            let ratio = compared.first().and_then(|fastest| fastest.ratio);
            match means.iter_mut().find(|(known, _)| *known == mean) {
                Some((_, ratios)) => ratios.push(ratio),
                None => means.push((mean, vec![ratio])),
            }
        }
        if !options.all_peers {
            compared.truncate(1);
        }
        lines.extend(compared);
    }
    lines.extend(means.iter().filter_map(|(mean, ratios)| geometric_mean(*mean, ratios)));
    lines
}

/// A line for each peer, the fastest first.
fn compare(row: &Row, options: &Options) -> Vec<Line> {
    // If a check fails, this is what says where.
    eprintln!("running {}", row.workload);
    let peers = if options.only_ours { &[] } else { row.peers.as_slice() };
    let trials: Vec<_> = iter::once(&row.ours).chain(peers.iter().map(|peer| &peer.1)).collect();
    let medians = interleave(&trials, options.runs.div_ceil(row.weight));

    let cost = |amount| Some(Cost { amount, unit: row.unit });
    let ours = medians[0];
    let alone = || Line { workload: row.workload.clone(), ours: cost(ours), ..Line::default() };
    if peers.is_empty() {
        return vec![alone()];
    }
    let mut ranking: Vec<_> = iter::zip(peers, &medians[1..]).collect();
    ranking.sort_by(|a, b| a.1.total_cmp(b.1));
    let lines = ranking.into_iter().map(|((peer, _), &theirs)| Line {
        peer: Some(peer),
        theirs: cost(theirs),
        ratio: Some(theirs / ours),
        target: Some(row.target.ratio_beside(theirs)),
        ..alone()
    });
    lines.collect()
}

/// The median cost of each trial. They take turns, so that a noisy spell falls on all of them, and
/// each round starts with a different one.
fn interleave(trials: &[&Trial], rounds: usize) -> Vec<f64> {
    let mut costs = vec![Vec::new(); trials.len()];
    for round in 0..rounds {
        for turn in (0..trials.len()).cycle().skip(round).take(trials.len()) {
            costs[turn].push(trials[turn]());
        }
    }
    costs.into_iter().map(median).collect()
}

fn median(mut costs: Vec<f64>) -> f64 {
    costs.sort_by(f64::total_cmp);
    costs[(costs.len() - 1) / 2].midpoint(costs[costs.len() / 2])
}

fn geometric_mean(mean: Mean, ratios: &[Option<f64>]) -> Option<Line> {
    let logarithms = ratios.iter().map(|ratio| ratio.map(f64::ln)).sum::<Option<f64>>()?;
    Some(Line {
        workload: mean.name.to_owned(),
        ratio: Some((logarithms / ratios.len() as f64).exp()),
        target: Some(mean.target),
        ..Line::default()
    })
}
