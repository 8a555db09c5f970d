//! A closed manifold mesh, with the edits that keep it so.
//!
//! Half-edge `3t + i` runs from corner `i` of triangle `t` to the next corner.

use alloc::vec;
use alloc::vec::Vec;

use glam::Vec3;

use super::area_vector;

const GONE: u32 = u32::MAX;

pub(super) fn next(edge: usize) -> usize {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

pub(super) fn previous(edge: usize) -> usize {
    if edge.is_multiple_of(3) { edge + 2 } else { edge - 1 }
}

#[derive(Clone, Debug)]
pub(super) struct Surface {
    pub(super) positions: Vec<Vec3>,
    /// The field's unit normal at each vertex.
    pub(super) normals: Vec<Vec3>,
    /// The vertex at which each half-edge starts.
    starts: Vec<u32>,
    twins: Vec<u32>,
    /// One half-edge that starts at each vertex.
    outgoing: Vec<u32>,
}

/// The worst of some triangles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Soundness {
    /// 1 for equilateral, 0 for a line.
    pub(super) shape: f32,
    /// The cosine between a triangle's normal and its corners' normals.
    pub(super) facing: f32,
}

impl Soundness {
    pub(super) const PERFECT: Self = Self { shape: 1.0, facing: 1.0 };

    #[inline]
    pub(super) fn of([a, b, c]: [Vec3; 3], normal_sum: Vec3) -> Self {
        let area = area_vector([a, b, c]);
        let twice_area = area.length();
        let squares = a.distance_squared(b) + b.distance_squared(c) + c.distance_squared(a);
        Self {
            shape: 3.464_101_6 * twice_area / squares.max(1e-20),
            facing: area.dot(normal_sum) / (twice_area * normal_sum.length()).max(1e-20),
        }
    }

    pub(super) fn min(self, other: Self) -> Self {
        Self { shape: self.shape.min(other.shape), facing: self.facing.min(other.facing) }
    }

    pub(super) fn is_at_least(self, floor: Self) -> bool {
        self.shape >= floor.shape && self.facing >= floor.facing
    }
}

impl Surface {
    /// From closed, manifold, consistently wound triangles. Unused vertices are dropped.
    pub(super) fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let starts = triangles.as_flattened().to_vec();
        // Chains the half-edges of each vertex, then finds each twin in its other end's chain.
        let (mut outgoing, mut chain) = (vec![GONE; positions.len()], vec![GONE; starts.len()]);
        for (edge, &start) in starts.iter().enumerate() {
            chain[edge] = core::mem::replace(&mut outgoing[start as usize], edge as u32);
        }
        let twin_of = |edge: usize| {
            let mut twin = outgoing[starts[next(edge)] as usize];
            while starts[next(twin as usize)] != starts[edge] {
                twin = chain[twin as usize];
            }
            twin
        };
        let twins = (0..starts.len()).map(twin_of).collect();
        let normals = vec![Vec3::ZERO; positions.len()];
        let mut surface = Self { positions: positions.to_vec(), normals, starts, twins, outgoing };
        surface.compact(&mut vec![(); positions.len()]);
        surface
    }

    /// This and the other whole-mesh queries need a [`compact`](Self::compact) after collapses.
    pub(super) fn triangles(&self) -> &[[u32; 3]] {
        self.starts.as_chunks().0
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.starts.len() / 3
    }

    /// One half of each edge.
    pub(super) fn edges(&self) -> impl Iterator<Item = usize> {
        (0..self.starts.len()).filter(|&edge| edge < self.twin(edge))
    }

    pub(super) fn start(&self, edge: usize) -> usize {
        self.starts[edge] as usize
    }

    pub(super) fn end(&self, edge: usize) -> usize {
        self.start(next(edge))
    }

    /// The third corner of a half-edge's triangle.
    pub(super) fn apex(&self, edge: usize) -> usize {
        self.start(previous(edge))
    }

    pub(super) fn twin(&self, edge: usize) -> usize {
        self.twins[edge] as usize
    }

    pub(super) fn exists(&self, edge: usize) -> bool {
        self.starts[edge] != GONE
    }

    /// The half-edges that start at a vertex, in order around it.
    pub(super) fn fan(&self, vertex: usize) -> impl Iterator<Item = usize> {
        let first = self.outgoing[vertex] as usize;
        let turn = move |&edge: &usize| Some(self.twin(previous(edge))).filter(|&e| e != first);
        core::iter::successors(Some(first), turn)
    }

    pub(super) fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> {
        self.fan(vertex).map(|edge| self.end(edge))
    }

    pub(super) fn corners(&self, triangle: [usize; 3]) -> [Vec3; 3] {
        triangle.map(|vertex| self.positions[vertex])
    }

    /// The triangle of a half-edge, beginning at its start.
    pub(super) fn triangle(&self, edge: usize) -> [usize; 3] {
        [self.start(edge), self.end(edge), self.apex(edge)]
    }

    pub(super) fn soundness(&self, [a, b, c]: [usize; 3]) -> Soundness {
        Soundness::of(self.corners([a, b, c]), self.normals[a] + self.normals[b] + self.normals[c])
    }

    /// How sound the triangles around a vertex would be if it moved. Any that touch `except` do
    /// not count.
    pub(super) fn fan_soundness(
        &self,
        vertex: usize,
        (position, normal): (Vec3, Vec3),
        except: Option<usize>,
    ) -> Soundness {
        self.fan(vertex).fold(Soundness::PERFECT, |worst, edge| {
            let (b, c) = (self.end(edge), self.apex(edge));
            if except == Some(b) || except == Some(c) {
                return worst;
            }
            let corners = [position, self.positions[b], self.positions[c]];
            worst.min(Soundness::of(corners, normal + self.normals[b] + self.normals[c]))
        })
    }

    /// A vertex's position and normal.
    pub(super) fn vertex(&self, vertex: usize) -> (Vec3, Vec3) {
        (self.positions[vertex], self.normals[vertex])
    }

    /// Whether the surface stays manifold without this edge: its ends share no neighbour but the
    /// two apexes, and it is not a tetrahedron's.
    pub(super) fn can_collapse(&self, edge: usize, ring: &mut Vec<usize>) -> bool {
        ring.clear();
        ring.extend(self.neighbours(self.start(edge)));
        let (mut shared, mut valence) = (0, 0);
        for neighbour in self.neighbours(self.end(edge)) {
            shared += usize::from(ring.contains(&neighbour));
            valence += 1;
        }
        shared == 2 && ring.len() + valence > 6
    }

    /// Merges an edge's end into its start, removing its two triangles.
    pub(super) fn collapse(&mut self, edge: usize) {
        let (kept, removed, twin) = (self.start(edge), self.end(edge), self.twin(edge));
        let mut moved = self.twin(previous(twin));
        while moved != twin {
            self.starts[moved] = kept as u32;
            moved = self.twin(previous(moved));
        }
        for side in [edge, twin] {
            let (inward, outward) = (self.twin(next(side)), self.twin(previous(side)));
            self.join(inward, outward);
            let apex = self.apex(side);
            (self.outgoing[apex], self.outgoing[kept]) = (inward as u32, outward as u32);
            self.starts[side / 3 * 3..][..3].fill(GONE);
        }
        self.outgoing[removed] = GONE;
    }

    /// Whether an edge's apexes are not joined already.
    pub(super) fn can_flip(&self, edge: usize) -> bool {
        let opposite = self.apex(self.twin(edge));
        self.neighbours(self.apex(edge)).all(|neighbour| neighbour != opposite)
    }

    /// Replaces an edge with the one between its apexes.
    pub(super) fn flip(&mut self, edge: usize) {
        let twin = self.twin(edge);
        let ([a, b, c], d) = (self.triangle(edge), self.apex(twin));
        let outer = [next(edge), next(twin)].map(|side| self.twin(side));
        (self.starts[next(edge)], self.starts[next(twin)]) = (d as u32, c as u32);
        self.join(edge, outer[1]);
        self.join(twin, outer[0]);
        self.join(next(edge), next(twin));
        (self.outgoing[a], self.outgoing[b]) = (edge as u32, twin as u32);
    }

    fn join(&mut self, a: usize, b: usize) {
        (self.twins[a], self.twins[b]) = (b as u32, a as u32);
    }

    /// Closes the gaps that collapses leave, and the same gaps in the caller's per-vertex data.
    pub(super) fn compact<T>(&mut self, per_vertex: &mut Vec<T>) {
        let (new_vertex, new_edge) = (ranks(&self.outgoing), ranks(&self.starts));
        retain(per_vertex, &self.outgoing);
        retain(&mut self.positions, &self.outgoing);
        retain(&mut self.normals, &self.outgoing);
        retain(&mut self.twins, &self.starts);
        self.outgoing.retain(|&edge| edge != GONE);
        self.starts.retain(|&vertex| vertex != GONE);
        for edge in self.outgoing.iter_mut().chain(&mut self.twins) {
            *edge = new_edge[*edge as usize];
        }
        for vertex in &mut self.starts {
            *vertex = new_vertex[*vertex as usize];
        }
    }
}

/// For each mark, how many before it are not gone.
fn ranks(marks: &[u32]) -> Vec<u32> {
    let mut count = 0;
    let rank = |&mark: &u32| {
        let rank = count;
        count += u32::from(mark != GONE);
        rank
    };
    marks.iter().map(rank).collect()
}

fn retain<T>(values: &mut Vec<T>, marks: &[u32]) {
    let mut marks = marks.iter();
    values.retain(|_| marks.next() != Some(&GONE));
}
