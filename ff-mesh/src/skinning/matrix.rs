//! One joint's transform from the bind pose to the current one.

use glam::{Affine3A, Mat3, Vec3};

/// Below this relative difference, a matrix turns normals as its inverse transpose does.
const UNIFORM: f32 = 1e-4;

/// Scratch for skinning: one per skin joint. Start from `SkinMatrix::default()`.
#[derive(Clone, Copy, Debug, Default)]
pub struct SkinMatrix {
    pub(super) axes: [Vec3; 3],
    pub(super) translation: Vec3,
    /// What normals need added to `axes`, if they stretch or shear.
    pub(super) normal_correction: Option<[Vec3; 3]>,
}

impl SkinMatrix {
    pub(super) fn new(transform: &Affine3A) -> Self {
        let matrix = Mat3::from(transform.matrix3);
        Self {
            axes: [matrix.x_axis, matrix.y_axis, matrix.z_axis],
            translation: transform.translation.into(),
            normal_correction: normal_correction(matrix),
        }
    }
}

/// The inverse transpose, scaled to the size of `matrix`, less `matrix`. That is zero for rotation,
/// mirroring and uniform scale, and grows smoothly from there, so a joint that starts to stretch
/// does not make the shading pop.
fn normal_correction(matrix: Mat3) -> Option<[Vec3; 3]> {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    let [xx, yy, zz] = [x, y, z].map(Vec3::length_squared);
    let skew = Vec3::new(x.dot(y), y.dot(z), z.dot(x)).abs();
    if skew.max(Vec3::new(xx - yy, yy - zz, zz - xx).abs()).max_element() <= UNIFORM * xx {
        return None;
    }
    let size = libm::sqrtf(xx + yy + zz);
    let [a, b, c] = [x / size, y / size, z / size];
    let cofactors = [b.cross(c), c.cross(a), a.cross(b)];
    let cofactor_size = libm::sqrtf(cofactors.iter().map(|axis| axis.length_squared()).sum());
    // A flattened joint has a determinant of zero give or take rounding, and is not mirrored.
    let mirrored = a.dot(cofactors[0]) < -1e-6 * cofactor_size;
    let scale = if mirrored { -size } else { size } / cofactor_size;
    let [a, b, c] = cofactors.map(|axis| axis * scale);
    scale.is_finite().then_some([a - x, b - y, c - z])
}
