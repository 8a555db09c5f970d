// The renderer, the lights, and a camera that follows a character.

import {
  Color,
  DirectionalLight,
  Fog,
  HemisphereLight,
  NeutralToneMapping,
  PerspectiveCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Land } from "./land.js";

const HAZE = new Color("#dcd8d1");
const TO_SUN = new Vector3(2.5, 5, 4);
const TO_CAMERA = new Vector3(2.5, 0.75, 2.9);
/** The seconds in which the camera makes up half of its way to the character. */
const HALF_LIFE = 0.15;

export class View {
  readonly renderer: WebGLRenderer;
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(30, 1, 0.1, 60);
  readonly land = new Land();
  readonly orbit: OrbitControls;
  /** The most pixels that are drawn along one of the page's, on a dense screen. */
  mostPixels = 2;
  private readonly sun = new DirectionalLight("#fff3e2", 2.6);

  constructor(canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
    this.scene.background = HAZE;
    this.scene.fog = new Fog(HAZE, 7, 20);

    this.sun.castShadow = true;
    Object.assign(this.sun.shadow.camera, { left: -2, right: 2, top: 2, bottom: -2, near: 2, far: 12 });
    Object.assign(this.sun.shadow, { radius: 2.5, normalBias: 0.015, bias: -0.0004 });
    this.sun.shadow.mapSize.setScalar(1024);
    const rim = new DirectionalLight("#dbe7ff", 1.2);
    rim.position.set(-2, 1.5, -4);
    this.scene.add(this.sun, this.sun.target, rim, new HemisphereLight("#e9f0ff", "#b5a898", 1.4), this.land.mesh);

    this.orbit = new OrbitControls(this.camera, canvas);
    Object.assign(this.orbit, { enablePan: false, minDistance: 0.8, maxDistance: 12, maxPolarAngle: 1.6 });
  }

  /** Looks at a point from the usual side, from further off for a taller character. */
  frame(target: Vector3): void {
    this.orbit.target.copy(target);
    this.camera.position.copy(target).addScaledVector(TO_CAMERA, 0.7 + 0.7 * target.y);
  }

  follow(target: Vector3, seconds: number): void {
    const way = target
      .clone()
      .sub(this.orbit.target)
      .multiplyScalar(1 - 0.5 ** (seconds / HALF_LIFE));
    this.orbit.target.add(way);
    const eye = this.camera.position.add(way);
    eye.y = Math.max(eye.y, this.land.height(eye.x, eye.z) + 0.2);
    this.orbit.update();
    this.sun.target.position.copy(target);
    this.sun.position.copy(target).add(TO_SUN);
    this.land.centreOn(target);
  }

  render(): void {
    const { renderer, camera } = this;
    const canvas = renderer.domElement;
    const scale = Math.min(devicePixelRatio, this.mostPixels);
    const [width = 1, height = 1] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.max(1, Math.round(side * scale)),
    );
    if (canvas.width !== width || canvas.height !== height) {
      renderer.setSize(width, height, false);
      camera.aspect = width / height;
      // A narrow screen shows as much from side to side as a wide one.
      camera.zoom = Math.min(1, camera.aspect / 1.15);
      camera.updateProjectionMatrix();
    }
    renderer.render(this.scene, camera);
  }
}
