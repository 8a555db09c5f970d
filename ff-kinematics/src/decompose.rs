//! Splits a transform, relative to its parent, into translation, rotation and scale.

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3, Vec3A};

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
#[inline]
pub(crate) fn inverse(matrix: Mat3) -> Option<Mat3> {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix.into();
    let (size, rows) = (
        (x * x + y * y + z * z).element_sum(),
        Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)),
    );
    let volume = z.dot(rows.z_axis);
    let is_ordinary = (1e-8..1e8).contains(&size) && volume * volume > 1e-6 * size * size * size;
    if is_ordinary {
        Some((rows.transpose() * volume.recip()).into())
    } else {
        inverse_at_any_size(matrix)
    }
}

#[cold]
fn inverse_at_any_size(matrix: Mat3) -> Option<Mat3> {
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

#[inline]
fn nearest_rotation(matrix: Mat3, signs: Vec3) -> Quat {
    // Most joints have no shear, and then need only their axes' lengths taken out.
    let Mat3A { x_axis: a, y_axis: b, z_axis: c } = Mat3A::from(matrix).transpose();
    let factors = Vec3A::from(signs) / (a * a + b * b + c * c).map(crate::float::sqrt);
    let unit = Mat3A::from_cols(a * factors, b * factors, c * factors).transpose();
    let is_rotation = unit.x_axis.cross(unit.y_axis).abs_diff_eq(unit.z_axis, 2e-6)
        && unit.x_axis.dot(unit.y_axis).abs() < 2e-6;
    if is_rotation && factors.cmpne(Vec3A::ZERO).all() {
        Quat::from_mat3a(&unit).normalize()
    } else {
        polar_rotation(matrix, signs)
    }
}

fn polar_rotation(matrix: Mat3, signs: Vec3) -> Quat {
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
