//! Fur in an engine's own buffers: interleaved vertices, and the tables for a GPU.

use ff_strands::glam::Vec3;
use ff_strands::{Detail, Error, VertexLayout};

use crate::scene::{FRAME, Scene, furthest, small};

fn windy(points: usize, detail: f32) -> Scene {
    let look = small().with_strand_count(5001).with_points_per_guide(points).with_frizz(0.3);
    let mut scene = Scene::ball(look);
    scene.settings.wind = Vec3::X * 4.0;
    scene.set_detail(Detail::new(detail));
    scene.run(0.1, FRAME);
    scene
}

fn floats<const N: usize>(bytes: &[u8]) -> [f32; N] {
    std::array::from_fn(|index| f32::from_ne_bytes(bytes[4 * index..][..4].try_into().unwrap()))
}

#[test]
fn vertices_hold_the_same_bits_at_any_stride_address_and_split_and_nothing_else_is_touched() {
    let all = VertexLayout::new(47, 5).with_tangent(18).with_width(0).with_colour(35);
    for (count, detail, parts) in
        [(8, 1.0, 1), (8, 0.3, 3), (2, 1.0, 7), (13, 0.6, 1000), (32, 0.01, 2)]
    {
        let Scene { shape, groom, fur, .. } = &windy(count, detail);
        for layout in [VertexLayout::new(12, 0), VertexLayout::new(32, 20), all] {
            let mut buffer = vec![0xAB; 1 + fur.points().len() * layout.stride + 50];
            let allocations = allocation_counter::measure(|| {
                let job = fur.prepare_vertices(groom, &shape.positions, layout, &mut buffer[1..]);
                job.unwrap().split(parts).for_each(|job| job.run());
            });
            assert_eq!(allocations.count_total, 0);
            let vertices = buffer[1..].chunks_mut(layout.stride).take(fur.points().len());
            for (index, vertex) in vertices.enumerate() {
                let mut take = |offset: usize| {
                    let value = Vec3::from(floats(&vertex[offset..]));
                    vertex[offset..][..12].fill(0xAB);
                    value
                };
                assert_eq!(take(layout.position), fur.points()[index]);
                if layout == all {
                    let start = index - usize::from(index % count == count - 1);
                    let onward = fur.points()[start + 1] - fur.points()[start];
                    let tangent = take(18);
                    assert!(tangent.is_normalized() && tangent.dot(onward) > 0.0);
                    assert_eq!(take(35), fur.colours(groom)[index]);
                    assert_eq!(floats(vertex), [fur.widths(groom)[index]]);
                    vertex[..4].fill(0xAB);
                }
            }
            assert!(buffer.iter().all(|&byte| byte == 0xAB));
        }
    }
}

#[test]
fn a_bad_layout_or_a_short_buffer_is_refused_by_name() {
    let Scene { shape, groom, fur, .. } = &Scene::ball(small());
    let mut buffer = vec![0; 601 * 8 * 32];
    let good = VertexLayout::new(32, 0);
    for (layout, name) in [
        (VertexLayout::new(0, 0), "`stride`"),
        (VertexLayout::new(usize::MAX, 0), "`stride`"),
        (VertexLayout::new(32, 21), "`position`"),
        (good.with_width(usize::MAX), "`width`"),
        (good.with_width(11), "`width`"),
        (good.with_tangent(12).with_colour(20), "`colour`"),
    ] {
        let error = fur.prepare_vertices(groom, &shape.positions, layout, &mut buffer).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
    let error = fur.prepare_vertices(groom, &shape.positions, good, &mut buffer[1..]).unwrap_err();
    assert!(matches!(error, Error::LengthMismatch { name: "vertices", .. }));
}

/// What an engine uploads, as bare words. The README is all that says what they mean.
struct Buffers<'a> {
    strands: &'a [u32],
    wanders: &'a [u32],
    looks: &'a [f32],
    triangles: &'a [u32],
    positions: &'a [f32],
    guide_points: &'a [f32],
    guide_axes: &'a [f32],
    fade: [f32; 3],
    n: usize,
}

impl Buffers<'_> {
    /// A vertex shader: the place, width and colour of point `i` of strand `s`.
    fn vertex(&self, s: usize, i: usize) -> (Vec3, f32, Vec3) {
        let vector = |floats: &[f32], index: usize| Vec3::from_slice(&floats[3 * index..]);
        let index = |word: usize| self.strands[9 * s + word] as usize;
        let float = |word: usize| f32::from_bits(self.strands[9 * s + word]);
        let corner = |k: usize| vector(self.positions, self.triangles[3 * index(0) + k] as usize);
        let guide = |word: usize, i: usize| vector(self.guide_points, index(word) * self.n + i);
        let offset = |word: usize| guide(word, i) - guide(word, 0);

        let t = i as f32 / (self.n - 1) as f32;
        let root =
            corner(0) + (corner(1) - corner(0)) * float(1) + (corner(2) - corner(0)) * float(2);
        let own = root + offset(3) * float(6) + offset(4) * float(7) + offset(5) * float(8);
        let word = self.wanders[self.n * s + i];
        let [x, y] = [0, 1].map(|axis| vector(self.guide_axes, 2 * index(3) + axis));
        let point = own + f32::from_bits(word << 16) * x + f32::from_bits(word & 0xffff_0000) * y;

        let ([end, band, gain], look) = (self.fade, &self.looks[8 * s..]);
        let width = look[0] + (look[1] - look[0]) * t * t;
        let colour = vector(&look[2..], 0).lerp(vector(&look[2..], 1), t);
        (point, width * gain * ((end - s as f32) / band).clamp(0.0, 1.0), colour)
    }
}

#[test]
fn a_shader_rebuilds_this_frame_and_the_last_from_the_documented_buffers() {
    use bytemuck::{cast, cast_slice};
    for (n, detail) in [(8, 1.0), (5, 0.4), (19, 0.03)] {
        let before = windy(n, detail);
        let mut scene = before.clone();
        scene.shape.positions.iter_mut().for_each(|position| position.y *= 1.05);
        scene.step(FRAME);
        let (groom, fur) = (&scene.groom, &scene.fur);
        let view = groom.view().with_detail(fur.detail()).unwrap();
        for (expected, guide_points, guide_axes) in [
            (&scene, fur.guide_points(), fur.guide_axes()),
            (&before, fur.previous_guide_points(), fur.previous_guide_axes()),
        ] {
            let buffers = Buffers {
                strands: cast_slice(groom.view().strands()),
                wanders: cast_slice(groom.view().wanders()),
                looks: cast_slice(groom.view().looks()),
                triangles: cast_slice(view.triangles()),
                positions: cast_slice(&expected.shape.positions),
                guide_points: cast_slice(guide_points),
                guide_axes: cast_slice(guide_axes),
                fade: cast(view.width_fade()),
                n,
            };
            assert_eq!(view.strand_count() * n, expected.fur.points().len());
            for (index, expected) in expected.fur.points().iter().enumerate() {
                let (point, width, colour) = buffers.vertex(index / n, index % n);
                assert!(point.distance(*expected) < 1e-6);
                assert!((width - fur.widths(groom)[index]).abs() < 1e-7);
                assert!(colour.abs_diff_eq(fur.colours(groom)[index], 1e-6));
            }
        }
    }
}

#[test]
fn a_guide_with_no_last_frame_has_not_moved() {
    let mut scene = Scene::ball(small());
    assert!(scene.fur.previous_guide_points() == scene.fur.guide_points());
    scene.set_detail(Detail::new(0.01));
    scene.fur.teleport();
    scene.shape.positions.iter_mut().for_each(|position| position.x += 5.0);
    scene.run(0.1, FRAME);
    // Most guides were last written five metres away.
    scene.set_detail(Detail::default());
    scene.step(FRAME);
    assert!(furthest(scene.fur.previous_guide_points(), scene.fur.guide_points()) < 0.003);
    assert!(scene.fur.previous_guide_points() != scene.fur.guide_points());
    scene.fur.teleport();
    scene.step(FRAME);
    assert!(scene.fur.previous_guide_points() == scene.fur.guide_points());
    assert!(scene.fur.previous_guide_axes() == scene.fur.guide_axes());
}
