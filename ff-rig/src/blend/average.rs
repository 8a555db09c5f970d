//! The weighted average of rotations, continuous in the weights.
//!
//! A sum of quaternions needs their signs to agree. Rotations far apart may have no such signs, and
//! any one choice then jumps as the weights change. So each rotation in turn sets the signs, and the
//! sums are joined by the eigenvector method (Markley et al., "Averaging Quaternions", 2007), which
//! takes no notice of sign. Where signs can agree, all the sums are one and the same.

use glam::{Mat4, Quat, Vec4};

/// Quaternions within this cosine of one of them all agree with each other.
pub(super) const AGREEING: f32 = 0.71;
/// Each squaring of the matrix doubles the lead of its largest eigenvalue.
const SQUARINGS: u32 = 12;

/// Averages unit rotations whose shares sum to one, on the side of `heaviest`, which is among them.
pub(super) fn average(terms: impl Iterator<Item = (Quat, f32)> + Clone, heaviest: Quat) -> Quat {
    let (plain, agreement) = aligned_sum(terms.clone(), heaviest);
    if agreement > AGREEING {
        return Quat::from_vec4(plain.normalize());
    }
    let mut moments = Mat4::ZERO;
    for (rotation, share) in terms.clone() {
        let (sum, _) = aligned_sum(terms.clone(), rotation);
        // The longer a sum is, the closer its terms lie, and the more it counts.
        let square = sum.length_squared() * sum.length_squared();
        let weighted = sum * (share * square * square);
        moments += Mat4::from_cols_array_2d(&sum.to_array().map(|x| (weighted * x).to_array()));
    }
    for _ in 0..SQUARINGS {
        moments *= 1.0 / (0..4).map(|i| moments.col(i)[i]).sum::<f32>();
        moments *= moments;
    }
    let longest = (0..4).map(|i| moments.col(i)).max_by(|a, b| a.length().total_cmp(&b.length()));
    let mean = longest.unwrap_or(plain).normalize_or(heaviest.into());
    Quat::from_vec4(if mean.dot(plain) < 0.0 { -mean } else { mean })
}

/// The weighted sum with every term on the side of `reference`, and the least cosine to it.
fn aligned_sum(terms: impl Iterator<Item = (Quat, f32)>, reference: Quat) -> (Vec4, f32) {
    terms.fold((Vec4::ZERO, 1.0), |(sum, least), (rotation, share)| {
        let cosine = rotation.dot(reference);
        let signed = if cosine < 0.0 { -share } else { share };
        (sum + Vec4::from(rotation) * signed, least.min(cosine.abs()))
    })
}
