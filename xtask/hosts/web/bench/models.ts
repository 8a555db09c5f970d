// Loads models under Node.js.

import { readFileSync } from "node:fs";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** Without its textures, which take a browser to decode. */
export function readGlb(path: string): Promise<GLTF> {
  // A plugin of this name takes the place of the loader's own, which would come first.
  const loader = new GLTFLoader().register(() => ({
    name: "EXT_texture_webp",
    loadTexture: () => Promise.resolve(null as never),
  }));
  return loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}
