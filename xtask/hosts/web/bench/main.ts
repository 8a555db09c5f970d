// One row of `cargo xtask bench web`. It prints what the work is, and then times the calls that each line asks for.

import { ok } from "node:assert";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Character } from "furfiend";
import {
  type AnimationClip,
  AnimationMixer,
  type Object3D,
  PerspectiveCamera,
  Quaternion,
  type SkinnedMesh,
  Vector3,
  Vector4,
} from "three";
import { retargetClip } from "three/addons/utils/SkeletonUtils.js";
import { readGlb } from "./models.js";

const [row = "", cat = "", animals] = process.argv.slice(2);
const TIME_STEP = 0.016667;
// Most exporters key every property of every bone, as in the fox. The wolf's clips have only what moves.
const FILE = row.endsWith("sparse") ? "q_Wolf.glb" : "m2m_fox.glb";
const [ANIMAL, CALLED] = animals ? [`${animals}/${FILE}`, FILE] : [`${cat}/cat.glb`, "the generated cat"];

interface Sides {
  work: string;
  ours(): void;
  theirs?(): void;
  /** Where it is after 120 frames, for the native side to check. */
  place?: Vector3;
}

const skinOf = (object: Object3D): SkinnedMesh => object.getObjectByProperty("isSkinnedMesh", true) as SkinnedMesh;

async function step(hasFur: boolean): Promise<Sides> {
  const character = await Character.create(await readGlb(`${cat}/cat.glb`), { seed: 1 });
  const grooms = ["coat", "ruff", "whiskers"].map((name) => readFileSync(`${cat}/${name}.ffgroom`));
  if (hasFur) await character.growFur({ grooms });
  const hit = { point: new Vector3(), normal: new Vector3(0, 1, 0) };
  character.ground = ({ origin }) => hit.point.copy(origin).setY(0) && hit;
  character.velocity = new Vector3();
  character.furDetail = Infinity;
  // The fur steps as it is about to be drawn, and asks the renderer only for the size of the picture.
  const [renderer, camera] = [{ getCurrentViewport: () => new Vector4(0, 0, 1920, 1080) }, new PerspectiveCamera()];
  const coat = character.fur?.children[0];
  let frames = 0;
  const ours = (): void => {
    character.velocity?.set(Math.sin(0.01 * frames), 0, Math.cos(0.01 * frames++)).multiplyScalar(1.5);
    character.update(TIME_STEP);
    if (coat) Reflect.apply(coat.onBeforeRender, coat, [renderer, null, camera]);
  };
  while (frames < 120) ours();
  ok(character.fur?.drawn === character.fur?.strands, "the fur is not at full detail");
  const work = hasFur
    ? "that, with its fur at full detail packed for the GPU"
    : "the cat under Node.js: steered, with idle, feet and springs, and its bones written back";
  return { work, ours, place: character.object.position.clone() };
}

function gaitsOf(clips: AnimationClip[]): AnimationClip[] {
  return [/walk$/i, /(gallop|trot|run)$/i].flatMap((name) => clips.find((clip) => name.test(clip.name)) ?? []);
}

async function blend(): Promise<Sides> {
  const [own, other] = [await readGlb(ANIMAL), await readGlb(ANIMAL)];
  const [character, mixer] = [await Character.create(own), new AnimationMixer(other.scene)];
  character.idle = character.springs = false;
  character.play(
    gaitsOf(own.animations).map((clip) => [clip, 0.5]),
    { fade: 0 },
  );
  for (const clip of gaitsOf(other.animations)) mixer.clipAction(clip).setEffectiveWeight(0.5).play();
  const sides = { ours: () => character.update(TIME_STEP), theirs: () => void mixer.update(TIME_STEP) };
  const [bones, others] = [skinOf(own.scene).skeleton.bones, skinOf(other.scene).skeleton.bones];
  for (let frame = 0; frame < 100; frame++) {
    sides.ours();
    sides.theirs();
    ok(
      bones.every((bone, index) => bone.quaternion.angleTo(others[index]?.quaternion ?? new Quaternion()) < 3e-3),
      "the poses differ",
    );
  }
  return {
    work: `two clips of ${CALLED} (${gaitsOf(own.animations)[0]?.tracks.length} tracks) sampled and blended, with its ${bones.length} bones written back`,
    ...sides,
  };
}

/** Onto a copy with longer bones, since `SkeletonUtils` needs the joints' axes to agree. */
async function retarget(): Promise<Sides> {
  const [source, own, other] = [await readGlb(ANIMAL), await readGlb(ANIMAL), await readGlb(ANIMAL)];
  for (const { scene } of [own, other])
    for (const bone of skinOf(scene).skeleton.bones) bone.position.multiplyScalar(1.2);
  const [character, target] = [await Character.create(own.scene, { onWarning: () => undefined }), skinOf(other.scene)];
  const [actor, still, clips] = [skinOf(source.scene), await readGlb(ANIMAL), source.animations];
  const options = { fps: 60, getBoneName: (bone: Object3D) => bone.name, hip: character.anatomy.hips?.name };
  const sides = {
    ours: () => character.addClips({ scene: still.scene, animations: clips }),
    theirs: () => clips.map((clip) => retargetClip(target, actor, clip, options)),
  };
  const firstKeys = (made: AnimationClip[]): Quaternion[] => {
    const tracks = gaitsOf(made)[0]?.tracks ?? [];
    return character.anatomy.legs
      .flatMap((leg) => leg.slice(1, 2))
      .map(({ name }) => {
        const track = tracks.find((it) => [`${name}.quaternion`, `.bones[${name}].quaternion`].includes(it.name));
        return new Quaternion().fromArray(track?.values ?? [0, 0, 0, 1]);
      });
  };
  const theirs = firstKeys(sides.theirs());
  ok(
    firstKeys(sides.ours()).every((key, leg) => key.angleTo(theirs[leg] ?? new Quaternion()) < 0.2),
    "the legs differ",
  );
  const seconds = clips.reduce((sum, clip) => sum + clip.duration, 0).toFixed(0);
  return {
    work: `${seconds} s of the clips of ${CALLED} onto longer bones, at 60 keys a second. Ours also finds the anatomy and solves the legs`,
    ...sides,
  };
}

const sides = await (row.startsWith("web/blend")
  ? blend()
  : row === "web/retarget"
    ? retarget()
    : step(row === "web/step"));
// The compiler optimises only what has run for a while.
for (const start = performance.now(); performance.now() - start < 2000; sides.theirs?.()) sides.ours();
console.log(JSON.stringify([sides.work, (sides.place ?? new Vector3()).toArray()]));
for await (const line of createInterface({ input: process.stdin })) {
  const [side, calls] = line.split(" ");
  const [call, start] = [side === "ours" ? sides.ours : sides.theirs, process.cpuUsage()];
  for (let left = Number(calls); left > 0; left--) call?.();
  const { user, system } = process.cpuUsage(start);
  console.log(user + system);
}
