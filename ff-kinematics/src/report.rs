//! What a solver achieved.

/// What a solver achieved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SolveReport {
    /// Whether the residual is within the solver's tolerance.
    pub arrived: bool,
    /// How far the result is from its target: a length in the caller's units, or radians for
    /// solvers that aim.
    pub residual: f32,
    /// The passes taken: 1 for an analytic solver, and 0 if there was nothing to do.
    pub iterations: u32,
}
