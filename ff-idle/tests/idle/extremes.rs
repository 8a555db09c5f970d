//! Every per-frame call on NaN, infinite, huge, empty and mismatched input.

use std::time::Duration;

use ff_idle::glam::{Quat, Vec3};
use ff_idle::{Binding, BindingTableView, Channel, Frame, IdleLoop, IdleSettings, Source};
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::{MILLISECOND, director, seeded};

fn number() -> impl Strategy<Value = f32> + Clone {
    const EXTREME: &[f32] = &[f32::NAN, f32::INFINITY, f32::MIN, 1e18, -1e18, 10.0, 1e-20, 0.0];
    prop_oneof![3 => -1.0_f32..1.0, 1 => select(EXTREME)]
}

fn time() -> impl Strategy<Value = Duration> {
    let nanoseconds = [0, 1, 16_000_000, 1 << 42, 1 << 62, u64::MAX].map(Duration::from_nanos);
    select([&nanoseconds[..], &[Duration::MAX]].concat())
}

fn binding() -> impl Strategy<Value = Binding> {
    let source = prop_oneof![
        select(Channel::ALL).prop_map(Source::Channel),
        number().prop_map(Source::TailAt)
    ];
    (source, 0..2_usize, 0..3, number(), number()).prop_map(
        |(source, joint, kind, x, y)| match kind {
            0 => Binding::rotation(source, joint, Vec3::new(x, 1.0, 0.0), y),
            1 => Binding::translation(source, joint, Vec3::new(x, y, 0.0)),
            _ => Binding::scale(source, joint, Vec3::new(x, y, 0.0)),
        },
    )
}

fn in_range(frame: &Frame) -> bool {
    Channel::ALL.iter().all(|&channel| frame.get(channel).abs() <= 8.0)
}

proptest! {
    #![proptest_config(seeded(3_000))]

    #[test]
    fn a_table_gives_a_finite_pose_or_leaves_it_alone(
        bindings in prop::collection::vec(binding(), 0..3),
        repeats in select(&[1, 40][..]),
        values in prop::array::uniform9(number()),
        [x, y, z] in prop::array::uniform3(number()),
        lengths in prop::array::uniform3(select(&[0, 1, 2, 2, 2, 2, 2, 3][..])),
    ) {
        let mut frame = Frame::default();
        Channel::ALL.iter().zip(values).for_each(|(&channel, value)| frame.set(channel, value));
        prop_assert!(in_range(&frame) && frame.tail_at(x).is_finite());
        let bindings = bindings.repeat(repeats);
        let Ok(table) = BindingTableView::new(&bindings, 2) else { return Ok(()) };

        let before = (
            vec![Vec3::splat(x); lengths[0]],
            vec![Quat::from_xyzw(y, 0.0, 0.0, 1.0); lengths[1]],
            vec![Vec3::splat(z); lengths[2]],
        );
        let good = (vec![Vec3::ZERO; 2], vec![Quat::IDENTITY; 2], vec![Vec3::ONE; 2]);
        for (before, must_pass) in [(before, false), (good, true)] {
            let mut pose = before.clone();
            if table.apply(&frame, &mut pose.0, &mut pose.1, &mut pose.2).is_err() {
                // As text, since NaN does not equal itself.
                prop_assert_eq!(format!("{pose:?}"), format!("{before:?}"));
                prop_assert!(!must_pass);
                continue;
            }
            for &Binding { joint, .. } in &bindings {
                prop_assert!(pose.0[joint].is_finite() && pose.1[joint].is_finite());
                prop_assert!(pose.2.get(joint).is_none_or(|scale| scale.is_finite()));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_time_moves_a_clock_or_changes_nothing([step, seek] in [time(), time()], seed: u64) {
        let (mut idle, before) = (director(seed), director(seed));
        prop_assert!(idle.step(step).map_or_else(|_| idle == before, |frame| in_range(&frame)));
        prop_assert!(in_range(&idle.step(MILLISECOND)?));

        let mut idle = IdleLoop::new(seed, &IdleSettings::default(), Duration::from_secs(20))?;
        let before = idle.clone();
        prop_assert!(idle.seek(seek).map_or_else(|_| idle == before, |()| idle.time() == seek));
        let before = idle.clone();
        prop_assert!(idle.step(step).map_or_else(|_| idle == before, |frame| in_range(&frame)));
        prop_assert!(in_range(&idle.step(MILLISECOND)?));
    }
}
