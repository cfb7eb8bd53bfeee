import { assertEquals } from "@std/assert";
import { Recording } from "../../graph/replay/recording.ts";
import { gpuTest } from "../../testing/mod.ts";
import { callsTo, random } from "../scene/stage.ts";
import { flatCamera, SIDE, stage } from "./stage.ts";

const STYLES = [{}, { color: [1, 0, 0] }, { depthTest: true }, { width: 3 }, { width: 2, depthTest: true }];

gpuTest("lines that are replayed are those that a graph without optimisations draws", async (device) => {
  const next = random(7), pick = (list) => list[Math.floor(next() * list.length)];
  const points = (count) => Float32Array.from({ length: 6 * count }, () => (next() - 0.5) * SIDE);
  const camera = flatCamera();
  using it = stage(device, { camera, wall: true });
  using plain = stage(device, { camera, wall: true, optimize: false });
  const both = (draw) => [it, plain].map(({ lines }) => draw(lines));
  const pixelsOf = (picture) => picture.lit.map(([x, y]) => `${x} ${y} ${picture.at(x, y)}`);

  let styles = [STYLES[0]], most = 5, kept = [], replays = 0;
  const edits = [
    () => styles = STYLES.filter(() => next() < 0.3),
    () => most = pick([1, 5, 40, 200]),
    () => camera.position = [next() - 0.5, 0.5, 100],
    () => {
      const segments = points(3), style = pick(STYLES);
      kept.push(...both((lines) => lines.keep((draw) => draw.segments(segments, style))));
    },
    () => kept = kept.filter((shapes) => shapes.remove()),
    () => both((lines) => lines.line([0, 0, 0], [1000.001, 300, 0])),
  ];
  for (let frame = 0; frame < 240; frame++) {
    if (frame % 4 === 0) pick(edits)();
    for (const style of styles) {
      const segments = points(Math.ceil(next() * most));
      both((lines) => lines.segments(segments, style));
    }
    let shot;
    replays += callsTo(Recording.prototype, "replay", () => shot = it.shot()).length;
    assertEquals(pixelsOf(await shot), pixelsOf(await plain.shot()), `frame ${frame}`);
  }
  assertEquals(replays > 60, true, `${replays} replays`);
});
