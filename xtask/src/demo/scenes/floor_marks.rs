//! Marks on the floor, which show how a character moves while the camera follows it.

use ff_motionmatch::Root;
use ff_raster::Line;
use furfiend_kit::Model;
use glam::{Vec3, vec3};

use crate::demo::stage::Stage;

/// The side of a square of the floor, in the model's metres.
const TILE: f32 = 0.5;

/// The floor's grid and a `path` through the world, in the model space of a character at `root`.
pub(super) fn lines(
    model: &Model,
    stage: &Stage,
    root: Root,
    path: &[Root],
) -> impl Iterator<Item = Line> {
    let (here, tile) = (root.position, TILE * model.metre);
    let corner = (here / tile).round() * tile;
    let crossings = (-5..=5)
        .flat_map(move |x| (-5..=5).map(move |z| corner + tile * vec3(x as f32, 0.0, z as f32)));
    let marks = crossings.flat_map(move |at| {
        // They shrink to nothing before the grid ends, so that none pops in.
        let arm = 0.1 * tile * (1.0 - at.distance(here) / (4.5 * tile));
        let cross =
            [Vec3::X, Vec3::Z].map(|axis| (at - arm * axis, at + arm * axis, Vec3::splat(0.2)));
        cross.into_iter().filter(move |_| arm > 0.0)
    });
    let path =
        path.windows(2).map(|ends| (ends[0].position, ends[1].position, vec3(0.1, 0.5, 0.9)));
    let floor = stage.ground.map_or(0.0, |ground| ground.centre.y) + 0.004 * model.metre;
    let just_above_floor = move |point| root.inverse().transform_point(point).with_y(floor);
    marks.chain(path).map(move |(from, to, colour)| {
        Line::new(just_above_floor(from), just_above_floor(to), colour)
    })
}
