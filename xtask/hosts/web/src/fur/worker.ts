// Grows one order of fur. The page ends the worker then, which gives its memory back.

import { FurfiendError } from "../module.js";
import { grow, type Job } from "./growth.js";

self.onmessage = async ({ data }: MessageEvent<Job>): Promise<void> => {
  try {
    const grown = await grow(data);
    self.postMessage(grown, { transfer: grown.coats.flatMap(({ coat, table }) => [coat.groom.buffer, table.buffer]) });
  } catch (error) {
    self.postMessage(error instanceof FurfiendError ? error.message : `cannot grow fur: ${String(error)}`);
  }
};
