//! How finely a sculpt is fused.

use crate::{Error, Winding};

/// Settings for [`Sculpt::fuse`](crate::Sculpt::fuse).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct FuseSettings {
    /// How many triangles to aim for, from 20 to 500,000. Default 10,000.
    pub triangles: usize,
    /// The widest cell that the surface is traced on, above 0. Keep it to half the thinnest part or
    /// gap; time grows as its inverse square. A small sculpt gets finer cells. Default 0.01 m.
    pub cell_size: f32,
    /// The order of each triangle's corners. Default counter-clockwise.
    pub winding: Winding,
}

impl Default for FuseSettings {
    fn default() -> Self {
        Self { triangles: 10_000, cell_size: 0.01, winding: Winding::CounterClockwise }
    }
}

impl FuseSettings {
    /// Sets [`triangles`](Self::triangles).
    #[must_use]
    pub fn with_triangles(self, triangles: usize) -> Self {
        Self { triangles, ..self }
    }

    /// Sets [`cell_size`](Self::cell_size).
    #[must_use]
    pub fn with_cell_size(self, cell_size: f32) -> Self {
        Self { cell_size, ..self }
    }

    /// Sets [`winding`](Self::winding).
    #[must_use]
    pub fn with_winding(self, winding: Winding) -> Self {
        Self { winding, ..self }
    }

    /// Multiplies every length by `factor`: 100.0 for centimetres.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self { cell_size: self.cell_size * factor, ..self }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        if !(20..=500_000).contains(&self.triangles) {
            return Err(Error::InvalidInput { name: "triangles", expected: "from 20 to 500,000" });
        }
        if !(self.cell_size.is_finite() && self.cell_size > 0.0) {
            return Err(Error::InvalidInput { name: "cell_size", expected: "finite and above 0" });
        }
        Ok(())
    }
}
