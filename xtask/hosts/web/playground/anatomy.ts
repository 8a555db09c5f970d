// Shows what was found out about a body: as a list, and as lines on it.

import type { Anatomy } from "furfiend";
import {
  BufferGeometry,
  Color,
  Float32BufferAttribute,
  LineBasicMaterial,
  LineSegments,
  type Object3D,
  Vector3,
} from "three";
import { element, showList, withText } from "./page.js";

type Part = [name: string, colour: string, chains: Object3D[][]];

function partsOf({ hips, spine, neck, head, tail, legs, arms, wings, eyes, ears }: Anatomy): Part[] {
  const parts: Part[] = [
    ["Spine", "#ffd84d", [[hips ?? [], spine].flat()]],
    ["Head", "#ff8a5c", [[neck, head ?? []].flat()]],
    ["Legs", "#4fd1ff", legs],
    ["Arms", "#7dea7d", arms],
    ["Wings", "#7dead6", wings],
    ["Tail", "#e79bff", [tail]],
    ["Eyes", "#ffffff", eyes.map((eye) => [eye])],
    ["Ears", "#ffb3c7", ears.map((ear) => [ear])],
  ];
  return parts.filter(([, , chains]) => chains.flat().length > 0);
}

export function showAnatomy(anatomy: Anatomy, warnings: string[]): void {
  const { legs, arms, wings, tail, doubts } = anatomy;
  const counts = Object.entries({ legs, arms, wings }).filter(([, limbs]) => limbs.length > 0);
  element("body").textContent =
    [...counts.map(([name, limbs]) => `${limbs.length} ${name}`), ...(tail.length > 0 ? ["a tail"] : [])].join(", ") ||
    "no limbs";
  const parts = partsOf(anatomy);
  const span = (chain: Object3D[]): string =>
    [...new Set([chain[0], chain.at(-1)])].map((joint) => joint?.name).join(" → ");
  showList(
    "anatomy",
    parts.map(([name, , chains]) => [name, chains.map(span).join("\n")]),
  );
  for (const [index, term] of [...element("anatomy").querySelectorAll("dt")].entries())
    term.style.color = parts[index]?.[1] ?? "";
  const notes = [...new Set([...doubts, ...warnings])];
  element("warnings").replaceChildren(...notes.map((text) => withText("li", text)));
  element("notes").textContent = notes.length > 0 ? `${notes.length} to note` : "";
}

/** Each part's bones, in its colour. */
export class Bones extends LineSegments<BufferGeometry, LineBasicMaterial> {
  private ends: Object3D[] = [];

  constructor() {
    super(new BufferGeometry(), new LineBasicMaterial({ vertexColors: true, depthTest: false, toneMapped: false }));
    this.renderOrder = 1;
    this.frustumCulled = false;
  }

  show(anatomy: Anatomy): void {
    const colours: number[] = [];
    const { hips, spine, head } = anatomy;
    this.ends = partsOf(anatomy).flatMap(([name, colour, chains]) => {
      const base = { Spine: null, Head: spine.at(-1), Tail: hips, Eyes: head, Ears: head }[name];
      const ends = chains.flatMap((chain) =>
        chain.flatMap((joint, index) => [chain[index - 1] ?? base ?? joint, joint]),
      );
      colours.push(...ends.flatMap(() => new Color(colour).toArray()));
      return ends;
    });
    this.geometry.dispose();
    this.geometry = new BufferGeometry()
      .setAttribute("color", new Float32BufferAttribute(colours, 3))
      .setAttribute("position", new Float32BufferAttribute(colours, 3));
  }

  follow(): void {
    this.geometry.setFromPoints(this.ends.map((joint) => joint.getWorldPosition(new Vector3())));
  }
}
