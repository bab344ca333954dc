//! A naive reading of the manual: it parses a tree's text, and steps it again and again.

use super::property::Script;

#[derive(Clone)]
pub struct Node {
    /// Its words, such as `reactive sequence` or `check agent flag`.
    words: String,
    number: usize,
    children: Vec<Node>,
    run: Run,
}

#[derive(Clone, Default)]
struct Run {
    started: bool,
    result: Option<bool>,
    /// A series' current child, or the runs that a loop has finished.
    position: usize,
    deadline: u64,
    /// How the action that is under way will end.
    pending: Option<bool>,
}

/// Why a step gave no result.
pub enum Pause {
    Waiting,
    /// Only in a trial, which has no script to act on.
    WouldAct,
}

pub struct Context<'a> {
    pub script: &'a mut Script,
    pub now: u64,
    pub trial: bool,
}

impl Node {
    pub fn parse(text: &str) -> Self {
        let spaced = text.replace('{', " { ").replace('}', " } ").replace(';', " ; ");
        let tokens = spaced.split(|it: char| it.is_whitespace() || "().!".contains(it));
        Self::parse_all(&mut tokens.filter(|it| !it.is_empty())).remove(0)
    }

    fn parse_all<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Vec<Self> {
        let (mut nodes, mut words, mut number) = (Vec::new(), Vec::new(), 0);
        while let Some(token) = tokens.next().filter(|it| *it != "}") {
            if token == ";" || token == "{" {
                let children = if token == "{" { Self::parse_all(tokens) } else { Vec::new() };
                let words = std::mem::take(&mut words).join(" ");
                nodes.push(Self { words, number, children, run: Run::default() });
            } else if let Ok(digits) = token.parse() {
                number = digits;
            } else if token != "agent" {
                words.push(token);
            }
        }
        nodes
    }

    fn fresh(&self) -> Self {
        let children = self.children.iter().map(Self::fresh).collect();
        Self { words: self.words.clone(), number: self.number, children, run: Run::default() }
    }

    /// Every time at which something in here may be due.
    pub fn deadlines(&self) -> Vec<u64> {
        self.children.iter().flat_map(Self::deadlines).chain([self.run.deadline]).collect()
    }

    pub fn halt(&mut self, cx: &mut Context) {
        if self.run.pending.take().is_some() {
            cx.script.cut(self.number, cx.now);
        }
        self.children.iter_mut().for_each(|child| child.halt(cx));
    }

    pub fn step(&mut self, cx: &mut Context) -> Result<bool, Pause> {
        let first = !std::mem::replace(&mut self.run.started, true);
        let words = self.words.clone();
        if cx.trial && (words.starts_with("do") || words.starts_with("wait")) {
            return Err(Pause::WouldAct);
        }
        if first && words.ends_with("span") {
            self.run.deadline = cx.now + cx.script.spans[self.number];
        }
        let result = match &*words {
            "check flag" => cx.script.flags[self.number],
            "do quick" => cx.script.quick(self.number, cx.now),
            "do slow" => self.slow(first, cx)?,
            "wait span" if cx.now < self.run.deadline => return Err(Pause::Waiting),
            "wait span" => true,
            "sequence" | "reactive sequence" => self.in_turn(true, cx)?,
            "fallback" | "reactive fallback" => self.in_turn(false, cx)?,
            "parallel all" => self.together(true, cx)?,
            "parallel any" => self.together(false, cx)?,
            "invert" => !self.children[0].step(cx)?,
            "force success" => self.children[0].step(cx).map(|_| true)?,
            "force failure" => self.children[0].step(cx).map(|_| false)?,
            "repeat" => self.again(true, usize::MAX, cx)?,
            "until" => self.again(false, usize::MAX, cx)?,
            "repeat count" => self.again(true, cx.script.counts[self.number], cx)?,
            "retry count" => self.again(false, cx.script.counts[self.number], cx)?,
            "timeout span" => match self.children[0].step(cx) {
                Err(Pause::Waiting) if cx.now >= self.run.deadline => false,
                other => other?,
            },
            other => panic!("unknown node `{other}`"),
        };
        self.halt(cx);
        self.run.result = Some(result);
        Ok(result)
    }

    fn slow(&mut self, first: bool, cx: &mut Context) -> Result<bool, Pause> {
        if first {
            let (length, result) = cx.script.begin(self.number, cx.now);
            (self.run.deadline, self.run.pending) = (cx.now + length, Some(result));
        }
        let result = self.run.pending.take_if(|_| cx.now >= self.run.deadline);
        result.inspect(|_| cx.script.end(self.number, cx.now)).ok_or(Pause::Waiting)
    }

    fn in_turn(&mut self, go_on: bool, cx: &mut Context) -> Result<bool, Pause> {
        loop {
            if self.words.starts_with("reactive") {
                let current = self.run.position;
                if let Some(back) = (0..current).find(|at| self.children[*at].is_stale(cx)) {
                    self.children[current].halt(cx);
                    self.children[back] = self.children[back].fresh();
                    self.run.position = back;
                }
            }
            if self.children[self.run.position].step(cx)? != go_on {
                return Ok(!go_on);
            }
            self.run.position += 1;
            let Some(next) = self.children.get_mut(self.run.position) else { return Ok(go_on) };
            *next = next.fresh();
        }
    }

    fn tested_something_that_changed(&self, flags: &[bool]) -> bool {
        self.words == "check flag" && self.run.result.is_some_and(|it| it != flags[self.number])
            || self.children.iter().any(|child| child.tested_something_that_changed(flags))
    }

    /// Whether this finished child has to run again. If a trial ends as it did, the trial stands
    /// in for it from now on.
    fn is_stale(&mut self, cx: &mut Context) -> bool {
        if !self.tested_something_that_changed(&cx.script.flags) {
            return false;
        }
        let mut trial = self.fresh();
        let result = trial.step(&mut Context { script: cx.script, now: cx.now, trial: true }).ok();
        let same = result == self.run.result;
        if same {
            *self = trial;
        }
        !same
    }

    fn together(&mut self, go_on: bool, cx: &mut Context) -> Result<bool, Pause> {
        for child in self.children.iter_mut().filter(|child| child.run.result.is_none()) {
            match child.step(cx) {
                Ok(result) if result != go_on => return Ok(result),
                Err(Pause::WouldAct) => return Err(Pause::WouldAct),
                _ => {}
            }
        }
        let all_ended = self.children.iter().all(|child| child.run.result.is_some());
        if all_ended { Ok(go_on) } else { Err(Pause::Waiting) }
    }

    fn again(&mut self, go_on: bool, limit: usize, cx: &mut Context) -> Result<bool, Pause> {
        while self.run.position < limit {
            if self.children[0].run.result.is_some() {
                self.children[0] = self.children[0].fresh();
            }
            if self.children[0].step(cx)? != go_on {
                return Ok(!go_on);
            }
            self.run.position += 1;
        }
        Ok(go_on)
    }
}
