//! Quaternion products at any length. Signs go on the factor that is known early, so that a chain of
//! products waits less than with glam's.

use glam::{Vec3A, Vec4, Vec4Swizzles, vec4};

/// The signs with which i, j and k permute a quaternion that they multiply from the left.
const LEFT: [Vec4; 3] =
    [vec4(1.0, -1.0, 1.0, -1.0), vec4(1.0, 1.0, -1.0, -1.0), vec4(-1.0, 1.0, 1.0, -1.0)];
/// The same from the right.
const RIGHT: [Vec4; 3] = [LEFT[1], LEFT[2], LEFT[0]];

/// `late` times `early`.
#[inline(always)]
pub(super) fn product(late: Vec4, early: Vec4) -> Vec4 {
    let (i, j, k) = (early.wzyx() * LEFT[0], early.zwxy() * LEFT[1], early.yxwz() * LEFT[2]);
    (late.xxxx() * i + late.yyyy() * j) + (late.zzzz() * k + late.wwww() * early)
}

/// A vector times a quaternion.
#[inline(always)]
pub(super) fn pure_product(vector: Vec3A, late: Vec4) -> Vec4 {
    permuted_sum(late, vector, LEFT)
}

/// A quaternion times a vector.
#[inline(always)]
pub(super) fn product_pure(late: Vec4, vector: Vec3A) -> Vec4 {
    permuted_sum(late, vector, RIGHT)
}

#[inline(always)]
fn permuted_sum(q: Vec4, vector: Vec3A, [i, j, k]: [Vec4; 3]) -> Vec4 {
    q.wzyx() * (i * vector.x) + q.zwxy() * (j * vector.y) + q.yxwz() * (k * vector.z)
}
