//! Guide curves from the polylines of a Wavefront OBJ file.

use glam::Vec3;

use super::document::{Line, Table, excerpt};
use super::limits::MAX_CURVE_POINTS;
use super::linked::LinkedFiles;
use super::unit::Unit;
use crate::Result;
use crate::error::require;

/// A `[groom.curves]` table, with its file read.
#[derive(Debug)]
pub(super) struct Curves {
    /// In the model's units.
    pub(super) points: Vec<Vec3>,
    pub(super) point_counts: Vec<u32>,
    /// In the groom file's unit.
    pub(super) spread: Option<f32>,
    pub(super) max_distance: Option<f32>,
    pub(super) line: Line,
}

impl Curves {
    pub(super) fn read(table: &Table<'_>, files: &mut LinkedFiles<'_>, unit: Unit) -> Result<Self> {
        let (mut file, mut scale) = (String::new(), 1.0_f32);
        let (mut spread, mut max_distance) = (None::<f32>, None::<f32>);
        table.fill(
            &mut [
                ("file", &mut file),
                ("scale", &mut scale),
                ("spread", &mut spread),
                ("max_distance", &mut max_distance),
            ],
            &[],
        )?;
        table.require("scale", scale > 0.0, "above 0")?;
        for (key, length) in [("spread", spread), ("max_distance", max_distance)] {
            unit.check(table, key, length, 2.0)?;
        }
        let room = files.curve_points_left;
        let (mut points, point_counts) = files
            .load(table, "file", &file, |loader, name| polylines(&loader.text(name)?, room))?;
        files.curve_points_left -= points.len();
        points.iter_mut().for_each(|point| *point *= scale);
        Ok(Self { points, point_counts, spread, max_distance, line: table.line_of("file") })
    }
}

/// Every `l` element's points, and how many each has. An element that starts on the vertex where
/// the last one ended continues it, since many tools write a curve edge by edge.
fn polylines(text: &str, room: usize) -> Result<(Vec<Vec3>, Vec<u32>)> {
    let (mut vertices, mut indices, mut counts) = (Vec::new(), Vec::new(), Vec::<u32>::new());
    let mut statement = Vec::new();
    for (number, words) in (1..).zip(text.lines().chain([""])) {
        let words = words.split('#').next().unwrap_or_default().trim_end();
        // A line that is cut short here is still past the limit.
        let most = (MAX_CURVE_POINTS + 3).saturating_sub(statement.len());
        statement.extend(words.trim_end_matches('\\').split_whitespace().take(most));
        if words.ends_with('\\') {
            continue;
        }
        let complaint = |problem| Line(number).error(format!("{problem}, in `{}`", excerpt(words)));
        match statement[..] {
            ["v", ref coordinates @ ..] => {
                let at = |axis: usize| {
                    coordinates.get(axis)?.parse().ok().filter(|x: &f32| x.is_finite())
                };
                let point = at(0).zip(at(1)).zip(at(2)).map(|((x, y), z)| Vec3::new(x, y, z));
                vertices.push(point.ok_or_else(|| complaint("a vertex needs three numbers"))?);
            }
            ["l", ref corners @ ..] => {
                let corners = corners.iter().map(|corner| vertex_index(corner, vertices.len()));
                let corners =
                    corners.collect::<Option<Vec<_>>>().filter(|corners| corners.len() > 1);
                let corners = corners
                    .ok_or_else(|| complaint("a line needs two or more vertices from above it"))?;
                let continues = indices.last() == corners.first();
                let added = &corners[usize::from(continues)..];
                match counts.last_mut() {
                    Some(count) if continues => *count += added.len() as u32,
                    _ => counts.push(added.len() as u32),
                }
                indices.extend(added);
                let limit = MAX_CURVE_POINTS;
                require!(indices.len() <= room, "the curves are past the limit of {limit} points");
            }
            ["curv", ..] => return Err(complaint("convert free-form curves to polylines first")),
            _ => {}
        }
        statement.clear();
    }
    require!(!counts.is_empty(), "it has no curves, which an OBJ file holds as `l` elements");
    Ok((indices.into_iter().map(|index| vertices[index]).collect(), counts))
}

/// OBJ counts from 1, or back from the latest vertex. A texture index may follow a slash.
fn vertex_index(corner: &str, count: usize) -> Option<usize> {
    let number: isize = corner.split('/').next()?.parse().ok()?;
    let index = if number < 0 {
        count.checked_add_signed(number)?
    } else {
        (number as usize).checked_sub(1)?
    };
    (index < count).then_some(index)
}
