// Reads the files that are dropped or picked, with three.js's own loaders.

import {
  type AnimationClip,
  LoadingManager,
  type Material,
  type Mesh,
  type MeshPhongMaterial,
  type Object3D,
  type SkinnedMesh,
  Texture,
  type WebGLRenderer,
} from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACO_GLTF_CONFIG, DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";
import { TGALoader } from "three/addons/loaders/TGALoader.js";

export interface Content {
  scene: Object3D;
  animations: AnimationClip[];
}

export type Kind = "gltf" | "fbx" | "bvh" | "groom" | "other";

/** Goes by how a file starts, and then by its ending. */
export async function kindOf(file: File): Promise<Kind> {
  const start = (await file.slice(0, 64).text()).trimStart();
  if (start.startsWith("glTF")) return "gltf";
  if (start.startsWith("Kaydara FBX")) return "fbx";
  const endings: Record<string, Kind> = {
    glb: "gltf",
    gltf: "gltf",
    vrm: "gltf",
    fbx: "fbx",
    bvh: "bvh",
    toml: "groom",
    ffgroom: "groom",
  };
  return new Map(Object.entries(endings)).get(file.name.split(".").at(-1)?.toLowerCase() ?? "") ?? "other";
}

export function stemOf({ name }: { name: string }): string {
  return name.replace(/\.[^.]*$/, "");
}

/** Unlike `text()`, this goes by a byte-order mark, so it reads the UTF-16 that Windows tools save. */
export function textOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

/** What stands for a texture that was not given. */
function white(): string {
  const canvas = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(4).fill(255), 1), 0, 0);
  return canvas.toDataURL();
}

export class Reader {
  private readonly draco = new DRACOLoader().setDecoderPath(DRACO_GLTF_CONFIG);
  private readonly ktx2: KTX2Loader;

  constructor(renderer: WebGLRenderer) {
    this.ktx2 = new KTX2Loader().detectSupport(renderer);
  }

  /** The files that it names are sought among the `others`, and never fetched. */
  async read(file: File, others: File[], warn: (message: string) => void): Promise<Content> {
    const [urls, missing]: [string[], Set<string>] = [[], new Set()];
    const manager = new LoadingManager().setURLModifier((url) => {
      if (/^(blob|data):/.test(url)) return url;
      const name = url.split(/[\\/]/).at(-1) ?? url;
      const other = others.find((it) =>
        [it.name, encodeURI(it.name)].some((own) => own.toLowerCase() === name.toLowerCase()),
      );
      if (other) urls.push(URL.createObjectURL(other));
      else missing.add(name);
      return other ? (urls.at(-1) ?? "") : white();
    });
    if (others.some((other) => /\.tga$/i.test(other.name))) manager.addHandler(/\.tga$/i, new TGALoader(manager));
    const lacks = (): string => `it needs ${[...missing].join(", ")}; pick or drop all its files together`;
    try {
      const content = await this.parse(await file.arrayBuffer(), await kindOf(file), manager);
      if ([...missing].some((name) => /\.bin$/i.test(name))) throw new Error("its data is missing");
      // A texture that has no loader is left empty, and would be drawn black.
      for (const material of meshesOf(content.scene).flatMap((mesh) => mesh.material)) {
        for (const [key, value] of Object.entries(material)) {
          if (!(value instanceof Texture) || value.image) continue;
          Object.assign(material, { [key]: null });
          missing.add(value.name || "a texture");
        }
      }
      if (missing.size > 0) warn(lacks());
      return content;
    } catch (error) {
      throw new Error(
        missing.size > 0
          ? lacks()
          : `it is damaged, or is not a model (${error instanceof Error ? error.message : error})`,
      );
    } finally {
      for (const url of urls) URL.revokeObjectURL(url);
    }
  }

  private async parse(bytes: ArrayBuffer, kind: Kind, manager: LoadingManager): Promise<Content> {
    if (kind !== "fbx") {
      const loader = new GLTFLoader(manager)
        .setDRACOLoader(this.draco)
        .setKTX2Loader(this.ktx2)
        .setMeshoptDecoder(MeshoptDecoder);
      const { scene, animations } = await loader.parseAsync(bytes, "");
      if (!scene) throw new Error("it has no scene");
      return { scene, animations };
    }
    // Its textures load after it has been parsed, and the fur needs their colours.
    const loaded = new Promise<void>((resolve) => {
      manager.onLoad = resolve;
    });
    manager.itemStart("model");
    const scene = new FBXLoader(manager).parse(bytes, "");
    manager.itemEnd("model");
    await loaded;
    // In FBX a texture takes the place of the colour, which may be black. Three.js multiplies the two.
    for (const material of meshesOf(scene).flatMap((mesh) => mesh.material) as MeshPhongMaterial[]) {
      if (material.map) material.color.set("white");
    }
    return { scene, animations: scene.animations };
  }
}

export function meshesOf(object: Object3D): Mesh[] {
  return object.getObjectsByProperty("isMesh", true) as Mesh[];
}

export function hasSkin(object: Object3D): boolean {
  return meshesOf(object).some((mesh) => "isSkinnedMesh" in mesh);
}

/** Gives back what the GPU holds of an object. */
export function free(object: Object3D): void {
  object.removeFromParent();
  for (const mesh of meshesOf(object)) {
    const materials: Material[] = [mesh.material].flat();
    const textures = materials.flatMap((material) =>
      Object.values(material).filter((value) => value instanceof Texture),
    );
    for (const owned of [mesh.geometry, (mesh as SkinnedMesh).skeleton, ...materials, ...textures]) owned?.dispose();
  }
}
