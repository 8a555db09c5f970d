// The package under Node.js, on the cat and the cast.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Character, FurfiendError, groomFile } from "furfiend";
import * as THREE from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { readGlb } from "../bench/models.js";
import { load } from "../dist/load.js";
import { CAT, expect, PACKAGE, real, test } from "./support.js";

const { Vector3 } = THREE;
const quiet = { onWarning: () => undefined };
const WALK = "bvh/locomotion/Male1_B3_Walk.bvh";

const place = (object) => object.getWorldPosition(new Vector3());
const bonesOf = (object) => object.getObjectByProperty("isSkinnedMesh", true).skeleton.bones;
const memory = async () => (await load()).exports.memory.buffer.byteLength;

/** Upright, 2 m long, and on the floor. */
async function standing(path = CAT) {
  const character = await Character.create(await readGlb(path), quiet);
  const { object, anatomy } = character;
  object.quaternion.setFromUnitVectors(anatomy.up, new Vector3(0, 1, 0));
  object.scale.setScalar(2 / anatomy.size);
  object.position.y = -anatomy.floor * object.scale.y;
  return character;
}

function run(character, seconds, each = () => undefined) {
  for (let frame = 0; frame < 60 * seconds; frame++) {
    each();
    character.update(1 / 60);
  }
}

function eventsOf(character, ...types) {
  const events = [];
  for (const type of types) character.addEventListener(type, (event) => events.push({ ...event }));
  return events;
}

const CAST = {
  "the cat": 4,
  "gltf/Fox.glb": 4,
  "characters/animals/q_Wolf.glb": 4,
  "characters/animals/m2m_fox.glb": 4,
  "characters/animals/m2m_fox_cat.glb": 4,
  "characters/animals/m2m_fox_dog.glb": 4,
  "characters/animals/m2m_bird.glb": 2,
  "characters/animals/m2m_kaiju.glb": 2,
  "characters/people/Godette.vrm": 2,
  "characters/people/RobotExpressive.glb": 2,
  "characters/people/kaykit_Rogue.glb": 2,
  "characters/people/m2m_human_female.glb": 2,
  "characters/people/rocketbox_Female_01.glb": 2,
  "characters/people/valid_F_plain.glb": 2,
};

for (const [name, legs] of Object.entries(CAST)) {
  test(`${name} plays its clips as a mixer does, falls, and gets up`, async () => {
    const path = name === "the cat" ? CAT : real(name);
    const [character, other] = [await standing(path), await readGlb(path)];
    expect(character.anatomy.legs).toHaveLength(legs);

    const [player, mixer] = [character.clone(), new THREE.AnimationMixer(other.scene)];
    player.idle = player.springs = false;
    const [own, theirs] = [bonesOf(player.object), bonesOf(other.scene)];
    for (const [index, clip] of other.animations.slice(0, 12).entries()) {
      const time = 0.37 * clip.duration;
      player.play(player.clips[index], { fade: 0, loop: false });
      player.update(time);
      mixer.stopAllAction().clipAction(clip).setLoop(THREE.LoopOnce).play();
      mixer.update(time);
      const turns = own.map((bone, at) =>
        bone.quaternion.clone().normalize().angleTo(theirs[at].quaternion.clone().normalize()),
      );
      const shifts = own.map(
        (bone, at) => bone.position.distanceTo(theirs[at].position) / (1 + bone.position.length()),
      );
      expect(Math.max(...turns, ...shifts), clip.name).toBeLessThan(2e-3);
    }

    const events = eventsOf(character, "fell", "landed", "gotup");
    run(character, 0.5);
    const trunk = character.anatomy.spine.at(-1) ?? character.anatomy.hips;
    const [height, heights] = [place(trunk).y, []];
    character.shove(new Vector3(4.5, 0, 0));
    run(character, 12, () => heights.push(place(trunk).y));
    expect([...new Set(events.map((event) => event.type))]).toEqual(["fell", "landed", "gotup"]);
    expect(character.phase).toBe("steady");
    expect(Math.min(...heights)).toBeLessThan(0.75 * height);
    expect(Math.abs(place(trunk).y - height)).toBeLessThan(0.05);
    expect(character.object.position.x).toBeGreaterThan(0.2);
    player.dispose();
    character.dispose();
  });
}

test("the module has not grown past the size that the guide gives", () => {
  expect(gzipSync(readFileSync(`${PACKAGE}/dist/furfiend.wasm`)).length).toBeLessThanOrEqual(900_000);
});

test("the idle layers on a mixer, does not wind up, and leaves when it is turned off", async () => {
  const [cat, other] = [await Character.create(await readGlb(CAT)), await readGlb(CAT)];
  // The mixer writes only the legs, so the rest keep what the last frame left.
  const walk = THREE.AnimationClip.findByName(cat.clips, "walk").clone();
  walk.tracks = walk.tracks.filter((track) =>
    cat.anatomy.legs.flat().some((joint) => track.name.startsWith(`${joint.name}.`)),
  );
  const mixers = [cat.object, other.scene].map((object) => new THREE.AnimationMixer(object));
  for (const mixer of mixers) mixer.clipAction(walk).play();
  const [own, theirs] = [bonesOf(cat.object), bonesOf(other.scene)];
  const gap = () => Math.max(...own.map((bone, at) => place(bone).distanceTo(place(theirs[at]))));
  const mix = () => mixers.map((mixer) => mixer.update(1 / 60));
  cat.springs = false;
  run(cat, 60, mix);
  expect(gap()).toBeGreaterThan(0.002);
  expect(gap()).toBeLessThan(0.5);
  cat.idle = false;
  run(cat, 3, mix);
  expect(gap()).toBeLessThan(1e-4);
});

test("a clip fades in, travels with its object, and reports its end", async () => {
  const cat = await standing();
  const events = eventsOf(cat, "finished");
  const [hips, steps] = [cat.anatomy.hips, []];
  let last = place(hips);
  cat.play("trot", { rootMotion: true });
  run(cat, 4, () => {
    steps.push(place(hips).distanceTo(last));
    last = place(hips);
  });
  expect(cat.object.position.z).toBeGreaterThan(3);
  expect(Math.max(...steps)).toBeLessThan(0.1);
  cat.play("walk", { loop: false });
  run(cat, 5);
  expect(events.map((event) => event.clip.name)).toEqual(["walk"]);
});

test("it looks at an object, and its tail swings only with springs", async () => {
  const [cat, stiff] = [await standing(), await standing()];
  cat.idle = stiff.idle = stiff.springs = false;
  const facing = () =>
    new Vector3(0, 0, 1).applyQuaternion(cat.anatomy.head.getWorldQuaternion(new THREE.Quaternion()));
  cat.lookAt = new THREE.Object3D().translateX(3).translateZ(3).translateY(0.8);
  run(cat, 2);
  expect(facing().x).toBeGreaterThan(0.4);
  for (const one of [cat, stiff]) run(one, 0.05, () => one.object.translateX(0.04));
  expect(place(stiff.anatomy.tail.at(-1)).x - place(cat.anatomy.tail.at(-1)).x).toBeGreaterThan(0.02);
});

test("it is steered up a slope of the scene, with its feet on it", async () => {
  const cat = await standing();
  const slope = new THREE.Mesh(new THREE.PlaneGeometry(100, 100).rotateX(-Math.PI / 2), new THREE.MeshBasicMaterial());
  slope.rotation.z = Math.atan(0.25);
  cat.ground = new THREE.Scene().add(slope, cat.object);
  cat.ground.updateMatrixWorld();
  const [steps, [speed]] = [eventsOf(cat, "footstep"), cat.speeds()];
  cat.velocity = new Vector3(speed, 0, 0);
  run(cat, 8);
  const { x, y } = cat.object.position;
  expect(x / (8 * speed)).toBeGreaterThan(0.85);
  expect(Math.abs(y - 0.25 * x)).toBeLessThan(0.02);
  expect(new Set(steps.map((step) => step.leg)).size).toBe(4);
  const heights = steps.slice(8).map(({ place }) => place.y - 0.25 * place.x);
  expect(Math.min(...heights)).toBeGreaterThan(0);
  expect(Math.max(...heights)).toBeLessThan(0.25);
});

test("steering takes over from a clip with no jump", async () => {
  const cat = await standing();
  cat.play("trot", { rootMotion: true });
  run(cat, 1.1);
  const paws = () => cat.anatomy.legs.map((leg) => cat.object.worldToLocal(place(leg.at(-1))));
  const longestStep = (seconds) => {
    let [last, longest] = [paws(), 0];
    run(cat, seconds, () => {
      longest = Math.max(longest, ...paws().map((paw, leg) => paw.distanceTo(last[leg])));
      last = paws();
    });
    return longest;
  };
  const trotting = longestStep(1);
  cat.velocity = new Vector3();
  expect(longestStep(0.5)).toBeLessThan(trotting);
});

test("a limp one stays down until it is let up", async () => {
  const cat = await standing();
  cat.limp = true;
  run(cat, 8);
  expect(cat.phase).toBe("down");
  cat.limp = false;
  run(cat, 8);
  expect(cat.phase).toBe("steady");
});

test("a BVH take is retargeted alike from its text and from BVHLoader, and a mixer plays the result", async () => {
  const [path, text] = [real("characters/people/rocketbox_Female_01.glb"), readFileSync(real(WALK), "utf8")];
  const [own, other, mixed] = [await standing(path), await standing(path), await standing(path)];
  expect(() => own.speeds()).toThrow(/cannot steer/);
  const [clip] = own.addClips({ bvh: text, name: "walk" });
  own.play("walk", { fade: 0 });
  other.play(other.addClips(new BVHLoader().parse(text))[0], { fade: 0 });
  const mixer = new THREE.AnimationMixer(mixed.object);
  mixer.clipAction(clip).play();
  own.idle = own.springs = other.idle = other.springs = false;
  const ankle = (character) => place(character.anatomy.legs[0].at(-1));
  for (const one of [own, other]) one.update(0);
  // BVHLoader adds the root's offset to its place, so that take starts elsewhere on the floor.
  const starts = [own, other].map((one) => ankle(one).setY(0));
  for (const one of [own, other, mixer]) one.update(2);
  expect(ankle(own).distanceTo(starts[0])).toBeGreaterThan(0.5);
  expect(ankle(own).sub(starts[0]).distanceTo(ankle(other).sub(starts[1]))).toBeLessThan(0.02);
  expect(ankle(own).distanceTo(ankle(mixed))).toBeLessThan(1e-3);
  own.addClips(await readGlb(real("characters/people/kaykit_Rogue.glb")));
  own.velocity = new Vector3(own.speeds()[0], 0, 0);
  run(own, 4);
  expect(own.object.position.x).toBeGreaterThan(2);
  own.limp = true;
  run(own, 4);
  own.addClips({ bvh: text, name: "again" });
  own.update(1 / 60);
  expect(own.phase).toBe("down");
});

test("errors name their cause, and leave the character as it was", async () => {
  const cat = await standing();
  const box = new THREE.Group().add(new THREE.Mesh(new THREE.BoxGeometry()));
  await expect(Character.create(box)).rejects.toThrow(/no skinned mesh/);
  await expect(Character.create(readGlb(CAT))).rejects.toThrow(/`await`/);
  await expect(Character.create((await readGlb(CAT)).scene.clone())).rejects.toThrow(/not below it/);
  await expect(Character.create(await readGlb(CAT), { rig: { head: "skul" } })).rejects.toThrow(/skul/);
  await expect(cat.growFur({ grooms: ['version = 1\n[[groom]]\nname = "a"\nlenght = 1'] })).rejects.toThrow(
    /line 4.*`length`/,
  );
  await expect(cat.growFur({ grooms: [new Uint8Array(9)] })).rejects.toThrow(/groom 1/);
  await expect(groomFile({ curl: 7 })).rejects.toThrow(/curl/);
  expect(() => cat.play("fly")).toThrow(/"fly".*"walk"/);
  expect(() => cat.addClips({ bvh: "HIERARCHY\nROOT" })).toThrow(/line/);
  expect(() => cat.tuneIdle({ breath: { wieght: 1 } })).toThrow(/wieght/);
  expect(() => cat.update(Number.NaN)).toThrow(/time step is NaN/);
  cat.tuneIdle({ breath: { weight: 0.5 } });
  run(cat, 0.2);
  cat.dispose();
  cat.dispose();
  expect(() => cat.update(0)).toThrow(/disposed/);
});

test("hostile numbers give an exception or a pose, and the next sound frames are sound", async () => {
  let seed = 1;
  const pick = (choices) => {
    seed = (seed * 48271) % 2147483647;
    return choices[seed % choices.length];
  };
  const number = () => pick([0, 1, -1, 1e-30, 1e30, Number.NaN, Infinity, 0.3, 2]);
  const vector = () => new Vector3(number(), number(), number());
  const original = await standing();
  for (let round = 0; round < 120; round++) {
    const cat = original.clone();
    const [leg] = cat.anatomy.legs[0];
    const kept = leg.position.clone();
    const abuses = [
      () => cat.shove(vector()),
      () => cat.hit(vector(), vector()),
      () => cat.wind.copy(vector()),
      () => cat.object.scale.copy(vector()),
      () => cat.object.position.copy(vector()),
      () => leg.position.copy(vector()),
      () => cat.play([["walk", number()]], { speed: number(), fade: number(), rootMotion: true }),
      () => Object.assign(cat, { [pick(["lookAt", "velocity", "facing"])]: vector() }),
      () => Object.assign(cat, { ground: () => ({ point: vector(), normal: vector() }) }),
    ];
    for (const step of [pick(abuses), pick(abuses), () => cat.update(number()), () => cat.update(1 / 60)]) {
      try {
        step();
      } catch (error) {
        expect(error, `round ${round}`).toBeInstanceOf(FurfiendError);
      }
    }
    Object.assign(cat, { lookAt: null, velocity: null, facing: null, ground: null });
    cat.play([], { fade: 0 });
    for (const own of [cat.wind, cat.object.position]) own.setScalar(0);
    cat.object.scale.setScalar(1);
    leg.position.copy(kept);
    run(cat, 0.1);
    expect(Number.isFinite(place(cat.anatomy.head).length()), `round ${round}`).toBe(true);
    cat.dispose();
  }
});

test("making and disposing of 200 characters does not grow the module's memory", async () => {
  const loaded = await readGlb(CAT);
  const furred = await Character.create(await readGlb(CAT));
  await furred.growFur({ strands: 0.02 });
  const round = async (index) => {
    const cat = index % 5 === 0 ? await Character.create(loaded) : furred.clone();
    cat.velocity = new Vector3(0, 0, 1);
    cat.shove(new Vector3(1, 0, 0));
    run(cat, 0.05);
    cat.velocity = null;
    cat.dispose();
  };
  for (let index = 0; index < 10; index++) await round(index);
  const before = await memory();
  for (let index = 0; index < 200; index++) await round(index);
  expect(await memory()).toBe(before);
  // The check can fail.
  const kept = [];
  while ((await memory()) === before && kept.length < 200) kept.push(furred.clone());
  expect(kept.length).toBeLessThan(200);
});
