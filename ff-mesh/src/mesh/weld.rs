//! Merging duplicate vertices.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use glam::Vec3;

use super::Mesh;
use crate::{Error, check};

impl Mesh {
    /// Moves vertices within `tolerance` of each other to one position (0 for exact copies only),
    /// and merges those that also agree in normal, UV and weights, so seams and creases stay.
    ///
    /// Triangles with two corners at one position are dropped, and so are unused vertices. To
    /// smooth a faceted mesh, clear its normals, weld, then [`derive_normals`](Self::derive_normals).
    pub fn weld(&mut self, tolerance: f32) -> Result<(), Error> {
        self.validate()?;
        if !(0.0..=check::LIMIT).contains(&tolerance) {
            return Err(Error::InvalidInput {
                name: "tolerance",
                expected: "finite and at least 0",
            });
        }
        let groups = group_positions(&self.positions, tolerance);
        let mut welded = Self::default();
        let mut seen = BTreeMap::new();
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|vertex| groups[vertex as usize]);
            if a == b || b == c || c == a {
                continue;
            }
            let corners = triangle.map(|vertex| {
                let (vertex, group) = (vertex as usize, groups[vertex as usize]);
                *seen.entry((group, self.attribute_bits(vertex))).or_insert_with(|| {
                    welded.positions.push(self.positions[group as usize]);
                    welded.normals.extend(self.normals.get(vertex));
                    welded.uvs.extend(self.uvs.get(vertex));
                    welded.joints.extend(self.joints.get(vertex));
                    welded.weights.extend(self.weights.get(vertex));
                    welded.positions.len() as u32 - 1
                })
            });
            welded.triangles.push(corners);
        }
        *self = welded;
        Ok(())
    }

    /// Equal for vertices that shade and move alike, whatever the order of their influences.
    fn attribute_bits(&self, vertex: usize) -> impl Ord + use<> {
        let normal = self.normals.get(vertex).copied().unwrap_or_default();
        let uv = self.uvs.get(vertex).copied().unwrap_or_default();
        let mut influences = [(0, 0); 4];
        if let (Some(joints), Some(weights)) = (self.joints.get(vertex), self.weights.get(vertex)) {
            for slot in (0..4).filter(|&slot| weights[slot] > 0.0) {
                influences[slot] = (joints[slot], bits(weights[slot]));
            }
        }
        influences.sort_unstable();
        (normal.to_array().map(bits), uv.to_array().map(bits), influences)
    }
}

/// Adding zero turns −0 into +0.
fn bits(value: f32) -> u32 {
    (value + 0.0).to_bits()
}

/// For each position, the index of the first one that stands for it: itself, or one within `tolerance`.
pub(super) fn group_positions(positions: &[Vec3], tolerance: f32) -> Vec<u32> {
    // Cells are twice the tolerance wide, so a search meets at most two on each axis.
    let cell = |point: Vec3| {
        point.to_array().map(|x| libm::floor(f64::from(x) / f64::from(2.0 * tolerance)) as i64)
    };
    let mut exact = BTreeMap::new();
    let mut cells = BTreeMap::<[i64; 3], Vec<u32>>::new();
    let mut near_or_new = |index: u32, position: Vec3| {
        let (low, high) = (cell(position - tolerance), cell(position + tolerance));
        let mut found = index;
        for corner in 0..8 {
            let key = [0, 1, 2].map(|axis| [low, high][corner >> axis & 1][axis]);
            let others = cells.get(&key).into_iter().flatten().copied();
            let near = |&other: &u32| positions[other as usize].distance(position) <= tolerance;
            found = others.filter(near).fold(found, u32::min);
        }
        if found == index {
            cells.entry(cell(position)).or_default().push(index);
        }
        found
    };
    // A tolerance below the spacing of floats at a position can only match exact copies.
    let matters = |position: Vec3| tolerance > position.abs().max_element() * 1e-15;
    let group = |(index, &position): (u32, &Vec3)| {
        *exact
            .entry(position.to_array().map(bits))
            .or_insert_with(|| if matters(position) { near_or_new(index, position) } else { index })
    };
    (0..).zip(positions).map(group).collect()
}
