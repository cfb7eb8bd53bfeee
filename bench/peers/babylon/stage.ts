import { WebGPUEngine } from "@babylonjs/core/Engines/webgpuEngine.js";
import { WebGPUTextureManager } from "@babylonjs/core/Engines/WebGPU/webgpuTextureManager.js";
import { Scene } from "@babylonjs/core/scene.js";
import { Constants } from "@babylonjs/core/Engines/constants.js";
import { TargetCamera } from "@babylonjs/core/Cameras/targetCamera.js";
import { Vector3 } from "@babylonjs/core/Maths/math.js";
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import type { BaseTexture } from "@babylonjs/core/Materials/Textures/baseTexture.js";
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { args, EYE, FOV } from "../common.ts";

/** What every workload starts from. */
export interface Stage {
  canvas: OffscreenCanvas;
  engine: WebGPUEngine;
  scene: Scene;
  camera: TargetCamera;
  /** Draws one frame of the scene. */
  render(): void;
}

/** Loads a part of the engine that only some workloads need, so that it costs the others no start-up time. */
export const load = (path: string) => import(`@babylonjs/core/${path}.js`);

function adaptToDeno(): void {
  // Deno's OffscreenCanvas is not an EventTarget.
  Object.assign(OffscreenCanvas.prototype, { addEventListener() {}, removeEventListener() {} });
  // Deno lacks texture_external, so the eagerly built video pipeline would give 3 harmless validation errors.
  Object.assign(WebGPUTextureManager.prototype, { _getVideoPipeline() {} });
  // With this uniform branch (a point or a directional light?) lavapipe 22.3 leaks about 0.45 MB a draw. The scene has
  // no point light, so the picture is the same without it. leak=1 leaves the shader alone.
  if (args.leak) return;
  const createShaderModule = GPUDevice.prototype.createShaderModule;
  GPUDevice.prototype.createShaderModule = function (descriptor) {
    return createShaderModule.call(this, { ...descriptor, code: descriptor.code.replace("lightData.w==0.", "false") });
  };
}

/** An engine that has yet to be initialised. */
export function createEngine(canvas: OffscreenCanvas): WebGPUEngine {
  Logger.LogLevels = Logger.WarningLogLevel | Logger.ErrorLogLevel;
  adaptToDeno();
  const engine = new WebGPUEngine(canvas, {
    antialias: false,
    deviceDescriptor: { requiredFeatures: ["float32-filterable"] },
  });
  engine.prepareGlslangAndTintAsync = () => {
    throw new Error("Cannot compile a GLSL shader: its compiler would have to be downloaded. Use a WGSL material.");
  };
  return engine;
}

/** An empty scene with its camera. */
export function createStage(canvas: OffscreenCanvas, engine: WebGPUEngine): Stage {
  const scene = new Scene(engine), camera = new TargetCamera("camera", new Vector3(...EYE), scene);
  camera.setTarget(Vector3.Zero());
  Object.assign(camera, { fov: FOV * Math.PI / 180, minZ: 0.1, maxZ: 100 });
  Object.assign(scene.imageProcessingConfiguration, { toneMappingEnabled: true, toneMappingType: 1 }); // ACES.
  function render(): void {
    engine.beginFrame();
    scene.render();
    engine.endFrame();
  }
  return { canvas, engine, scene, camera, render };
}

/** An unlit material that shows a cube. */
export function reflective(scene: Scene, reflectionTexture: BaseTexture): StandardMaterial {
  const material = new StandardMaterial("reflective", scene);
  return Object.assign(material, { reflectionTexture, disableLighting: true, backFaceCulling: false });
}

/** Adds a box that shows a cube at infinite distance. */
export function addSkybox(scene: Scene, cube: BaseTexture): Mesh {
  Object.assign(cube, { gammaSpace: false, coordinatesMode: Constants.TEXTURE_SKYBOX_MODE });
  const box = CreateBox("sky", { size: 80 }, scene);
  return Object.assign(box, { material: reflective(scene, cube), infiniteDistance: true });
}
