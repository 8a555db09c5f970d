//! Random rigs, and a plain evaluation of them to compare with.

use ff_kinematics::glam::{Affine3A, Mat4, Quat, Vec3};
use ff_kinematics::{Error, SimdLevel, local_to_model};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rig {
    pub(crate) parents: Vec<i16>,
    pub(crate) translations: Vec<Vec3>,
    pub(crate) rotations: Vec<Quat>,
    pub(crate) scales: Vec<Vec3>,
}

impl Rig {
    /// One bent chain.
    pub(crate) fn chain(joints: usize) -> Self {
        Self {
            parents: (-1..).take(joints).collect(),
            translations: vec![Vec3::new(0.1, 0.3, 0.0); joints],
            rotations: vec![Quat::from_scaled_axis(Vec3::new(0.3, 0.1, -0.2)); joints],
            scales: vec![Vec3::ONE; joints],
        }
    }

    pub(crate) fn blank_model(&self) -> Vec<Affine3A> {
        vec![Affine3A::ZERO; self.parents.len()]
    }

    pub(crate) fn write_model(&self, model: &mut [Affine3A]) -> Result<(), Error> {
        local_to_model(&self.parents, &self.translations, &self.rotations, &self.scales, model)
    }

    pub(crate) fn model(&self) -> Vec<Affine3A> {
        let mut model = self.blank_model();
        self.write_model(&mut model).unwrap();
        model
    }

    /// Multiplies 4×4 matrices up to the root, for each joint afresh.
    pub(crate) fn reference(&self) -> Vec<Affine3A> {
        (0..self.parents.len()).map(|joint| Affine3A::from_mat4(self.to_root(joint))).collect()
    }

    fn to_root(&self, joint: usize) -> Mat4 {
        let local = Mat4::from_translation(self.translations[joint])
            * Mat4::from_quat(self.rotations[joint].normalize())
            * Mat4::from_scale(self.scales.get(joint).copied().unwrap_or(Vec3::ONE));
        usize::try_from(self.parents[joint]).map_or(local, |parent| self.to_root(parent) * local)
    }
}

pub(crate) fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn vector(range: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-range..range).prop_map(Vec3::from)
}

/// Forests of up to 40 joints, either without scales or with uneven and mirrored ones.
pub(crate) fn rigs() -> impl Strategy<Value = Rig> {
    let scale = vector(0.25).prop_map(|offset| offset + offset.signum() * 0.85);
    let joint = (any::<u16>(), vector(1.0), vector(3.0), scale);
    (prop::collection::vec(joint, 1..40), any::<bool>()).prop_map(|(joints, scaled)| Rig {
        parents: (1..).zip(&joints).map(|(count, joint)| (joint.0 % count) as i16 - 1).collect(),
        translations: joints.iter().map(|joint| joint.1).collect(),
        rotations: joints.iter().map(|joint| Quat::from_scaled_axis(joint.2)).collect(),
        scales: joints.iter().filter(|_| scaled).map(|joint| joint.3).collect(),
    })
}

#[track_caller]
pub(crate) fn assert_close(found: &[Affine3A], expected: &[Affine3A], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (joint, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(found.abs_diff_eq(*expected, tolerance), "joint {joint}: {found} ≠ {expected}");
    }
}

pub(crate) fn bits(model: &[Affine3A]) -> Vec<[u32; 12]> {
    model.iter().map(|transform| transform.to_cols_array().map(f32::to_bits)).collect()
}

pub(crate) fn levels() -> Vec<SimdLevel> {
    let best = SimdLevel::try_detect().unwrap_or(SimdLevel::baseline());
    let mut levels = vec![SimdLevel::fallback(), SimdLevel::baseline(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        best.as_sse4_2()
            .map(SimdLevel::Sse4_2)
            .into_iter()
            .chain(best.as_avx2().map(SimdLevel::Avx2)),
    );
    levels
}
