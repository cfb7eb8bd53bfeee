// What three.js shows of baked files, read by its own loaders.
// deno-lint-ignore-file no-import-prefix
import * as THREE from "npm:three@0.187.0/webgpu";
import { HDRCubeTextureLoader } from "npm:three@0.187.0/addons/loaders/HDRCubeTextureLoader.js";
import { HDRLoader } from "npm:three@0.187.0/addons/loaders/HDRLoader.js";

export function loadFaces(folderUrl) {
  return new HDRCubeTextureLoader().loadAsync(["px", "nx", "py", "ny", "pz", "nz"].map((n) => `${folderUrl}/${n}.hdr`));
}

export async function loadPanorama(url) {
  const panorama = await new HDRLoader().loadAsync(url);
  panorama.mapping = THREE.EquirectangularReflectionMapping;
  return panorama;
}

/** The irradiance at a normal, from the `radiance` of a file of harmonics. */
export function irradianceAt(radiance, normal) {
  const harmonics = new THREE.SphericalHarmonics3().fromArray(radiance.flat());
  return harmonics.getIrradianceAt(new THREE.Vector3(...normal), new THREE.Vector3()).toArray();
}

/** Gives the light that comes from a direction: in the background, and in a mirror ball that the sky lights. */
export async function skyViewer(device) {
  const renderer = new THREE.WebGPURenderer({ device, canvas: new OffscreenCanvas(1, 1) });
  await renderer.init();
  const target = new THREE.RenderTarget(1, 1, { type: THREE.HalfFloatType });
  const camera = new THREE.PerspectiveCamera(1);
  const material = new THREE.MeshStandardMaterial({ metalness: 1, roughness: 0 });
  const ball = new THREE.Mesh(new THREE.SphereGeometry(), material);
  async function look(scene, from, at) {
    camera.position.set(...from);
    camera.lookAt(...at);
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    const { buffer } = await renderer.readRenderTargetPixelsAsync(target, 0, 0, 1, 1);
    return [...new Float16Array(buffer, 0, 3)];
  }
  return {
    async see(sky, direction, rotation = 0) {
      const scene = new THREE.Scene().add(ball);
      scene.background = sky;
      scene.environment = sky;
      scene.backgroundRotation.y = rotation;
      scene.environmentRotation.y = rotation;
      const [near, far] = [3, 4].map((distance) => direction.map((c) => c * distance));
      return { background: await look(scene, near, far), reflection: await look(scene, far, near) };
    },
    [Symbol.dispose]: () => renderer.dispose(),
  };
}
