import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { Camera, type CameraOptions } from "@passgraph/core";
import { flyCamera, type Input, orbitCamera } from "@passgraph/core/window";

function input(fields: Partial<Input> = {}): Input {
  return { seconds: 0, delta: 0.1, held: new Set(), pressed: [], drag: [0, 0], wheel: 0, ...fields };
}

function assertNear(actual: ArrayLike<number>, expected: number[], tolerance = 1e-5): void {
  expected.forEach((value, i) => assertAlmostEquals(actual[i], value, tolerance, `${Array.from(actual)}`));
}

Deno.test("each key flies its own way, and two together fly no faster", () => {
  const ways = { w: [0, 0, -1], s: [0, 0, 1], a: [-1, 0, 0], d: [1, 0, 0], q: [0, -1, 0], e: [0, 1, 0] };
  const more = { "w d": [Math.SQRT1_2, 0, -Math.SQRT1_2], "w shift": [0, 0, -4], "w s": [0, 0, 0] };
  for (const [keys, [x, y, z]] of Object.entries({ ...ways, ...more })) {
    const camera = new Camera();
    flyCamera(camera, input({ held: new Set(keys.split(" ")) }), 10);
    assertNear(camera.position, [x, y, z + 5]);
    assertNear(camera.target, [x, y, z]);
  }
});

Deno.test("dragging looks towards the drag on screen, whichever way is up or right", () => {
  const cases: [CameraOptions, [number, number], number[]][] = [
    [{}, [0.5, 0], [5, 0, 5]],
    [{}, [0, 0.25], [0, -5 * Math.SQRT1_2, 5 - 5 * Math.SQRT1_2]],
    [{ mirrored: true }, [0.5, 0], [-5, 0, 5]],
    [{ mirrored: true }, [0, 0.25], [0, -5 * Math.SQRT1_2, 5 - 5 * Math.SQRT1_2]],
    [{ up: [1, 0, 0] }, [0.5, 0], [0, -5, 5]],
  ];
  for (const [options, drag, target] of cases) {
    const camera = new Camera(options);
    flyCamera(camera, input({ drag }));
    assertNear(camera.position, [0, 0, 5]);
    assertNear(camera.target, target);
  }
});

Deno.test("an orbit keeps its distance, stops short of the pole, and can leave it", () => {
  const camera = new Camera();
  for (let i = 0; i < 3; i++) orbitCamera(camera, input({ drag: [0, 0.4] }));
  assertNear(camera.position, [0, 5 * Math.cos(0.01), 5 * Math.sin(0.01)]);
  const above = new Camera({ position: [0, 5, 0] });
  orbitCamera(above, input({ drag: [0, -0.5] }));
  assertNear(above.position, [0, 0, 5]);
});

Deno.test("the wheel zooms between the near and far planes, or by an orthographic camera's height", () => {
  const camera = new Camera({ near: 1, far: 50 }), flat = new Camera({ height: 10 });
  orbitCamera(camera, input({ wheel: 100 }));
  assertNear(camera.position, [0, 0, 1]);
  orbitCamera(camera, input({ wheel: -100 }));
  assertNear(camera.position, [0, 0, 50]);
  orbitCamera(flat, input({ wheel: 1 }));
  assertNear([flat.height!, flat.position[2]], [9, 5]);
});

Deno.test("without input the camera does not change, so passes that depend on it rest", () => {
  const camera = new Camera({ position: [0.1, 0.2, 0.3], target: [0.7, 0.1, 0] }), { revision } = camera;
  flyCamera(camera, input());
  orbitCamera(camera, input());
  assertEquals(camera.revision, revision);
  flyCamera(camera, input({ pressed: ["w"] }));
  assert(camera.revision !== revision, "a tap shorter than a frame was lost");
});
