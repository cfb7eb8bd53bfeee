import * as THREE from "three/webgpu";
import { EYE, FOV, H, now, W } from "../common.ts";

/** What every workload starts from. */
export interface Stage {
  canvas: OffscreenCanvas;
  renderer: THREE.WebGPURenderer;
  scene: THREE.Scene;
  camera: THREE.PerspectiveCamera;
  /** Runs the animation loop once. */
  step(): void;
}

/** Starts the renderer, with an empty scene. */
export async function createStage([width, height] = [W, H]): Promise<Stage> {
  // Deno has no requestAnimationFrame, and three.js advances its frame counter in that callback.
  let pending: (time: number) => void;
  Object.assign(globalThis, {
    requestAnimationFrame(callback: typeof pending) {
      pending = callback;
      return 1;
    },
    cancelAnimationFrame() {},
  });

  const canvas = new OffscreenCanvas(width, height), renderer = new THREE.WebGPURenderer({ canvas, antialias: false });
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  await renderer.init();
  const scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera(FOV, width / height, 0.1, 100);
  camera.position.set(...EYE);
  camera.lookAt(0, 0, 0);
  return { canvas, renderer, scene, camera, step: () => pending(now()) };
}

/** A half-float cube with mips. */
export function cubeTarget(size: number, options: object): THREE.CubeRenderTarget {
  return new THREE.CubeRenderTarget(size, {
    type: THREE.HalfFloatType,
    generateMipmaps: true,
    minFilter: THREE.LinearMipmapLinearFilter,
    ...options,
  });
}
