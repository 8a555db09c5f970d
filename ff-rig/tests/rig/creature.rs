//! Creatures that are built from chains of bones, with a skin, and with joints named by number.

use ff_rig::glam::{Affine3A, Vec3, vec3};
use ff_rig::{Anatomy, Corrections, Error, Evidence, Pose, Skeleton, SkinSummary};

/// Joints, each with the far end and the thickness of its skin. A control has no thickness.
#[derive(Clone, Debug, Default)]
pub(crate) struct Creature {
    pub(crate) parents: Vec<i16>,
    pub(crate) bones: Vec<(Vec3, Vec3, f32)>,
}

impl Creature {
    /// A joint at each point but the last. Gives their indices.
    pub(crate) fn chain(
        &mut self,
        parent: Option<usize>,
        points: &[Vec3],
        thickness: f32,
    ) -> Vec<usize> {
        let first = self.bones.len();
        for (index, bone) in points.windows(2).enumerate() {
            let parent = if index == 0 { parent } else { Some(first + index - 1) };
            self.parents.push(parent.map_or(-1, |it| it as i16));
            self.bones.push((bone[0], bone[1], thickness));
        }
        (first..self.bones.len()).collect()
    }

    /// The left chain, and its mirror image.
    pub(crate) fn pair(
        &mut self,
        parent: usize,
        points: &[Vec3],
        thickness: f32,
    ) -> [Vec<usize>; 2] {
        [1.0, -1.0].map(|x| {
            self.chain(
                Some(parent),
                &Vec::from_iter(points.iter().map(|it| *it * vec3(x, 1.0, 1.0))),
                thickness,
            )
        })
    }

    pub(crate) fn build(&self, placement: Affine3A) -> (Skeleton, SkinSummary) {
        let (count, place) = (self.bones.len(), |at| placement.transform_point3(at));
        let mut rest = Pose::identity(count);
        let (mut positions, mut triangles, mut joints) = (Vec::new(), Vec::new(), Vec::new());
        for (joint, &(from, to, thickness)) in self.bones.iter().enumerate() {
            let parent = usize::try_from(self.parents[joint])
                .map_or(Vec3::ZERO, |it| place(self.bones[it].0));
            rest.translations[joint] = place(from) - parent;
            for axis in Vec3::AXES.into_iter().filter(|_| thickness > 0.0) {
                let first = positions.len() as u32;
                positions.extend(
                    [from, to]
                        .into_iter()
                        .flat_map(|end| [-thickness, thickness].map(|it| place(end + axis * it))),
                );
                triangles
                    .extend([[first, first + 1, first + 2], [first + 1, first + 2, first + 3]]);
                joints.extend([[joint as u16, 0, 0, 0]; 4]);
            }
        }
        let (weights, indices) =
            (vec![[1.0, 0.0, 0.0, 0.0]; joints.len()], Vec::from_iter(0..count));
        let skin =
            SkinSummary::new(count, &positions, &triangles, &joints, &weights, &indices).unwrap();
        (
            Skeleton::new((0..count).map(|it| it.to_string()), self.parents.clone(), rest).unwrap(),
            skin,
        )
    }

    pub(crate) fn anatomy(
        &self,
        placement: Affine3A,
        corrections: &Corrections,
    ) -> Result<Anatomy, Error> {
        let (skeleton, skin) = self.build(placement);
        Anatomy::find(
            &skeleton,
            &Evidence::default().with_skin(&skin).with_corrections(corrections),
        )
    }
}

pub(crate) const LEG: [Vec3; 5] = [
    vec3(0.1, 0.95, 0.0),
    vec3(0.1, 0.52, 0.0),
    vec3(0.1, 0.1, 0.0),
    vec3(0.1, 0.04, 0.12),
    vec3(0.1, 0.04, 0.2),
];
pub(crate) const ARM: [Vec3; 5] = [
    vec3(0.03, 1.45, 0.0),
    vec3(0.18, 1.45, 0.0),
    vec3(0.46, 1.45, 0.0),
    vec3(0.72, 1.45, 0.0),
    vec3(0.9, 1.45, 0.0),
];

/// A root on the floor, and then hips (1), two joints of spine, a neck and a head (5).
pub(crate) fn trunk() -> Creature {
    let mut person = Creature::default();
    person.chain(None, &[Vec3::ZERO, Vec3::Y], 0.0);
    person.chain(Some(0), &[1.0, 1.12, 1.3, 1.5].map(|y| Vec3::Y * y), 0.13);
    person.chain(Some(3), &[1.5, 1.6].map(|y| Vec3::Y * y), 0.04);
    person.chain(Some(4), &[1.6, 1.78].map(|y| Vec3::Y * y), 0.1);
    person
}

pub(crate) fn person() -> Creature {
    let mut person = trunk();
    person.pair(1, &LEG, 0.04);
    person.pair(3, &ARM, 0.04);
    person
}
