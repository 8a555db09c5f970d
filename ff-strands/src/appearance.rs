//! The width and the colour at each point of the render strands.

use glam::Vec3;

use crate::tables::{RUN, StrandLook};
use crate::{Error, GroomView, MAX_POINTS, check};

impl GroomView<'_> {
    /// Writes the width and the colour at every point of every render strand. Only the level of
    /// detail changes them.
    ///
    /// # Errors
    ///
    /// If a buffer's length is not [`strand_point_count`](Self::strand_point_count).
    pub fn write_appearance(&self, widths: &mut [f32], colours: &mut [Vec3]) -> Result<(), Error> {
        check::length("colours", colours.len(), self.strand_point_count())?;
        self.write_widths(widths)?;
        self.fill_colours(0, colours);
        Ok(())
    }

    /// Writes the widths alone, as is needed when [`Detail::strands`](crate::Detail::strands) changes.
    ///
    /// # Errors
    ///
    /// If the buffer's length is not [`strand_point_count`](Self::strand_point_count).
    pub fn write_widths(&self, widths: &mut [f32]) -> Result<(), Error> {
        check::length("widths", widths.len(), self.strand_point_count())?;
        self.fill_widths(0, widths);
        Ok(())
    }

    /// Writes the widths of as many strands as fit, from `first` on.
    pub(crate) fn fill_widths(&self, first: usize, widths: &mut [f32]) {
        let fade = self.width_fade();
        self.fill(first, widths, |strand, look| {
            let ([root, tip], scale) = (look.widths, fade.scale(strand));
            // A hair keeps its thickness for most of its length, then tapers.
            move |along| (root * (1.0 - along * along) + tip * (along * along)) * scale
        });
    }

    /// Writes the colours of as many strands as fit, from `first` on.
    pub(crate) fn fill_colours(&self, first: usize, colours: &mut [Vec3]) {
        self.fill(first, colours, |_, look| {
            let [root, tip] = look.colours;
            move |along| root * (1.0 - along) + tip * along
        });
    }

    /// `curve_of` gives a strand's values as a function of the way along it, from 0 to 1.
    #[inline(always)]
    fn fill<T, F: Fn(f32) -> T>(
        &self,
        first: usize,
        values: &mut [T],
        curve_of: impl Fn(usize, &StrandLook) -> F,
    ) {
        let (count, looks) = (self.points_per_guide(), (first..).zip(&self.looks()[first..]));
        // With the usual count known at compile time, a strand takes a few vector instructions.
        if count == RUN {
            let along = spacing::<RUN>(RUN);
            for ((strand, look), values) in looks.zip(values.as_chunks_mut().0) {
                *values = along.map(curve_of(strand, look));
            }
        } else {
            let along = spacing::<MAX_POINTS>(count);
            for ((strand, look), values) in looks.zip(values.chunks_exact_mut(count)) {
                let curve = curve_of(strand, look);
                values.iter_mut().zip(&along).for_each(|(value, &along)| *value = curve(along));
            }
        }
    }
}

/// How far along its strand each of `count` points is.
fn spacing<const N: usize>(count: usize) -> [f32; N] {
    core::array::from_fn(|point| point as f32 / (count - 1) as f32)
}
