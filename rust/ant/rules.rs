//! The tuned simulator's view of a machine.

use super::chart::{HEADING_SHIFT, MEALS_SHIFT, POSE, RESUME, RESUME_SHIFT};
use super::{Action, EMPTY, FOOD};
use crate::machine::{MAIN, MAX_MODULES, Machine, Module};
use crate::variation::MAX_SEARCHED_STATES;

/// Rows and inputs are offsets in words, which a processor scales for free.
pub const RULE_WORDS: u32 = (size_of::<Rule>() / size_of::<u64>()) as u32;
const ROW_WORDS: u64 = 2 * RULE_WORDS as u64;
const _: () = assert!(MAX_SEARCHED_STATES as u64 * ROW_WORDS <= 1 << RESUME_SHIFT);

/// By state and input. The spare rows keep neighbouring tables out of each other's cache sets.
pub type Table = [[Rule; 2]; MAX_SEARCHED_STATES + 37];

/// A link, prepared for the step.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C)]
pub struct Rule {
    /// [`POSE`] for a move, else 0.
    pub moves: u64,
    /// The clock when the link was last used, or 0.
    pub used_at: u32,
    /// What is left on the square ahead, as the offset of an input.
    pub leaves: u32,
    /// The change of row, resume row, meals and heading.
    pub add: u64,
    /// [`RESUME`] for a return to main, else 0.
    pub returns: u64,
}

impl Rule {
    /// A rule that stays in its state.
    pub fn new(action: Action, input: usize) -> Self {
        let moves = action == Action::Move;
        let eats = moves && input == FOOD;
        Rule {
            moves: if moves { POSE } else { 0 },
            used_at: 0,
            leaves: if moves { EMPTY } else { input } as u32 * RULE_WORDS,
            add: u64::from(action.turn()) << HEADING_SHIFT | u64::from(eats) << MEALS_SHIFT,
            returns: 0,
        }
    }
}

/// Where a link leads, given its control: to `base + scale * next`.
#[derive(Clone, Copy, Default)]
struct Route {
    base: u64,
    scale: u32,
    returns: u32,
}

const FLAT: Route = Route { base: 0, scale: ROW_WORDS as u32, returns: 0 };

pub struct Compiler {
    /// By input and output.
    effects: [[Rule; 4]; 2],
    routes: [Route; MAX_MODULES],
}

fn row(module: &Module, state: u16) -> u64 {
    u64::from(module.first_row + state) * ROW_WORDS
}

impl Compiler {
    pub fn new(actions: &[Action]) -> Self {
        let action = |output: usize| actions.get(output).copied().unwrap_or(Action::Wait);
        Compiler {
            effects: [EMPTY, FOOD]
                .map(|input| std::array::from_fn(|output| Rule::new(action(output), input))),
            routes: [Route::default(); MAX_MODULES],
        }
    }

    /// Writes a machine's rules and returns its first row.
    #[inline]
    pub fn compile(&mut self, machine: &Machine, table: &mut Table) -> u64 {
        match machine.modules.len() {
            1 => self.write::<false>(machine, table),
            _ => self.write::<true>(machine, table),
        }
        row(&machine.modules[0], machine.modules[0].start)
    }

    #[inline(never)]
    fn write<const MODULAR: bool>(&mut self, machine: &Machine, table: &mut Table) {
        assert!(machine.inputs == 2 && machine.links.len() <= 2 * MAX_SEARCHED_STATES);
        for (own, module) in machine.modules.iter().enumerate() {
            if MODULAR {
                self.plan_routes(&machine.modules, own);
            }
            let states = machine.links_of(own).as_chunks::<2>().0;
            let mut here = row(module, 0);
            for (rules, links) in table[module.first_row.into()..].iter_mut().zip(states) {
                for input in [EMPTY, FOOD] {
                    let link = &links[input];
                    let effect = &self.effects[input][usize::from(link.output) % 4];
                    let route = if MODULAR {
                        &self.routes[usize::from(link.control) % MAX_MODULES]
                    } else {
                        &FLAT
                    };
                    let there = route.base + u64::from(route.scale * u32::from(link.next));
                    let add = effect.add.wrapping_add(there).wrapping_sub(here);
                    rules[input] = Rule { add, returns: route.returns.into(), ..*effect };
                }
                here += ROW_WORDS;
            }
        }
    }

    /// The resume row is 0 while main is in control. Main adds it on leaving, and a return moves
    /// it into the row.
    #[inline]
    fn plan_routes(&mut self, modules: &[Module], own: usize) {
        let in_main = own == usize::from(MAIN);
        let scale = if in_main { (ROW_WORDS as u32) << RESUME_SHIFT } else { 0 };
        for (route, module) in self.routes.iter_mut().zip(modules) {
            *route = Route { base: row(module, module.start), scale, returns: 0 };
        }
        self.routes[usize::from(MAIN)] = Route { base: 0, scale: 0, returns: RESUME as u32 };
        self.routes[own] =
            Route { base: row(&modules[own], 0), scale: ROW_WORDS as u32, returns: 0 };
    }
}

/// Marks the links that a walk used, and returns the clock at its last meal, or 0.
#[inline]
pub fn read_back(table: &Table, machine: &mut Machine, keep_marks: bool) -> u32 {
    let mut last_meal = 0;
    for own in 0..machine.modules.len() {
        let rules = &table[machine.modules[own].first_row.into()..];
        for (links, rules) in machine.links_of_mut(own).as_chunks_mut::<2>().0.iter_mut().zip(rules)
        {
            for input in [EMPTY, FOOD] {
                links[input].used = rules[input].used_at > 0 || keep_marks && links[input].used;
            }
            let eats = (rules[FOOD].moves as i64 >> 63) as u32;
            last_meal = last_meal.max(rules[FOOD].used_at & eats);
        }
    }
    last_meal
}
