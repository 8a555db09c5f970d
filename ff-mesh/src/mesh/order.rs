//! Puts vertices in the order that is fastest to skin.

use alloc::vec;
use alloc::vec::Vec;

use super::Mesh;
use crate::Error;

impl Mesh {
    /// Brings together the vertices that follow the same joints, which makes skinning faster and changes
    /// no result. The triangles keep their order.
    ///
    /// Returns each vertex's old index, for attributes of your own and for
    /// [`Morphs::reordered`](crate::Morphs::reordered). Do it before you grow fur on the mesh.
    ///
    /// # Errors
    ///
    /// If the mesh is not [valid](Self::validate).
    pub fn reorder_for_skinning(&mut self) -> Result<Vec<u32>, Error> {
        self.validate()?;
        let mut order = Vec::from_iter(0..self.positions.len() as u32);
        if self.joints.is_empty() {
            return Ok(order);
        }
        order.sort_by_cached_key(|&vertex| self.joint_set(vertex as usize));

        fn gather<T: Copy>(values: &mut Vec<T>, order: &[u32]) {
            *values = order.iter().filter_map(|&old| values.get(old as usize).copied()).collect();
        }
        gather(&mut self.positions, &order);
        gather(&mut self.normals, &order);
        gather(&mut self.uvs, &order);
        gather(&mut self.joints, &order);
        gather(&mut self.weights, &order);
        let mut places = vec![0; order.len()];
        for (new, &old) in order.iter().enumerate() {
            places[old as usize] = new as u32;
        }
        self.triangles
            .as_flattened_mut()
            .iter_mut()
            .for_each(|corner| *corner = places[*corner as usize]);
        Ok(order)
    }

    /// The joints that move a vertex, highest first: a limb's own joint leads, and those above it follow.
    fn joint_set(&self, vertex: usize) -> [Option<u16>; 4] {
        let (joints, weights) = (self.joints[vertex], self.weights[vertex]);
        let mut set = [0, 1, 2, 3].map(|slot| (weights[slot] > 0.0).then_some(joints[slot]));
        set.sort_unstable_by(|a, b| b.cmp(a));
        set
    }
}
