// Fetches the WebAssembly module, once.

import { FurfiendError, Module } from "./module.js";

let loading: Promise<Module> | undefined;

async function bytesOf(url: URL): Promise<BufferSource> {
  // Node.js cannot fetch a file. Asked in this way, bundlers do not look for its modules.
  if (url.protocol === "file:") return process.getBuiltinModule("node:fs").readFileSync(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.status} ${response.statusText}`);
  return response.arrayBuffer();
}

async function instantiate(url: URL): Promise<Module> {
  try {
    return await Module.instantiate(await WebAssembly.compile(await bytesOf(url)));
  } catch (cause) {
    loading = undefined;
    throw new FurfiendError(`cannot load ${url.href}: ${String(cause)}`, { cause });
  }
}

export function load(): Promise<Module> {
  loading ??= instantiate(new URL("./furfiend.wasm", import.meta.url));
  return loading;
}
