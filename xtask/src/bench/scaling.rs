//! How time and memory grow with ten times the work, and what a second thread gains.

use std::hint::black_box;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use ff_mesh::{Skin, SkinnedSurface};
use ff_raster::{MeshView, RenderSettings, Renderer};
use ff_rig::{Pose, Skeleton};
use ff_strands::{Detail, Fur, FurInput, Groom, GroomSettings, GroomSkin};
use furfiend_kit::export::Exporter;
use furfiend_kit::{Character, Model};
use glam::Vec3;
use rayon::ThreadPoolBuilder;

use super::contest::{self, Growth, Outcome};
use super::search::{self, Set, Workload};
use super::takes::Takes;
use super::trotter::{self, TIME_STEP, Trotter};
use super::{Contest, Options, Row, Sides, clips};
use crate::demo::cat;
use crate::demo::scenes::{Crowd, Scene, SceneKind, SceneSpec};
use crate::demo::stage::{Picture, Shot, Stage};

/// A benchmark of our code against itself on a tenth of the work.
pub(super) struct Scaling {
    pub(super) name: &'static str,
    prepare: fn(&Rc<Model>) -> Result<Tenfold>,
    /// Turns per side.
    rounds: usize,
}

pub(super) const SCALINGS: [Scaling; 9] = [
    Scaling { name: "scale/keys", prepare: keys, rounds: 21 },
    Scaling { name: "scale/joints", prepare: joints, rounds: 21 },
    Scaling { name: "scale/characters", prepare: characters, rounds: 21 },
    Scaling { name: "scale/guides", prepare: guides, rounds: 21 },
    Scaling { name: "scale/triangles", prepare: skinned_triangles, rounds: 21 },
    Scaling { name: "scale/triangles-drawn", prepare: drawn_triangles, rounds: 21 },
    Scaling { name: "scale/load", prepare: loaded_models, rounds: 11 },
    Scaling { name: "scale/rows", prepare: searched_rows, rounds: 21 },
    Scaling { name: "scale/rows-indexed", prepare: indexed_rows, rounds: 5 },
];

pub(super) const THREADS: [Contest; 2] = [
    Contest { name: "scale/threads", against: ONE_THREAD, prepare: crowd_on_threads },
    Contest { name: "scale/threads-cat", against: ONE_THREAD, prepare: cat_on_threads },
];
const ONE_THREAD: &str = "one thread, in wall time";

type Work = Box<dyn FnMut()>;

/// Ten times some work as our side, and the work itself as the other.
struct Tenfold {
    sides: Sides,
    /// What each side holds on the heap, ours first.
    bytes: [usize; 2],
}

/// Builds work of a size and of ten times that. Memory that `build` did not take is not counted.
fn tenfold(workload: String, build: impl Fn(usize) -> Result<Work>) -> Result<Tenfold> {
    let weighed = |times| -> Result<(Work, usize)> {
        let before = heap_bytes();
        let mut work = build(times)?;
        work();
        Ok((work, heap_bytes().saturating_sub(before)))
    };
    let ((theirs, small), (ours, large)) = (weighed(1)?, weighed(10)?);
    ensure!(small > 0, "this program's allocator does not count bytes");
    Ok(Tenfold { sides: Sides { workload, ours, theirs }, bytes: [large, small] })
}

/// The bytes in use, as counted by the allocator that `main` installs.
fn heap_bytes() -> usize {
    let stats = stats_alloc::INSTRUMENTED_SYSTEM.stats();
    stats.bytes_allocated.wrapping_sub(stats.bytes_deallocated)
}

/// The rows of [`SCALINGS`] that match the filter.
pub(super) fn run(options: &Options) -> Result<Vec<Row>> {
    let chosen: Vec<_> = SCALINGS.iter().filter(|scaling| options.picks(scaling.name)).collect();
    if chosen.is_empty() {
        return Ok(Vec::new());
    }
    contest::in_place(|| {
        let cat = Rc::new(trotter::cat()?);
        let row = |&Scaling { name, prepare, rounds }| {
            let Tenfold { sides, bytes: [ours_bytes, theirs_bytes] } =
                prepare(&cat).with_context(|| format!("benchmark {name}"))?;
            let work = sides.workload.clone();
            let outcome = contest::time(name, sides, options, contest::cpu_time, rounds);
            let growth = match outcome {
                Outcome::Timed { ratio, .. } => {
                    let memory = ours_bytes as f64 / theirs_bytes as f64;
                    Some(Growth { time: ratio.recip(), memory, ours_bytes, theirs_bytes })
                }
                Outcome::Skipped { .. } => None,
            };
            Ok(Row { work, growth, ..Row::new(name, "a tenth of the work", outcome) })
        };
        chosen.into_iter().map(row).collect()
    })
}

fn keys(_: &Rc<Model>) -> Result<Tenfold> {
    tenfold(
        "a pose of a generated packed clip of 3,000 keys and of 300, at random times".into(),
        |times| clips::seeking(&Takes::generated(1, 22, 300 * times as u32)?),
    )
}

fn joints(_: &Rc<Model>) -> Result<Tenfold> {
    tenfold(
        "a pose of a generated packed clip of 240 joints and of 24, at random times".into(),
        |times| clips::seeking(&Takes::generated(1, 24 * times, 300)?),
    )
}

/// All at one detail, since the far cats of a real crowd would flatter the growth.
fn characters(cat: &Rc<Model>) -> Result<Tenfold> {
    tenfold("whole frames of 100 trotting cats and of 10, at a detail of 1/16".into(), |times| {
        let trotters = (0..10 * times as u64).map(|seed| {
            Trotter::new(cat, Character::at_detail(cat, seed, Detail::new(1.0 / 16.0))?)
        });
        let (mut trotters, cat) = (trotters.collect::<Result<Vec<_>>>()?, cat.clone());
        Ok(Box::new(move || {
            for trotter in black_box(&mut trotters) {
                trotter.whole_frame(&cat).expect("the trot has been stepped");
            }
        }))
    })
}

/// The cat through about one stride of its trot, without fur.
fn stride(cat: &Model) -> Result<Rc<Vec<Trotter>>> {
    let mut trotter = Trotter::new(cat, Character::bare(cat, 1)?)?;
    let frames = (0..33).map(|_| trotter.whole_frame(cat).map(|()| trotter.clone()));
    Ok(Rc::new(frames.collect::<Result<_>>()?))
}

/// Calls `work` with one frame of a stride after another.
fn through(stride: &Rc<Vec<Trotter>>, mut work: impl FnMut(&Trotter) + 'static) -> Work {
    let (stride, mut frame) = (stride.clone(), 0);
    Box::new(move || {
        frame = (frame + 1) % stride.len();
        work(black_box(&stride[frame]));
    })
}

fn guides(cat: &Rc<Model>) -> Result<Tenfold> {
    const GUIDES: usize = 15_000;
    let (model, stride) = (cat, stride(cat)?);
    let (mesh, capsules) = (model.skin.mesh(), model.resting_capsules()?);
    let skin = GroomSkin::new(&mesh.positions, &mesh.normals, &model.parts[0].triangles)
        .with_capsules(&capsules);
    let workload = format!("a step of {} guides and of {GUIDES}, on the trotting cat", 10 * GUIDES);
    tenfold(workload, |times| {
        let settings = GroomSettings::default()
            .with_guide_count(times * GUIDES)
            .with_strand_count(times * GUIDES)
            .with_length(0.043);
        let (groom, simulation) = (Groom::grow(&skin, &settings)?, model.coats[0].simulation);
        let mut fur = Fur::new(&groom);
        Ok(through(&stride, move |Trotter { character, controls, .. }| {
            let body = FurInput::new(character.surface.positions(), character.surface.normals())
                .with_capsules(&character.capsules)
                .with_motion(controls.motion);
            let settings = simulation.with_wind(controls.wind);
            let job = fur.prepare_simulation(&groom, &settings, &body, TIME_STEP);
            job.expect("the cat's own fur takes these frames").run();
        }))
    })
}

const TRIANGLES: usize = 10_000;

fn skinned_triangles(cat: &Rc<Model>) -> Result<Tenfold> {
    let stride = stride(cat)?;
    let workload =
        format!("skinning the cat's body in {} triangles and in {TRIANGLES}", 10 * TRIANGLES);
    tenfold(workload, |times| {
        let skin = Skin::bind(cat::sculpt_body(times * TRIANGLES)?, &cat.rest)?;
        let mut surface = SkinnedSurface::new(&skin);
        Ok(through(&stride, move |trotter| {
            surface
                .update(&skin, &trotter.character.model_pose)
                .expect("the cat takes these poses");
            black_box(&surface);
        }))
    })
}

fn drawn_triangles(cat: &Rc<Model>) -> Result<Tenfold> {
    const SIZE: [u32; 2] = [960, 540];
    let stage = Stage::around(cat, None, Shot::Full, SIZE)?;
    let workload =
        format!("drawing the cat's body in {} triangles and in {TRIANGLES}", 10 * TRIANGLES);
    tenfold(workload, |times| {
        let mesh = cat::sculpt_body(times * TRIANGLES)?;
        let mut renderer = Renderer::new(&RenderSettings::new(SIZE[0], SIZE[1]))?;
        Ok(Box::new(move || {
            let mut picture = Picture::new(stage);
            picture.meshes.push(MeshView::new(&mesh.positions, &mesh.normals, &mesh.triangles));
            black_box(picture.draw(&mut renderer).expect("a sculpt can be drawn"));
        }))
    })
}

/// From a file's bytes to a model with its anatomy, idle, capsules and ragdoll.
fn loaded_models(_: &Rc<Model>) -> Result<Tenfold> {
    let workload = format!(
        "loading the cat with 1,900 joints and {} triangles, and with a tenth of each",
        10 * TRIANGLES
    );
    tenfold(workload, |times| {
        let file = with_more_joints(cat::sculpt_body(times * TRIANGLES)?, 5 * times)?;
        let mut kept = None;
        Ok(Box::new(move || {
            let model = kept
                .insert(Model::from_bytes(black_box(&file)).expect("the file was written here"));
            model.fit_ragdoll().expect("the cat has a ragdoll");
            assert_eq!(model.anatomy().legs.len(), 4);
        }))
    })
}

/// A `.glb` file of the cat in which each bone is cut into `pieces`, which share out its skin.
fn with_more_joints(mut mesh: ff_mesh::Mesh, pieces: usize) -> Result<Vec<u8>> {
    let (mut parents, mut places) = (Vec::new(), Vec::<Vec3>::new());
    for bone in cat::Bone::all() {
        let end = cat::Bone::all().find(|it| it.parent() == Some(bone)).unwrap_or(bone);
        let first = bone.parent().map_or(-1, |it| ((it.joint() + 1) * pieces - 1) as i16);
        parents.extend(
            [first].into_iter().chain((1..pieces).map(|at| (places.len() + at - 1) as i16)),
        );
        places.extend(
            (0..pieces).map(|at| bone.position().lerp(end.position(), at as f32 / pieces as f32)),
        );
    }
    for (joints, position) in mesh.joints.iter_mut().zip(&mesh.positions) {
        for joint in joints {
            let own = usize::from(*joint) * pieces..(usize::from(*joint) + 1) * pieces;
            *joint = own
                .min_by(|&a, &b| {
                    places[a].distance(*position).total_cmp(&places[b].distance(*position))
                })
                .unwrap_or(0) as u16;
        }
    }
    let mut rest = Pose::identity(places.len());
    for (joint, &parent) in parents.iter().enumerate() {
        rest.translations[joint] =
            places[joint] - usize::try_from(parent).map_or(Vec3::ZERO, |it| places[it]);
    }
    let skeleton = Skeleton::new((0..places.len()).map(|joint| joint.to_string()), parents, rest)?;
    let skin = Skin::bind(mesh, &skeleton.model_rest()?)?;
    Ok(Exporter::new(&Model::new(skeleton, skin)?)?.glb("cat", &[])?)
}

/// The same queries of some rows, and of ten times as many.
fn databases(work: &str, build: impl Fn(&Rc<Workload>) -> Result<Work>) -> Result<Tenfold> {
    let small = Rc::new(Workload::new(Set::Gamepad)?.enlarged(1));
    let large = Rc::new(Workload::new(Set::Gamepad)?.enlarged(10));
    let (many, few) = (large.features.len(), small.features.len());
    let workload = format!("{work} {many} {} rows and {few}", large.origin);
    tenfold(workload, |times| build(if times == 1 { &small } else { &large }))
}

fn searched_rows(_: &Rc<Model>) -> Result<Tenfold> {
    databases("the same queries of", |workload| {
        let (index, workload) = (search::build_index(workload)?, workload.clone());
        workload.check("our search", |case| search::lowest_cost(&index.view(), case))?;
        Ok(Box::new(move || {
            let index = index.view();
            for case in &workload.cases {
                black_box(search::lowest_cost(&index, black_box(case)));
            }
        }))
    })
}

fn indexed_rows(_: &Rc<Model>) -> Result<Tenfold> {
    databases("building an index of", |workload| {
        let (mut index, workload) = (search::build_index(workload)?, workload.clone());
        Ok(Box::new(move || {
            *black_box(&mut index) = search::build_index(&workload).expect("it was built before");
        }))
    })
}

/// Sets a state that steps on two threads against one that steps on one.
fn two_threads_and_one<T: Send + 'static>(
    workload: &str,
    build: impl Fn() -> Result<T>,
    step: fn(&mut T) -> Result<()>,
    strands: fn(&T) -> Vec<Vec3>,
) -> Result<Sides> {
    let side = |threads| -> Result<(Work, Vec<Vec3>)> {
        let (pool, mut state) = (ThreadPoolBuilder::new().num_threads(threads).build()?, build()?);
        pool.install(|| step(&mut state))?;
        let strands = strands(&state);
        let work = move || pool.install(|| step(black_box(&mut state))).expect("it stepped before");
        Ok((Box::new(work), strands))
    };
    let ((ours, from_two), (theirs, from_one)) = (side(2)?, side(1)?);
    ensure!(from_two == from_one, "two threads made other strands than one");
    Ok(Sides { workload: workload.into(), ours, theirs })
}

fn points_of(character: &Character) -> impl Iterator<Item = Vec3> {
    character.furs.iter().flat_map(Fur::points).copied()
}

fn crowd_on_threads() -> Result<Sides> {
    let spec = SceneSpec { kind: SceneKind::Crowd, count: Some(100), ..SceneSpec::default() };
    two_threads_and_one(
        "a frame of the crowd scene's 100 cats, without drawing",
        || Crowd::new(&spec),
        |crowd| crowd.step(TIME_STEP),
        |crowd| {
            let drawn = crowd.members().filter(|(member, _)| member.is_drawn());
            drawn.flat_map(|(member, _)| points_of(&member.character)).collect()
        },
    )
}

fn cat_on_threads() -> Result<Sides> {
    let cat = std::sync::Arc::new(trotter::cat()?);
    two_threads_and_one(
        "a frame of one trotting cat at full detail, without drawing",
        || Ok((cat.clone(), Trotter::new(&cat, Character::new(&cat, 1)?)?)),
        |(cat, trotter)| trotter.whole_frame(cat),
        |(_, trotter)| points_of(&trotter.character).collect(),
    )
}
