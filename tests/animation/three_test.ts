import { assert, assertEquals } from "@std/assert";
import { vec3 } from "gl-matrix";
import { loadModel } from "../../assets/mod.ts";
import { Animator, leastBounds, Scene, type SceneObject } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { random } from "../arithmetic.ts";
import { assertNear, Gltf } from "../assets/models.ts";
import { hasSamples, sample } from "../samples.ts";
import { deformer } from "./deformed.ts";
import { threeModel } from "./three_poses.js";

function meshObjects(object: SceneObject): SceneObject[] {
  return [...object.mesh ? [object] : [], ...object.children.flatMap(meshObjects)];
}

function rigidCorners(object: SceneObject): number[] {
  const { vertices, indices } = object.mesh!;
  const world = [...object.worldMatrix()];
  return [...indices].flatMap((i) => vec3.transformMat4([], vertices.subarray(18 * i), world) as number[]);
}

/** Holds every corner of a model to three.js's: at rest, at several times of each clip, and in a cross-fade. */
async function assertPosesAsThree(device: GPUDevice, file: Uint8Array): Promise<void> {
  const [model, three] = await Promise.all([loadModel(file), threeModel(file)]);
  const scene = new Scene();
  const root = scene.add(model);
  const animator = new Animator(root, model.clips);
  using graph = deformer(device, scene);
  const tolerance = 2e-5 * vec3.distance(model.bounds.min, model.bounds.max);
  const seen = new Set<string>();

  async function compare(note: string): Promise<void> {
    const expected: Map<string, number[]> = three.corners();
    const { min, max } = scene.bounds!;
    const least = leastBounds(root)!;
    for (let c = 0; c < 3; c++) {
      const along = [...expected.values()].flat().filter((_, i) => i % 3 === c);
      assertNear([least.min[c], least.max[c]], [Math.min(...along), Math.max(...along)], tolerance);
    }
    let all = "";
    for (const object of meshObjects(root)) {
      const isDeformed = object.skin || object.morphWeights.length;
      const corners = isDeformed ? await graph.corners(object) : rigidCorners(object);
      const wanted = expected.get(object.name)!;
      assertEquals(corners.length, wanted.length);
      const error = Math.max(...corners.map((x, i) => Math.abs(x - wanted[i])));
      assert(error <= tolerance, `${note}: "${object.name}" is ${error} from three.js's`);
      assert(corners.every((x, i) => x >= min[i % 3] - tolerance && x <= max[i % 3] + tolerance), `${note}: bounds`);
      all += corners.join();
    }
    seen.add(all);
  }

  three.pose();
  await compare("at rest");
  for (const index of model.clips.keys()) {
    for (const share of [0.13, 0.5, 0.87]) {
      const time = share * model.clips[index].duration;
      animator.play(index, { time });
      three.pose([index, time]);
      await compare(`clip ${index} at ${time}`);
    }
  }
  assert(seen.size > 3);
  if (model.clips.length < 2) return;
  animator.play(0, { time: 0.2 }).play(1, { fade: 0.4 }).advance(0.1);
  three.pose([0, 0.3, 0.75], [1, 0.1, 0.25]);
  await compare("in a cross-fade");
}

/** three.js warns of positions without one. */
const SPAN = { min: [-1, -1, -1], max: [1, 1, 1] };

/** A random skinned and morphed mesh under a transform that must be ignored, with a clip for each interpolation. */
function randomCharacter(): Uint8Array {
  const next = random(3);
  const numbers = (count: number, by = 1) => Array.from({ length: count }, () => by * (2 * next() - 1));
  const rotation = () => {
    const q = numbers(4);
    return q.map((x) => x / Math.hypot(...q));
  };
  const scale = () => numbers(3, 0.4).map((x) => 1 + x);
  const pose = () => ({ translation: numbers(3), rotation: rotation(), scale: scale() });
  const g = new Gltf();
  const weights = Array.from({ length: 12 }, () => {
    const three = numbers(3, 80).map((x) => Math.round(Math.abs(x)));
    return [...three, 255 - three[0] - three[1] - three[2]];
  });
  const primitive = {
    attributes: {
      POSITION: g.accessor(3, numbers(36), SPAN),
      JOINTS_0: g.accessor(4, Uint8Array.from({ length: 48 }, () => Math.floor(3 * next()))),
      WEIGHTS_0: g.accessor(4, Uint8Array.from(weights.flat()), { normalized: true }),
    },
    targets: [0, 1].map(() => ({ POSITION: g.accessor(3, numbers(36, 0.5), SPAN) })),
  };
  const input = g.accessor(1, [0.1, 0.5, 0.6, 1.5]);
  const animations = ["STEP", "LINEAR", "CUBICSPLINE"].map((interpolation) => {
    const keys = (make: () => number[]) =>
      [0, 1, 2, 3].flatMap(() => {
        const value = make();
        return interpolation === "CUBICSPLINE" ? [...numbers(value.length), ...value, ...numbers(value.length)] : value;
      });
    const targets: [number, string, number][] = [
      [1, "translation", g.accessor(3, keys(() => numbers(3)))],
      [2, "rotation", g.accessor(4, keys(rotation))],
      [3, "scale", g.accessor(3, keys(scale))],
      [0, "weights", g.accessor(1, keys(() => numbers(2)))],
    ];
    const channels = targets.slice(interpolation === "STEP" ? 1 : 0);
    return {
      samplers: channels.map(([, , output]) => ({ input, output, interpolation })),
      channels: channels.map(([node, path], sampler) => ({ sampler, target: { node, path } })),
    };
  });
  const binds = [0, 1, 2].flatMap(() => [0, 1, 2, 3].flatMap((column) => [...numbers(3), Number(column === 3)]));
  return g.glb(primitive, {
    scenes: [{ nodes: [0, 1] }],
    nodes: [
      { name: "body", mesh: 0, skin: 0, ...pose() },
      { name: "hip", children: [2], ...pose() },
      { name: "knee", children: [3], ...pose() },
      { name: "foot", ...pose() },
    ],
    meshes: [{ primitives: [primitive], weights: [0.3, -0.2] }],
    skins: [{ joints: [3, 1, 2], inverseBindMatrices: g.accessor(16, binds) }],
    animations,
  });
}

gpuTest("a skinned and morphed mesh takes three.js's poses, with step, linear and cubic keys", async (device) => {
  await assertPosesAsThree(device, randomCharacter());
});

gpuTest("the animated samples take three.js's poses", async (device) => {
  for (const name of ["Fox", "AnimatedMorphCube", "InterpolationTest"]) {
    await assertPosesAsThree(device, Deno.readFileSync(sample(`gltf/${name}/glTF-Binary/${name}.glb`)));
  }
}, { ignore: !hasSamples });
