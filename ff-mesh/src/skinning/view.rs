//! The skin asset, on borrowed memory.

use glam::{Affine3A, Vec3};

use super::table::Table;
use crate::{Error, check};

/// Keeps the packed table's 32-bit offsets in range, at four influences a vertex.
const MAX_VERTICES: usize = 1 << 26;

/// The slices that a [`SkinView`] is made from.
#[derive(Clone, Copy, Debug)]
pub struct SkinSource<'a> {
    /// Where each vertex is, in the bind pose.
    pub positions: &'a [Vec3],
    /// One per vertex, or none.
    pub normals: &'a [Vec3],
    /// The skin joints that move each vertex. A slot with no weight is ignored.
    pub joints: &'a [[u16; 4]],
    /// How much each of those joints counts. They are divided by their sum.
    pub weights: &'a [[f32; 4]],
    /// Per skin joint: from the space of `positions` to the joint's own.
    pub inverse_binds: &'a [Affine3A],
    /// Per skin joint: its index in the model pose.
    pub pose_indices: &'a [usize],
}

impl SkinSource<'_> {
    /// How long the table that [`SkinView::new`] fills must be: about ten words a vertex.
    pub fn table_len(&self) -> usize {
        Table::len(self)
    }

    fn validate(&self) -> Result<(), Error> {
        let (vertex_count, joint_count) = (self.positions.len(), self.inverse_binds.len());
        if vertex_count > MAX_VERTICES {
            return Err(Error::TooMany { name: "vertices", limit: MAX_VERTICES });
        }
        check::optional("normals", self.normals.len(), vertex_count)?;
        check::length("joints", self.joints.len(), vertex_count)?;
        check::length("weights", self.weights.len(), vertex_count)?;
        check::length("pose indices", self.pose_indices.len(), joint_count)?;
        check::vectors("position", self.positions.iter().copied())?;
        check::vectors("normal", self.normals.iter().copied())?;
        check::weights(self.weights)?;
        let slots = self.joints.as_flattened().iter().zip(self.weights.as_flattened());
        for (slot, (&joint, &weight)) in slots.enumerate() {
            let joint = usize::from(joint);
            if weight > 0.0 && joint >= joint_count {
                return Err(Error::JointOutOfRange { vertex: slot / 4, joint, joint_count });
            }
        }
        let bad = self.inverse_binds.iter().position(|bind| !check::is_sane_transform(bind));
        bad.map_or(Ok(()), |joint| Err(Error::InvalidBind { joint }))
    }
}

/// A validated skin on borrowed memory, shared by any number of characters.
#[derive(Clone, Copy, Debug)]
pub struct SkinView<'a> {
    pub(super) source: SkinSource<'a>,
    pub(super) table: Table<'a>,
}

impl<'a> SkinView<'a> {
    /// Checks `source` and packs it into `table`, of at least [`SkinSource::table_len`] words.
    pub fn new(source: SkinSource<'a>, table: &'a mut [u32]) -> Result<Self, Error> {
        source.validate()?;
        let (expected, found) = (source.table_len(), table.len());
        let words = table.get_mut(..expected);
        let words = words.ok_or(Error::LengthMismatch { name: "skin table", expected, found })?;
        Table::pack(&source, words);
        Ok(Self { source, table: Table::from_words(words, source.positions.len()) })
    }

    /// The slices that this was made from.
    pub fn source(&self) -> SkinSource<'a> {
        self.source
    }

    /// How many positions and normals skinning writes.
    pub fn vertex_count(&self) -> usize {
        self.source.positions.len()
    }

    /// How many skin joints there are, which is how long skinning's scratch must be.
    pub fn joint_count(&self) -> usize {
        self.source.inverse_binds.len()
    }
}
