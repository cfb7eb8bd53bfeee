import * as THREE from "three/webgpu";
import { args, BOX, BOX_LIFT, BOX_SCALE, COLORS, idle, type LitCase, ORBIT_STEP, pose, runMirror } from "../common.ts";
import type { Stage } from "../three/stage.ts";

/** How many frames TRAA gets to converge. */
const FRAMES_TO_SETTLE = 48;

/** A Radiance file without runs. The library's own writer would add its import to the time of three.js. */
function encodeRadiance(floats: Float32Array, width: number, height: number): Uint8Array {
  const header = new TextEncoder().encode(`#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y ${height} +X ${width}\n`);
  const file = new Uint8Array(header.length + width * height * 4);
  file.set(header);
  for (let at = 0; at < width * height * 4; at += 4) {
    const color = [...floats.subarray(at, at + 3)];
    const exponent = Math.floor(Math.log2(Math.max(1e-30, ...color))) + 1;
    const mantissas = color.map((value) => Math.max(0, Math.min(255, Math.round(value * 2 ** (8 - exponent)))));
    file.set([...mantissas, exponent + 128], header.length + at);
  }
  return file;
}

/** Lets the picture settle, and saves its linear light. */
export async function savePicture(stage: Stage, pipeline: THREE.RenderPipeline, path: string): Promise<void> {
  const { canvas: { width, height }, renderer, step } = stage;
  const target = new THREE.RenderTarget(width, height, { type: THREE.FloatType });
  renderer.toneMapping = THREE.NoToneMapping;
  pipeline.outputColorTransform = false;
  await renderer.setAnimationLoop(() => {
    renderer.setRenderTarget(target);
    pipeline.render();
  });
  for (let i = 0; i < (args.variant === "plain" ? 2 : FRAMES_TO_SETTLE); i++) {
    step();
    await idle();
  }
  const floats = await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height);
  Deno.writeFileSync(path, encodeRadiance(floats, width, height));
}

/** Adds an instanced mesh for each material. Returns the function that moves the boxes. */
function addBoxes(scene: THREE.Scene): () => void {
  const side = BOX * BOX_SCALE;
  const geometry = new THREE.BoxGeometry(side, side, side);
  const batches = COLORS.map((color, i) => {
    const material = new THREE.MeshStandardMaterial({ color: new THREE.Color(...color), roughness: 0.5 });
    const batch = new THREE.InstancedMesh(geometry, material, Math.ceil((args.n - i) / 8));
    return Object.assign(batch, { frustumCulled: false, castShadow: true, receiveShadow: true });
  });
  scene.add(...batches);
  const matrix = new THREE.Matrix4();
  return () => {
    for (let i = 0, at = 0; i < args.n; i++, at += 4) {
      matrix.makeRotationY(pose[at + 3]);
      matrix.setPosition(pose[at] * BOX_SCALE, pose[at + 1] * BOX_SCALE + BOX_LIFT, pose[at + 2] * BOX_SCALE);
      batches[i % 8].setMatrixAt(i >> 3, matrix);
    }
    for (const batch of batches) batch.instanceMatrix.needsUpdate = true;
  };
}

/** Workloads 1 and 3: boxes move above the model, and the camera circles it. */
export async function timeFrames(
  { canvas, renderer, scene, camera, step }: Stage,
  { pipeline, view, importedMs }: { pipeline: THREE.RenderPipeline; view: LitCase; importedMs: number },
): Promise<object> {
  const moveBoxes = addBoxes(scene);
  await renderer.setAnimationLoop(() => {
    moveBoxes();
    camera.position.applyAxisAngle(THREE.Object3D.DEFAULT_UP, ORBIT_STEP);
    camera.lookAt(...view.lookAt);
    pipeline.render();
  });
  return runMirror("three-lit", canvas, step, importedMs);
}
