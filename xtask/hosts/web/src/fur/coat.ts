// One coat's textures and mesh.

import {
  BufferAttribute,
  DataTexture,
  InstancedBufferGeometry,
  Mesh,
  type MeshLambertMaterial,
  RGBAIntegerFormat,
  UnsignedIntType,
} from "three";
import type { GrownCoat } from "./growth.js";
import { BATCH, type FurUniforms, furMaterials } from "./materials.js";

/** The texels in a row of the shaders' tables, and the words. */
const WIDTH = 2048;
const ROW = 4 * WIDTH;
/** The share of the strands on screen that cast the shadow. A shadow map's texel is several pixels wide. */
const SHADOW_SHARE = 0.125;
/** A coat with few strands, such as whiskers, casts it with all of them. */
const FEW = 500;

function textureOf(words: Uint32Array): DataTexture {
  const texture = new DataTexture(words, WIDTH, words.length / ROW, RGBAIntegerFormat, UnsignedIntType);
  texture.internalFormat = "RGBA32UI";
  texture.needsUpdate = true;
  return texture;
}

/** The triangles of a batch of ribbons, from the vertices of the shaders' strip, which three.js cannot draw. */
function ribbons(points: number): BufferAttribute {
  const indices: number[] = [];
  for (let strand = 0; strand < BATCH; strand++) {
    for (let point = 0; point + 1 < points; point++) {
      const first = strand * (2 * points + 2) + 1 + 2 * point;
      indices.push(first, first + 1, first + 2, first + 2, first + 1, first + 3);
    }
  }
  return new BufferAttribute(Uint16Array.from(indices), 1);
}

/** A grown coat, which clones share. Its texture is freed with the last of them. */
export class Strands {
  readonly name: string;
  readonly shine: Record<string, number>;
  readonly points: number;
  readonly count: number;
  readonly texture: DataTexture;
  wearers = 0;

  constructor({ coat, table, points, strands }: GrownCoat) {
    this.name = coat.name;
    this.shine = coat.material;
    this.points = points;
    this.count = strands;
    this.texture = textureOf(table);
  }
}

/** One coat of one character. */
export class Coat {
  readonly strands: Strands;
  readonly mesh: Mesh<InstancedBufferGeometry, MeshLambertMaterial>;
  /** The strands in this frame's table. */
  drawn = 0;
  private readonly uniforms: FurUniforms;
  private words = new Uint32Array(0);

  constructor(strands: Strands, source: string) {
    this.strands = strands;
    strands.wearers++;
    this.uniforms = {
      fur_strands: { value: strands.texture },
      fur_frames: { value: null },
      fur_shine: { value: strands.shine },
      fur_rows: { value: 1 },
      fur_share: { value: 1 },
    };
    const [lit, distance, depth] = furMaterials(source, this.uniforms);
    const geometry = new InstancedBufferGeometry().setIndex(ribbons(strands.points));
    geometry.instanceCount = 0;
    this.mesh = Object.assign(new Mesh(geometry, lit), {
      name: strands.name,
      customDistanceMaterial: distance,
      customDepthMaterial: depth,
      // Only the shaders know where its vertices are.
      raycast: () => undefined,
    });
  }

  /** Takes this frame's table. */
  upload(words: Uint32Array, strands: number): void {
    const frames = this.uniforms.fur_frames;
    // The whole texture is uploaded, so it shrinks with the detail.
    if (words.length > this.words.length || 2 * words.length < this.words.length) {
      frames.value?.dispose();
      this.words = new Uint32Array(ROW * Math.ceil((1.1 * words.length) / ROW));
      frames.value = textureOf(this.words);
    }
    this.words.set(words);
    if (frames.value) frames.value.needsUpdate = true;
    this.drawn = strands;
  }

  drawFor(rows: number): void {
    this.uniforms.fur_rows.value = rows;
    this.mesh.geometry.instanceCount = Math.ceil(this.drawn / BATCH);
  }

  drawShadow(): void {
    const share = Math.min(Math.max(SHADOW_SHARE, FEW / this.drawn), 1);
    this.uniforms.fur_share.value = share;
    this.mesh.geometry.instanceCount = Math.ceil((this.drawn * share) / BATCH);
  }

  dispose(): void {
    const { geometry, material, customDepthMaterial, customDistanceMaterial } = this.mesh;
    for (const owned of [
      geometry,
      material,
      customDepthMaterial,
      customDistanceMaterial,
      this.uniforms.fur_frames.value,
    ])
      owned?.dispose();
    if (--this.strands.wearers === 0) this.strands.texture.dispose();
  }
}
