//! Holds reports of trouble from the network to a rate and a length that the network cannot choose.

use std::fmt::Display;
use std::mem::take;
use std::time::Duration;

use tokio::time::Instant;

const PERIOD: Duration = Duration::from_secs(60);
const MOST_IN_A_PERIOD: u32 = 20;
const MOST_CHARACTERS: usize = 400;

#[derive(Default)]
pub(super) struct Complaints {
    period_ends: Option<Instant>,
    made: u32,
    withheld: u64,
}

impl Complaints {
    /// What to report now, and if this is the first that is withheld, when to `catch_up`.
    pub(super) fn make(&mut self, complaint: impl Display) -> (Option<String>, Option<Instant>) {
        let period_ends = *self.period_ends.get_or_insert_with(|| Instant::now() + PERIOD);
        if self.made < MOST_IN_A_PERIOD {
            self.made += 1;
            return (Some(one_line(&complaint.to_string(), MOST_CHARACTERS)), None);
        }
        self.withheld += 1;
        (None, (self.withheld == 1).then_some(period_ends))
    }

    pub(super) fn catch_up(&mut self) -> Option<String> {
        self.period_ends.filter(|end| Instant::now() >= *end)?;
        self.end_period()
    }

    pub(super) fn end_period(&mut self) -> Option<String> {
        let count = take(self).withheld;
        (count > 0).then(|| format!("{count} more network problems were not reported one by one"))
    }
}

/// The text quotes a stranger, who must not be able to forge a line of the log.
pub(super) fn one_line(text: &str, most_characters: usize) -> String {
    let mut characters = text.chars().map(|it| if it.is_control() { '\u{fffd}' } else { it });
    let mut line: String = characters.by_ref().take(most_characters).collect();
    line.extend(characters.next().map(|_| '…'));
    line
}
