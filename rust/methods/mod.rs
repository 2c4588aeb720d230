//! Methods: ways to propose candidates and keep some.

pub mod climb;
pub mod ep;
pub mod external;
pub mod gep;
