// What a character is given, and what it tells.

import type { AnimationClip, Object3D, Skeleton, Vector3 } from "three";

/** What a loader gave: a glTF, a COLLADA file or a VRM, or an object with its `animations`, as an FBX is. */
export type Loaded = Object3D | { scene: Object3D; animations?: readonly AnimationClip[] };

/** Clips on any rig with as many legs: what a loader gave, `BVHLoader` too, or the text of a BVH file. */
export type ClipSource = Loaded | { skeleton: Skeleton; clip: AnimationClip } | { bvh: string; name?: string };

/** The keys of a rig file, such as `{ head: "skull", forward: [0, 0, -1] }`. Joints go by their names in the file. */
export type RigCorrections = Record<string, unknown>;

export interface CharacterOptions {
  /** Corrects an anatomy that is misread. */
  rig?: RigCorrections;
  /** Picks its idle. By default each character has its own. */
  seed?: number;
  /** Is told what was left out or made up. Default: `console.warn`. */
  onWarning?: (message: string) => void;
}

export interface PlayOptions {
  /** The seconds that it takes to fade from what played before. Default: 0.25. */
  fade?: number;
  /** Default: 1. */
  speed?: number;
  /** Whether it repeats, or holds its last pose and reports `finished`. Default: true. */
  loop?: boolean;
  /** Whether the object travels in place of the hips, so that a walk goes on and on. Default: false. */
  rootMotion?: boolean;
}

/** The settings of `ff-idle`, by layer and by their names there, such as `{ breath: { weight: 0.5 } }`. */
export type IdleSettings = Partial<Record<"breath" | "blink" | "shift" | "ears" | "tail", Record<string, unknown>>>;

/** What a character is doing about the hits that it has taken. */
export type Phase = "steady" | "flinch" | "stagger" | "fall" | "down" | "getup";

export interface CharacterEvents {
  /** A foot came down. `leg` is an index into the anatomy's, and `place` is its ankle in the world. */
  footstep: { leg: number; place: Vector3 };
  /** It lost its footing. */
  fell: object;
  /** Its trunk or its head met the ground. */
  landed: object;
  /** It is back on its feet. */
  gotup: object;
  /** A clip that does not loop came to its end. */
  finished: { clip: AnimationClip };
}
