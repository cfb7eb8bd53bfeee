import * as THREE from "three/webgpu";
import { args, BOX, COLORS, lines, pose, RADIUS, runMirror, skyFaces, SUN } from "../common.ts";
import { cubeTarget, type Stage } from "./stage.ts";

function addSkyAndLights(scene: THREE.Scene): void {
  const faces = skyFaces(256).map((data) =>
    new THREE.DataTexture(data, 256, 256, THREE.RGBAFormat, THREE.HalfFloatType)
  );
  scene.background = Object.assign(new THREE.CubeTexture(faces), {
    type: THREE.HalfFloatType,
    generateMipmaps: false,
    minFilter: THREE.LinearFilter,
    needsUpdate: true,
  });
  const sun = new THREE.DirectionalLight(0xffffff, 3);
  sun.position.set(...SUN);
  scene.add(sun, new THREE.HemisphereLight(0xffffff, 0x333333, 1));
}

/** Adds a mesh for each box. Returns the function that moves them. */
function addSeparateBoxes(scene: THREE.Scene, geometry: THREE.BoxGeometry, materials: THREE.Material[]): () => void {
  const boxes = Array.from({ length: args.n }, (_, i) => new THREE.Mesh(geometry, materials[i % 8]));
  for (const box of boxes) scene.add(box);
  return () => {
    for (let i = 0, at = 0; i < args.n; i++, at += 4) {
      boxes[i].position.fromArray(pose, at);
      boxes[i].rotation.y = pose[at + 3];
    }
  };
}

/** Adds an instanced mesh for each material. Returns the function that moves the boxes. */
function addInstancedBoxes(scene: THREE.Scene, geometry: THREE.BoxGeometry, materials: THREE.Material[]): () => void {
  const batches = materials.map((material, i) =>
    new THREE.InstancedMesh(geometry, material, Math.ceil((args.n - i) / 8))
  );
  for (const batch of batches) {
    batch.frustumCulled = false;
    scene.add(batch);
  }
  const matrix = new THREE.Matrix4();
  return () => {
    for (let i = 0, at = 0; i < args.n; i++, at += 4) {
      matrix.makeRotationY(pose[at + 3]).setPosition(pose[at], pose[at + 1], pose[at + 2]);
      batches[i % 8].setMatrixAt(i >> 3, matrix);
    }
    for (const batch of batches) batch.instanceMatrix.needsUpdate = true;
  };
}

/** Workloads 1 and 3: the mirror frame. */
export async function mirror({ canvas, renderer, scene, camera, step }: Stage, importedMs: number): Promise<object> {
  addSkyAndLights(scene);
  const geometry = new THREE.BoxGeometry(BOX, BOX, BOX);
  const materials = COLORS.map((color) => new THREE.MeshPhongMaterial({ color: new THREE.Color(...color) }));
  const moveBoxes = (args.variant === "instanced" ? addInstancedBoxes : addSeparateBoxes)(scene, geometry, materials);

  // Unless this colour space matches the main pass, three.js creates 3 pipelines every frame. churn=1 shows it.
  const target = cubeTarget(256, args.churn ? {} : { colorSpace: THREE.LinearSRGBColorSpace });
  const probe = new THREE.CubeCamera(0.1, 100, target);
  const sphere = new THREE.Mesh(
    new THREE.SphereGeometry(RADIUS, 64, 32),
    new THREE.MeshBasicMaterial({ envMap: target.texture }),
  );
  const points = new THREE.BufferAttribute(lines, 3);
  const segments = new THREE.LineSegments(
    new THREE.BufferGeometry().setAttribute("position", points),
    new THREE.LineBasicMaterial({ color: 0x00ff00 }),
  );
  segments.frustumCulled = false;

  // Only the main view sees layer 1.
  sphere.layers.set(1);
  segments.layers.set(1);
  camera.layers.enable(1);
  scene.add(sphere, segments);

  scene.matrixWorldAutoUpdate = false; // Once a frame, not once a view.
  await renderer.setAnimationLoop(() => {
    moveBoxes();
    points.needsUpdate = true;
    scene.updateMatrixWorld();
    probe.update(renderer, scene);
    renderer.render(scene, camera);
  });
  return runMirror("three", canvas, step, importedMs);
}
