//! Packed clips of real characters, judged on their own skins.

use ff_mesh::SkinnedSurface;
use ff_rig::{Playback, Skeleton};
use furfiend_kit::export::Exporter;
use rayon::prelude::*;
use xtask::demo::load::load;

#[test]
fn an_exported_clip_keeps_every_vertex_within_a_millimetre() {
    super::cast().par_iter().for_each(|path| {
        let model = load(Some(path), None, None).unwrap();
        let exporter = Exporter::new(&model).unwrap();
        let own = Skeleton::from_bytes(&exporter.skeleton().unwrap()).unwrap();
        let (mut own_pose, mut surface) = (own.rest().clone(), SkinnedSurface::new(&model.skin));
        for clip in model.clips.iter().step_by(model.clips.len().div_ceil(3).max(1)) {
            let packed = exporter.packed_clip(clip).unwrap();
            for time in (0..7).map(|step| clip.duration() * step / 7) {
                let [mut exact, mut found] = [(); 2].map(|()| model.skeleton.rest().clone());
                clip.sample(&model.skeleton, time, Playback::Clamp, &mut exact).unwrap();
                packed.sample(&own, time, Playback::Clamp, &mut own_pose).unwrap();
                model.rig.pose(&own_pose, &mut found).unwrap();
                let [exact, found] = [exact, found].map(|pose| {
                    let mut joints = model.rest.clone();
                    model.skeleton.to_model(&pose, &mut joints).unwrap();
                    surface.update(&model.skin, &joints).unwrap();
                    surface.positions().to_vec()
                });
                let worst = exact.iter().zip(found).map(|(a, b)| a.distance(b)).fold(0.0, f32::max)
                    / model.metre;
                assert!(worst <= 0.001, "{path:?}, {} at {time:?}: {worst} m", clip.name());
            }
        }
    });
}
