// A character's fur as an object of the scene, which steps as it is about to be drawn.

import {
  Box3,
  type Camera,
  type Frustum,
  type FrustumArray,
  Group,
  Matrix4,
  Mesh,
  type Object3D,
  Sphere,
  Vector3,
  Vector4,
  type WebGLRenderer,
} from "three";
import type { Exchange } from "../exchange.js";
import { Coat, type Strands } from "./coat.js";

const toFur = new Matrix4();
const eye = new Vector3();
const viewport = new Vector4();

/** A character's coats, as a child of its object. It is simulated only while a camera or a light can see it. */
export interface Fur extends Object3D {
  /** The strands that were grown. */
  readonly strands: number;
  /** The strands that were last drawn, which follow its size on screen. */
  readonly drawn: number;
  /** The milliseconds that it last took to skin, simulate and pack for the GPU. */
  readonly time: number;
}

/** What the fur takes from its character in each frame. */
export interface Wearer {
  readonly furDetail: number;
}

export class Coats extends Group implements Fur {
  readonly isFur = true;
  readonly coats: Coat[];
  time = 0;
  private readonly exchange: Exchange;
  private readonly wearer: Wearer;
  private readonly skin: Object3D;
  private readonly box = new Box3();
  private readonly sphere = new Sphere();
  /** What is yet to be done for this frame, and the seconds since the last step. */
  private due: "skin" | "step" | "nothing" = "skin";
  private seconds = 0;
  /** The shortest pixel that any camera has had on it, in this frame and the last. */
  private pixels: [number, number] = [Infinity, Infinity];
  /** An exception would leave the renderer in the middle of a frame, so the next update throws it. */
  private failure: unknown;

  constructor(exchange: Exchange, wearer: Wearer, skin: Object3D, strands: Strands[]) {
    super();
    this.name = "fur";
    this.exchange = exchange;
    this.wearer = wearer;
    this.skin = skin;
    const source = exchange.module.request<string>("shader").value;
    this.coats = strands.map((own) => new Coat(own, source));
    for (const coat of this.coats) {
      const { mesh } = coat;
      mesh.geometry.boundingBox = this.box;
      mesh.geometry.boundingSphere = this.sphere;
      mesh.intersectsFrustum = (frustum: Frustum | FrustumArray) =>
        this.place() && Mesh.prototype.intersectsFrustum.call(mesh, frustum);
      mesh.onBeforeRender = (renderer, _scene, camera) => coat.drawFor(this.step(renderer, camera));
      mesh.onBeforeShadow = (renderer, _object, camera) => {
        this.step(renderer, camera, true);
        coat.drawShadow();
      };
      this.add(mesh);
    }
    this.advance(0);
  }

  get strands(): number {
    return this.coats.reduce((sum, coat) => sum + coat.strands.count, 0);
  }

  get drawn(): number {
    return this.coats.reduce((sum, coat) => sum + coat.drawn, 0);
  }

  /** A copy of the object has no fur, but its character's `clone` does. */
  override clone(): this {
    return Object.assign(new Group(), { isFur: true }) as unknown as this;
  }

  /** Starts a frame, in which it is drawn as the skin is. */
  advance(seconds: number): void {
    this.due = "skin";
    this.seconds += seconds;
    this.pixels = [Infinity, this.pixels[0]];
    for (const { mesh } of this.coats) {
      mesh.castShadow = this.skin.castShadow;
      mesh.receiveShadow = this.skin.receiveShadow;
      mesh.visible = this.skin.visible;
      mesh.layers.mask = this.skin.layers.mask;
    }
    const { failure } = this;
    this.failure = undefined;
    if (failure) throw failure;
  }

  /** Moves the skin and the bounds to the joints, wherever they have been put since the update. */
  private place(): boolean {
    if (this.due === "skin") {
      this.time = 0;
      this.attempt("step", () => this.exchange.skin(this.box));
      this.box.getBoundingSphere(this.sphere);
    }
    return !this.failure;
  }

  /** Returns the height of the picture. In a shadow's pass, the viewport is the light's. */
  private step(renderer: WebGLRenderer, camera: Camera, isShadow = false): number {
    this.place();
    const rows = isShadow ? renderer.domElement.height : renderer.getCurrentViewport(viewport).w;
    const pixel = this.pixelOf(camera, rows);
    if (!isShadow) this.pixels[0] = Math.min(this.pixels[0], pixel);
    if (this.due === "step") {
      // What was drawn last knows the picture's true height, which a shadow's pass does not.
      const finest = Math.min(isShadow && this.pixels[1] < Infinity ? Infinity : pixel, this.pixels[1]);
      this.attempt("nothing", () => {
        this.exchange.stepFur(finest / this.wearer.furDetail, this.seconds);
        for (const [index, coat] of this.coats.entries()) coat.upload(...this.exchange.furTable(index));
      });
      this.seconds = 0;
    }
    return rows;
  }

  /** The least length that a pixel has on it, in its own space. */
  private pixelOf(camera: Camera, rows: number): number {
    const lens = camera.projectionMatrix.elements;
    toFur.copy(this.matrixWorld).invert();
    eye.setFromMatrixPosition(camera.matrixWorld).applyMatrix4(toFur);
    const distance = lens[15] === 1 ? toFur.getMaxScaleOnAxis() : this.box.distanceToPoint(eye);
    return (2 * distance) / (Math.abs(lens[5]) * rows);
  }

  private attempt(next: Coats["due"], work: () => void): void {
    const start = performance.now();
    try {
      work();
      this.due = next;
    } catch (error) {
      this.failure = error;
      this.due = "nothing";
    }
    this.time += performance.now() - start;
  }

  /** Takes it off, and frees what the GPU has of it. */
  shed(): void {
    this.removeFromParent();
    for (const coat of this.coats) coat.dispose();
  }
}
