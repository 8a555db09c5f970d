//! The small values that every part shares, and how each lies in an array.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::array::Element;

/// 0 is false, and anything else is true.
pub type FfBool = u32;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FfVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A rotation. The identity is {0, 0, 0, 1}.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FfQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// An affine transform: the X, Y and Z axes, then the translation, each padded to four numbers.
/// This is how glTF, GLM, DirectXMath, Unity and Unreal store a matrix. The padding is not read.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FfMatrix {
    pub m: [f32; 16],
}

/// The centres of two round ends, and a radius.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FfCapsule {
    pub start: FfVec3,
    pub end: FfVec3,
    pub radius: f32,
}

/// Where a character stands and which way it faces, or the move from one such place to the next.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FfRoot {
    /// The point on the ground under the character.
    pub position: FfVec3,
    /// Turns the forward axis to the character's facing.
    pub rotation: FfQuat,
}

/// Your model space, from which defaults take their directions and their lengths. The directions
/// are unit vectors at right angles, of either handedness.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FfSpace {
    /// The character's own left.
    pub left: FfVec3,
    pub up: FfVec3,
    /// The way that the rest pose faces.
    pub forward: FfVec3,
    pub units_per_metre: f32,
}

/// glTF's space: metres, Y up, right-handed, facing +Z.
#[unsafe(no_mangle)]
pub extern "C" fn ff_space_gltf() -> FfSpace {
    FfSpace {
        left: Vec3::X.into(),
        up: Vec3::Y.into(),
        forward: Vec3::Z.into(),
        units_per_metre: 1.0,
    }
}

/// The space of an Unreal skeletal mesh: centimetres, Z up, left-handed, facing +Y.
#[unsafe(no_mangle)]
pub extern "C" fn ff_space_unreal() -> FfSpace {
    FfSpace {
        up: Vec3::Z.into(),
        forward: Vec3::Y.into(),
        units_per_metre: 100.0,
        ..ff_space_gltf()
    }
}

impl FfSpace {
    /// Turns a vector from glTF's axes, which the libraries' defaults use, into these.
    pub(crate) fn turn(&self, vector: Vec3) -> Vec3 {
        Vec3::from(self.left) * vector.x
            + Vec3::from(self.up) * vector.y
            + Vec3::from(self.forward) * vector.z
    }
}

impl From<Vec3> for FfVec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<FfVec3> for Vec3 {
    fn from(FfVec3 { x, y, z }: FfVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Quat> for FfQuat {
    fn from(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self { x, y, z, w }
    }
}

impl From<FfQuat> for Quat {
    fn from(FfQuat { x, y, z, w }: FfQuat) -> Self {
        Self::from_xyzw(x, y, z, w)
    }
}

impl From<FfCapsule> for (Vec3, Vec3, f32) {
    fn from(capsule: FfCapsule) -> Self {
        (capsule.start.into(), capsule.end.into(), capsule.radius)
    }
}

impl From<&FfMatrix> for Affine3A {
    fn from(FfMatrix { m }: &FfMatrix) -> Self {
        let [x, y, z, translation] = [0, 4, 8, 12].map(|at| Vec3::from_slice(&m[at..]).into());
        Self { matrix3: Mat3A::from_cols(x, y, z), translation }
    }
}

impl From<FfRoot> for Affine3A {
    fn from(root: FfRoot) -> Self {
        Self::from_rotation_translation(root.rotation.into(), root.position.into())
    }
}

/// For a transform that is rigid.
impl From<Affine3A> for FfRoot {
    fn from(transform: Affine3A) -> Self {
        let rotation = Quat::from_mat3a(&transform.matrix3).normalize();
        Self { position: Vec3::from(transform.translation).into(), rotation: rotation.into() }
    }
}

impl From<Affine3A> for FfMatrix {
    fn from(transform: Affine3A) -> Self {
        Self { m: glam::Mat4::from(transform).to_cols_array() }
    }
}

/// A joint that may be missing, as C has it.
pub(crate) fn index_or_none(joint: Option<usize>) -> i32 {
    joint.map_or(-1, |joint| joint as i32)
}

/// A null motion is none.
pub(crate) fn motion_from(matrix: Option<&FfMatrix>) -> Affine3A {
    matrix.map_or(Affine3A::IDENTITY, Affine3A::from)
}

impl Element for f32 {
    const LEN: usize = 1;

    fn from_numbers(number: impl Fn(usize) -> f64) -> Option<Self> {
        Some(number(0) as f32)
    }

    fn number(&self, _: usize) -> f64 {
        (*self).into()
    }
}

macro_rules! whole_elements {
    ($($whole:ty),+) => {$(
        impl Element for $whole {
            const LEN: usize = 1;
            const IS_WHOLE: bool = true;

            fn from_numbers(number: impl Fn(usize) -> f64) -> Option<Self> {
                (number(0) as i64).try_into().ok()
            }

            fn number(&self, _: usize) -> f64 {
                *self as f64
            }
        }
    )+};
}
whole_elements!(i16, u16, u32, usize);

impl Element for bool {
    const LEN: usize = 1;
    const IS_WHOLE: bool = true;

    fn from_numbers(number: impl Fn(usize) -> f64) -> Option<Self> {
        Some(number(0) != 0.0)
    }

    fn number(&self, _: usize) -> f64 {
        (*self).into()
    }
}

impl<T: Element + Copy + Default, const N: usize> Element for [T; N] {
    const LEN: usize = N * T::LEN;
    const IS_WHOLE: bool = T::IS_WHOLE;

    fn from_numbers(number: impl Fn(usize) -> f64) -> Option<Self> {
        let mut items = [T::default(); N];
        for (index, item) in items.iter_mut().enumerate() {
            *item = T::from_numbers(|at| number(index * T::LEN + at))?;
        }
        Some(items)
    }

    fn number(&self, index: usize) -> f64 {
        self[index / T::LEN].number(index % T::LEN)
    }
}

/// Makes a type an [`Element`], given how to make it from floats and how to take it apart.
macro_rules! float_element {
    ($type:ty, $len:literal, $from:expr, $to:expr) => {
        impl $crate::array::Element for $type {
            const LEN: usize = $len;

            fn from_numbers(number: impl Fn(usize) -> f64) -> Option<Self> {
                let from: fn([f32; $len]) -> Self = $from;
                Some(from(std::array::from_fn(|at| number(at) as f32)))
            }

            fn number(&self, index: usize) -> f64 {
                let to: fn(&Self) -> [f32; $len] = $to;
                to(self)[index].into()
            }
        }
    };
}
pub(crate) use float_element;

float_element!(Vec3, 3, Vec3::from_array, Vec3::to_array);
float_element!(Quat, 4, Quat::from_array, |rotation| rotation.to_array());
float_element!(Affine3A, 16, |m| Affine3A::from(&FfMatrix { m }), |&transform| FfMatrix::from(
    transform
)
.m);
float_element!(
    (Vec3, Vec3, f32),
    7,
    |numbers| (Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[3..]), numbers[6]),
    |&(start, end, radius)| [start.x, start.y, start.z, end.x, end.y, end.z, radius]
);
