//! The artificial ant (Jefferson and others, 1991): a machine steers it over a torus, and scores
//! the food that it eats.

mod action;
pub mod exact;
mod heuristic;
mod simulator;
mod task;
mod trail;

pub use self::action::Action;
pub use self::heuristic::AntHeuristic;
pub use self::simulator::Outcome;
pub use self::task::{Ant, MAX_STEPS};
pub use self::trail::{MAX_SIDE, Pose, Trail, Walk};
