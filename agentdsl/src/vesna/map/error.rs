//! Why a map is refused.

use std::fmt;
use std::path::{Path, PathBuf};

/// A map could not be read, or contradicts itself.
pub struct MapError {
    file: Option<PathBuf>,
    problem: String,
    lines: Vec<usize>,
}

impl MapError {
    pub(super) fn new(problem: impl ToString) -> Self {
        Self::blaming(Vec::new(), problem)
    }

    pub(super) fn on_line(line: usize, problem: impl fmt::Display) -> Self {
        Self::blaming(vec![line], format_args!("line {line}: {problem}"))
    }

    pub(super) fn blaming(lines: Vec<usize>, problem: impl ToString) -> Self {
        Self { file: None, problem: problem.to_string(), lines }
    }

    pub(super) fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    /// The lines to blame, from 1. For [`from_facts`](super::Map::from_facts), a fact is a line.
    #[must_use]
    pub fn lines(&self) -> &[usize] {
        &self.lines
    }
}

impl fmt::Display for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        f.write_str(&self.problem)
    }
}

/// This is what `main` prints when it returns one.
impl fmt::Debug for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for MapError {}
