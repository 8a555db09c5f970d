//! Small meshes. Like real ones, the closed ones are split along a seam and have slivers at the poles.

use std::f32::consts::{PI, TAU};

use ff_strands::GroomSkin;
use ff_strands::glam::{Affine3A, Vec3};

#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) normals: Vec<Vec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// A surface from a position and a normal at each (u, v) in the unit square.
    pub(crate) fn patch(columns: u32, rows: u32, at: impl Fn(f32, f32) -> (Vec3, Vec3)) -> Self {
        let mut shape = Self::default();
        for row in 0..=rows {
            for column in 0..=columns {
                let (position, normal) =
                    at(column as f32 / columns as f32, row as f32 / rows as f32);
                shape.positions.push(position);
                shape.normals.push(normal);
                if row < rows && column < columns {
                    let (near, far) =
                        (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
                    shape.triangles.extend([[near, far, near + 1], [near + 1, far, far + 1]]);
                }
            }
        }
        shape
    }

    /// A level square that faces up, from the origin to `side` along X and Z.
    pub(crate) fn sheet(side: f32, cells: u32) -> Self {
        Self::patch(cells, cells, |u, v| (Vec3::new(u, 0.0, v) * side, Vec3::Y))
    }

    pub(crate) fn ball(centre: Vec3, radius: f32, rings: u32) -> Self {
        Self::patch(2 * rings, rings, |u, v| {
            let ((sine, cosine), (ring, height)) = ((TAU * u).sin_cos(), (PI * v).sin_cos());
            let normal = Vec3::new(ring * cosine, height, ring * sine);
            (centre + normal * radius, normal)
        })
    }

    /// An upright tube with open ends.
    pub(crate) fn tube(base: Vec3, radius: f32, height: f32, rows: u32) -> Self {
        Self::patch(16, rows, |u, v| {
            let normal = Vec3::new((TAU * u).cos(), 0.0, (TAU * u).sin());
            (base + normal * radius + Vec3::Y * height * v, normal)
        })
    }

    pub(crate) fn join(mut self, other: &Self) -> Self {
        let offset = self.positions.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|i| i + offset)));
        self.positions.extend(&other.positions);
        self.normals.extend(&other.normals);
        self
    }

    /// With three vertices of its own for each triangle.
    pub(crate) fn unindexed(&self) -> Self {
        let corners = self.triangles.as_flattened();
        Self {
            positions: corners.iter().map(|&i| self.positions[i as usize]).collect(),
            normals: corners.iter().map(|&i| self.normals[i as usize]).collect(),
            triangles: (0..self.triangles.len() as u32)
                .map(|t| [0, 1, 2].map(|i| 3 * t + i))
                .collect(),
        }
    }

    pub(crate) fn transformed(&self, transform: Affine3A) -> Self {
        let turn = |normal: &Vec3| transform.transform_vector3(*normal).normalize();
        Self {
            positions: self.positions.iter().map(|&p| transform.transform_point3(p)).collect(),
            normals: self.normals.iter().map(turn).collect(),
            triangles: self.triangles.clone(),
        }
    }

    pub(crate) fn skin(&self) -> GroomSkin<'_> {
        GroomSkin::new(&self.positions, &self.normals, &self.triangles)
    }

    pub(crate) fn per_vertex<T>(&self, value: impl Fn(Vec3) -> T) -> Vec<T> {
        self.positions.iter().copied().map(value).collect()
    }
}
