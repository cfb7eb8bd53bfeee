// What three.js makes of a GLB file's animations.
// deno-lint-ignore-file no-import-prefix
import * as THREE from "npm:three@0.187.0";
import { GLTFLoader } from "npm:three@0.187.0/addons/loaders/GLTFLoader.js";

/** Gives the file's mixer, and the corners of each of its meshes' triangles in the world. Images are not loaded. */
export async function threeModel(bytes) {
  const loader = new GLTFLoader().register(() => ({ name: "no images", loadTexture: () => Promise.resolve(null) }));
  const { scene, animations, parser } = await loader.parseAsync(bytes.slice().buffer, "");
  const mixer = new THREE.AnimationMixer(scene);
  return {
    /** Blends some clips, each given as its number, a time and a weight. */
    pose(...layers) {
      mixer.stopAllAction();
      for (const [clip, time, weight = 1] of layers) {
        mixer.clipAction(animations[clip]).play().setEffectiveWeight(weight).time = time;
      }
      mixer.update(0);
      scene.updateMatrixWorld(true);
    },
    /** By the names of their nodes in the file. */
    corners() {
      const found = new Map();
      scene.traverse((mesh) => {
        if (!mesh.isMesh) return;
        const { index, attributes } = mesh.geometry;
        const order = index?.array ?? Array(attributes.position.count).keys();
        const at = (i) => mesh.getVertexPosition(i, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld).toArray();
        found.set(parser.json.nodes[parser.associations.get(mesh).nodes].name ?? "", [...order].flatMap(at));
      });
      return found;
    },
  };
}
