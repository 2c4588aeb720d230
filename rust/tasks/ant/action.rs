//! What an ant senses, and what it can do.

/// The input that says whether the square ahead holds food.
pub const EMPTY: usize = 0;
pub const FOOD: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Left,
    Right,
    Move,
    Wait,
}

impl Action {
    /// Quarter turns clockwise.
    pub fn turn(self) -> u8 {
        match self {
            Action::Right => 1,
            Action::Left => 3,
            Action::Move | Action::Wait => 0,
        }
    }
}
