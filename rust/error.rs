//! The one way in which the core refuses input.

use std::fmt;

/// Input that breaks a rule or a limit, with a message for the user.
#[derive(Clone, Debug)]
pub struct Invalid(pub String);

pub type Result<T> = std::result::Result<T, Invalid>;

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Invalid {}

/// Returns an [`Invalid`] with the formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Invalid(format!($($message)+)).into());
        }
    }};
}
pub(crate) use ensure;
