//! Settings as releases have stored them. The files never change, and every version opens them.
//! The baked formats have such files in their own crates.

use std::path::Path;
use std::time::Duration;

use ff_raster::HairMaterial;
use ff_rig::{Corrections, LimbCorrection, Side};
use furfiend_kit::{Growth, RigFile};
use glam::vec3;
use xtask::demo::load::load;

#[test]
fn a_groom_file_of_format_1_opens_whole() {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    let model = xtask.join("fuzz/seeds/gltf/plain.gltf");
    let groom = xtask.join("tests/together/stored/groom-1.toml");
    let model = load(Some(&model), Some(&groom), Some(Growth::FULL)).unwrap();

    let sizes = model.coats.iter().map(|coat| {
        let view = coat.groom.view();
        (coat.name.as_str(), view.guide_count(), view.strand_count(), view.points_per_guide())
    });
    let sizes: Vec<_> = sizes.collect();
    assert_eq!(sizes, [("coat", 40, 300, 12), ("fitted", 20, 100, 8), ("whiskers", 2, 2, 8)]);

    let coat = &model.coats[0];
    let it = coat.simulation;
    assert_eq!([it.frequency, it.damping, it.velocity_correction], [5.0, 0.5, 0.75]);
    assert_eq!([it.inertia, it.drag, it.gust_strength, it.gust_frequency], [2.0, 3.0, 0.25, 0.5]);
    assert!(it.gravity.abs_diff_eq(vec3(0.0, -4.0, 0.0) * model.metre, 1e-5));
    assert_eq!((it.gust_period, it.keep_above_skin), (Some(Duration::from_secs(4)), false));
    assert_eq!((it.max_substep, it.max_substeps), (Duration::from_millis(10), 4));
    let material = HairMaterial::default()
        .with_specular(0.5)
        .with_secondary(0.6)
        .with_transmission(0.7)
        .with_roughness(0.8)
        .with_shift(0.1)
        .with_variation(0.2)
        .with_root_occlusion(0.3)
        .with_shadow_density(1.5);
    assert_eq!(coat.material, material);

    // The curves are in hundredths of the model's unit.
    let mut lengths: Vec<_> = model.coats[2].groom.view().guides().map(|it| it.length).collect();
    lengths.sort_by(f32::total_cmp);
    assert!((lengths[0] - 0.2).abs() < 2e-3 && (lengths[1] - 0.212).abs() < 2e-3, "{lengths:?}");
}

#[test]
fn a_rig_file_of_format_1_opens_whole() {
    let names = |list: &str| Some(Vec::from_iter(list.split_whitespace().map(String::from)));
    let mut leg = LimbCorrection::new(["thigh.L", "foot.L"]);
    (leg.side, leg.bend) = (Some(Side::Left), Some(vec3(0.0, -1.0, 0.0)));
    leg.articulation = names("thigh.L shin.L foot.L");
    let mut wing = LimbCorrection::new(["wing.R"]);
    wing.side = Some(Side::Right);

    let mut it = Corrections::default();
    (it.up, it.forward) = (Some(vec3(0.0, 0.0, 1.0)), Some(vec3(0.0, -1.0, 0.0)));
    (it.is_left_handed, it.floor, it.unit) = (true, Some(2.5), Some(0.01));
    (it.hips, it.head) = (Some("pelvis".into()), Some("skull".into()));
    [it.spine, it.neck, it.tail, it.jaw] = ["back chest", "", "tail", "jaw"].map(names);
    [it.eyes, it.lids, it.ears] = ["eye.L eye.R", "lid.L lid.R", "ear.L"].map(names);
    (it.props, it.controls) = (vec!["saddle".into()], vec!["pole.L".into()]);
    [it.legs, it.arms, it.wings] = [vec![leg], vec![], vec![wing]].map(Some);
    it.carriers.insert("foot.L".into(), "shin.L".into());
    assert_eq!(RigFile::from_bytes(include_bytes!("stored/rig-1.toml")).unwrap().corrections, it);
}

#[cfg(feature = "serde")]
mod with_serde {
    use serde::Serialize;
    use serde::de::DeserializeOwned;
    use serde_json::{Map, Value};

    /// Later versions may add keys.
    fn holds(whole: &Value, part: &Value) -> bool {
        match (whole, part) {
            (Value::Object(whole), Value::Object(part)) => {
                part.iter().all(|(key, part)| whole.get(key).is_some_and(|it| holds(it, part)))
            }
            (Value::Array(whole), Value::Array(part)) => {
                whole.len() == part.len() && whole.iter().zip(part).all(|(a, b)| holds(a, b))
            }
            _ => whole == part,
        }
    }

    fn saved_again<T: Serialize + DeserializeOwned>(stored: &Value) -> serde_json::Result<Value> {
        // Through text, where an `f32` keeps its short spelling.
        serde_json::from_str(&serde_json::to_string(&T::deserialize(stored)?)?)
    }

    #[test]
    fn every_crates_settings_open_whole() {
        let files =
            [include_str!("stored/settings-1.json"), include_str!("stored/more-settings-1.json")];
        let tables = files.map(|text| serde_json::from_str::<Map<_, _>>(text).unwrap());
        let mut stored = Map::from_iter(tables.into_iter().flatten());
        macro_rules! check {
            ($($type:ty)*) => {$(
                let name = stringify!($type);
                let old = stored.remove(name).expect(name);
                let new = saved_again::<$type>(&old).expect(name);
                assert!(holds(&new, &old), "{name} was {old}, and is now {new}");
            )*};
        }
        check! {
            ff_idle::IdleSettings ff_idle::BindingSettings ff_kinematics::FeetSettings
            ff_kinematics::LookAtSettings ff_kinematics::UpperBodySettings
            ff_kinematics::fabrik::FabrikSettings ff_kinematics::physical::Drive
            ff_kinematics::physical::PhysicalSettings ff_kinematics::physical::RagdollSettings
            ff_mesh::CapsuleSettings ff_mesh::FuseSettings ff_motionmatch::ClipSettings
            ff_motionmatch::ControllerSettings ff_motionmatch::DatabaseSettings
            ff_motionmatch::Schema ff_raster::Camera ff_raster::Ground ff_raster::HairMaterial
            ff_raster::Lighting ff_raster::Material ff_raster::RenderSettings ff_rig::BvhSettings
            ff_strands::Detail ff_strands::GroomSettings ff_strands::SimulationSettings
            ff_strands::alembic::AlembicSettings ff_kinematics::LegsSettings
            ff_kinematics::physical::BalanceSettings ff_kinematics::springs::Spring
            ff_motionmatch::CatchUpSettings ff_motionmatch::GaitSettings ff_rig::Corrections
        }
        assert!(stored.is_empty(), "unchecked: {:?}", stored.keys().collect::<Vec<_>>());
    }
}
