//! Real characters, with nothing tuned for any of them.

mod anatomy;
mod commands;
mod faces;
mod hosting;
mod measure;
mod packing;
mod retargeting;
mod shoving;
mod steering;

use std::path::PathBuf;

use rayon::prelude::*;
use xtask::demo::scenes::SceneKind;
use xtask::support::data;

/// Every skinned character in the folder of real files.
fn cast() -> Vec<PathBuf> {
    let Some(folder) = data::for_test("characters") else { return Vec::new() };
    let files = ["animals", "fbx", "people", "people/ual"]
        .into_iter()
        .flat_map(|it| folder.join(it).read_dir().unwrap());
    let is_skinned = |path: &PathBuf| {
        let is_model = path
            .extension()
            .is_some_and(|it| ["glb", "gltf", "vrm", "fbx"].iter().any(|ending| it == *ending));
        is_model && !path.to_string_lossy().contains("maya_character")
    };
    let samples = ["gltf/Fox.glb", "gltf/cesium_man.gltf"].into_iter().filter_map(data::for_test);
    let cast =
        Vec::from_iter(files.map(|file| file.unwrap().path()).filter(is_skinned).chain(samples));
    assert!(cast.len() >= 22, "{cast:?}");
    cast
}

#[test]
fn no_saved_skin_tears_sinks_or_bends_a_knee_the_wrong_way_in_any_scene() {
    cast().par_iter().for_each(|path| {
        for scene in measure::SCENES {
            let faults = measure::measure(path, scene).unwrap();
            let is_sound = faults.edge_growth <= 0.1
                && faults.below_floor <= 0.03
                && faults.knee_degrees <= 10.0
                && faults.saving_error < 0.002;
            // A limp body's skin is on the floor, and its head on it or near it.
            let [lowest, head] = faults.last_heights;
            let lies = (-0.02..0.005).contains(&lowest) && head < 0.06;
            assert!(
                is_sound && (lies || scene != SceneKind::Ragdoll),
                "{path:?} in {scene:?}: {faults:?}"
            );
        }
    });
}
