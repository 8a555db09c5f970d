//! The renderer that owns its buffers.

use crate::{Error, RenderJob, RenderSettings, Scene, check, prepare_frame, scratch_len};
use alloc::vec::Vec;
use core::fmt;

/// Owns an image and its scratch. It allocates only when a scene outgrows every earlier one.
///
/// ```
/// # use ff_raster::{glam::*, *};
/// let mut renderer = Renderer::new(&RenderSettings::new(64, 36))?;
/// let rgba = renderer.render(&Scene::default())?;
/// assert_eq!(rgba.len(), 64 * 36 * 4);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Renderer {
    settings: RenderSettings,
    pixels: Vec<u8>,
    scratch: Vec<u32>,
}

impl Renderer {
    /// A renderer for images of the size in `settings`.
    ///
    /// # Errors
    /// If a setting is out of range, or the image does not fit in memory.
    pub fn new(settings: &RenderSettings) -> Result<Self, Error> {
        let mut renderer = Self { settings: *settings, pixels: Vec::new(), scratch: Vec::new() };
        renderer.set_settings(settings)?;
        Ok(renderer)
    }

    /// The settings in use.
    pub fn settings(&self) -> &RenderSettings {
        &self.settings
    }

    /// Changes the settings for later frames.
    ///
    /// # Errors
    /// As for [`Self::new`]; the old settings then stay.
    pub fn set_settings(&mut self, settings: &RenderSettings) -> Result<(), Error> {
        check::settings(settings)?;
        let len = settings.width as usize * settings.height as usize * 4;
        if len != self.pixels.len() {
            self.pixels = zeroed(len, settings)?;
        }
        self.settings = *settings;
        Ok(())
    }

    /// The last image drawn: sRGB RGBA8, top row first.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// Draws `scene` on this thread, and returns the [`pixels`](Self::pixels).
    ///
    /// # Errors
    /// If the scene holds a bad value, or does not fit in memory. The last image then stays.
    pub fn render(&mut self, scene: &Scene<'_>) -> Result<&[u8], Error> {
        self.render_with(scene, |job| job.run())
    }

    /// Like [`Self::render`], but hands each phase to `run`, which must finish it before returning.
    /// With rayon: `|job| job.split(64).par_bridge().for_each(RenderJob::run)`.
    ///
    /// # Errors
    /// As for [`Self::render`].
    pub fn render_with(
        &mut self,
        scene: &Scene<'_>,
        mut run: impl FnMut(RenderJob<'_>),
    ) -> Result<&[u8], Error> {
        let needed = scratch_len(scene, &self.settings)?;
        if needed > self.scratch.len() {
            // Free the old buffer first, so that the two are never held together.
            self.scratch = Vec::new();
            self.scratch = zeroed(needed, &self.settings)?;
        }
        let mut frame = prepare_frame(scene, &self.settings, &mut self.pixels, &mut self.scratch)?;
        while let Some(job) = frame.next_job()? {
            run(job);
        }
        Ok(&self.pixels)
    }
}

/// Zeroed memory comes from the system untouched, so scratch that no job uses costs nothing.
fn zeroed<T: bytemuck::Zeroable>(len: usize, settings: &RenderSettings) -> Result<Vec<T>, Error> {
    let bytes = len as u64 * size_of::<T>() as u64;
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::out_of_memory(settings, bytes))
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("settings", &self.settings).finish_non_exhaustive()
    }
}
