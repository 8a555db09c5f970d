// Keys, a gamepad and a stick for the thumb.

import { Vector2 } from "three";
import { element } from "./page.js";

/** A gamepad's stick rests within this of its centre. */
const DEAD_ZONE = 0.15;

export interface Actions {
  shove(): void;
  fell(): void;
}

/** Whether a control has a use of its own for a key. */
function isTaken({ target, code, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const isOnControl = target instanceof Element && target.closest("aside, button") !== null;
  return (
    ctrlKey || metaKey || altKey || target instanceof HTMLSelectElement || (isOnControl && !/^(Key|Shift)/.test(code))
  );
}

export class Controls {
  private readonly keys = new Set<string>();
  private readonly thumb = new Vector2();
  private readonly actions: Actions;
  private pressed: boolean[] = [];

  constructor(actions: Actions) {
    this.actions = actions;
    addEventListener("keydown", (event) => {
      if (isTaken(event) || event.repeat) return;
      this.keys.add(event.code);
      if (event.code === "Space") actions.shove();
      if (event.code === "KeyX") actions.fell();
    });
    addEventListener("keyup", ({ code }) => this.keys.delete(code));
    addEventListener("blur", () => this.keys.clear());

    const stick = element("stick");
    const moveTo = (x: number, y: number): void => {
      this.thumb.set(x, y).clampLength(0, 1);
      element("knob").style.translate = `${30 * this.thumb.x}px ${30 * this.thumb.y}px`;
    };
    stick.onpointerdown = stick.onpointermove = ({ type, pointerId, offsetX, offsetY }) => {
      if (type === "pointerdown") stick.setPointerCapture(pointerId);
      const radius = stick.clientWidth / 2;
      if (stick.hasPointerCapture(pointerId)) moveTo(offsetX / radius - 1, offsetY / radius - 1);
    };
    stick.onpointerup = stick.onpointercancel = () => moveTo(0, 0);
  }

  /** The way to go, right and down the screen; how to orbit; and how to zoom in. */
  poll(): [way: Vector2, orbit: Vector2, zoom: number] {
    const axis = (plus: string, minus: string): number => Number(this.keys.has(plus)) - Number(this.keys.has(minus));
    const runs = this.keys.has("ShiftLeft") || this.keys.has("ShiftRight");
    const way = new Vector2(axis("KeyD", "KeyA"), axis("KeyS", "KeyW")).setLength(runs ? 1 : 0.5).add(this.thumb);
    const orbit = new Vector2(axis("ArrowRight", "ArrowLeft"), axis("ArrowDown", "ArrowUp"));

    // Pages that are not served securely have no gamepads.
    const pad = navigator.getGamepads?.().find((it) => it !== null);
    const stick = (first: number): Vector2 => {
      const push = new Vector2(pad?.axes[first] ?? 0, pad?.axes[first + 1] ?? 0);
      return push.setLength(Math.max(0, push.length() - DEAD_ZONE) / (1 - DEAD_ZONE));
    };
    const pressed = pad?.buttons.map((button) => button.pressed) ?? [];
    if (pressed[0] && !this.pressed[0]) this.actions.shove();
    if (pressed[1] && !this.pressed[1]) this.actions.fell();
    this.pressed = pressed;
    return [way.add(stick(0)).clampLength(0, 1), orbit.add(stick(2)), axis("Equal", "Minus")];
  }
}
