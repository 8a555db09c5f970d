//! Tests of the public API.

mod body;
mod elbow;
mod feet;
mod forward;
mod legs;
mod limb;
mod lines;
mod look_at;
mod pin;
mod reverse;
mod rig;
mod springs;
mod turn;
mod upper_body;
mod upper_body_rig;
mod wild;
