//! Building a skinned body from tubes and lumps.
//!
//! The shapes define a distance field. Its surface is traced on a fine grid, reduced to the triangle
//! budget, tidied, and given weights and UVs. All of that works in grid cells, whatever the units.

mod cube;
mod field;
mod grid;
mod pieces;
mod polygonise;
mod quadric;
mod reduce;
mod relax;
mod settings;
mod shape;
mod solid;
mod surface;
mod uvs;
mod weights;

use alloc::vec::Vec;

use glam::Vec3;

pub use settings::FuseSettings;
pub use shape::{Knot, Shape};

use self::grid::Grid;
use self::surface::Surface;
use crate::{Error, Mesh, Winding};

/// The traced surface should have this many times the budget, so that reduction has a choice.
const OVERSAMPLING: usize = 3;

/// Shapes that [`fuse`](Self::fuse) into one skinned surface, in the order given.
///
/// ```
/// # use ff_mesh::{glam::*, *};
/// let mut sculpt = Sculpt::new();
/// sculpt.add(Shape::tube(&[Knot::new(Vec3::ZERO, 0.1, 0), Knot::new(Vec3::Y * 0.4, 0.05, 1)]));
/// let mesh = sculpt.fuse(&FuseSettings::default().with_triangles(300))?;
/// assert!(mesh.triangles.len() > 200);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sculpt {
    steps: Vec<(Operation, Shape)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operation {
    Add,
    Carve,
}

impl Sculpt {
    /// An empty sculpt.
    pub fn new() -> Self {
        Self::default()
    }

    /// Joins a shape smoothly to those before it.
    pub fn add(&mut self, shape: Shape) -> &mut Self {
        self.steps.push((Operation::Add, shape));
        self
    }

    /// Cuts a shape smoothly out of those before it. The cut faces follow the joints of what was
    /// cut, so this shape's own joints are not used.
    pub fn carve(&mut self, shape: Shape) -> &mut Self {
        self.steps.push((Operation::Carve, shape));
        self
    }

    /// Builds one closed, manifold surface with normals, UVs and weights. Its `joints` are the
    /// indices given to the shapes, ready for [`Skin::bind`](crate::Skin::bind).
    ///
    /// Sealed hollows are filled, and crumbs a few cells wide are dropped. A larger loose piece is
    /// an error. Errors count shapes from 0, carved ones included.
    pub fn fuse(&self, settings: &FuseSettings) -> Result<Mesh, Error> {
        settings.validate()?;
        for (index, (_, shape)) in self.steps.iter().enumerate() {
            shape.validate().map_err(|cause| Error::InvalidShape { shape: index, cause })?;
        }
        let (mut grid, mut surface) = self.trace(settings.cell_size)?;
        let shortfall =
            (OVERSAMPLING * settings.triangles) as f32 / surface.triangle_count() as f32;
        if shortfall > 1.0 {
            // If a finer trace fails, the first is still a correct surface.
            if let Ok(finer) = self.trace(grid.cell_size() / libm::sqrtf(shortfall)) {
                (grid, surface) = finer;
            }
        }
        let quadrics = reduce::reduce(&mut surface, &mut grid, settings.triangles);
        relax::relax(&mut surface, &mut grid, &quadrics);

        let (joints, weights) = weights::paint(&surface, &mut grid);
        let mesh = Mesh {
            normals: relax::shading_normals(&surface),
            uvs: uvs::flatten(&surface),
            positions: surface.positions.iter().map(|&point| grid.to_model(point)).collect(),
            triangles: surface.triangles().to_vec(),
            joints,
            weights,
        };
        Ok(sorted_by_joints(&mesh, settings.winding))
    }

    fn trace(&self, cell_size: f32) -> Result<(Grid, Surface), Error> {
        let mut grid = Grid::new(&self.steps, cell_size)?;
        let (positions, triangles) = polygonise::polygonise(&mut grid)?;
        let triangles = pieces::only_piece(&positions, triangles, &mut grid)?;
        Ok((grid, Surface::new(&positions, &triangles)))
    }
}

/// Puts vertices that follow the same joints side by side, which is what skins fastest.
fn sorted_by_joints(mesh: &Mesh, winding: Winding) -> Mesh {
    let mut order: Vec<usize> = (0..mesh.positions.len()).collect();
    order.sort_by_cached_key(|&vertex| {
        let used = |slot: usize| mesh.weights[vertex][slot] > 0.0;
        let mut set = [0, 1, 2, 3].map(|slot| used(slot).then_some(mesh.joints[vertex][slot]));
        set.sort_unstable_by(|a, b| b.cmp(a));
        set
    });
    let mut new_index = alloc::vec![0; order.len()];
    for (new, &old) in (0u32..).zip(&order) {
        new_index[old] = new;
    }
    let renumber = |&[a, b, c]: &[u32; 3]| {
        let corners = if winding == Winding::CounterClockwise { [a, b, c] } else { [a, c, b] };
        corners.map(|vertex| new_index[vertex as usize])
    };
    let mut triangles: Vec<_> = mesh.triangles.iter().map(renumber).collect();
    triangles.sort_by_key(|corners| corners.iter().copied().min());
    fn pick<T: Copy>(values: &[T], order: &[usize]) -> Vec<T> {
        order.iter().map(|&index| values[index]).collect()
    }
    Mesh {
        positions: pick(&mesh.positions, &order),
        normals: pick(&mesh.normals, &order),
        uvs: pick(&mesh.uvs, &order),
        joints: pick(&mesh.joints, &order),
        weights: pick(&mesh.weights, &order),
        triangles,
    }
}

/// 0 up to `t` = 0, 1 from `t` = 1, and smooth between.
fn smoothstep(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Twice the area, along the counter-clockwise normal.
fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}
