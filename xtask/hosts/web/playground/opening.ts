// Decides what each file is for, and puts the result on show.

import type { FurOptions } from "furfiend";
import { FileLoader } from "three";
import { type Bones, showAnatomy } from "./anatomy.js";
import { type Content, free, hasSkin, kindOf, Reader, stemOf, textOf } from "./files.js";
import type { Grooming } from "./grooming.js";
import { complain, dismiss, element, stage } from "./page.js";
import { Subject } from "./subject.js";
import type { View } from "./view.js";

/** What `cargo xtask web` puts beside the page. */
const CAT_GROOMS = ["coat", "ruff", "whiskers"].map((name) => `cat/${name}.ffgroom`);

/** `report` is told how far they all are. */
function fetchAll(paths: string[], report: (share: number) => void): Promise<ArrayBuffer[]> {
  const shares = paths.map(() => 0);
  const fetchOne = (path: string, index: number): Promise<unknown> =>
    new FileLoader().setResponseType("arraybuffer").loadAsync(path, ({ loaded, total }) => {
      shares[index] = Math.min(loaded / total, 1);
      report(shares.reduce((sum, share) => sum + share) / shares.length);
    });
  return Promise.all(paths.map(fetchOne)) as Promise<ArrayBuffer[]>;
}

export class Opener {
  subject: Subject | undefined;
  private readonly view: View;
  private readonly reader: Reader;
  private readonly grooming: Grooming;
  private readonly bones: Bones;
  /** Files are opened in the order in which they came. */
  private queue: Promise<void> = Promise.resolve();

  constructor(view: View, grooming: Grooming, bones: Bones) {
    this.view = view;
    this.reader = new Reader(view.renderer);
    this.grooming = grooming;
    this.bones = bones;
  }

  openCat(): void {
    const open = async (): Promise<void> => {
      const [model = ""] = await stage("Fetching the cat", (report) => fetchAll(["cat/cat.glb"], report));
      const cat = await this.show("Monster cat", await this.read(new File([model], "cat.glb"), [], []), []);
      // It idles while its fur arrives, and the user may have opened another by then.
      void stage("Fetching its groom", (report) => fetchAll(CAT_GROOMS, report)).then(
        (grooms) => (cat === this.subject ? this.grooming.dress(cat.character, { grooms }) : undefined),
        (error) => complain("Cannot fetch the cat's groom", error),
      );
    };
    this.queue = open().catch((error) => complain("Cannot show the cat", error));
  }

  /** With `asClips`, a file's clips are taken even if it has a character of its own. */
  open(files: File[], asClips: boolean): void {
    dismiss();
    this.queue = this.queue
      .then(() => this.openAll(files, asClips))
      .catch((error) => complain("Cannot open that", error));
  }

  private async openAll(files: File[], asClips: boolean): Promise<void> {
    const kinds = await Promise.all(files.map(kindOf));
    const those = (...wanted: string[]): File[] => files.filter((_, index) => wanted.includes(kinds[index] ?? ""));
    const failure = (file: File) => (error: unknown) => complain(`Cannot use ${file.name}`, error);
    if (those("other").length === files.length) {
      for (const file of files) failure(file)("it is not GLB, glTF, VRM, FBX, BVH or a groom");
    }
    // The first file with a skin is the character, so its clips must wait for it.
    const clipFiles: [File, Content | undefined][] = those("bvh").map((file) => [file, undefined]);
    let hasModel = asClips;
    for (const file of those("gltf", "fbx")) {
      const warnings: string[] = [];
      const open = async (content: Content): Promise<void> => {
        if (hasModel || (!hasSkin(content.scene) && content.animations.length > 0))
          return void clipFiles.push([file, content]);
        const { character } = await this.show(stemOf(file), content, warnings);
        hasModel = true;
        void this.grooming.dress(character);
      };
      await this.read(file, files, warnings).then(open).catch(failure(file));
    }
    for (const [file, content] of clipFiles) await this.addClips(file, content).catch(failure(file));
    if (those("groom").length > 0 && this.subject) {
      void this.grooming.dress(this.subject.character, await furOf(those("groom"), those("other")));
    }
  }

  private read(file: File, others: File[], warnings: string[]): Promise<Content> {
    return stage("Reading the file", () => this.reader.read(file, others, (message) => warnings.push(message)));
  }

  private async show(name: string, content: Content, warnings: string[]): Promise<Subject> {
    const subject = await stage("Finding its anatomy", () => Subject.create(name, content, this.view.land, warnings));
    await stage("Finding its gaits", () => {
      subject.offerClips();
      this.subject?.dispose();
      this.subject = subject;
    });
    this.view.scene.add(subject.character.object);
    subject.setDown();
    this.view.frame(subject.middle());
    this.bones.show(subject.character.anatomy);
    element("name").textContent = name;
    this.describe(subject);
    return subject;
  }

  private async addClips(file: File, content: Content | undefined): Promise<void> {
    const { subject } = this;
    if (!subject) throw new Error("there is no character to play it");
    // A file of one clip is named for it, while the clip has whatever name its exporter gives.
    if (content?.animations.length === 1 && content.animations[0]) content.animations[0].name = stemOf(file);
    const source = content ?? { bvh: await textOf(file), name: stemOf(file) };
    await stage("Retargeting clips", () => {
      const clips = subject.character.addClips(source);
      subject.added.push(...clips);
      subject.offerClips(clips[0]);
    }).finally(() => content && free(content.scene));
    this.describe(subject);
  }

  private describe({ character, warnings, added }: Subject): void {
    showAnatomy(character.anatomy, warnings);
    element("save-clips").toggleAttribute("disabled", added.length === 0);
  }
}

async function furOf(grooms: File[], linked: File[]): Promise<FurOptions> {
  const contentOf = (file: File): Promise<string | ArrayBuffer> =>
    /\.toml$/i.test(file.name) ? textOf(file) : file.arrayBuffer();
  const files = linked.map((file) => [file.name, file] as const);
  return { grooms: await Promise.all(grooms.map(contentOf)), files: Object.fromEntries(files) };
}
