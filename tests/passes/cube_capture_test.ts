import { assert, assertEquals, assertThrows } from "@std/assert";
import {
  Camera,
  compile,
  cubeCapture,
  type CubeCaptureOptions,
  fullscreenPass,
  GraphError,
  type Pass,
  RenderGraph,
  renderPass,
  shaderInfo,
  type Texture,
  texture,
} from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, reds, render } from "../shaders/render.ts";

const SIZE = 16, AXES = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
const cubeOf = (name = "probe") => texture(name, { format: "rgba16float", dimension: "cube", size: SIZE });

// Quads 0 to 5 face the origin from 2 away on each axis, with an F of light 8 + quad on 1. Quads 6 to 11 lie nearer and
// face away, so they must be culled. Quads 12 to 17 lie behind, and must fail the depth test.
const quads = shaderInfo({
  bindings: { params: { uniform: { viewProjection: "mat4x4f" } } },
  source: `
    struct Out { @builtin(position) position: vec4f, @location(0) at: vec2f, @location(1) @interpolate(flat) quad: u32 }
    @vertex fn vertex(@builtin(vertex_index) i: u32, @builtin(instance_index) quad: u32) -> Out {
      var ahead = vec3f();
      ahead[quad % 6 / 2] = 1 - 2 * f32(quad % 2);
      let up = select(vec3f(0, 1, 0), vec3f(1, 0, 0), ahead.y != 0);
      let at = vec2f(f32(i & 1), f32(i >> 1)) * 2 - 1;
      let side = cross(ahead, up) * select(1.0, -1.0, quad / 6 == 1);
      let point = (ahead + 0.75 * (side * at.x + up * at.y)) * vec3f(2, 1, 3)[quad / 6];
      return Out(params.viewProjection * vec4f(point, 1), at, quad);
    }
    @fragment fn fragment(in: Out) -> @location(0) vec4f {
      let cell = vec2u((in.at * vec2f(1, -1) + 1) * 3);
      let f = cell.x == 1 || (cell.y == 0 && cell.x > 0) || (cell.y == 2 && cell.x > 0 && cell.x < 4);
      return vec4f(select(select(1, f32(8 + in.quad), f), 99, in.quad > 5));
    }`,
  topology: "triangle-strip",
});

function drawQuads({ target, depth, camera }: { target: Texture; depth: Texture; camera: Camera }): Pass {
  return renderPass("quads", {
    color: [target],
    depth: { target: depth, clear: camera.reversedDepth ? 0 : 1 },
    dependsOn: () => [camera.revision],
    run(pass, _, context) {
      context.use(quads, { params: camera.matrices(1) }, camera);
      pass.draw(4, 18);
    },
  });
}

/** For each axis: the cube as seen that way, and the quads themselves from `position`. */
async function views(device: GPUDevice, options: Partial<CubeCaptureOptions>, position = [0, 0, 0]) {
  const probe = cubeOf(), { format } = probe;
  const [seen, direct] = ["seen", "direct"].map((name) => texture(name, { format, size: SIZE, layers: 6 }));
  const passes = AXES.flatMap((axis, layer) => {
    const camera = new Camera({ position, target: axis.map((x, i) => x + position[i]), fov: 90, near: 0.1 });
    const depth = texture(`depth ${layer}`, { format: "depth32float", size: SIZE });
    return [
      { ...drawQuads({ target: direct.layer(layer), depth, camera }), name: `direct ${layer}` },
      fullscreenPass(`look ${layer}`, {
        target: seen.layer(layer),
        bindings: {
          probe: { texture: "cube" },
          near: { sampler: "nearest" },
          params: { uniform: { skyRays: "mat3x3f" } },
        },
        values: { probe, params: camera.matrices(1) },
        source: `@fragment fn main(in: Pixel) -> @location(0) vec4f {
          return textureSample(probe, near, params.skyRays * vec3f(in.uv * vec2f(2, -2) + vec2f(-1, 1), 1));
        }`,
      }),
    ];
  });
  passes.push(cubeCapture({ target: probe, position, passes: (face) => [drawQuads(face)], ...options }));
  using graph = new RenderGraph(device, { size: [1, 1], passes, outputs: [seen, direct] });
  graph.execute();
  const images = await Promise.all([graph.read(seen), graph.read(direct)]);
  return AXES.map((_, layer) => images.map((image) => reds(image, { layer })));
}

const VARIANTS: Record<string, Partial<CubeCaptureOptions>> = {
  "by default": {},
  "with 4 samples": { samples: 4 },
  "with reversed depth and no far plane": { reversedDepth: true, far: Infinity },
  "with a stencil format": { depthFormat: "depth24plus-stencil8" },
  "spread over frames, with 4 samples": { facesPerFrame: 2, samples: 4 },
};
for (const [name, options] of Object.entries(VARIANTS)) {
  gpuTest(`P1, P3: one-sided F quads of light 8 and more match a direct view, ${name}`, async (device) => {
    (await views(device, options)).forEach(([seen, direct], face) => {
      assertEquals(new Set(direct), new Set([0, 1, 8 + face]));
      assertEquals(seen, direct, `face ${face}`);
    });
  });
}

gpuTest("P1: a capture away from the origin matches a direct view from there", async (device) => {
  for (const [seen, direct] of await views(device, {}, [0.2, -0.2, 0.2])) assertEquals(seen, direct);
});

gpuTest("4 samples soften edges", async (device) => {
  const faces = await views(device, { samples: 4 }, [0.2, -0.2, 0.2]);
  assert(faces.every(([seen]) => seen.some((red) => red > 0 && red < 1 || red % 1)));
});

gpuTest("a still capture is skipped, and follows a position that moves, in place or by function", async (device) => {
  const eye = [0, 0, 0], probe = cubeOf();
  const capture = (position: CubeCaptureOptions["position"]) => [
    cubeCapture({ target: probe, position, passes: (face) => [drawQuads(face)] }),
  ];
  for (const position of [eye, () => [...eye]]) {
    using graph = new RenderGraph(device, { size: [1, 1], passes: capture(position), outputs: [probe] });
    for (const [x, runs] of [[0, 6], [0, 0], [0.4, 6], [0.4, 0]]) {
      eye[0] = x;
      graph.execute();
      assertEquals(graph.lastFrame.filter(({ ran }) => ran).length, runs);
      assertEquals(reds(await graph.read(probe)), reds(await render(device, capture([x, 0, 0]), probe)));
    }
  }
});

gpuTest("the last version that a face's passes write becomes the face, with no copy", async (device) => {
  const probe = cubeOf(), mirror = {};
  const capture = cubeCapture({
    target: probe,
    exclude: [mirror],
    passes({ target, face, camera }) {
      assert(camera.exclude[0] === mirror);
      const source = "@fragment fn main() -> @location(0) vec4f { return vec4f(8); }";
      return [
        fullscreenPass("add", { target: target.next(), blend: "additive", source }),
        renderPass("base", { color: [{ target, clear: [face, 0, 0, 0] }], run() {} }),
      ];
    },
  });
  const plan = compile({ size: [1, 1], passes: [capture], outputs: [probe] });
  assertEquals([plan.order.length, plan.memory.allocated], [12, 6 * SIZE * SIZE * 8]);
  const image = await render(device, [capture], probe);
  assertClose(AXES.map((_, layer) => reds(image, { layer })[0]), [8, 9, 10, 11, 12, 13], 0);
});

Deno.test("a target that is no cube, and a bad facesPerFrame, are refused", () => {
  const flat = texture("flat", { format: "rgba16float", size: 4 }), passes = () => [];
  assertThrows(() => cubeCapture({ target: flat, passes }), GraphError, `dimension: "cube"`);
  for (const facesPerFrame of [0, 1.5, 7]) {
    assertThrows(() => cubeCapture({ target: cubeOf(), passes, facesPerFrame }), GraphError, "Use 1 to 6");
  }
});
