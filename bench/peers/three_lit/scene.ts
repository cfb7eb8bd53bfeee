import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";
import * as THREE from "three/webgpu";
import { args, CASE_FOV, type LitCase } from "../common.ts";
import type { Stage } from "../three/stage.ts";

/** A case's model, and the sphere around it. */
export interface Subject {
  model: THREE.Object3D;
  center: THREE.Vector3;
  radius: number;
}

interface Panorama {
  data: Float32Array;
  width: number;
  height: number;
}

/** What is brighter than this is the sun. A user would choose it by looking at the sky. */
const SUN_THRESHOLD = 60;

function textureOf({ data, width, height }: Panorama): THREE.DataTexture {
  const halves = new Uint16Array(Float16Array.from(data, (value) => Math.min(value, 65504)).buffer);
  return Object.assign(new THREE.DataTexture(halves, width, height, THREE.RGBAFormat, THREE.HalfFloatType), {
    mapping: THREE.EquirectangularReflectionMapping,
    minFilter: THREE.LinearFilter,
    magFilter: THREE.LinearFilter,
    flipY: true,
    needsUpdate: true,
  });
}

/** Paints the sun out of a sky, and gives its irradiance and the way toward it. */
function paintOutSun({ data, width, height }: Panorama): { irradiance: number[]; toward: THREE.Vector3 } {
  const irradiance = [0, 0, 0];
  const toward = new THREE.Vector3();
  for (let texel = 0; texel < width * height; texel++) {
    for (let c = 0; c < 3; c++) {
      const excess = data[4 * texel + c] - SUN_THRESHOLD;
      if (!(excess > 0)) continue;
      const latitude = (0.5 - (Math.floor(texel / width) + 0.5) / height) * Math.PI;
      const longitude = ((texel % width + 0.5) / width - 0.5) * 2 * Math.PI;
      const ring = Math.cos(latitude);
      const share = excess * ring * 2 * Math.PI ** 2 / width / height;
      const direction = new THREE.Vector3(ring * Math.cos(longitude), Math.sin(latitude), ring * Math.sin(longitude));
      data[4 * texel + c] = SUN_THRESHOLD;
      irradiance[c] += share;
      toward.addScaledVector(direction, share);
    }
  }
  return { irradiance, toward: toward.normalize() };
}

function addSun(scene: THREE.Scene, sky: Panorama, { center, radius }: Subject): void {
  const { irradiance, toward } = paintOutSun(sky);
  if (!irradiance[0]) return;
  const sun = new THREE.DirectionalLight(new THREE.Color(...irradiance), 1);
  sun.castShadow = true;
  sun.position.copy(center).addScaledVector(toward, radius);
  sun.target.position.copy(center);
  Object.assign(sun.shadow.camera, {
    left: -radius,
    right: radius,
    top: radius,
    bottom: -radius,
    near: 0,
    far: 2 * radius,
  });
  sun.shadow.mapSize.set(2048, 2048);
  sun.shadow.normalBias = radius / 700;
  scene.add(sun, sun.target);
}

/** Puts a case's model and sky on the stage, and aims the camera. */
export async function addCase({ canvas, renderer, scene, camera }: Stage, view: LitCase): Promise<Subject> {
  const { scene: model } = await new GLTFLoader().parseAsync(Deno.readFileSync(view.model).buffer, "");
  const { center, radius } = new THREE.Box3().setFromObject(model).getBoundingSphere(new THREE.Sphere());
  const subject = { model, center, radius };
  model.traverse((object: THREE.Object3D) => Object.assign(object, { castShadow: true, receiveShadow: true }));
  scene.add(model);

  Object.assign(camera, { fov: CASE_FOV, aspect: canvas.width / canvas.height, near: radius / 100, far: radius * 10 });
  camera.updateProjectionMatrix();
  camera.position.set(...view.eye);
  camera.lookAt(...view.lookAt);

  const sky = new HDRLoader().setDataType(THREE.FloatType).parse(Deno.readFileSync(view.sky).buffer) as Panorama;
  scene.background = textureOf(sky);
  renderer.shadowMap.enabled = args.variant !== "plain";
  if (renderer.shadowMap.enabled) addSun(scene, sky, subject);
  scene.environment = textureOf(sky);
  return subject;
}
