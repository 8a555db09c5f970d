//! Resampling.

use ff_rig::Interpolation::{Cubic, Linear, Step};
use ff_rig::glam::{Quat, Vec3};
use ff_rig::{Clip, Playback, Track};

use crate::common::{assert_close, sample};

fn clip() -> Clip {
    let spline = [Vec3::ZERO, Vec3::ZERO, Vec3::Y, Vec3::Z, Vec3::X, Vec3::ZERO];
    let tracks = [
        Track::translation(0, Cubic, [0.0, 1.1], spline),
        Track::rotation(1, Linear, [0.1, 0.9], [0.0, 2.0].map(Quat::from_rotation_x)),
        Track::scale(2, Step, [0.0, 0.5], [Vec3::ONE, Vec3::ZERO]),
        Track::scale(3, Linear, [0.0, 1.0], [Vec3::splat(2.0); 2]),
    ];
    Clip::new("mixed", tracks).unwrap()
}

#[test]
fn new_keys_lie_on_the_old_curves_and_the_end_is_kept() {
    let (old, new) = (clip(), clip().resampled(4.0).unwrap());
    assert_eq!((new.name(), new.duration()), (old.name(), old.duration()));
    let times = [0.0, 0.25, 0.5, 0.75, 1.0, 1.1];
    assert_eq!(new.tracks()[0].view().times(), times);
    assert_eq!(new.tracks()[3].view().times(), [0.0]);
    for time in times {
        assert_close(&sample(&new, time, Playback::Clamp), &sample(&old, time, Playback::Clamp));
    }
    assert_eq!(sample(&new, 0.4, Playback::Clamp).scales[2], Vec3::ONE);
    assert_eq!(old.resampled(10.0).unwrap().tracks()[0].view().times().len(), 12);
}

#[test]
fn a_bad_rate_is_refused() {
    for rate in [0.0, -1.0, f32::NAN, f32::INFINITY, 1e12] {
        assert!(clip().resampled(rate).unwrap_err().to_string().starts_with("rate must be"));
    }
}
