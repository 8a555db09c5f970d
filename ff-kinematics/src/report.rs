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

impl SolveReport {
    /// The report when there is no target.
    pub(crate) const NOTHING_TO_DO: Self = Self { arrived: true, residual: 0.0, iterations: 0 };

    /// One report for two solves.
    pub(crate) fn worst(self, other: Self) -> Self {
        Self {
            arrived: self.arrived && other.arrived,
            residual: self.residual.max(other.residual),
            iterations: self.iterations.max(other.iterations),
        }
    }
}
