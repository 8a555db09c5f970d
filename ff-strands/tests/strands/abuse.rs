//! Any call with any input gives an error and changes nothing, or a finite result. Good frames then
//! bring the coat back.

use std::sync::LazyLock;
use std::time::Duration;

use bytemuck::{cast_slice, cast_slice_mut};
use ff_strands::glam::{Affine3A, Vec3};
use ff_strands::{
    Detail, Error, Fur, FurInput, Groom, GuideState, SimulationSettings, VertexLayout, interpolate,
    prepare_simulation, prepare_vertices,
};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::scene::{FRAME, Scene, furthest, seeded, small};
use crate::shapes::Shape;

/// Settled fur that has all three tiers of guides.
static SETTLED: LazyLock<Scene> = LazyLock::new(|| {
    let look = small().with_guide_count(70).with_strand_count(150);
    let mut scene = Scene::new(Shape::sheet(0.1, 2), look);
    scene.run(2.0, FRAME);
    scene
});

/// Smaller, larger, and with as many points in all but fewer in each strand.
static OTHER_GROOMS: LazyLock<[Groom; 3]> = LazyLock::new(|| {
    [(16, 150, 8), (70, 151, 8), (140, 300, 4)].map(|(guides, strands, points)| {
        let look = small().with_guide_count(guides).with_strand_count(strands);
        Groom::grow(&SETTLED.shape.skin(), &look.with_points_per_guide(points)).unwrap()
    })
});

const WILD: [f32; 12] = [
    f32::NAN,
    f32::INFINITY,
    -f32::INFINITY,
    f32::MAX,
    1e13,
    -1e9,
    1e3,
    2.0,
    0.1,
    1e-40,
    0.0,
    -1.0,
];

/// One thing that is wrong with one of a call's inputs.
#[derive(Clone, Copy, Debug)]
struct Fault {
    /// Which input. Some numbers name none, and leave the call sound.
    input: usize,
    harm: Harm,
}

#[derive(Clone, Copy, Debug)]
enum Harm {
    One(Index, f32),
    All(f32),
    Empty,
    Shorter,
    Longer,
}

impl Fault {
    /// A copy of `values`, harmed if they are the input that this names.
    fn on<T: bytemuck::Pod>(self, input: usize, values: &[T]) -> Vec<T> {
        let mut values = values.to_vec();
        let floats: &mut [f32] = cast_slice_mut(&mut values);
        match self.harm {
            _ if input != self.input => {}
            Harm::One(at, value) if !floats.is_empty() => *at.get_mut(floats) = value,
            Harm::All(value) => floats.fill(value),
            Harm::Empty => values.clear(),
            Harm::Shorter => drop(values.pop()),
            _ => values.push(T::zeroed()),
        }
        values
    }

    fn on_array<const N: usize>(self, input: usize, values: [f32; N]) -> [f32; N] {
        self.on(input, &values).try_into().unwrap_or(values)
    }

    fn groom(self, input: usize) -> &'static Groom {
        match self.harm {
            Harm::One(at, _) if input == self.input => at.get(&*OTHER_GROOMS),
            _ => &SETTLED.groom,
        }
    }

    fn settings(self, input: usize) -> SimulationSettings {
        let [frequency, damping, correction, inertia, drag, gravity, wind, gust, gust_frequency] =
            self.on_array(input, [7.0, 0.35, 0.5, 1.0, 5.0, -9.81, 3.0, 0.7, 0.45]);
        SimulationSettings::default()
            .with_frequency(frequency)
            .with_damping(damping)
            .with_velocity_correction(correction)
            .with_inertia(inertia)
            .with_drag(drag)
            .with_gravity(Vec3::Y * gravity)
            .with_wind(Vec3::X * wind)
            .with_gust_strength(gust)
            .with_gust_frequency(gust_frequency)
    }

    /// Calls `call` with a body whose parts are inputs 0 to 3.
    fn with_body<R>(self, call: impl FnOnce(&FurInput<'_>) -> R) -> R {
        let (positions, normals) =
            (self.on(0, &SETTLED.shape.positions), self.on(1, &SETTLED.shape.normals));
        let capsules = self.on(2, &[[0.0, 0.02, 0.0, 0.1, 0.02, 0.1, 0.015_f32]]);
        let capsule = |c: &[f32; 7]| (Vec3::from_slice(c), Vec3::from_slice(&c[3..]), c[6]);
        let capsules: Vec<_> = capsules.iter().map(capsule).collect();
        let motion = self.on_array(3, Affine3A::IDENTITY.to_cols_array());
        let body = FurInput::new(&positions, &normals).with_capsules(&capsules);
        call(&body.with_motion(Affine3A::from_cols_array(&motion)))
    }
}

fn fault(inputs: usize) -> impl Strategy<Value = Fault> {
    let harm = prop_oneof![
        4 => (any::<Index>(), select(&WILD)).prop_map(|(at, value)| Harm::One(at, value)),
        2 => select(&WILD).prop_map(Harm::All),
        2 => select(&[Harm::Empty, Harm::Shorter, Harm::Longer]),
    ];
    (0..inputs + 2, harm).prop_map(|(input, harm)| Fault { input, harm })
}

fn time_step() -> impl Strategy<Value = Duration> {
    select(vec![Duration::ZERO, Duration::from_nanos(1), FRAME, FRAME * 30, Duration::MAX])
}

fn detail() -> impl Strategy<Value = Detail> {
    let fraction = || prop_oneof![select(&WILD), select(&[0.0, 0.03, 0.1, 1.0]), 0.0..1.0_f32];
    (fraction(), fraction()).prop_map(|(strands, guides)| Detail::new(strands).with_guides(guides))
}

fn layout() -> impl Strategy<Value = VertexLayout> {
    let all = VertexLayout::new(40, 0).with_tangent(12).with_width(24).with_colour(28);
    let offset = || select(&[0, 4, 28, 40, usize::MAX]);
    prop_oneof![
        3 => Just(all),
        1 => (offset(), offset()).prop_map(|(stride, at)| VertexLayout::new(stride, at)),
        1 => offset().prop_map(move |at| all.with_width(at)),
    ]
}

#[derive(Clone, Copy, Debug)]
enum Call {
    Step(Fault, Duration),
    Interpolate(Fault),
    WriteVertices(Fault, VertexLayout),
    SetDetail(Fault, Detail),
    Shrink(Fault),
    Trim(Fault),
    Teleport,
    Reset,
}

fn call() -> impl Strategy<Value = Call> {
    prop_oneof![
        6 => (fault(6), time_step()).prop_map(|(fault, time_step)| Call::Step(fault, time_step)),
        1 => fault(2).prop_map(Call::Interpolate),
        2 => (fault(3), layout()).prop_map(|(fault, layout)| Call::WriteVertices(fault, layout)),
        4 => (fault(1), detail()).prop_map(|(fault, detail)| Call::SetDetail(fault, detail)),
        2 => fault(1).prop_map(Call::Shrink),
        2 => fault(1).prop_map(Call::Trim),
        1 => select(&[Call::Teleport, Call::Reset]),
    ]
}

fn make(call: Call, fur: &mut Fur) -> Result<(), Error> {
    let positions = &SETTLED.shape.positions;
    match call {
        Call::Step(fault, time_step) => {
            fault
                .with_body(|body| fur.step(fault.groom(4), &fault.settings(5), body, time_step))?;
        }
        Call::Interpolate(fault) => {
            fur.prepare_interpolation(fault.groom(0), &fault.on(1, positions))?.run();
        }
        Call::WriteVertices(fault, layout) => {
            let before = fault.on(2, &vec![0.5_f32; 10 * fur.points().len()]);
            let (mut after, positions) = (before.clone(), fault.on(1, positions));
            let bytes = cast_slice_mut(&mut after);
            let result = fur.prepare_vertices(fault.groom(0), &positions, layout, bytes);
            let result = result.map(|job| job.run());
            assert!(is_sound(&result, &before, &after));
            result?;
        }
        Call::SetDetail(fault, detail) => fur.set_detail(fault.groom(0), detail)?,
        Call::Shrink(fault) => fur.shrink_to_fit(fault.groom(0))?,
        Call::Trim(fault) => fur.trim(fault.groom(0))?,
        Call::Teleport => fur.teleport(),
        Call::Reset => fur.reset(),
    }
    Ok(())
}

fn is_finite<T: bytemuck::Pod>(values: &[T]) -> bool {
    cast_slice::<_, f32>(values).iter().all(|value| value.is_finite())
}

/// Whether an output is as it was, or the call succeeded and wrote only finite numbers to it.
fn is_sound<T: bytemuck::Pod>(result: &Result<(), Error>, before: &[T], after: &[T]) -> bool {
    let mut pairs = cast_slice::<_, f32>(before).iter().zip(cast_slice::<_, f32>(after));
    pairs.all(|(old, new)| old.to_bits() == new.to_bits() || result.is_ok() && new.is_finite())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn fur_survives_any_calls_in_any_order(calls in prop::collection::vec(call(), 1..16)) {
        let mut scene = SETTLED.clone();
        let Scene { fur, groom, .. } = &mut scene;
        for call in calls {
            let before = fur.clone();
            prop_assert!(make(call, fur).is_ok() || *fur == before);
            prop_assert!(is_finite(fur.points()) && is_finite(fur.widths(groom)));
            prop_assert!(is_finite(fur.guide_points()) && is_finite(fur.previous_guide_points()));
            prop_assert!(is_finite(fur.guide_axes()) && is_finite(fur.previous_guide_axes()));
            prop_assert_eq!(fur.point_counts(groom).len() * 8, fur.points().len());
        }
        scene.set_detail(Detail::default());
        scene.step(FRAME);
        scene.assert_intact();
        scene.run(2.0, FRAME);
        prop_assert!(furthest(scene.fur.points(), SETTLED.fur.points()) < 1e-5);
    }

    #[test]
    fn fur_is_made_at_any_detail_that_a_view_takes(detail in detail()) {
        let view = SETTLED.groom.view().with_detail(detail);
        let fur = Fur::at_detail(&SETTLED.groom, detail);
        prop_assert_eq!(fur.map(|fur| fur.points().len()), view.map(|view| view.strand_point_count()));
    }

    #[test]
    fn simulation_into_plain_buffers_survives_any_input(
        fault in fault(11),
        time_step in time_step(),
        detail in detail(),
        parts in select(&[0, 1, 3, usize::MAX]),
    ) {
        let Scene { shape, groom, fur, settings, .. } = &*SETTLED;
        let view = fault.groom(4).view();
        let view = view.with_detail(detail).unwrap_or(view);
        let before = GuideState::in_buffer(fault.on(6, &vec![0.0; groom.view().state_len()]));
        let points = [7, 8].map(|input| fault.on(input, fur.guide_points()));
        let axes = [9, 10].map(|input| fault.on(input, fur.guide_axes()));
        let (mut state, [mut new_points, mut last_points], [mut new_axes, mut last_axes]) =
            (before.clone(), points.clone(), axes.clone());
        let result = fault.with_body(|body| {
            let (settings, points, axes) = (fault.settings(5), &mut new_points, &mut new_axes);
            let job = prepare_simulation(&mut state, view, &settings, body, time_step, points, axes)?;
            job.with_previous(&mut last_points, &mut last_axes)?.split(parts).for_each(|job| job.run());
            Ok(())
        });
        prop_assert!(result.is_ok() || state == before);
        prop_assert!(is_sound(&result, &points[0], &new_points) && is_sound(&result, &axes[0], &new_axes));
        prop_assert!(is_sound(&result, &points[1], &last_points) && is_sound(&result, &axes[1], &last_axes));

        if fault.input != 6 {
            let mut next = Scene { fur: fur.clone(), shape: shape.clone(), settings: *settings, ..SETTLED.clone() };
            *next.fur.state_mut() = state;
            next.step(FRAME);
            next.assert_intact();
        }
    }

    #[test]
    fn strands_in_plain_buffers_survive_any_input(
        fault in fault(6),
        detail in detail(),
        layout in layout(),
    ) {
        let Scene { shape, fur, .. } = &*SETTLED;
        let view = fault.groom(0).view();
        let view = view.with_detail(detail).unwrap_or(view);
        let (positions, guides, axes) =
            (fault.on(1, &shape.positions), fault.on(2, fur.guide_points()), fault.on(3, fur.guide_axes()));
        let before = fault.on(4, &vec![Vec3::ONE; view.strand_point_count()]);

        let mut points = before.clone();
        let result = interpolate(view, &positions, &guides, &axes, &mut points);
        prop_assert!(is_sound(&result, &before, &points));

        let (old_widths, mut colours) = (fault.on(5, &vec![1.0; view.strand_point_count()]), before.clone());
        let mut widths = old_widths.clone();
        let result = view.write_appearance(&mut widths, &mut colours);
        prop_assert!(is_sound(&result, &before, &colours) && is_sound(&result, &old_widths, &widths));

        let before = fault.on(4, &vec![0.5_f32; 10 * view.strand_point_count()]);
        let mut vertices = before.clone();
        let result = prepare_vertices(view, &positions, &guides, &axes, layout, cast_slice_mut(&mut vertices));
        prop_assert!(is_sound(&result.map(|job| job.run()), &before, &vertices));

        let bounds = view.bounds(&positions);
        prop_assert!(bounds.ok().is_none_or(|(low, high)| is_finite(&[low, high]) && low.cmple(high).all()));
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_state_with_a_wild_number_is_refused_as_it_is_loaded() {
    let mut saved = serde_json::to_value(SETTLED.fur.state()).unwrap();
    for wild in [1e30, -1e300] {
        saved["buffer"][100] = wild.into();
        let error = serde_json::from_value::<GuideState<Vec<f32>>>(saved.clone()).unwrap_err();
        assert!(error.to_string().contains("number 100 of the fur's state"), "{error}");
    }
}
