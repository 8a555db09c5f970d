//! The looping idle on the furred cat.
