// A small scene whose frames the tests make, and measure.

import * as furfiend from "furfiend";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [WIDTH, HEIGHT] = [400, 260];
const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true, preserveDrawingBuffer: true });
renderer.setSize(WIDTH, HEIGHT);
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(22, WIDTH / HEIGHT, 0.1, 200);
camera.position.set(3.6, 1.3, 1.8);
camera.lookAt(0, 0.5, 0);
const [sun, sky] = [new THREE.DirectionalLight("white", 3), new THREE.AmbientLight("white", 1.5)];
sun.position.set(3, 4, 2);
const scene = new THREE.Scene().add(sun, sky);

async function open(url) {
  const character = await furfiend.Character.create(await new GLTFLoader().loadAsync(url));
  character.object.scale.setScalar(2 / character.anatomy.size);
  character.idle = character.springs = false;
  character.object.traverse((node) => Object.assign(node, { castShadow: true, receiveShadow: true }));
  scene.add(character.object);
  return character;
}

/** Each pixel's red, green, blue and alpha. */
function shoot(character) {
  character?.update(0);
  renderer.render(scene, camera);
  const [gl, bytes] = [renderer.getContext(), new Uint8Array(4 * WIDTH * HEIGHT)];
  gl.readPixels(0, 0, WIDTH, HEIGHT, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  return Array.from({ length: WIDTH * HEIGHT }, (_, at) => bytes.subarray(4 * at, 4 * at + 4));
}

/** The mean colour of what was drawn. */
function mean(pixels) {
  const drawn = pixels.filter((pixel) => pixel[3] === 255);
  return [0, 1, 2].map((channel) => drawn.reduce((sum, pixel) => sum + pixel[channel], 0) / drawn.length);
}

/** The mean difference of the pixels that either picture has drawn, out of 255. */
function difference(one, other) {
  const gaps = one.flatMap((pixel, at) =>
    pixel[3] || other[at][3] ? Math.max(...pixel.map((it, channel) => Math.abs(it - other[at][channel]))) : [],
  );
  return gaps.reduce((sum, gap) => sum + gap, 0) / gaps.length;
}

/** The same with each square of 20 pixels made one, so that it does not matter where each tuft is. */
function blurred(pixels) {
  const squares = Array.from({ length: (WIDTH * HEIGHT) / 400 }, () => [0, 0, 0, 0]);
  for (const [at, pixel] of pixels.entries()) {
    const square = squares[Math.floor((at % WIDTH) / 20) + (WIDTH / 20) * Math.floor(at / WIDTH / 20)];
    for (const [channel, level] of pixel.entries()) square[channel] += level / 400;
  }
  return squares;
}

function paintSkin(character, material) {
  for (const mesh of character.object.getObjectsByProperty("isSkinnedMesh", true)) mesh.material = material;
}

window.stage = {
  ...furfiend,
  THREE,
  renderer,
  scene,
  camera,
  sun,
  sky,
  open,
  shoot,
  mean,
  difference,
  blurred,
  paintSkin,
};
