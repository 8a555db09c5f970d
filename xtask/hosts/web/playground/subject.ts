// The character on show, and the controls of its motion.

import { Character } from "furfiend";
import {
  type AnimationClip,
  Box3,
  type Object3D,
  PropertyBinding,
  Quaternion,
  type Raycaster,
  type SkinnedMesh,
  Vector3,
} from "three";
import { GLTFExporter } from "three/addons/exporters/GLTFExporter.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { type Content, free, meshesOf } from "./files.js";
import type { Land } from "./land.js";
import { element, input, withText } from "./page.js";

/** Files come in any unit, so every character is shown this many metres long or tall. */
const SIZE = 2;
/** A slower frame is cut up, so that it keeps to real time. */
const LONGEST_STEP = 1 / 30;
const UP = new Vector3(0, 1, 0);
/** The choices before its clips. */
const STEERED = 0;
const STILL = 1;

export class Subject {
  readonly name: string;
  readonly character: Character;
  readonly warnings: string[];
  /** The clips that have been retargeted onto it. */
  readonly added: AnimationClip[] = [];
  steps = 0;
  /** As it was loaded, to save with those clips. */
  private readonly original: Object3D;
  private readonly land: Land;
  private readonly choice = element<HTMLSelectElement>("clip");
  /** The heights of its object and of its middle, above the ground. */
  private readonly heights: [object: number, middle: number];
  /** Its gaits' speeds, or why it has none. */
  private gaits: number[] | Error = [];

  static async create(name: string, content: Content, land: Land, warnings: string[]): Promise<Subject> {
    const onWarning = (message: string): void => void warnings.push(message);
    return new Subject(name, await Character.create(content, { onWarning }), land, warnings);
  }

  private constructor(name: string, character: Character, land: Land, warnings: string[]) {
    const { object, anatomy } = character;
    this.name = name;
    this.character = character;
    this.warnings = warnings;
    this.original = clone(object);
    this.land = land;

    object.quaternion.setFromUnitVectors(anatomy.up, UP);
    const { x, z } = anatomy.forward.clone().applyQuaternion(object.quaternion);
    object.quaternion.premultiply(new Quaternion().setFromAxisAngle(UP, -Math.atan2(x, z)));
    object.scale.setScalar(SIZE / anatomy.size);
    object.position.set(0, -anatomy.floor * object.scale.y, 0);
    object.updateMatrixWorld();
    this.heights = [object.position.y, new Box3().setFromObject(object, true).max.y / 2];
    for (const mesh of meshesOf(object))
      Object.assign(mesh, { castShadow: true, receiveShadow: true, frustumCulled: false });
    for (const light of object.getObjectsByProperty("isLight", true)) light.visible = false;
    character.ground = land.cast;
    character.addEventListener("footstep", () => this.steps++);
  }

  /** Lists its clips, and plays this one, or else stands. */
  offerClips(first?: AnimationClip): void {
    const { clips } = this.character;
    try {
      this.gaits = this.character.speeds();
    } catch (error) {
      this.gaits = error as Error;
    }
    const names = ["Whatever you steer", "No clip", ...clips.map((clip, index) => clip.name || `Clip ${index + 1}`)];
    this.choice.replaceChildren(...names.map((name) => withText("option", name)));
    this.choice.options[STEERED]?.toggleAttribute("disabled", this.gaits instanceof Error);
    const standing = this.gaits instanceof Error ? clips.find((clip) => /idle/i.test(clip.name)) : undefined;
    const shown = first ?? standing;
    this.choice.selectedIndex = shown
      ? STILL + 1 + clips.indexOf(shown)
      : this.gaits instanceof Error
        ? STILL
        : STEERED;
    this.playChoice();
  }

  playChoice(): void {
    const { character, choice } = this;
    character.velocity = choice.selectedIndex === STEERED ? new Vector3() : null;
    character.play(character.clips[choice.selectedIndex - STILL - 1] ?? [], { rootMotion: true });
  }

  /** `way` is of length 1 to run, and a half to walk. It throws if there is no gait to do that by. */
  steer(way: Vector3): void {
    const { character, choice, gaits } = this;
    const push = way.length();
    if (gaits instanceof Error) {
      if (push > 0) throw gaits;
      return;
    }
    if (push > 0 && choice.selectedIndex !== STEERED) {
      choice.selectedIndex = STEERED;
      this.playChoice();
    }
    const [walk = 0, run = 0] = [gaits[0], gaits.at(-1)];
    character.velocity?.copy(way).setLength(push <= 0.5 ? 2 * push * walk : walk + (2 * push - 1) * (run - walk));
  }

  update(seconds: number, camera: Object3D): void {
    const { character } = this;
    character.idle = input("idle").checked;
    character.springs = input("springs").checked;
    character.limp = input("limp").checked;
    character.lookAt = input("watch").checked ? camera : null;
    character.wind.set(-0.8, 0, 0.6).multiplyScalar(input("wind").valueAsNumber);
    const steps = Math.ceil(seconds / LONGEST_STEP);
    for (let step = 0; step < steps; step++) {
      // Steering keeps it on the ground, and so does a fall. A clip knows nothing of the hills.
      if (!character.velocity && character.phase === "steady") this.setDown();
      character.update(seconds / steps);
    }
  }

  setDown(): void {
    const { position } = this.character.object;
    position.y = this.heights[0] + this.land.height(position.x, position.z);
  }

  /** What the camera looks at. */
  middle(): Vector3 {
    const { anatomy, object } = this.character;
    const ends = [anatomy.hips ?? object, anatomy.neck[0] ?? anatomy.hips ?? object].map((end) =>
      end.getWorldPosition(new Vector3()),
    );
    const middle = ends.reduce((sum, end) => sum.addScaledVector(end, 0.5), new Vector3());
    return middle.setY(this.land.height(middle.x, middle.z) + this.heights[1]);
  }

  /** Where a ray meets its skin. */
  pointOn(raycaster: Raycaster): Vector3 | undefined {
    // Three.js keeps the bounds of the pose in which it was first asked.
    for (const mesh of meshesOf(this.character.object)) {
      if ("isSkinnedMesh" in mesh) Object.assign(mesh as SkinnedMesh, { boundingSphere: null, boundingBox: null });
    }
    return raycaster.intersectObject(this.character.object)[0]?.point;
  }

  /** The model as it was loaded, with the clips that have been added. */
  async glb(): Promise<ArrayBuffer> {
    const copy = clone(this.original);
    const [nodes, twins]: [Object3D[], Object3D[]] = [[], []];
    // The character's object has gained its fur, as its last child.
    this.character.object.traverse((node) => nodes.push(node));
    copy.traverse((node) => twins.push(node));
    const animations = this.added.map((clip) => clip.clone());
    for (const track of animations.flatMap((clip) => clip.tracks)) {
      const { nodeName } = PropertyBinding.parseTrackName(track.name);
      const twin = twins[nodes.indexOf(PropertyBinding.findNode(this.character.object, nodeName) as Object3D)];
      track.name = twin?.uuid + track.name.slice(nodeName.length);
    }
    // Loaders strip names of their dots and colons, which other programs need.
    for (const twin of twins) twin.name = twin.userData.name ?? twin.userData.originalName ?? twin.name;
    return (await new GLTFExporter().parseAsync(copy, { binary: true, animations })) as ArrayBuffer;
  }

  dispose(): void {
    this.character.dispose();
    free(this.character.object);
  }
}
