//! A climber's steps among flat machines of one size.

use serde::Deserialize;

use crate::error::{Result, ensure};
use crate::machine::Machine;
use crate::machine::variation::Space;
use crate::machine::variation::edit::Edit;
use crate::methods::climb::{ANOTHER_CHANGE, Attempt, Neighbourhood};
use crate::random::{Draw, Rng};
use crate::search::Member;

/// One attempt in this many ignores the hints, so that they rule nothing out.
const ATTEMPTS_FOR_A_FREE_ONE: u64 = 8;
/// By attempt: the share of its score that having all of its allowance to spare is worth.
const HASTES: [f64; 4] = [0.0, 0.04, 0.08, 0.16];

#[derive(Deserialize)]
pub struct Hints {
    /// By input, the output to lean toward.
    pub hints: Vec<Option<u16>>,
}

pub struct Machines {
    space: Space,
    hints: Vec<Option<u16>>,
    /// Whether the task marks the links that it used. If not, all that can be reached count.
    marks_use: bool,
}

impl Machines {
    pub fn new(space: Space, Hints { hints }: Hints, marks_use: bool) -> Result<Self> {
        ensure!(space.modules.len() == 1, "a climber's machines are flat");
        ensure!(
            space.min_states == space.modules[0].max_states,
            "a climber's machines are of one size"
        );
        ensure!(hints.len() == space.inputs, "each input needs its hint, or none");
        let known = |hint| space.modules[0].outputs.contains(hint);
        ensure!(hints.iter().flatten().all(known), "a hint must be one of the outputs");
        Ok(Machines { space, hints, marks_use })
    }

    #[inline]
    fn hint(&self, input: usize, attempt: Attempt) -> Option<u16> {
        self.hints[input].filter(|_| !attempt.variant.is_multiple_of(ATTEMPTS_FOR_A_FREE_ONE))
    }

    /// What the score does not depend on is free to be anything, so it is drawn afresh.
    /// Returns how many links are used.
    fn redraw_unused(&self, machine: &mut Machine, attempt: Attempt, rng: &mut Rng) -> usize {
        let mut used = 0;
        for row in machine.links_of_mut(0).chunks_exact_mut(self.space.inputs) {
            for (input, link) in row.iter_mut().enumerate() {
                used += usize::from(link.used());
                if !link.used() {
                    let drawn = self.space.modules[0].random_link(self.space.min_states, rng);
                    *link = drawn.with_output(self.hint(input, attempt).unwrap_or(drawn.output()));
                }
            }
        }
        used
    }
}

impl Neighbourhood for Machines {
    type Candidate = Machine;

    fn blank(&self) -> Machine {
        self.space.blank()
    }

    fn restart(&self, machine: &mut Machine, attempt: Attempt, rng: &mut Rng) {
        self.space.randomize(machine, rng);
        self.redraw_unused(machine, attempt, rng);
    }

    fn mutate(&self, machine: &mut Machine, attempt: Attempt, rng: &mut Rng) -> bool {
        if !self.marks_use {
            machine.mark_reachable();
        }
        let used = self.redraw_unused(machine, attempt, rng);
        let mut edit = Edit::new(&self.space, machine, 0);
        let links = edit.links().len();
        loop {
            // The start is as likely to change as any one used link, and so is an initial output.
            match rng.below(used + 1 + usize::from(self.space.initial_output)).checked_sub(used) {
                Some(0) => edit.change_start(rng),
                Some(_) => edit.change_initial_output(rng),
                None => {
                    let mut link = rng.below(links);
                    while !edit.links()[link].used() {
                        link = rng.below(links);
                    }
                    let hinted = self.hint(link % edit.inputs, attempt).is_some();
                    let (next, output) =
                        rng.pick(&[(true, false), (true, false), (false, true), (true, true)]);
                    if next || hinted {
                        edit.change_next(link, rng);
                    }
                    if output && !hinted {
                        edit.change_output(link, rng);
                    }
                }
            }
            if !rng.chance(ANOTHER_CHANGE) {
                return edit.matters;
            }
        }
    }

    /// An ant that is done early has time for more, so some attempts give up score for time. For
    /// the others, time only settles ties.
    fn height(&self, member: &Member<Machine>, attempt: Attempt) -> f64 {
        let haste = HASTES[(attempt.variant >> 62) as usize];
        member.score + member.spare * (haste * member.score).max(0.5)
    }

    fn least_patience(&self) -> u64 {
        // Every link is touched a few times over, and more often where there is more to try.
        let choices = self.space.min_states + self.space.modules[0].outputs.len();
        (self.space.links() * choices / 4) as u64
    }
}
