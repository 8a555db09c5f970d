// Shows what each stage of a frame takes, and trades detail for speed on a slow device.

import type { Vector3 } from "three";
import { element, input, showList } from "./page.js";
import type { Subject } from "./subject.js";

/** The seconds between readings. */
const PERIOD = 0.5;
/** The detail falls below the first of these frame rates, and rises above the second. */
const RATES = [24, 50] as const;
/** With any less, the strands are so wide that they look like leaves. */
const LEAST_DETAIL = 0.5;

const PHASES = {
  steady: "",
  flinch: "flinching",
  stagger: "staggering",
  fall: "falling",
  down: "down",
  getup: "getting up",
};

export class Meter {
  /** What the fur's detail is multiplied by. */
  detail = 1;
  private sums = { frames: 0, seconds: 0, body: 0, fur: 0, draw: 0, metres: 0 };
  private place: Vector3 | undefined;

  /** `body` and `draw` are in milliseconds, and `draw` includes the fur's step. */
  add(subject: Subject, seconds: number, body: number, draw: number): void {
    const { sums } = this;
    const { fur, object, phase } = subject.character;
    sums.frames++;
    sums.seconds += seconds;
    sums.body += body;
    sums.fur += fur?.time ?? 0;
    sums.draw += Math.max(0, draw - (fur?.time ?? 0));
    sums.metres += this.place?.distanceTo(object.position) ?? 0;
    this.place = object.position.clone();
    if (phase !== "steady") element("state").textContent = PHASES[phase];
    if (sums.seconds < PERIOD) return;

    const [rate, speed] = [sums.frames / sums.seconds, sums.metres / sums.seconds];
    const change = rate < RATES[0] ? 0.8 : rate > RATES[1] ? 1.15 : 1;
    this.detail = input("adapt").checked ? Math.min(Math.max(this.detail * change, LEAST_DETAIL), 1) : 1;
    const each = (milliseconds: number): string => `${(milliseconds / sums.frames).toFixed(2)} ms`;
    element("state").textContent = PHASES[phase] || (speed < 0.05 ? "standing" : `${speed.toFixed(1)} m/s`);
    showList("frame", [
      ["Frames a second", rate.toFixed(0)],
      ["Moving the body", each(sums.body)],
      ["Moving the fur", each(sums.fur)],
      ["Asking the GPU to draw", each(sums.draw)],
      ["Strands", `${(fur?.drawn ?? 0).toLocaleString("en")} of ${(fur?.strands ?? 0).toLocaleString("en")}`],
      ["Footsteps", String(subject.steps)],
    ]);
    this.sums = { frames: 0, seconds: 0, body: 0, fur: 0, draw: 0, metres: 0 };
  }

  /** Says that the character is another, or has jumped. */
  forgetPlace(): void {
    this.place = undefined;
  }
}
