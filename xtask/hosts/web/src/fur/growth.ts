// Grows coats in a module of their own. A worker runs this, so it imports nothing from three.js.

import { FurfiendError, Module } from "../module.js";
import type { SceneData } from "../scene.js";

/** Larger textures are shrunk to this, which still gives each strand dozens of pixels. */
const MAX_SIDE = 2048;

export type Pixels = SceneData["images"][number];

export interface Job {
  compiled: WebAssembly.Module;
  scene: SceneData;
  images: (ImageBitmap | Pixels)[];
  files: Record<string, Blob>;
  order: object;
}

export interface GrownCoat {
  /** For the page's module. */
  coat: { name: string; groom: Uint8Array<ArrayBuffer>; material: Record<string, number> };
  /** The strands, as the shaders read them. */
  table: Uint32Array<ArrayBuffer>;
  /** The points of each strand. */
  points: number;
  strands: number;
}

export interface Grown {
  coats: GrownCoat[];
  warnings: string[];
}

interface GrownData {
  coats: (Omit<GrownCoat, "coat" | "table"> & {
    coat: Omit<GrownCoat["coat"], "groom"> & { groom: number };
    table: number;
  })[];
  warnings: string[];
}

function pixelsOf(image: ImageBitmap | Pixels): Pixels {
  if (image === null || Array.isArray(image)) return image;
  const [width, height] = [Math.min(image.width, MAX_SIDE), Math.min(image.height, MAX_SIDE)];
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new FurfiendError("cannot read a texture, since there is no 2D canvas");
  context.drawImage(image, 0, 0, width, height);
  return [width, height, context.getImageData(0, 0, width, height).data];
}

/** The browser decodes the files that grooms name. One that is no image is taken for curves. */
async function decoded(files: Job["files"]): Promise<object> {
  const [images, curves]: [[string, Pixels][], [string, string][]] = [[], []];
  for (const [name, file] of Object.entries(files)) {
    const image = await globalThis.createImageBitmap?.(file, { colorSpaceConversion: "none" }).catch(() => undefined);
    if (image) images.push([name, pixelsOf(image)]);
    else curves.push([name, await file.text()]);
  }
  return { images, curves };
}

export async function grow({ compiled, scene, images, files, order }: Job): Promise<Grown> {
  const module = await Module.instantiate(compiled);
  const { value, array } = module.request<GrownData>({
    grow: [
      { ...scene, images: images.map(pixelsOf) },
      { ...order, ...(await decoded(files)) },
    ],
  });
  const coats = value.coats.map(({ coat, table, ...counts }) => ({
    coat: { ...coat, groom: new Uint8Array(array(coat.groom)) },
    table: new Uint32Array(array(table)),
    ...counts,
  }));
  return { coats, warnings: value.warnings };
}
