//! The tables for a GPU. The shaders that read them are tested with the Bevy plugin, which has a GPU API.

use ff_strands::glam::Vec3;
use ff_strands::gpu::{self, Layout, TEXTURE_WIDTH};
use ff_strands::{Detail, Error, Fur, FurInput};
use proptest::prelude::*;

use crate::scene::{FRAME, Scene, mean, seeded, small};

fn body(scene: &Scene) -> FurInput<'_> {
    FurInput::new(&scene.shape.positions, &scene.shape.normals)
}

#[test]
fn fur_for_a_gpu_has_the_same_guides_and_no_points_and_allocates_nothing() {
    let mut scene = Scene::ball(small());
    scene.settings.wind = Vec3::X * 4.0;
    let mut fur = Fur::for_gpu(&scene.groom, Detail::default()).unwrap();
    fur.step(&scene.groom, &scene.settings, &body(&scene), Default::default()).unwrap();
    let [mut ours, mut theirs] =
        [(); 2].map(|()| vec![[0; 4]; Layout::Texture.frame_len(&scene.groom)]);
    for detail in [1.0, 0.3, 0.01, 1.0].map(Detail::new) {
        scene.set_detail(detail);
        scene.step(FRAME);
        let allocations = allocation_counter::measure(|| {
            fur.set_detail(&scene.groom, detail).unwrap();
            fur.step(&scene.groom, &scene.settings, &body(&scene), FRAME).unwrap();
            let table = fur
                .write_frame_table(&scene.groom, Layout::Texture, &body(&scene), &mut ours)
                .unwrap();
            let wanted = scene.fur.write_frame_table(
                &scene.groom,
                Layout::Texture,
                &body(&scene),
                &mut theirs,
            );
            assert!(
                table == wanted.unwrap()
                    && table.len().is_multiple_of(TEXTURE_WIDTH)
                    && fur.points().is_empty()
            );
        });
        assert_eq!(allocations.count_total, 0);
    }
}

#[test]
fn a_frames_table_shrinks_with_the_detail_and_bad_input_is_named() {
    let scene = Scene::ball(small().with_guide_count(2000).with_strand_count(8000));
    let length = |share| {
        Layout::Storage.frame_len(scene.groom.view().with_detail(Detail::new(share)).unwrap())
    };
    assert!(length(0.02) * 8 < length(1.0) && length(0.1) * 3 < length(1.0));

    let mut table = vec![[0; 4]; length(1.0)];
    let mut write = |body: FurInput<'_>, room| {
        scene
            .fur
            .write_frame_table(&scene.groom, Layout::Storage, &body, &mut table[..room])
            .map(drop)
    };
    assert!(matches!(
        write(body(&scene), 9),
        Err(Error::LengthMismatch { name: "table", found: 9, .. })
    ));
    let mut wild = scene.shape.normals.clone();
    wild[5].y = f32::NAN;
    let wild = FurInput::new(&scene.shape.positions, &wild);
    assert_eq!(write(wild, length(1.0)), Err(Error::InvalidVertex { name: "normal", vertex: 5 }));
    assert!(gpu::strand_tables([&scene.groom], Layout::Storage, &wild).is_err());
}

#[test]
fn roots_lie_deeper_than_tips_and_a_second_coat_shades_the_first() {
    let look = small().with_strand_count(6000).with_root_width(0.002).with_lift(1.0);
    let (under, over) = (Scene::ball(look), Scene::ball(look.with_length(0.1)));
    let depths = |grooms: &[&ff_strands::Groom]| {
        let table = gpu::strand_tables(grooms.iter().copied(), Layout::Storage, &body(&under))
            .unwrap()
            .remove(0);
        let depth = |word: u32| 8.0 * ((word >> 24) as f32 / 255.0).powi(2);
        [
            mean(table.chunks(9).map(|it| depth(it[5][1]))),
            mean(table.chunks(9).map(|it| depth(it[8][3]))),
        ]
    };
    // The hair's own area over the skin's, less what faces along a ray, is the optical depth at the skin.
    let hair: f32 = under
        .strands()
        .zip(under.groom.widths().chunks(8))
        .map(|(it, widths)| crate::scene::length(it) * mean(widths.iter().copied()))
        .sum();
    let cover = hair / (4.0 * std::f32::consts::PI * 0.01);
    let ([root, tip], [_, shaded]) =
        (depths(&[&under.groom]), depths(&[&under.groom, &over.groom]));
    assert!(
        (0.4 * cover..cover).contains(&root) && tip < 0.2 * root && shaded > tip + 0.5,
        "{cover}: {root}, {tip}, {shaded}"
    );
}

#[test]
fn the_detail_for_a_pixel_keeps_strands_half_a_pixel_to_one_wide() {
    let scene = Scene::ball(small().with_strand_count(40_000));
    let (view, width) = (scene.groom.view(), mean(scene.groom.widths().iter().copied()));
    for pixel in [2.5, 10.0, 60.0].map(|widths| widths * width) {
        let drawn = view.with_detail(view.detail_for_pixel(pixel)).unwrap();
        let in_pixels = width * (40_000.0 / drawn.strand_count() as f32) / pixel;
        assert!((0.4..1.1).contains(&in_pixels), "{in_pixels}");
    }
    assert_eq!([0.0, f32::NAN].map(|pixel| view.detail_for_pixel(pixel)), [Detail::default(); 2]);
    assert_eq!(view.detail_for_pixel(f32::INFINITY).strands, 0.01);
}

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn no_skin_or_guide_makes_the_tables_panic(wild in any::<f32>(), place in 0..100_usize, scale in -20..9_i32) {
        let scene = Scene::ball(small().with_guide_count(20).with_strand_count(place));
        let mut positions = Vec::from_iter(scene.shape.positions.iter().map(|at| at * 10.0_f32.powi(scale)));
        let (mut guides, body) = (scene.fur.guide_points().to_vec(), FurInput::new(&positions, &scene.shape.normals));
        guides[place].x = wild;
        let mut table = vec![[0; 4]; Layout::Storage.frame_len(&scene.groom)];
        gpu::write_frame_table(&scene.groom, Layout::Storage, &body, &guides, scene.fur.guide_axes(), &mut table).unwrap();
        positions[place].y = wild;
        let tables = gpu::strand_tables([&scene.groom], Layout::Storage, &FurInput::new(&positions, &scene.shape.normals));
        prop_assert_eq!(tables.is_ok(), wild.abs() <= 1e9);
    }
}
