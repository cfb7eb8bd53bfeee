// Running foxes on three.js, as its own examples make a crowd: a clone and a mixer for each.
//
//   deno run -A --config bench/deno.json bench/peers/three_foxes.ts n=200 [model=FILE.glb] [out=DIR]
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import * as THREE from "three/webgpu";
import { loadTexture } from "../../assets/mod.ts";
import { args, measure, readCanvas, report, savePng, SUN } from "./common.ts";
import { FOX, HERD, STEP, VIEW } from "./harness/foxes.ts";
import { createStage } from "./three/stage.ts";

/** Deno cannot copy a browser's image to the GPU, so the map is decoded here. */
function decodedMaps(parser: GLTFLoader["parser"]) {
  async function loadMap(index: number): Promise<THREE.Texture> {
    const { bufferView } = parser.json.images[parser.json.textures[index].source];
    const { data, width, height } = await loadTexture(
      new Uint8Array(await parser.getDependency("bufferView", bufferView)),
    );
    const filters = { minFilter: THREE.LinearMipmapLinearFilter, magFilter: THREE.LinearFilter, generateMipmaps: true };
    return Object.assign(new THREE.DataTexture(data, width, height), { ...filters, needsUpdate: true });
  }
  return { name: "decoded maps", loadTexture: loadMap };
}

const { canvas, renderer, scene, camera, step } = await createStage();
const model = await new GLTFLoader().register(decodedMaps).parseAsync(Deno.readFileSync(FOX).buffer, "");
const run = THREE.AnimationClip.findByName(model.animations, "Run");
const mixers = HERD.map(({ position, time }) => {
  const fox = clone(model.scene);
  fox.position.set(...position);
  scene.add(fox);
  const mixer = new THREE.AnimationMixer(fox);
  mixer.clipAction(run).play().time = time;
  return mixer;
});

const sun = new THREE.DirectionalLight(0xffffff, Math.PI);
sun.position.set(...SUN);
scene.add(sun, new THREE.AmbientLight(0xffffff, 0.2 * Math.PI));
Object.assign(camera, { fov: VIEW.fov, near: VIEW.near, far: VIEW.far });
camera.position.set(...VIEW.position);
camera.lookAt(0, 0, 0);
camera.updateProjectionMatrix();

await renderer.setAnimationLoop(() => {
  for (const mixer of mixers) mixer.update(STEP);
  renderer.render(scene, camera);
});
const frames = await measure(step, () => {});
report("three", { ...frames, colours: savePng(`three-foxes-${args.n}`, await readCanvas(canvas)) });
