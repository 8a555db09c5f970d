// Joins the page's controls to the character, and makes the frames.

import { Raycaster, Timer, Vector2, Vector3 } from "three";
import { Bones } from "./anatomy.js";
import { Controls } from "./controls.js";
import { Grooming } from "./grooming.js";
import { Meter } from "./meter.js";
import { Opener } from "./opening.js";
import { complain, dismiss, download, element, input, stage } from "./page.js";
import type { Subject } from "./subject.js";
import { View } from "./view.js";

/** In metres a second, for a person. */
const SHOVE = 1.3;
const FELLING = 4.5;
/** A pointer that moves further than this, in pixels, is orbiting. */
const CLICK = 6;
/** The most seconds that a frame makes up for. */
const LONGEST_FRAME = 1;

function listenForFiles(opener: Opener): void {
  for (const [button, picker, asClips] of [
    ["open-model", "model-files", false],
    ["open-clips", "clip-files", true],
  ] as const) {
    element(button).onclick = () => input(picker).click();
    input(picker).onchange = () => {
      opener.open([...(input(picker).files ?? [])], asClips);
      input(picker).value = "";
    };
  }
  const zones = element("drop");
  addEventListener("dragover", (event) => {
    event.preventDefault();
    zones.hidden = false;
  });
  addEventListener("dragleave", ({ relatedTarget }) => {
    if (!relatedTarget) zones.hidden = true;
  });
  addEventListener("drop", (event) => {
    event.preventDefault();
    zones.hidden = true;
    opener.open([...(event.dataTransfer?.files ?? [])], event.target === element("drop-clips"));
  });
}

function start(): void {
  const canvas = element<HTMLCanvasElement>("view");
  const [view, grooming, bones, meter] = [new View(canvas), new Grooming(), new Bones(), new Meter()];
  const opener = new Opener(view, grooming, bones);
  view.scene.add(bones);

  /** Does something to the character, and shows what goes wrong. */
  const attempt = async (what: string, work: (subject: Subject) => unknown): Promise<void> => {
    try {
      if (opener.subject) await work(opener.subject);
    } catch (error) {
      complain(`Cannot ${what}`, error);
    }
  };
  const away = (): Vector3 => view.camera.getWorldDirection(new Vector3()).setY(0).normalize();
  const shove = (speed: number) => () =>
    attempt("shove it", ({ character }) => character.shove(away().multiplyScalar(speed)));
  const controls = new Controls({ shove: shove(SHOVE), fell: shove(FELLING) });

  listenForFiles(opener);
  element("dismiss").onclick = dismiss;
  element("shove").onclick = shove(SHOVE);
  element("fell").onclick = shove(FELLING);
  element("clip").onchange = () => attempt("play that", (subject) => subject.playChoice());
  element("hills").onchange = () => {
    view.land.shape(input("hills").checked);
    opener.subject?.setDown();
    opener.subject?.character.teleport();
  };
  element("save-groom").onclick = () =>
    attempt("save it", async ({ name }) => download(`${name}.groom.toml`, await grooming.text()));
  element("save-clips").onclick = () =>
    attempt("save it", async (subject) =>
      download(`${subject.name}.glb`, await stage("Writing the GLB", () => subject.glb())),
    );

  const pressed = new Vector2();
  canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => pressed.set(offsetX, offsetY));
  canvas.addEventListener("pointerup", ({ offsetX, offsetY, button }) => {
    if (button !== 0 || pressed.distanceTo(new Vector2(offsetX, offsetY)) > CLICK) return;
    const raycaster = new Raycaster();
    raycaster.setFromCamera(
      new Vector2((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight),
      view.camera,
    );
    void attempt("shove it", (subject) => {
      const point = subject.pointOn(raycaster);
      if (point) subject.character.hit(point, raycaster.ray.direction.multiplyScalar(SHOVE));
    });
  });

  const timer = new Timer();
  timer.connect(document);
  let shown: Subject | undefined;
  view.renderer.setAnimationLoop((now) => {
    const { subject } = opener;
    const elapsed = Math.max(timer.update(now).getDelta(), 0);
    const seconds = Math.min(elapsed, LONGEST_FRAME);
    if (!subject) return view.render();
    if (subject !== shown) meter.forgetPlace();
    shown = subject;

    const [way, orbit, zoom] = controls.poll();
    view.orbit.rotateLeft(-2 * seconds * orbit.x);
    view.orbit.rotateUp(-seconds * orbit.y);
    if (zoom !== 0) view.orbit.dollyIn(0.5 ** (seconds * zoom));
    const ahead = away();
    void attempt("steer it", () =>
      subject.steer(new Vector3(-ahead.z, 0, ahead.x).multiplyScalar(way.x).addScaledVector(ahead, -way.y)),
    );

    const begun = performance.now();
    void attempt("move it", () => subject.update(seconds, view.camera));
    const moved = performance.now();
    subject.character.furDetail = meter.detail;
    view.mostPixels = meter.detail < 0.7 ? 1 : 2;
    view.follow(subject.middle(), seconds);
    bones.visible = input("bones").checked;
    if (bones.visible) bones.follow();
    view.render();
    meter.add(subject, elapsed, moved - begun, performance.now() - moved);
  });

  grooming.showUsual().catch((error) => complain("Cannot start", error));
  opener.openCat();
}

try {
  start();
} catch (error) {
  complain("This browser cannot draw the playground, which needs WebGL2", error);
}
