#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

pub mod fabrik;
pub mod physical;
pub mod springs;

mod branch;
mod check;
mod decompose;
mod elbow;
mod error;
mod feet;
mod float;
mod forward;
mod ik_pose;
mod lanes;
mod legs;
mod limb;
mod lines;
mod look_at;
mod pin;
mod report;
mod reverse;
mod setters;
mod smooth;
mod turn;
mod upper_body;

pub use elbow::{
    TwoBoneBatch, TwoBoneJob, prepare_two_bone_elbows, two_bone_elbow, two_bone_elbows,
};
pub use error::Error;
pub use fearless_simd::Level as SimdLevel;
pub use feet::{Feet, FeetInput, FeetSettings, FeetState};
pub use forward::{local_to_model, local_to_model_at};
pub use glam;
pub use ik_pose::IkPose;
pub use legs::{Footfalls, Holds, Leg, Legs, LegsSettings, StepInput, Steps};
pub use limb::{Limb, LimbGoal};
pub use lines::skeleton_lines;
pub use look_at::{LookAt, LookAtSettings};
pub use pin::pin_joints;
pub use report::SolveReport;
pub use reverse::model_to_local;
pub use turn::rotate_toward;
pub use upper_body::{
    Arm, Tracking, UpperBody, UpperBodyJoints, UpperBodyRig, UpperBodySettings, UpperBodyState,
};
