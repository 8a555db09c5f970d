//! Long runs, far from the origin.
