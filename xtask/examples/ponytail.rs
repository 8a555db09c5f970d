//! A ponytail on springs, with one crate: it trails as its owner sets off, and lies on the back.
//!
//! `cargo run --release --example ponytail`
//!
//! Dependencies: `ff-kinematics`.

use std::time::Duration;

use ff_kinematics::glam::{Affine3A, Vec3, vec3};
use ff_kinematics::springs::{
    Spring, SpringCollider, SpringInput, SpringJoint, SpringState, Springs,
};

fn main() -> Result<(), ff_kinematics::Error> {
    // Your skeleton, in model space: a head, four joints of hair, and one at their end.
    let parents = [-1, 0, 1, 2, 3, 4];
    let hair = (0..5).map(|link| vec3(0.0, 1.65 - 0.06 * link as f32, -0.1 - 0.08 * link as f32));
    let places = Vec::from_iter([Vec3::Y * 1.6].into_iter().chain(hair));
    let rest = Vec::from_iter(places.iter().copied().map(Affine3A::from_translation));

    // The asset, made once and shared by every character.
    let spring = Spring::default()
        .with_frequency(1.5)
        .with_half_life(0.1)
        .with_gravity(Vec3::NEG_Y * 9.81)
        .with_radius(0.02);
    let joints = (1..5).map(|joint| SpringJoint::new(joint, places[joint + 1], spring));
    let back = SpringCollider::new(0, (Vec3::Y * 1.35, Vec3::Y, 0.14));
    let springs = Springs::new(&parents, &rest, joints.collect(), vec![back])?;

    // One character. It stands for a second, runs for one, and stops.
    let (mut state, mut pose) = (SpringState::new(&springs), rest.clone());
    for frame in 0..180 {
        let speed = if (60..120).contains(&frame) { 3.0 } else { 0.0 };
        let motion = Affine3A::from_translation(Vec3::Z * speed / 60.0);
        pose.copy_from_slice(&rest); // Your animation.
        let input = SpringInput::default().with_motion(motion);
        state.step(&springs, &input, Duration::from_secs(1) / 60, &mut pose)?;
        if frame % 10 == 0 {
            println!("frame {frame:3}: the tip is at {:.2}", pose[5].translation);
        }
    }
    Ok(())
}
