//! The coat for a model that brings no groom of its own.

use ff_rig::JointKind;
use ff_strands::{FurInput, Groom, GroomSettings, SimulationSettings, bare_parts};

use super::{Coat, Model, RestSkin};
use crate::Result;

/// How much fur to grow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Growth {
    /// The share of the usual number of render strands. Fewer are grown wider.
    pub strands: f32,
    /// Picks the roots and their variation.
    pub seed: u64,
}

impl Growth {
    /// The whole coat.
    pub const FULL: Self = Self::new(1.0, 1);

    /// A share of the usual strands, from a seed.
    pub const fn new(strands: f32, seed: u64) -> Self {
        Self { strands, seed }
    }

    /// The settings with this share of their strands, and this seed.
    pub fn apply(self, settings: GroomSettings) -> GroomSettings {
        settings.with_strand_share(self.strands).with_seed(self.seed)
    }
}

impl Model {
    /// Grows the fitted coat of `ff-strands`, in the skin's own colours, as the coat named `coat`.
    /// Eyes, hooves, hair, clothes and props stay bare. With nowhere to grow, it only warns.
    ///
    /// # Errors
    ///
    /// If `growth` asks for too much.
    pub fn grow_fur(&mut self, growth: Growth) -> Result<()> {
        let rest = RestSkin::new(self)?;
        let density = self.fur_density();
        let fit = rest.fit()?;
        let (colour, paint) =
            (|root| rest.colour(root), |root| rest.where_visible(root, fit.paint(root)));
        let skin = rest.skin().with_colour(&colour).with_density(&density).with_paint(&paint);
        let groom =
            match Groom::grow(&skin, &growth.apply(GroomSettings::fitted()).scaled(self.size)) {
                Err(ff_strands::Error::NowhereToGrow) => {
                    self.warnings.push(
                        "no part of the model can be seen and can bear fur, so it has none".into(),
                    );
                    return Ok(());
                }
                groom => groom?,
            };
        self.add_coats(vec![Coat::new(
            "coat",
            groom,
            SimulationSettings::default().scaled(self.metre),
        )]);
        Ok(())
    }

    /// Puts on a coat whose groom was baked for this surface, in any vertex order and with any capsules,
    /// in place of any with the same name.
    ///
    /// # Errors
    ///
    /// If it was grown on another surface.
    pub fn wear(&mut self, coat: Coat) -> Result<()> {
        let (mesh, surface, capsules) =
            (self.skin.mesh(), self.resting_surface()?, self.resting_capsules()?);
        // An exported groom lies on the bind pose, and one saved as it was grown on the rest pose.
        let rebound = (coat.groom.rebind(&mesh.positions, &mesh.triangles)).or_else(|error| {
            coat.groom.rebind(surface.positions(), &mesh.triangles).or(Err(error))
        })?;
        let body = FurInput::new(surface.positions(), surface.normals()).with_capsules(&capsules);
        self.add_coats(vec![Coat { groom: rebound.with_capsules(&body)?, ..coat }]);
        Ok(())
    }

    /// For each vertex, 0 where its part's names or its joints say that no fur grows. It is empty if
    /// fur grows everywhere.
    pub(crate) fn fur_density(&self) -> Vec<f32> {
        let anatomy = self.anatomy();
        let is_bare = |joint: usize| {
            matches!(anatomy.kinds[joint], JointKind::Prop | JointKind::Worn)
                || anatomy.eyes.contains(&Some(joint))
        };
        let shares = self.per_vertex(|joint| f32::from(is_bare(joint)));
        let mut density = Vec::from_iter(shares.into_iter().map(|share| f32::from(share < 0.5)));
        let names =
            Vec::from_iter(self.parts.iter().map(|it| (&it.name[..], &it.material_name[..])));
        let bare = self.parts.iter().zip(bare_parts(&names, anatomy.is_upright));
        bare.filter(|it| it.1).for_each(|(part, _)| density[part.vertices.clone()].fill(0.0));
        if density.contains(&0.0) { density } else { Vec::new() }
    }

    /// Puts coats before those that it has, in place of any with the same name.
    pub(crate) fn add_coats(&mut self, coats: Vec<Coat>) {
        self.coats.retain(|old| coats.iter().all(|new| !new.name.eq_ignore_ascii_case(&old.name)));
        self.coats.splice(..0, coats);
    }
}
