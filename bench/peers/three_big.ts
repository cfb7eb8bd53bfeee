// The big scenes on three.js: variant=batched is one BatchedMesh, and variant=bundle a BundleGroup of meshes.
//
//   deno run -A --config bench/deno.json bench/peers/three_big.ts own=mesh|texture|none n=10000 variant=batched
import * as THREE from "three/webgpu";
import { args, measure, readCanvas, report, savePng, SUN } from "./common.ts";
import { BIG_FAR, BIG_FOV, eyeAt, firstFrame, MAP_SIDE, placeOf, pyramid, stripes } from "./harness/big.ts";
import { createStage } from "./three/stage.ts";

function ownGeometry(): THREE.BufferGeometry {
  const { positions, uvs, indices } = pyramid(), geometry = new THREE.BufferGeometry().setIndex(indices);
  geometry.setAttribute("position", new THREE.Float32BufferAttribute(positions, 3));
  geometry.setAttribute("uv", new THREE.Float32BufferAttribute(uvs, 2));
  geometry.computeVertexNormals();
  return geometry;
}

function ownMaterial(): THREE.Material {
  const filters = { minFilter: THREE.LinearMipmapLinearFilter, magFilter: THREE.LinearFilter, generateMipmaps: true };
  const map = new THREE.DataTexture(stripes(), MAP_SIDE, MAP_SIDE);
  Object.assign(map, { ...filters, colorSpace: THREE.SRGBColorSpace, needsUpdate: true });
  return new THREE.MeshPhongMaterial({ map });
}

const geometry = ownGeometry(), material = new THREE.MeshPhongMaterial();

function batched(): THREE.Object3D {
  const shapes = args.own === "mesh" ? args.n : 1, matrix = new THREE.Matrix4();
  const batch = new THREE.BatchedMesh(args.n, 5 * shapes, 12 * shapes, material);
  const ids = Array.from({ length: shapes }, () => batch.addGeometry(ownGeometry()));
  for (let i = 0; i < args.n; i++) {
    batch.setMatrixAt(batch.addInstance(ids[i % shapes]), matrix.makeTranslation(...placeOf(i)));
  }
  batch.sortObjects = false;
  batch.perObjectFrustumCulled = args.n > Number(args.seen ?? 11_000);
  return batch;
}

function bundled(): THREE.Object3D {
  const group = new THREE.BundleGroup();
  for (let i = 0; i < args.n; i++) {
    const mesh = new THREE.Mesh(
      args.own === "mesh" ? ownGeometry() : geometry,
      args.own === "texture" ? ownMaterial() : material,
    );
    mesh.position.set(...placeOf(i));
    mesh.frustumCulled = false;
    group.add(mesh);
  }
  return group;
}

const { canvas, renderer, scene, camera, step } = await createStage();
renderer.toneMapping = THREE.NoToneMapping;
renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
const sun = new THREE.DirectionalLight(0xffffff, Math.PI);
sun.position.set(...SUN);
scene.add(sun, new THREE.AmbientLight(0xffffff, 0.1 * Math.PI), args.variant === "batched" ? batched() : bundled());
scene.updateMatrixWorld();
scene.matrixWorldAutoUpdate = false;
Object.assign(camera, { fov: BIG_FOV, far: BIG_FAR });
camera.rotation.set(0, 0, 0);
camera.updateProjectionMatrix();

let frameCount = 0;
await renderer.setAnimationLoop(() => {
  camera.position.set(...eyeAt(frameCount));
  renderer.render(scene, camera);
  frameCount++;
});
const first = await firstFrame(step);
const frames = await measure(step, () => {});
const colours = savePng(`three-big-${args.own}-${args.n}`, await readCanvas(canvas));
report("three", { ...first, ...frames, colours });
