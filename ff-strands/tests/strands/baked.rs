//! The baked form: round trips, the documented layout, and damage.

use ff_strands::glam::Vec3;
use ff_strands::{Detail, Error, Fur, FurInput, Groom, GroomView, GuideState, SimulationSettings};
use ff_strands::{include_baked, interpolate, simulate};

use crate::scene::{FRAME, Scene, small};
use crate::shapes::Shape;

const CAPSULE: [(Vec3, Vec3, f32); 1] = [(Vec3::ZERO, Vec3::new(0.1, 0.0, 0.1), 0.01)];

fn tiny() -> Groom {
    let look = small().with_guide_count(20).with_strand_count(45).with_points_per_guide(3);
    Groom::grow(&Shape::sheet(0.1, 1).skin().with_capsules(&CAPSULE), &look).unwrap()
}

/// Bit by bit, from the definition of CRC-32.
fn sign(bytes: &mut [u8]) {
    let shift = |crc: u32, _| (crc >> 1) ^ (0xEDB8_8320 * (crc & 1));
    let table: Vec<u32> = (0..256).map(|byte| (0..8).fold(byte, shift)).collect();
    let add = |crc: u32, &byte: &u8| (crc >> 8) ^ table[usize::from(crc as u8 ^ byte)];
    let crc = bytes[16..].iter().fold(!0, add);
    bytes[12..16].copy_from_slice(&(!crc).to_le_bytes());
}

/// The render strands after a few steps in the wind on the groom's own skin.
fn blow_on(view: GroomView<'_>) -> Result<Vec<Vec3>, Error> {
    let mut state = GuideState::in_buffer(vec![0.0; view.state_len()]);
    let mut guides = vec![Vec3::ZERO; view.guide_point_count()];
    let mut axes = vec![[Vec3::ZERO; 2]; view.guide_count()];
    let mut points = vec![Vec3::NAN; view.strand_point_count()];
    let normals = vec![Vec3::Y; view.vertex_count()];
    let body = FurInput::new(view.rest_positions(), &normals).with_capsules(&CAPSULE);
    let settings = SimulationSettings::default().with_wind(Vec3::X * 3.0);
    for _ in 0..3 {
        simulate(&mut state, view, &settings, &body, FRAME, &mut guides, &mut axes)?;
    }
    assert!(guides.iter().chain(axes.as_flattened()).all(|vector| vector.is_finite()));
    interpolate(view, body.positions, &guides, &axes, &mut points)?;
    Ok(points)
}

#[test]
fn a_file_baked_in_format_1_opens_in_place_and_means_what_it_did() {
    let view = GroomView::new(include_baked!("format-1.ffgroom")).unwrap();
    assert_eq!((view.guide_count(), view.points_per_guide(), view.capsule_count()), (300, 3, 1));
    let look = view.looks()[0];
    assert_eq!((look.widths[0], look.colours[1].z), (0.0006385873, 0.20213157));
    assert_eq!(view.wanders()[5].lengths().to_array(), [0.004425049, -0.0017089844]);
    let (whole, far) = (Detail::default(), Detail::new(0.03));
    let followers = whole.with_guides(0.0);
    for (detail, strands, last, middle, margin) in [
        (whole, 610, [0.041797, 0.009073, 0.0167], [0.054208, 0.006837, 0.038334], 0.053407),
        (far, 19, [0.084114, 0.004699, 0.05474], [0.054005, 0.006473, 0.036328], 0.06807),
        (followers, 610, [0.041372, 0.00971, 0.016822], [0.054144, 0.007033, 0.038456], 0.053407),
    ] {
        let view = view.with_detail(detail).unwrap();
        let points = blow_on(view).unwrap();
        assert_eq!(points.len(), 3 * strands);
        // Loose enough for the solver to be tuned, but not for a table to be misread.
        assert!(points[points.len() - 1].abs_diff_eq(last.into(), 1e-3));
        let mean = points.iter().sum::<Vec3>() / points.len() as f32;
        assert!(mean.abs_diff_eq(middle.into(), 3e-4) && (view.margin() - margin).abs() < 1e-5);
    }
}

#[test]
fn a_loaded_groom_steps_as_the_grown_one_does() {
    let mut scene = Scene::ball(small());
    let groom = Groom::from_bytes(scene.groom.as_bytes()).unwrap();
    assert_eq!(groom, scene.groom);
    assert_eq!(groom.view().rest_positions(), scene.shape.positions);
    let mut loaded = Scene { fur: Fur::new(&groom), groom, ..scene.clone() };
    scene.fur.reset();
    [&mut scene, &mut loaded].into_iter().for_each(|scene| scene.run(0.1, FRAME));
    assert!(loaded.fur.points() == scene.fur.points());
}

#[test]
fn bytes_load_from_any_address_but_are_viewed_only_when_aligned() {
    let groom = tiny();
    let mut buffer = vec![0; groom.as_bytes().len() + 16];
    for shift in 0..16 {
        let bytes = &mut buffer[shift..][..groom.as_bytes().len()];
        bytes.copy_from_slice(groom.as_bytes());
        assert_eq!(Groom::from_bytes(bytes).as_ref(), Ok(&groom));
        let is_aligned = bytes.as_ptr().addr().is_multiple_of(16);
        assert_eq!(GroomView::new(bytes).err(), (!is_aligned).then_some(Error::Misaligned));
    }
}

#[test]
fn opening_in_place_allocates_nothing() {
    let groom = tiny();
    let allocations = allocation_counter::measure(|| {
        let view = GroomView::new(groom.as_bytes()).unwrap();
        assert_eq!(view.with_detail(Detail::new(0.5)).unwrap().guide_count(), 20);
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn a_groom_is_laid_out_as_documented() {
    let groom = tiny();
    let mut bytes = groom.as_bytes().to_vec();
    sign(&mut bytes);
    assert_eq!(bytes, groom.as_bytes());
    assert_eq!(bytes[..12], *b"FFGROOM\0\x01\0\0\0");
    let lengths =
        [bytes.len(), 28, 4 * 12, 2 * 12, 2 * 1472, 4 * 192, 32, 45 * 36, 45 * 12, 45 * 32];
    assert_eq!(bytes[16..96], *lengths.map(|length| (length as u64).to_le_bytes()).as_flattened());
    assert_eq!(bytes[128..140], *[3_u32, 20, 1].map(u32::to_le_bytes).as_flattened());
    assert_eq!(bytes[204..216], *[0.1_f32, 0.0, 0.0].map(f32::to_le_bytes).as_flattened());
    assert_eq!(bytes[256..268], *[0_u32, 2, 1].map(u32::to_le_bytes).as_flattened());
}

#[test]
fn every_changed_byte_and_every_cut_is_refused_with_a_reason() {
    let bytes = tiny().as_bytes().to_vec();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 8);
        let error = Groom::from_bytes(&changed).unwrap_err();
        match at {
            0..8 => assert_eq!(error, Error::NotBaked),
            8..12 => assert!(matches!(error, Error::UnsupportedVersion { supported: 1, .. })),
            _ => assert!(matches!(error, Error::Damaged { .. })),
        }
        let error = GroomView::new(&bytes[..at]).unwrap_err();
        assert!(at < 8 || error.to_string().contains("cut short"));
    }
    assert!(Groom::from_bytes(&[&bytes[..], &[0; 64]].concat()).is_err());
}

#[test]
fn a_header_that_claims_more_than_there_is_costs_no_memory() {
    let bytes = tiny().as_bytes().to_vec();
    // The length of the whole and of each section, and the summary's counts.
    for at in (16..96).step_by(4).chain((128..148).step_by(4)) {
        let mut lying = bytes.clone();
        lying[at..at + 4].copy_from_slice(&0x7fff_ffc0_u32.to_le_bytes());
        sign(&mut lying);
        let allocations = allocation_counter::measure(|| {
            assert!(matches!(Groom::from_bytes(&lying), Err(Error::Damaged { .. })), "at {at}");
        });
        assert!(allocations.bytes_total <= bytes.len() as u64);
    }
}

#[test]
fn damage_under_a_good_checksum_is_refused_or_gives_finite_fur() {
    let (bytes, mut opened) = (tiny().as_bytes().to_vec(), 0);
    for at in (16..bytes.len()).step_by(4) {
        let word = u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        let values = [0, word ^ 1, word.wrapping_add(16), u32::MAX, (-9e10_f32).to_bits()];
        for value in values.into_iter().filter(|&value| value != word) {
            let mut changed = bytes.clone();
            changed[at..at + 4].copy_from_slice(&value.to_le_bytes());
            sign(&mut changed);
            let Ok(groom) = Groom::from_bytes(&changed) else { continue };
            let detail = Detail::new([1.0, 0.02][at / 4 % 2]);
            let points = blow_on(groom.view().with_detail(detail).unwrap()).unwrap_or_default();
            assert!(points.iter().all(|point| point.is_finite()), "{value:x} at {at}");
            opened += 1;
        }
    }
    assert!(opened > 100);
}

#[test]
fn a_run_of_huge_numbers_is_refused_or_gives_finite_fur() {
    let (bytes, mut opened) = (tiny().as_bytes().to_vec(), 0);
    // Several fields of one guide or strand must be huge at once for their product to overflow.
    for at in (192..bytes.len()).step_by(64) {
        for (value, words) in [(-1e9_f32, 64), (1e9, 64), (9e10, 16), (-9e10, 96)] {
            let mut changed = bytes.clone();
            let run = changed[at..].as_chunks_mut().0.iter_mut().take(words);
            run.for_each(|word| *word = value.to_le_bytes());
            sign(&mut changed);
            let Ok(groom) = Groom::from_bytes(&changed) else { continue };
            let points = blow_on(groom.view()).unwrap_or_default();
            assert!(points.iter().all(|point| point.is_finite()), "{words} × {value} at {at}");
            opened += 1;
        }
    }
    assert!(opened > 10);
}
