import { assert, assertEquals, assertThrows } from "@std/assert";
import { vec3 } from "gl-matrix";
import {
  boxMesh,
  drawMesh,
  GraphError,
  type Mesh,
  mesh,
  meshAttributes,
  planeMesh,
  RenderGraph,
  renderPass,
  Scene,
  shaderInfo,
  sphereMesh,
  texture,
  unlitMaterial,
} from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, picture, QUAD, shoot } from "./stage.ts";

function vertex({ vertices }: Mesh, i: number) {
  const part = (from: number, count: number) => [...vertices.subarray(18 * i + from, 18 * i + from + count)];
  return { position: part(0, 3), normal: part(3, 3), uv: part(6, 2), tangent: part(8, 4) };
}

Deno.test("every shape winds counter-clockwise, with tangents along u and bitangents up the map", () => {
  for (const shape of [boxMesh([1, 2, 3]), planeMesh(2, 3), sphereMesh(2, 24)]) {
    for (let i = 0; i < shape.indices.length; i += 3) {
      const [a, b, c] = [0, 1, 2].map((k) => vertex(shape, shape.indices[i + k]));
      const ab = vec3.subtract([], b.position, a.position), ac = vec3.subtract([], c.position, a.position);
      assert(vec3.dot(vec3.normalize([], vec3.cross([], ab, ac)), a.normal) > 0.95);
      const [u1, v1, u2, v2] = [b.uv[0] - a.uv[0], b.uv[1] - a.uv[1], c.uv[0] - a.uv[0], c.uv[1] - a.uv[1]];
      const along = (p: number, q: number) =>
        vec3.normalize([], [0, 1, 2].map((k) => (ab[k] * p + ac[k] * q) / (u1 * v2 - u2 * v1)));
      assert(vec3.dot(along(v2, -v1), a.tangent) > 0.9);
      assert(vec3.dot(along(-u2, u1), vec3.cross([], a.normal, a.tangent)) * a.tangent[3] < -0.9);
    }
  }
  assertEquals(boxMesh([1, 2, 3]).bounds, { min: [-0.5, -1, -1.5], max: [0.5, 1, 1.5] });
});

Deno.test("generated tangents follow mirrored UVs", () => {
  const flipped = mesh({ positions: [0, 0, 0, 1, 0, 0, 0, 1, 0], uvs: [1, 1, 0, 1, 1, 0] });
  assertClose(vertex(flipped, 0).normal, [0, 0, 1]);
  assertClose(vertex(flipped, 0).tangent, [-1, 0, 0, -1]);
});

Deno.test("a wrong mesh is refused with the cause", () => {
  const positions = [0, 0, 0, 1, 0, 0, 0, 1, 0];
  assertThrows(() => mesh({ positions: [0, 0] }), GraphError, "three numbers");
  assertThrows(() => mesh({ positions, uvs: [0, 0] }), GraphError, "6 numbers in uvs");
  assertThrows(() => mesh({ positions: positions.with(4, NaN) }), GraphError, "vertex 1 has NaN");
  assertThrows(() => mesh({ positions, indices: [0, 1] }), GraphError, "no whole");
  for (const index of [3, -1, 0.5, 65536]) {
    assertThrows(() => mesh({ positions, indices: [0, 1, index] }), GraphError, `index 2 is ${index}`);
  }
});

gpuTest("a mesh past 65,535 vertices draws its last triangle", async (device) => {
  const positions = new Float32Array(3 * 70_000);
  positions.set([-1, -1, 0, 1, -1, 0, 0, 1, 0], 3 * 69_997);
  const scene = new Scene();
  scene.add({ mesh: mesh({ positions, indices: [69_997, 69_998, 69_999] }), material: unlitMaterial() });
  scene.add({ mesh: mesh({ positions: [] }), material: unlitMaterial({ states: { rasterizer: "wireframe" } }) });
  assertClose((await shoot(device, scene)).at(16, 16), [1, 1, 1, 1]);
});

gpuTest("a wireframe is the mesh's edges and nothing else", async (device) => {
  const scene = new Scene(), pixel = 4 / 33;
  scene.add({ mesh: QUAD, material: unlitMaterial({ states: { rasterizer: "wireframe" } }), scale: 8 * pixel });
  const { at } = await shoot(device, scene);
  for (let y = 0; y < 33; y++) {
    for (let x = 0; x < 33; x++) {
      const [dx, dy] = [x - 16, 16 - y], ring = Math.max(Math.abs(dx), Math.abs(dy));
      if (Math.abs(dx) === 8 && Math.abs(dy) === 8) continue; // whether a line covers its end is the driver's choice
      assertEquals(at(x, y)[0], Number(ring === 8 || (ring < 8 && dx === dy)), `${x}, ${y}`);
    }
  }
});

gpuTest("meshes of lines and points draw as such, with their vertex colours", async (device) => {
  const scene = new Scene(), material = unlitMaterial();
  scene.add({
    material,
    mesh: mesh({ positions: [-1, 0, 0, 1, 0, 0], colors: [1, 0, 0, 1, 1, 0, 0, 1], topology: "line-list" }),
  });
  scene.add({ material, mesh: mesh({ positions: [0, 16 / 33, 0], topology: "point-list" }) });
  const { at } = await shoot(device, scene);
  assertClose([...at(18, 16), ...at(16, 12), ...at(16, 14)], [1, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0]);
});

gpuTest("drawMesh draws a mesh, or its edges, in a pass of one's own", async (device) => {
  for (const rasterizer of ["cull-back", "wireframe"] as const) {
    const target = texture("color", { format: "rgba16float" });
    const shader = shaderInfo({
      rasterizer,
      vertex: [meshAttributes],
      source: `@vertex fn v(in: Vertex) -> @builtin(position) vec4f { return vec4f(in.position * 16 / 33, 1); }
        @fragment fn f() -> @location(0) vec4f { return vec4f(1); }`,
    });
    const pass = renderPass("quad", {
      color: [target],
      run: (pass, _, context) => drawMesh(pass, context, { mesh: QUAD, shader, values: {} }),
    });
    using graph = new RenderGraph(device, { size: [33, 33], passes: [pass], outputs: [target] });
    graph.execute();
    const { at } = picture(await graph.read(target));
    assertEquals([at(16, 16)[0], at(19, 16)[0], at(28, 16)[0]], [1, Number(rasterizer === "cull-back"), 0]);
  }
});
