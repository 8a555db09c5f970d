//! The cost of standing for a patch of surface with one point.

use glam::Vec3;

/// `error + (x − centre)ᵀ A (x − centre)`. Kept about its own minimum, so `f32` is precise enough.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quadric {
    pub(super) centre: Vec3,
    pub(super) error: f32,
    /// A's xx, yy and zz.
    diagonal: Vec3,
    /// A's xy, yz and zx.
    off_diagonal: Vec3,
}

impl Quadric {
    /// `to_plane` times the squared distance to a plane, plus `to_point` times that to a point in it.
    pub(super) fn new(centre: Vec3, normal: Vec3, to_plane: f32, to_point: f32) -> Self {
        Self {
            centre,
            error: 0.0,
            diagonal: normal * normal * to_plane + to_point,
            off_diagonal: normal * rotated(normal) * to_plane,
        }
    }

    /// The same shape of bowl around another point, its three stiffnesses summing to 1.
    pub(super) fn normalised_at(&self, centre: Vec3) -> Self {
        let trace = self.diagonal.element_sum();
        let (diagonal, off_diagonal) = (self.diagonal / trace, self.off_diagonal / trace);
        Self { centre, error: 0.0, diagonal, off_diagonal }
    }

    /// The sum of two.
    #[inline]
    pub(super) fn merge(&self, other: &Self) -> Self {
        let mut sum = Self {
            diagonal: self.diagonal + other.diagonal,
            off_diagonal: self.off_diagonal + other.off_diagonal,
            ..*self
        };
        let pull = other.times(other.centre - self.centre);
        let step = sum.solve(pull);
        sum.centre += step;
        sum.error += other.error + self.rise(step) + other.rise(sum.centre - other.centre);
        sum
    }

    #[inline]
    fn rise(&self, offset: Vec3) -> f32 {
        offset.dot(self.times(offset)).max(0.0)
    }

    #[inline]
    fn times(&self, v: Vec3) -> Vec3 {
        self.diagonal * v + self.off_diagonal * rotated(v) + rotated(rotated(self.off_diagonal * v))
    }

    /// A⁻¹ b, by LDLᵀ factors.
    #[inline]
    fn solve(&self, b: Vec3) -> Vec3 {
        let ([xx, yy, zz], [xy, yz, zx]) = (self.diagonal.to_array(), self.off_diagonal.to_array());
        let (l10, l20) = (xy / xx, zx / xx);
        let (d1, e) = (yy - l10 * xy, yz - l20 * xy);
        let l21 = e / d1;
        let d2 = zz - l20 * zx - l21 * e;
        let forward_y = b.y - l10 * b.x;
        let z = (b.z - l20 * b.x - l21 * forward_y) / d2;
        let y = forward_y / d1 - l21 * z;
        Vec3::new(b.x / xx - l10 * y - l20 * z, y, z)
    }
}

#[inline]
fn rotated(v: Vec3) -> Vec3 {
    Vec3::new(v.y, v.z, v.x)
}
