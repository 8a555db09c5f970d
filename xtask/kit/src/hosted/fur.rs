//! Fur on an engine's final pose, for a GPU to draw.

use std::time::Duration;

use ff_rig::Pose;
use ff_strands::Detail;
use glam::{Affine3A, Vec3};

use super::place::{Cuts, Place};
use crate::{Character, Controls, Model, Result};

/// The fur of a character whose joints and place belong to an engine. It needs no [`Hosted`](crate::Hosted).
/// Each frame, once nothing more will move the joints:
///
/// 1. Write them to [`pose`](Self::pose), and call [`skin`](Self::skin).
/// 2. If those bounds can be seen, call [`set_detail`](Self::set_detail) and [`step`](Self::step).
/// 3. Upload each coat's [table](Character::write_fur_table), and draw it turned by the inverse of the
///    model's [`turn`](ff_rig::SolverRig::turn).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HostedFur {
    /// Its skin and guides. Write its `morph_weights` with the pose.
    pub character: Character,
    /// The local pose of the engine's own skeleton.
    pub pose: Pose,
    place: Option<Place>,
    cuts: Cuts,
    /// Whether the fur has missed a frame, or has yet to have one.
    is_stale: bool,
    has_stepped: bool,
}

impl HostedFur {
    /// Fur as it was groomed, with only the memory that the least detail needs.
    pub fn new(model: &Model) -> Result<Self> {
        let character = Character::for_gpu(model, 0, Detail::new(0.0))?;
        let pose = model.rig.own_skeleton().rest().clone();
        Ok(Self {
            character,
            pose,
            place: None,
            cuts: Cuts::default(),
            is_stale: true,
            has_stepped: false,
        })
    }

    /// Says that its next place is a jump. One of over three times its size needs no telling.
    pub fn teleport(&mut self) {
        self.place = None;
    }

    /// Moves the skin to the pose, and returns the lowest and the highest corner of a box around it, in
    /// model space. Add each coat's [`margin`](ff_strands::GroomView::margin).
    pub fn skin(&mut self, model: &Model) -> Result<(Vec3, Vec3)> {
        self.is_stale |= !std::mem::take(&mut self.has_stepped);
        let character = &mut self.character;
        model.rig.pose(&self.pose, &mut character.pose)?;
        model.skeleton.to_model(&character.pose, &mut character.model_pose)?;
        character.skin(model)?;
        let vertices = character.surface.positions().iter();
        Ok(vertices.fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at))))
    }

    /// Gives each coat the detail that suits a pixel of this length in model space. Zero gives full detail.
    pub fn set_detail(&mut self, model: &Model, pixel: f32) -> Result<()> {
        for (fur, coat) in self.character.furs.iter_mut().zip(&model.coats) {
            fur.set_detail(&coat.groom, coat.groom.view().detail_for_pixel(pixel))?;
        }
        Ok(())
    }

    /// Simulates the guides, and returns whether this frame follows on from the last step's, so that the two
    /// give motion vectors. `to_world` and `wind` are as in [`HostedInput`](crate::HostedInput), and `ground`
    /// is a point and a normal in the world that the fur stays above.
    pub fn step(
        &mut self,
        model: &Model,
        to_world: Affine3A,
        wind: Vec3,
        ground: Option<(Vec3, Vec3)>,
        time_step: Duration,
    ) -> Result<bool> {
        let last = std::mem::replace(&mut self.place, Place::new(model, to_world));
        let follows_on = !std::mem::take(&mut self.is_stale);
        let places = self.place.zip(last).filter(|_| follows_on);
        let motion = places.and_then(|(place, last)| place.motion_from(&last, model));
        if self.cuts.is_cut(model, &self.character.model_pose) || motion.is_none() {
            self.character.teleport();
        }
        let place = self.place.unwrap_or_default();
        let controls = Controls::default()
            .with_motion(motion.unwrap_or_default())
            .with_wind(place.turned(wind))
            .with_ground(ground.and_then(|plane| place.plane(plane)));
        self.character.simulate_fur(model, &controls, time_step)?;
        self.has_stepped = true;
        Ok(follows_on)
    }
}
