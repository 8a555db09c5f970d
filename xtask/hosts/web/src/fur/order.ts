// Has a worker grow fur.

import type { Texture } from "three";
import { FurfiendError } from "../module.js";
import type { Snapshot } from "../scene.js";
import { type Grown, grow, type Job, type Pixels } from "./growth.js";

/** What fur to grow. */
export interface FurOptions {
  /** In place of the usual coat: the text of groom files, and the bytes of baked `.ffgroom` files. */
  grooms?: (string | ArrayBuffer | Uint8Array)[];
  /** The textures and curves that the groom files name, by those names. */
  files?: Record<string, Blob>;
  /** The share of the strands that is grown. Fewer are wider. It does not change a baked groom. Default: 1. */
  strands?: number;
  /** Picks the roots and their variation. Default: 1. */
  seed?: number;
}

async function imageOf(texture: Texture): Promise<ImageBitmap | Pixels> {
  const image = texture.image as (ImageData & { data?: ArrayLike<number> }) | null;
  if (!image || "isCompressedTexture" in texture) return null;
  if (!image.data) return createImageBitmap(image).catch(() => null);
  const isRgba = image.data.BYTES_PER_ELEMENT === 1 && image.data.length === 4 * image.width * image.height;
  return isRgba ? [image.width, image.height, new Uint8ClampedArray(image.data)] : null;
}

function inWorker(job: Job, signal: AbortSignal): Promise<Grown | undefined> {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  return new Promise<Grown | undefined>((resolve, reject) => {
    signal.addEventListener("abort", () => resolve(undefined));
    worker.onmessage = ({ data }: MessageEvent<Grown | string>) =>
      typeof data === "string" ? reject(new FurfiendError(data)) : resolve(data);
    worker.onerror = ({ message }) =>
      reject(new FurfiendError(`cannot start the worker that grows fur: ${message ?? "its script did not load"}`));
    worker.postMessage(
      job,
      job.images.filter((image) => image instanceof ImageBitmap),
    );
  }).finally(() => worker.terminate());
}

/** Gives nothing once the signal has aborted. */
export async function order(
  compiled: WebAssembly.Module,
  { scene, textures }: Snapshot,
  { grooms = [], files = {}, strands = 1, seed = 1 }: FurOptions,
  signal: AbortSignal,
): Promise<Grown | undefined> {
  if (!(strands > 0)) throw new FurfiendError(`\`strands\` is ${strands}, and must be above 0`);
  const images = await Promise.all(textures.map(imageOf));
  if (signal.aborted) return undefined;
  const job: Job = {
    compiled,
    scene,
    images,
    files,
    order: {
      grooms: grooms.map((groom) => (typeof groom === "string" ? { text: groom } : { baked: new Uint8Array(groom) })),
      strands,
      seed: seed >>> 0,
    },
  };
  // Node.js has no such workers, and no page to freeze.
  const grown = await (typeof Worker === "undefined" ? grow(job) : inWorker(job, signal));
  if (images.includes(null))
    grown?.warnings.push("a texture is compressed or has not loaded, so the fur cannot take its colours");
  return signal.aborted ? undefined : grown;
}
