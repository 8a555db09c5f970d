// Clips on their way to the module and back. `../wasm/src/clips.rs` is the other side.

import {
  AdditiveAnimationBlendMode,
  AnimationClip,
  type Interpolant,
  InterpolateDiscrete,
  InterpolateLinear,
  type KeyframeTrack,
  NumberKeyframeTrack,
  type Object3D,
  PropertyBinding,
  QuaternionKeyframeTrack,
  VectorKeyframeTrack,
} from "three";
import type { Reply } from "./module.js";
import { isMesh, isSkinned, type Rig } from "./rig.js";

/** The keys a second of a curve that the module does not know. */
const KEY_RATE = 60;

type Curve = "step" | "linear" | "cubic";
type Property = "position" | "quaternion" | "scale" | "weight";
type TrackData = [property: Property, target: number, curve: Curve, keys: number];

/** All the tracks' times lie in one array, and so do their values. */
export interface ClipData<Floats> {
  name: string;
  duration: number;
  tracks: TrackData[];
  times: Floats;
  values: Floats;
}

interface Keys {
  curve: Curve;
  times: Float32Array;
  values: Float32Array;
}

function keysOf(track: KeyframeTrack): Keys {
  const { times, values } = track;
  const own = track as unknown as { createInterpolant(): Interpolant };
  if ("isInterpolantFactoryMethodGLTFCubicSpline" in own.createInterpolant) return { curve: "cubic", times, values };
  const mode = track.getInterpolation();
  if (mode === InterpolateDiscrete || mode === InterpolateLinear) {
    return { curve: mode === InterpolateLinear ? "linear" : "step", times, values };
  }
  const [start = 0, end = 0, curve] = [times[0], times.at(-1), own.createInterpolant()];
  const spans = Math.max(1, Math.ceil((end - start) * KEY_RATE));
  const moments = Array.from({ length: spans + 1 }, (_, key) => start + ((end - start) * key) / spans);
  return {
    curve: "linear",
    times: Float32Array.from(moments),
    values: Float32Array.from(moments.flatMap((time) => [...curve.evaluate(time)])),
  };
}

function joined(arrays: Float32Array[]): Float32Array {
  const whole = new Float32Array(arrays.reduce((sum, array) => sum + array.length, 0));
  let at = 0;
  for (const array of arrays) {
    whole.set(array, at);
    at += array.length;
  }
  return whole;
}

/** What a track's name says that it moves, and for morph weights, which of its numbers is for each. */
type Target = [property: Property, target: number, column?: number];

function targetsOf(name: string, rig: Rig): Target[] {
  const { nodeName, objectName, objectIndex, propertyName, propertyIndex } = PropertyBinding.parseTrackName(name);
  let node = PropertyBinding.findNode(rig.object, nodeName) as Object3D | null | undefined;
  if (objectName === "bones") {
    const bones = node && isSkinned(node) ? node.skeleton.bones : rig.nodes;
    node = bones.find((bone) => bone.name === objectIndex) ?? bones[Number(objectIndex)];
  } else if (objectName !== undefined) return [];
  if (!node) return [];
  if (propertyName === "morphTargetInfluences" && isMesh(node)) {
    const only = node.morphTargetDictionary?.[propertyIndex] ?? Number(propertyIndex);
    return rig.morphs.flatMap(({ mesh, index }, number): Target[] => {
      if (mesh !== node) return [];
      return propertyIndex === undefined ? [["weight", number, index]] : index === only ? [["weight", number]] : [];
    });
  }
  const isTransform = propertyName === "position" || propertyName === "quaternion" || propertyName === "scale";
  const joint = rig.nodes.indexOf(node);
  return isTransform && propertyIndex === undefined && joint >= 0 ? [[propertyName, joint]] : [];
}

/** The clips that the module can play, as it takes them. */
export function clipsFor(
  clips: readonly AnimationClip[],
  rig: Rig,
  warn: (message: string) => void,
): [AnimationClip[], ClipData<Float32Array>[]] {
  const known = new Map<string, Target[]>();
  const playable = clips.filter((clip) => clip.blendMode !== AdditiveAnimationBlendMode);
  for (const clip of clips)
    if (!playable.includes(clip)) warn(`the clip "${clip.name}" is additive, so only a mixer can play it`);
  const data = playable.map(({ name, duration, tracks: own }) => {
    const [tracks, times, values]: [TrackData[], Float32Array[], Float32Array[]] = [[], [], []];
    for (const track of own) {
      const [keys, targets] = [keysOf(track), known.get(track.name) ?? targetsOf(track.name, rig)];
      known.set(track.name, targets);
      for (const [property, target, column] of targets) {
        tracks.push([property, target, keys.curve, keys.times.length]);
        times.push(keys.times);
        values.push(column === undefined ? keys.values : keys.values.filter((_, at) => at % targets.length === column));
      }
    }
    return { name, duration, tracks, times: joined(times), values: joined(values) };
  });
  const lost = [...known].filter(([, targets]) => targets.length === 0).map(([name]) => name);
  if (lost.length > 0) {
    const listed = lost.slice(0, 5).join(", ") + (lost.length > 5 ? ` and ${lost.length - 5} more` : "");
    warn(`only a mixer can play the tracks that move no joint or morph target: ${listed}`);
  }
  return [playable, data];
}

/** The module's clips, for a mixer on the rig's object. */
export function clipsFrom({ value, array }: Reply<ClipData<number>[]>, rig: Rig): AnimationClip[] {
  // By name, a clip also plays on a copy of the object.
  const path = (node: Object3D | undefined): string | undefined => {
    const isPlain = node?.name && node.name === PropertyBinding.sanitizeNodeName(node.name);
    return isPlain && PropertyBinding.findNode(rig.object, node.name) === node ? node.name : node?.uuid;
  };
  const paths = rig.nodes.map(path);
  return value.map((clip) => {
    let [times, values] = [new Float32Array(array(clip.times)), new Float32Array(array(clip.values))];
    const tracks = clip.tracks.map(([property, target, curve, count]) => {
      const width = { position: 3, quaternion: 4, scale: 3, weight: 1 }[property];
      const length = count * width * (curve === "cubic" ? 3 : 1);
      // A cubic key's value is the middle one of three.
      const own = values.subarray(0, length).filter((_, at) => curve !== "cubic" || Math.floor(at / width) % 3 === 1);
      const keys = [times.slice(0, count), own, curve === "step" ? InterpolateDiscrete : InterpolateLinear] as const;
      [times, values] = [times.subarray(count), values.subarray(length)];
      if (property === "weight") {
        const morph = rig.morphs[target];
        return new NumberKeyframeTrack(`${path(morph?.mesh)}.morphTargetInfluences[${morph?.index}]`, ...keys);
      }
      return new (property === "quaternion" ? QuaternionKeyframeTrack : VectorKeyframeTrack)(
        `${paths[target]}.${property}`,
        ...keys,
      );
    });
    return new AnimationClip(clip.name, clip.duration, tracks);
  });
}
