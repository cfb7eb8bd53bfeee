import { assert, assertEquals, assertStrictEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { assertClose, bytesImage } from "../scene/stage.ts";

/** Moves the root along X from `from` to `to` in two seconds. */
function slide(name: string, from: number, to: number): pg.Clip {
  return pg.clip({ name, tracks: [{ property: "position", times: [0, 2], values: [from, 0, 0, to, 0, 0] }] });
}

function valueAt(track: pg.Track, time: number): readonly number[] {
  const object = new pg.Scene().add();
  new pg.Animator(object).play(pg.clip({ duration: 9, tracks: [track] }), { time });
  return object[track.property as "position"];
}

Deno.test("step, linear and cubic keys follow their formulas, and the end keys hold", () => {
  const keys = { property: "position", times: [1, 3], values: [2, 0, 0, 6, 0, 0] };
  const times = [0, 1, 1.5, 3, 4];
  assertEquals(times.map((time) => valueAt({ ...keys, interpolation: "step" }, time)[0]), [2, 2, 2, 6, 6]);
  assertEquals(times.map((time) => valueAt(keys, time)[0]), [2, 2, 3, 6, 6]);
  // The values and slopes of t³, which a cubic reproduces.
  const values = [[99, 1, 3], [27, 27, 99]].flat().flatMap((x) => [x, 0, 0]);
  assertClose(times.map((time) => valueAt({ ...keys, values, interpolation: "cubic" }, time)[0]), [
    1,
    1,
    3.375,
    27,
    27,
  ]);
});

Deno.test("a rotation goes the short way round at an even pace, whatever the sign and length of its keys", () => {
  const about = (degrees: number) => [0, Math.sin(degrees * Math.PI / 360), 0, Math.cos(degrees * Math.PI / 360)];
  const values = [...about(0), ...about(160).map((x) => -3 * x)];
  assertClose(valueAt({ property: "rotation", times: [0, 1], values }, 0.25), about(40), 1e-12);
  const opposite = [0, 1, 0, 0, -1, 0].flatMap((w) => [0, 0, 0, w]);
  assertEquals(
    valueAt({ property: "rotation", times: [0, 1], values: opposite, interpolation: "cubic" }, 0.5),
    about(0),
  );
});

Deno.test("a clip loops, holds, seeks, pauses and runs backwards", () => {
  const object = new pg.Scene().add();
  const animator = new pg.Animator(object, [slide("a", 0, 2)]);
  const x = () => object.position[0];
  animator.play().advance(1.5).advance(1);
  assertEquals([x(), animator.time, animator.finished], [0.5, 0.5, false]);
  assertEquals([2, -0.5, 7].map((time) => animator.seek(time).time), [2, 1.5, 1]);
  animator.speed = 0;
  const { revision } = object;
  assertEquals([animator.advance(1).time, object.revision], [1, revision]);
  animator.speed = -2;
  animator.play("a", { loop: false, time: 2 }).advance(0.25);
  assertEquals([x(), animator.finished], [1.5, false]);
  assertEquals([animator.advance(5).finished, x()], [true, 0]);
});

Deno.test("a cross-fade blends, one that is interrupted makes no jump, and what no clip changes goes back to rest", () => {
  const object = new pg.Scene().add({ position: [100, 0, 0], scale: 2 });
  const grow = pg.clip({ name: "grow", tracks: [{ property: "scale", times: [0], values: [6, 6, 6] }] });
  const animator = new pg.Animator(object, [slide("a", 0, 2), slide("b", 10, 10), grow]);
  const shown = () => [object.position[0], object.scale[0]];
  animator.play("a").play("b", { fade: 2 }).advance(0.5);
  assertClose(shown(), [0.75 * 0.5 + 0.25 * 10, 2], 1e-12);
  animator.play("grow", { fade: 1 });
  assertClose(shown(), [0.75 * 0.5 + 0.25 * 10, 2], 1e-12);
  animator.advance(0.5);
  assertClose(shown(), [0.375 * 1 + 0.125 * 10 + 0.5 * 100, 4], 1e-12);
  animator.advance(3);
  assertEquals(shown(), [100, 6]);
  object.setPosition(5, 0, 0);
  animator.stop({ fade: 1 }).advance(0.75);
  assertEquals([...shown(), animator.clip], [5, 3, undefined]);
  assertEquals([animator.advance(1).finished, ...shown()], [true, 5, 2]);
});

Deno.test("tracks change visibility, weights, lights and cameras, and skip objects that have been removed", () => {
  const mesh = pg.deformableMesh({ positions: [0, 0, 0], topology: "point-list", targets: [{}, {}] });
  const light = { kind: "point", position: [0, 0, 0] } as const;
  const root = new pg.Scene().add({ children: [{ name: "a", mesh, light, camera: {} }, { name: "b" }] });
  const ramp = (target: string, property: string, values: number[]) => ({ target, property, times: [0, 1], values });
  const tracks = [
    ramp("a", "visible", [1, 0]),
    ramp("a", "morphWeights.1", [0, 4]),
    ramp("a", "light.color", [0, 0, 0, 4, 8, 0]),
    ramp("a", "camera.fov", [10, 50]),
    ramp("b", "scale", [1, 1, 1, 2, 2, 2]),
  ];
  const animator = new pg.Animator(root).play(pg.clip({ tracks }));
  root.find("b")!.remove();
  const a = root.find("a")!;
  const shown = () => [a.visible, a.morphWeights, a.light!.color, a.camera!.fov];
  animator.seek(0.75);
  assertEquals(shown(), [false, [0, 3], [3, 6, 0], 40]);
  animator.stop();
  assertEquals(shown(), [true, [0, 0], undefined, 45]);
});

Deno.test("a spline that overshoots gives no negative light, and a range of zero is a tiny one", () => {
  const lamp = new pg.Scene().add({ light: { kind: "point", position: [0, 0, 0] } });
  const tracks = [
    { property: "light.intensity", times: [0, 1], values: [0, 0, -8, 0, 0, 0], interpolation: "cubic" },
    { property: "light.range", times: [0], values: [0] },
  ] as const;
  const animator = new pg.Animator(lamp).play(pg.clip({ tracks }), { time: 0.5 });
  assertEquals([lamp.light!.intensity, Object(lamp.light).range], [0, 1e-6]);
  animator.stop();
  assertEquals(Object(lamp.light).range, undefined);
});

Deno.test("a copy that animates a material gets its own, and uploads no image again", () => {
  const image = bytesImage(1, 1, 2, 3, 4);
  const material = pg.unlitMaterial({ color: [1, 1, 1], colorMap: image });
  const scene = new pg.Scene();
  const [moving, still] = [0, 1].map(() => scene.add({ material, children: [{ material }] }));
  const revision = pg.imageRevision(image);
  const tracks = [
    { target: material, property: "color", times: [0, 1], values: [0, 0, 0, 1, 0, 0] },
    { target: material, property: "colorMap.offset", times: [0, 1], values: [0, 0, 4, 0] },
  ];
  const animator = new pg.Animator(moving).play(pg.clip({ duration: 5, tracks }), { time: 0.25 });
  assertEquals(moving.material.options, { color: [0.25, 0, 0], colorMap: { image, offset: [1, 0] } });
  assertStrictEquals(moving.children[0].material, moving.material);
  assertStrictEquals(still.material, material);
  assertEquals([material.options.color, pg.imageRevision(image)], [[1, 1, 1], revision]);
  animator.seek(2);
  const held = scene.revision;
  animator.advance(1);
  assertEquals(scene.revision, held);
});

Deno.test("a clip of another model goes by names, and one of this model does without the parts that are gone", () => {
  const [hip, hat] = [Symbol("hip"), Symbol("hat")];
  const lift = (target: symbol) => ({ target, property: "position", times: [0], values: [0, 1, 0] });
  const clip = pg.clip({ tracks: [lift(hip), lift(hat)] });
  const scene = new pg.Scene();
  const own = scene.add({ children: [{ key: hip }, { name: "hat" }] });
  const other = scene.add({ children: [{ name: "hip", key: Symbol("hip") }, { name: "hat" }] });
  for (const root of [own, other]) new pg.Animator(root).play(clip);
  assertEquals([...own.children, ...other.children].map(({ position }) => position[1]), [1, 0, 1, 1]);
});

Deno.test("what cannot be played is refused, with the right names", () => {
  const keys = { property: "position", times: [0, 1], values: [0, 0, 0, 1, 1, 1] };
  const wrongKeys: [Partial<pg.Track>, string][] = [
    [{ times: [1, 0] }, "key 1 is earlier than key 0"],
    [{ times: [0, NaN] }, "the time NaN"],
    [{ values: [0, 0, 0, 1] }, "4 numbers do not make 2 linear keys"],
    [{ interpolation: "cubic" }, "do not make 2 cubic keys"],
    [{ property: "rotation", values: [0, 0, 0, 1, 0, 0, 0, 0] }, "length 0"],
  ];
  for (const [track, why] of wrongKeys) {
    assertThrows(() => pg.clip({ tracks: [{ ...keys, ...track }] }), pg.GraphError, why);
  }

  const animator = new pg.Animator(new pg.Scene().add({ name: "box" }), [slide("walk", 0, 1), slide("", 0, 1)]).play();
  const wrongTargets: [Partial<pg.Track>, string][] = [
    [{ target: "arm" }, 'no object at or below "box" is named "arm"'],
    [{ property: "translation" }, "a track can change its position"],
    [{ property: "light.color" }, "it has no light"],
    [{ property: "morphWeights" }, "its mesh has 0 morph targets"],
    [{ target: pg.unlitMaterial(), property: "colorMap.offset" }, "it has no colorMap"],
  ];
  for (const [track, why] of wrongTargets) {
    assertThrows(() => animator.play(pg.clip({ tracks: [{ ...keys, ...track }] })), pg.GraphError, why);
  }
  assertThrows(() => animator.play("run"), pg.GraphError, 'Choose from "walk", 1.');
  assertThrows(() => animator.play(1, { fade: -1 }), pg.GraphError, "from 0");
  assertThrows(() => animator.advance(NaN), pg.GraphError, "finite");
  assert(animator.clip!.name === "walk");
});
