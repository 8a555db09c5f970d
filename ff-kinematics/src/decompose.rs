//! Splits a transform, relative to its parent, into translation, rotation and scale.

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::check::in_range;

/// One joint of a local pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Local {
    pub(crate) translation: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) scale: Vec3,
}

impl Local {
    /// The local transform that puts a child of `parent` at `model`, or `None` if `parent` is
    /// collapsed. The position is met exactly; shear is dropped.
    ///
    /// Two negative scales are the same as a half turn, so the signs are taken from `signs`, with
    /// x flipped if their handedness is wrong.
    pub(crate) fn between(parent: &Affine3A, model: &Affine3A, signs: Vec3) -> Option<Self> {
        let to_parent = inverse(parent.matrix3.into())?;
        let translation = to_parent * Vec3::from(model.translation - parent.translation);
        let matrix = to_parent * Mat3::from(model.matrix3);
        if ![translation, matrix.x_axis, matrix.y_axis, matrix.z_axis].into_iter().all(in_range) {
            return None;
        }
        let rotation = nearest_rotation(matrix, signs.signum());
        let axes = Mat3::from_quat(rotation);
        let scale = Vec3::new(
            axes.x_axis.dot(matrix.x_axis),
            axes.y_axis.dot(matrix.y_axis),
            axes.z_axis.dot(matrix.z_axis),
        );
        in_range(scale).then_some(Self { translation, rotation, scale })
    }

    /// Whether leaving out the scale loses no more than rounding.
    pub(crate) fn is_unscaled(&self) -> bool {
        self.scale.abs_diff_eq(Vec3::ONE, 1e-3)
    }
}

/// The inverse, for a matrix of any size whose axes span space.
pub(crate) fn inverse(matrix: Mat3) -> Option<Mat3> {
    // The determinant of unit axes neither overflows nor underflows.
    let axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let reciprocals = Vec3::from(axes.map(Vec3::length_recip));
    let unit = matrix * Mat3::from_diagonal(reciprocals);
    (unit.determinant().abs() > 1e-12).then(|| Mat3::from_diagonal(reciprocals) * unit.inverse())
}

/// The rotation of a transform. A mirrored one is read as having a negative x scale, as glam does.
pub(crate) fn orientation(transform: &Affine3A) -> Quat {
    nearest_rotation(transform.matrix3.into(), Vec3::ONE)
}

fn nearest_rotation(matrix: Mat3, signs: Vec3) -> Quat {
    let mut axes = [0, 1, 2].map(|axis| (matrix.col(axis) * signs[axis]).normalize_or_zero());
    let volume = axes[0].cross(axes[1]).dot(axes[2]);
    if volume.abs() < 1e-5 {
        return rotation_of_flat(axes);
    }
    axes[0] *= volume.signum();

    // The polar decomposition shares shear evenly between the axes.
    let mut frame = Mat3::from_cols(axes[0], axes[1], axes[2]);
    for _ in 0..24 {
        let previous = frame;
        frame = (frame + frame.inverse().transpose()) * 0.5;
        if frame.abs_diff_eq(previous, 1e-5) {
            break;
        }
    }
    Quat::from_mat3(&frame).normalize()
}

/// A rotation that agrees with whichever unit axes remain of a flattened joint.
fn rotation_of_flat(mut axes: [Vec3; 3]) -> Quat {
    let spans_plane = |&i: &usize| axes[i].cross(axes[(i + 1) % 3]).length_squared() > 1e-6;
    let Some(first) = (0..3).find(spans_plane).or((0..3).find(|&i| axes[i] != Vec3::ZERO)) else {
        return Quat::IDENTITY;
    };
    let (second, third) = ((first + 1) % 3, (first + 2) % 3);
    axes[third] = if spans_plane(&first) {
        axes[first].cross(axes[second]).normalize()
    } else {
        axes[first].any_orthonormal_vector()
    };
    axes[second] = axes[third].cross(axes[first]);
    Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])).normalize()
}
