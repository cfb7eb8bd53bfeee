import * as THREE from "three/webgpu";
import { args, countCalls, gpu, idle, readCanvas, savePng, skyEquirect, timed } from "../common.ts";
import { cubeTarget, type Stage } from "./stage.ts";

/** Workload 2: a panorama to a cube with mips (`op=cube`), or the GGX prefilter of that cube (`op=pmrem`). */
export async function environment({ canvas, renderer, scene, camera }: Stage): Promise<object> {
  const { size = 1024, op = "cube", reps = 3 } = args, width = size * 4, height = size * 2;
  const panorama = new THREE.DataTexture(skyEquirect(width, height), width, height, THREE.RGBAFormat, THREE.FloatType);
  Object.assign(panorama, {
    mapping: THREE.EquirectangularReflectionMapping,
    minFilter: THREE.LinearFilter,
    magFilter: THREE.LinearFilter,
    needsUpdate: true,
  });
  const upload = await timed(() => {
    renderer.initTexture(panorama);
    gpu.device.queue.submit([]);
  });
  panorama.minFilter = THREE.LinearMipmapLinearFilter; // The cube inherits this, and the panorama's type.

  let result = cubeTarget(size, { depthBuffer: false });
  let run = () => result.fromEquirectangularTexture(renderer, panorama);
  if (op === "pmrem") {
    const cube = run().texture, generator = new THREE.PMREMGenerator(renderer);
    await idle();
    result = null; // The first run allocates its target, and the others reuse it.
    run = () => result = generator.fromCubemap(cube, result);
  }
  const runs: object[] = [];
  let calls;
  for (let i = 0; i < reps; i++) calls = await countCalls(async () => runs.push(await timed(run)));

  const { format, mipLevelCount } = renderer.backend.get(result.texture).texture;
  scene.backgroundNode = THREE.TSL.cubeTexture(result.texture, THREE.TSL.positionWorldDirection, 4);
  renderer.render(scene, camera);
  return { upload, runs, format, mipLevelCount, calls, colours: savePng(`three-${op}`, await readCanvas(canvas)) };
}
