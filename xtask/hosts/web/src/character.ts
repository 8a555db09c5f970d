// A three.js object, brought to life.

import { type AnimationClip, EventDispatcher, type Object3D, type QuaternionTuple, Vector3 } from "three";
import { clone as cloneSkinned } from "three/addons/utils/SkeletonUtils.js";
import { type Anatomy, type AnatomyData, anatomyOf } from "./anatomy.js";
import { type ClipData, clipsFor, clipsFrom } from "./clips.js";
import { Exchange, Input, Layer } from "./exchange.js";
import { Strands } from "./fur/coat.js";
import { Coats, type Fur } from "./fur/fur.js";
import { type FurOptions, order } from "./fur/order.js";
import type { Ground } from "./ground.js";
import { load } from "./load.js";
import { FurfiendError, type Module } from "./module.js";
import { isSkinned, type Rig, rigInCopy, rigOf } from "./rig.js";
import { putAtRest, type Snapshot, snapshotOf } from "./scene.js";
import { commandFor, contentOf } from "./sources.js";
import type {
  CharacterEvents,
  CharacterOptions,
  ClipSource,
  IdleSettings,
  Loaded,
  Phase,
  PlayOptions,
} from "./types.js";

/** What a character shares with its clones. */
interface Shared {
  module: Module;
  snapshot: Snapshot;
  clips: AnimationClip[];
  warn(message: string): void;
}

interface Created {
  id: number;
  exchange: [number, number];
  anatomy: AnatomyData;
  furTurn: QuaternionTuple;
}

type EventData =
  | { type: "footstep"; leg: number; place: number[] }
  | { type: "finished"; clip: number }
  | { type: "fell" | "landed" | "gotup" };

const point = new Vector3();
let lastSeed = 0;

/**
 * Gives any skinned object fur, an idle, planted feet, locomotion and balance. Vectors are in the world.
 *
 * @example
 * const wolf = await Character.create(await new GLTFLoader().loadAsync("Wolf.glb"));
 * scene.add(wolf.object);
 * await wolf.growFur();
 * // In each frame, after any mixer:
 * wolf.update(seconds);
 */
export class Character extends EventDispatcher<CharacterEvents> {
  /** What it moves. Place and scale it as you like. Steering and falls move it too. */
  readonly object: Object3D;
  readonly anatomy: Anatomy;
  /** Whether it breathes, blinks and shifts its weight, on top of whatever plays. */
  idle = true;
  /** Whether its tail, ears and hair swing. */
  springs = true;
  /** What its eyes, and then its head, turn to. */
  lookAt: Vector3 | Object3D | null = null;
  /** What it plants its feet on, and walks and falls on. With none, that is a level floor. */
  ground: Ground | null = null;
  /** The velocity to reach by its gaits, which then take the place of any clip. */
  velocity: Vector3 | null = null;
  /** With a velocity, the way to face, to strafe. */
  facing: Vector3 | null = null;
  /** Whether it lies limp. It gets up when this is false again. */
  limp = false;
  /** The air's velocity in metres a second, as if it were 2 m long. It moves fur and springs. */
  readonly wind = new Vector3();
  /** Multiplies the number of strands that is drawn at each size on screen. Less is faster. */
  furDetail = 1;

  readonly #shared: Shared;
  readonly #rig: Rig;
  readonly #furTurn: QuaternionTuple;
  #place: Exchange | undefined;
  #fur: Coats | null = null;
  #growing: AbortController | undefined;
  /** The layers whose setting up has been asked for. */
  #fitted = 0;
  #hits: unknown[] = [];
  /** Whether its last frame balanced, in the place where it still is. */
  #balances = false;
  /** Whether its own clips replace the whole of the object's pose, which then need not be read. */
  #isCovered = false;

  private constructor(shared: Shared, rig: Rig, request: object) {
    super();
    const { id, exchange, anatomy, furTurn } = shared.module.request<Created>(request).value;
    this.object = rig.object;
    this.anatomy = anatomyOf(anatomy, rig.nodes);
    this.#shared = shared;
    this.#rig = rig;
    this.#furTurn = furTurn;
    this.#place = new Exchange(shared.module, id, exchange, rig);
    this.#passOnWarnings();
  }

  /** The pose that the object has is taken as its rest pose, so call this before a mixer has played. */
  static async create(loaded: Loaded, options: CharacterOptions = {}): Promise<Character> {
    const warn = options.onWarning ?? ((message: string) => console.warn(`furfiend: ${message}`));
    const [object, own] = contentOf(loaded);
    const rig = rigOf(object);
    if (!rig.meshes.some(isSkinned))
      throw new FurfiendError("it has no skinned mesh; export it with an armature and weights");
    if (rig.nodes.includes(object))
      throw new FurfiendError("it is one of its own bones; put it in a group, and give that");
    const [snapshot, [clips, data]] = [snapshotOf(rig, options.rig), clipsFor(own, rig, warn)];
    const shared = { module: await load(), snapshot, clips, warn };
    return new Character(shared, rig, { create: [snapshot.scene, data, (options.seed ?? ++lastSeed) >>> 0] });
  }

  /** Another of the same, at rest, with a copy of the object. The two share their model, clips and strands. */
  clone({ seed = ++lastSeed }: Pick<CharacterOptions, "seed"> = {}): Character {
    const { id } = this.#exchange;
    const object = cloneSkinned(this.object);
    object.remove(...object.children.filter((child) => "isFur" in child));
    const rig = rigInCopy(this.#rig, object);
    putAtRest(rig, this.#shared.snapshot);
    const clone = new Character(this.#shared, rig, { clone: [id, seed >>> 0] });
    clone.#wear(this.#fur?.coats.map((coat) => coat.strands) ?? []);
    return clone;
  }

  /** The clips that came with it, and those that have been added. */
  get clips(): readonly AnimationClip[] {
    return this.#shared.clips;
  }

  get phase(): Phase {
    return this.#exchange.tell<Phase>("phase").value;
  }

  /** Its coats, once they have grown. */
  get fur(): Fur | null {
    return this.#fur;
  }

  /**
   * Grows fur in a worker, and then wears it in place of what it had. By default that is the usual coat, which
   * fits any animal and takes the colours of its skin. It gives false if a later call has overtaken it.
   */
  async growFur(options: FurOptions = {}): Promise<boolean> {
    const { module } = this.#exchange;
    this.#growing?.abort();
    this.#growing = new AbortController();
    const grown = await order(module.compiled, this.#shared.snapshot, options, this.#growing.signal);
    if (!grown) return false;
    this.#exchange.tell({ wear: grown.coats.map(({ coat }) => coat) });
    this.#wear(grown.coats.map((coat) => new Strands(coat)));
    for (const warning of grown.warnings) this.#shared.warn(warning);
    return true;
  }

  /** Takes its fur off, and stops any that is growing. */
  shedFur(): void {
    this.#growing?.abort();
    this.#exchange.tell({ wear: [] });
    this.#wear([]);
  }

  /** Retargets clips onto it, to play, to be steered by and to get up by. A mixer can play the result too. */
  addClips(source: ClipSource, { rig = {} }: Pick<CharacterOptions, "rig"> = {}): AnimationClip[] {
    const reply = this.#exchange.tell<ClipData<number>[]>(commandFor(source, rig, this.#shared.warn));
    const clips = clipsFrom(reply, this.#rig);
    this.#shared.clips.push(...clips);
    this.#passOnWarnings();
    return clips;
  }

  /**
   * Fades to one of its clips, or to a blend of them with weights. What their weights lack of 1 is left to the
   * object's own pose, so `play([])` fades back to that. A clip that is playing already keeps its time.
   */
  play(
    clips: string | AnimationClip | [clip: string | AnimationClip, weight: number][],
    options: PlayOptions = {},
  ): void {
    const { fade = 0.25, speed = 1, loop = true, rootMotion = false } = options;
    const weights = (Array.isArray(clips) ? clips : [[clips, 1] as const]).map(([wanted, weight]) => {
      const index = this.clips.findLastIndex((clip) => clip === wanted || clip.name === wanted);
      const [name, names] = [typeof wanted === "string" ? wanted : wanted?.name, this.clips.map((clip) => clip.name)];
      if (index < 0) throw new FurfiendError(`"${name}" is not one of its clips, which are ${JSON.stringify(names)}`);
      if (!(weight >= 0)) throw new FurfiendError(`the weight of "${name}" is ${weight}, and must be 0 or more`);
      return [index, weight];
    });
    this.#exchange.tell({ play: [weights, { fade, speed, loop, rootMotion }] });
    this.#isCovered = false;
  }

  /** Fades to another way to idle. */
  tuneIdle(settings: IdleSettings): void {
    this.#exchange.tell({ tuneIdle: settings });
  }

  /** The speeds of the gaits among its clips, slowest first. It throws if none of them is a gait. */
  speeds(): number[] {
    const scale = this.object.getWorldScale(point).length() / Math.sqrt(3);
    return this.#exchange.tell<number[]>("speeds").value.map((speed) => speed * scale);
  }

  /**
   * Shoves its chest. `velocity` is what the blow would give a person, in metres a second: 0.2 makes any
   * character flinch, 1 makes it stagger, and 4 fells it. It gets up again by itself.
   */
  shove(velocity: Vector3): void {
    this.#fit(Layer.balance);
    this.#hits.push([null, velocity.toArray()]);
  }

  /** The same for a blow that passes through a point, and lands on the part in its way. */
  hit(through: Vector3, velocity: Vector3): void {
    this.#fit(Layer.balance);
    this.#hits.push([through.toArray(), velocity.toArray()]);
  }

  /** Keeps the fur and the tail from feeling a jump that you have made the object take. */
  teleport(): void {
    this.#exchange.tell("teleport");
    this.#balances = false;
  }

  /** Makes a frame of so many seconds. Call it after any `AnimationMixer`, and before you render. */
  update(seconds: number): void {
    if (!(seconds >= 0 && seconds < Infinity))
      throw new FurfiendError(`the time step is ${seconds}, and must be 0 or more seconds`);
    if (this.velocity) this.#fit(Layer.steers);
    if (this.limp) this.#fit(Layer.balance);
    if (this.#hits.length > 0) {
      const hits = this.#hits.splice(0);
      // Its bodies must be in place to be hit.
      if (!this.#balances) this.#step(0);
      for (const hit of hits) this.#exchange.tell({ hit });
    }
    this.#step(seconds);
    this.#fur?.advance(seconds);
  }

  /** Frees all that it holds, and leaves the object bare and at rest. That, with its meshes and textures, stays yours. */
  dispose(): void {
    if (!this.#place) return;
    this.#growing?.abort();
    this.#wear([]);
    putAtRest(this.#rig, this.#shared.snapshot);
    this.#place.module.request({ dispose: this.#place.id });
    this.#place = undefined;
  }

  get #exchange(): Exchange {
    if (!this.#place) throw new FurfiendError("the character has been disposed of");
    return this.#place;
  }

  #fit(layer: typeof Layer.steers | typeof Layer.balance): void {
    if (this.#fitted & layer) return;
    this.#exchange.tell(layer === Layer.steers ? "speeds" : "fitBalance");
    this.#fitted |= layer;
  }

  #step(seconds: number): void {
    const [exchange, { lookAt, ground }] = [this.#exchange, this];
    const { module, floats, id } = exchange;
    const target = lookAt && "isObject3D" in lookAt ? lookAt.getWorldPosition(point) : lookAt;
    target?.toArray(floats, Input.lookAt);
    this.velocity?.toArray(floats, Input.velocity);
    this.facing?.toArray(floats, Input.facing);
    this.wind.toArray(floats, Input.wind);
    const layers =
      (this.idle ? Layer.idle : 0) |
      (ground ? Layer.feet : 0) |
      (this.springs ? Layer.springs : 0) |
      (this.#fitted & Layer.balance) |
      (this.limp ? Layer.limp : 0) |
      (target ? Layer.looks : 0) |
      (this.velocity ? Layer.steers : 0) |
      (this.facing ? Layer.faces : 0);
    const reads = layers !== 0 || !this.#isCovered;
    if (reads) {
      this.object.updateWorldMatrix(true, false);
      exchange.readObject();
    }
    const rays = module.checked(module.exports.animate(id, reads ? layers : Layer.unread, seconds));
    if (ground) exchange.castRays(rays, ground);
    const outcome = module.checked(module.exports.finish(id));
    this.#isCovered = (outcome & 2) !== 0;
    this.#balances = (layers & Layer.balance) !== 0;
    exchange.writeObject();
    if (outcome & 1) for (const event of exchange.tell<EventData[]>("events").value) this.#tell(event);
  }

  #tell(event: EventData): void {
    if (event.type === "footstep") this.dispatchEvent({ ...event, place: new Vector3().fromArray(event.place) });
    else if (event.type === "finished") this.dispatchEvent({ ...event, clip: this.clips[event.clip] as AnimationClip });
    else this.dispatchEvent(event);
  }

  #wear(strands: Strands[]): void {
    const [old, skin] = [this.#fur, this.#rig.meshes[0] ?? this.object];
    this.#fur = strands.length > 0 ? new Coats(this.#exchange, this, skin, strands) : null;
    old?.shed();
    if (this.#fur) {
      this.#fur.quaternion.fromArray(this.#furTurn);
      this.object.add(this.#fur);
    }
  }

  #passOnWarnings(): void {
    for (const warning of this.#exchange.tell<string[]>("warnings").value) this.#shared.warn(warning);
  }
}
