//! One image, drawn in phases.

use crate::job::{RenderJob, Work};
use crate::layout::{Layout, align, take};
use crate::shadow::{self, Maps, Shadows};
use crate::survey::{self, Area, Findings};
use crate::{Error, Light, RenderSettings, Scene, camera::View, check};
use core::fmt;
use glam::Vec2;

/// Draws `scene` into `pixels` (sRGB RGBA8, top row first) on this thread, without allocating.
/// `scratch` needs [`scratch_len`](crate::scratch_len) words, and may hold anything.
///
/// # Errors
/// If a setting, a value in the scene or a buffer's length is bad. `pixels` is then untouched.
pub fn render(
    scene: &Scene<'_>,
    settings: &RenderSettings,
    pixels: &mut [u8],
    scratch: &mut [u32],
) -> Result<(), Error> {
    let mut frame = prepare_frame(scene, settings, pixels, scratch)?;
    while let Some(job) = frame.next_job()? {
        job.run();
    }
    Ok(())
}

/// Like [`render`], but leaves the work to the caller's scheduler: see [`FrameJobs::next_job`].
///
/// # Errors
/// If a setting, a material, the camera, a light or a slice's length is bad.
pub fn prepare_frame<'a>(
    scene: &Scene<'a>,
    settings: &RenderSettings,
    pixels: &'a mut [u8],
    scratch: &'a mut [u32],
) -> Result<FrameJobs<'a>, Error> {
    let layout = Layout::new(scene, settings)?;
    check::scene(scene)?;
    let expected = settings.width as usize * settings.height as usize * 4;
    if pixels.len() != expected {
        return Err(Error::PixelsLength { expected, found: pixels.len() });
    }
    if scratch.len() < layout.scratch_len {
        return Err(Error::ScratchTooShort { needed: layout.scratch_len, found: scratch.len() });
    }

    let size = Vec2::new(settings.width as f32, settings.height as f32);
    let view = View::new(&scene.camera, size);
    let lighting = &scene.lighting;
    let lights = [lighting.key, lighting.fill, lighting.rim].map(|light| light.in_world(&view));
    let mut scratch = align(scratch);
    let findings = Findings {
        clusters: take(&mut scratch, layout.clusters),
        items: take(&mut scratch, layout.clusters),
        areas: take(&mut scratch, layout.blocks()),
        masks: take(&mut scratch, layout.blocks() * layout.grid.bands()),
    };
    survey::deal(scene, findings.clusters);
    // Nothing is in sight until it is surveyed, whatever the scratch held.
    findings.areas.fill(Area::NONE);
    Ok(FrameJobs {
        context: Context {
            scene: *scene,
            settings: *settings,
            layout,
            view,
            lights,
            maps: [None; _],
        },
        next: Phase::Survey,
        findings,
        texels: take(&mut scratch, layout.map_len()),
        floors: take(&mut scratch, layout.floor_len()),
        workspaces: scratch,
        pixels,
    })
}

/// What every job of a frame reads.
pub(crate) struct Context<'a> {
    pub scene: Scene<'a>,
    pub settings: RenderSettings,
    pub layout: Layout,
    pub view: View,
    /// Key, fill and rim, in the scene's axes.
    pub lights: [Light; 3],
    /// Fitted after the survey.
    pub maps: Maps,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Survey,
    Cast,
    Soften,
    Draw,
    Done,
}

/// An image on its way, from [`prepare_frame`].
#[must_use = "nothing is drawn until the frame's jobs are run"]
pub struct FrameJobs<'a> {
    context: Context<'a>,
    next: Phase,
    findings: Findings<'a>,
    texels: &'a mut [f32],
    floors: &'a mut [f32],
    workspaces: &'a mut [u32],
    pixels: &'a mut [u8],
}

impl FrameJobs<'_> {
    /// All the work of the next phase, or `None` when the image is complete. Run the job, or all
    /// its parts, before asking again. There are at most four, and only the last writes pixels.
    ///
    /// # Errors
    /// The first phase checks every vertex, triangle, point and line, so that this too is done in
    /// parallel. The call after it names the first bad one, and ends the frame.
    pub fn next_job(&mut self) -> Result<Option<RenderJob<'_>>, Error> {
        let mut phase = core::mem::replace(&mut self.next, Phase::Done);
        if let Phase::Cast = phase {
            survey::verdict(&self.context.scene, self.findings.clusters)?;
            self.context.maps = shadow::fit(&self.context, self.findings.clusters);
            if self.context.maps.iter().all(Option::is_none) {
                phase = Phase::Draw;
            }
        }
        let context = &self.context;
        let bands = shadow::band_count(&context.layout);
        let (next, units, work) = match phase {
            Phase::Survey => {
                (Phase::Cast, context.layout.blocks(), Work::Survey(self.findings.lend()))
            }
            Phase::Cast => {
                let survey = self.findings.read();
                let next = if context.scene.ground.is_some() { Phase::Soften } else { Phase::Draw };
                (next, bands, Work::Cast { survey, texels: self.texels })
            }
            Phase::Soften => {
                (Phase::Draw, bands, Work::Soften { texels: self.texels, floors: self.floors })
            }
            Phase::Draw => {
                let work = Work::Draw {
                    survey: self.findings.read(),
                    shadows: Shadows {
                        maps: &context.maps,
                        texels: self.texels,
                        floors: self.floors,
                        hairy: !context.scene.strands.is_empty(),
                    },
                    workspaces: self.workspaces,
                    pixels: self.pixels,
                };
                (Phase::Done, context.layout.strips, work)
            }
            Phase::Done => return Ok(None),
        };
        self.next = next;
        Ok(Some(RenderJob::new(context, 0..units, work)))
    }
}

impl fmt::Debug for FrameJobs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FrameJobs").field("next", &self.next).finish_non_exhaustive()
    }
}
