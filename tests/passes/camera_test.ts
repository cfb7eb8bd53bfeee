import { assert, assertEquals, assertNotEquals, assertStrictEquals, assertThrows } from "@std/assert";
import { vec3 } from "gl-matrix";
import { Camera, type CameraOptions, GraphError } from "../../mod.ts";
import { assertClose } from "../shaders/render.ts";

function project(options: CameraOptions, point: [number, number, number], aspect = 1): number[] {
  return [...vec3.transformMat4([], point, new Camera(options).matrices(aspect).viewProjection)];
}
const AT_ORIGIN = { position: [0, 0, 0], target: [0, 0, -1] };

Deno.test("the default camera sees 45 degrees, from 1 to 1000, down -Z from (0, 0, 5)", () => {
  const tan = Math.tan(Math.PI / 8);
  assertClose(project({}, [2 * tan, tan, 4], 2), [1, 1, 0], 1e-5);
  assertClose(project({}, [0, -1000 * tan, -995]), [0, -1, 1], 1e-5);
});

Deno.test("looking straight up, down or along a given up keeps a right-handed view", () => {
  const view = { position: [0, 0, 0], fov: 90 };
  assertClose(project({ ...view, target: [0, -1, 0] }, [1, -2, -2]).slice(0, 2), [0.5, 1], 1e-6);
  assertClose(project({ ...view, target: [0, 1, 0] }, [1, 2, 2]).slice(0, 2), [0.5, 1], 1e-6);
  for (const up of [[0, 0, 1], [0, 0, 0]]) {
    assertClose(project({ ...view, target: [0, 0, -1], up }, [1, 2, -2]).slice(0, 2), [0.5, 1], 1e-6);
  }
});

Deno.test("depth runs from near to far: infinite, reversed and orthographic", () => {
  const depths = (options: CameraOptions) =>
    [2, 4, 10].map((d) => project({ ...AT_ORIGIN, near: 2, ...options }, [0, 0, -d])[2]);
  const cases = [[{ far: 10 }, [0, 0.625, 1]], [{ far: Infinity }, [0, 0.5, 0.8]], [{ far: 10, height: 1 }, [
    0,
    0.25,
    1,
  ]]] as const;
  for (const [options, expected] of cases) {
    assertClose(depths(options), expected, 1e-6);
    assertClose(depths({ ...options, reversedDepth: true }), expected.map((depth) => 1 - depth), 1e-6);
  }
});

Deno.test("an orthographic view has no perspective, and a mirrored one flips x alone", () => {
  for (const z of [-1, -900]) assertClose(project({ height: 4 }, [4, 1, z], 2).slice(0, 2), [1, 0.5], 1e-6);
  const [x, y, z] = project({ position: [1, 2, 3] }, [1, 0, 0]);
  assertClose(project({ position: [1, 2, 3], mirrored: true }, [1, 0, 0]), [-x, y, z], 1e-6);
});

Deno.test("a sky ray projects back to its pixel, wherever the camera is", () => {
  for (const mirrored of [false, true]) {
    const options = { position: [0, 0, 0], target: [1, 2, 3], mirrored };
    const { skyRays } = new Camera(options).matrices(1.5);
    const [x, y, z] = vec3.transformMat3([], [0.3, -0.7, 1], skyRays);
    assertClose(project(options, [x, y, z], 1.5).slice(0, 2), [0.3, -0.7], 1e-6);
    const far = new Camera({ position: [1e5, 0, 0], target: [1e5 + 1, 2, 3], mirrored });
    assertEquals(far.matrices(1.5).skyRays, skyRays);
  }
});

Deno.test("the revision changes with every field, in place or replaced, and only then", () => {
  const position = [0, 0, 5], exclude: object[] = [], camera = Object.assign(new Camera({ position }), { exclude });
  const fields = { target: [1, 0, 0], up: [1, 1, 0], fov: 50, near: 2, far: 9, height: 3 };
  const changes = Object.entries(fields).map(([name, value]) => (): unknown =>
    Object.assign(camera, { [name]: value })
  );
  for (const change of [() => position[0]++, () => exclude.push({}), ...changes]) {
    const { revision } = camera, matrices = camera.matrices(1);
    assertStrictEquals(camera.matrices(1), matrices);
    assertEquals(camera.revision, revision);
    change();
    assertNotEquals(camera.revision, revision);
    assert(camera.matrices(1) !== matrices);
  }
});

Deno.test("values that make no view are refused, also when set later", () => {
  const cases: [CameraOptions, string][] = [
    [{ position: [0, NaN, 0] }, "finite"],
    [{ target: [0, 0] }, "three finite"],
    [{ target: [0, 0, 5] }, "its target is its position"],
    [{ fov: 180 }, "fov is 180"],
    [{ near: 0 }, "near is 0"],
    [{ far: 0.5 }, "far is 0.5"],
    [{ height: 0 }, "height is 0"],
    [{ height: Infinity }, "height is Infinity"],
    [{ height: 1, far: Infinity }, "far is Infinity"],
  ];
  for (const [options, message] of cases) {
    const camera = new Camera();
    camera.matrices(1);
    assertThrows(() => Object.assign(camera, options).matrices(1), GraphError, message);
  }
  assertThrows(() => new Camera().matrices(0 / 0), GraphError, "aspect ratio is NaN");
});
