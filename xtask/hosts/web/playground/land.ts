// Ground without end, level or hilly.

import type { Hit } from "furfiend";
import {
  CanvasTexture,
  Mesh,
  MeshLambertMaterial,
  PlaneGeometry,
  type Ray,
  RepeatWrapping,
  SRGBColorSpace,
  Vector3,
} from "three";

/** The hills repeat after this many metres, so the mesh can jump by that much to follow a character. */
const PERIOD = 14;
const SIDE = 4 * PERIOD;
const WAVE = (2 * Math.PI) / PERIOD;

function hills(x: number, z: number): number {
  return 0.45 * Math.sin(WAVE * x) * Math.cos(WAVE * z) + 0.12 * Math.sin(WAVE * (2 * x + 3 * z));
}

/** A square metre with a faint line around it, by which to see a character move. */
function tile(): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width: 256, height: 256 });
  const context = canvas.getContext("2d");
  for (const [colour, inset] of [
    ["#b3aca1", 0],
    ["#c4beb4", 1],
  ] as const) {
    if (context) context.fillStyle = colour;
    context?.fillRect(inset, inset, 256 - 2 * inset, 256 - 2 * inset);
  }
  const texture = new CanvasTexture(canvas);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.colorSpace = SRGBColorSpace;
  texture.repeat.setScalar(SIDE);
  return texture;
}

export class Land {
  readonly mesh = new Mesh(new PlaneGeometry(), new MeshLambertMaterial({ map: tile() }));
  private isHilly = false;

  constructor() {
    this.mesh.receiveShadow = true;
    this.shape(false);
  }

  shape(isHilly: boolean): void {
    this.isHilly = isHilly;
    const segments = isHilly ? 160 : 8;
    const geometry = new PlaneGeometry(SIDE, SIDE, segments, segments).rotateX(-Math.PI / 2);
    const points = geometry.getAttribute("position");
    for (let at = 0; at < points.count; at++) points.setY(at, this.height(points.getX(at), points.getZ(at)));
    geometry.computeVertexNormals();
    this.mesh.geometry.dispose();
    this.mesh.geometry = geometry;
  }

  height(x: number, z: number): number {
    return this.isHilly ? hills(x, z) : 0;
  }

  centreOn({ x, z }: Vector3): void {
    this.mesh.position.set(PERIOD * Math.round(x / PERIOD), 0, PERIOD * Math.round(z / PERIOD));
  }

  /** A character's rays point straight down, so the height is enough. */
  readonly cast = ({ origin: { x, z } }: Ray): Hit => {
    const [y, step] = [this.height(x, z), 0.01];
    const normal = new Vector3(y - this.height(x + step, z), step, y - this.height(x, z + step));
    return { point: new Vector3(x, y, z), normal };
  };
}
