// The object and the clips in whatever a loader gave.

import type { AnimationClip, Object3D } from "three";
import { type ClipData, clipsFor } from "./clips.js";
import { FurfiendError } from "./module.js";
import { rigOf } from "./rig.js";
import { snapshotOf } from "./scene.js";
import type { ClipSource, RigCorrections } from "./types.js";

export function contentOf(source: Exclude<ClipSource, { bvh: unknown }>): [Object3D, readonly AnimationClip[]] {
  if (typeof source === "object" && source !== null) {
    if ("isObject3D" in source) return [source, source.animations];
    if ("scene" in source && source.scene?.isObject3D)
      return [source.scene, source.animations ?? source.scene.animations];
    if ("clip" in source && source.skeleton.bones[0]) return [source.skeleton.bones[0], [source.clip]];
  }
  throw new FurfiendError("expected what a loader gave, or an Object3D; is an `await` missing?");
}

/** The command that gives the module a source's clips. */
export function commandFor(source: ClipSource, corrections: RigCorrections, warn: (message: string) => void): object {
  if (typeof source === "object" && source !== null && "bvh" in source) {
    if (typeof source.bvh !== "string") throw new FurfiendError("`bvh` must be the text of the file");
    return { addBvh: [source.name ?? "motion", new TextEncoder().encode(source.bvh), corrections] };
  }
  const [object, clips] = contentOf(source);
  const rig = rigOf(object);
  const data: ClipData<Float32Array>[] = clipsFor(clips, rig, warn)[1];
  return { addClips: [snapshotOf(rig, corrections).scene, data] };
}
