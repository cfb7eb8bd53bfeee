// What many small lights cost: a floor with 100 balls at 720p, under 10 lights and under 1,000, with `lightClusters`.
//   deno run -A lights.ts frames=5 rounds=3 [n=1000] [height=720]
// The camera moves, so every frame is drawn. Times are the CPU time of all threads, which on a software adapter is the
// adapter's work. The cases take turns, and the median round counts.
import * as C from "./peers/common.ts";
import * as pg from "../mod.ts";

const { frames = 5, rounds = 3, n = 1000, height = 720 } = C.args as Record<string, number>;
const device = await pg.requestDevice();
const floor = pg.planeMesh(40), ball = pg.sphereMesh(0.6, 24), material = pg.pbrMaterial({ roughness: 0.4 });

/** Evenly spread numbers from 0 to 1, in two dimensions. */
const scattered = (i: number) => [0.7548776662 * i % 1, 0.5698402910 * i % 1];

/** With 1,000 lights, two reach a point of the floor on average. */
function caseOf(count: number, { clustered = true, moving = false } = {}) {
  const lights = Array.from({ length: count }, (_, i) => (
    { kind: "point" as const, position: [0, 0.4, 0], color: [...scattered(7 * i), 0.5], intensity: 0.3, range: 1.1 }
  ));
  const place = (time: number) =>
    lights.forEach(({ position }, i) => {
      const [u, v] = scattered(i + 1);
      position[0] = 40 * u - 20 + 0.5 * Math.cos(time + i);
      position[2] = 40 * v - 20 + 0.5 * Math.sin(time + i);
    });
  place(0);
  const scene = new pg.Scene({ lights }), camera = new pg.Camera();
  scene.add({ mesh: floor, material });
  for (let i = 0; i < 100; i++) {
    scene.add({ mesh: ball, material, position: [4 * (i % 10) - 18, 0.6, 4 * Math.floor(i / 10) - 18] });
  }
  const target = pg.texture("color", { format: "rgba16float" }),
    depth = pg.texture("depth", { format: "depth32float" });
  const lighting = clustered ? [pg.lightClusters({ scene })] : [];
  const passes = [...lighting, pg.scenePass({ scene, camera, target, depth, lighting })];
  const graph = new pg.RenderGraph(device, { size: [Math.round(height * 16 / 9), height], passes, outputs: [target] });
  let time = 0;
  function frame() {
    time += 1 / 60;
    camera.position = [Math.sin(time), 18, 16];
    if (moving) place(time);
    graph.execute();
  }
  return { graph, frame };
}

const cases = {
  tenUnclustered: caseOf(10, { clustered: false }),
  ten: caseOf(10),
  many: caseOf(n),
  manyMoving: caseOf(n, { moving: true }),
};

async function millisecondsAFrame({ graph, frame }: typeof cases.ten): Promise<{ all: number; script: number }> {
  const before = process.cpuUsage(), threadBefore = C.threadMs();
  for (let i = 0; i < frames; i++) frame();
  const script = (C.threadMs() - threadBefore) / frames;
  await device.queue.onSubmittedWorkDone();
  const { user, system } = process.cpuUsage(before);
  await graph.settled();
  return { all: (user + system) / 1000 / frames, script };
}

const times = Object.fromEntries(Object.keys(cases).map((name) => [name, [] as { all: number; script: number }[]]));
for (let round = -1; round < rounds; round++) {
  for (const [name, each] of Object.entries(cases)) {
    const time = await millisecondsAFrame(each);
    if (round >= 0) times[name].push(time);
  }
}
for (const { graph } of Object.values(cases)) graph[Symbol.dispose]();

const median = (list: number[]) => C.round(list.toSorted((a, b) => a - b)[list.length >> 1]);
console.log(JSON.stringify({
  ...Object.fromEntries(Object.entries(times).map(([name, list]) => [`${name}Ms`, median(list.map(({ all }) => all))])),
  movingThreadMs: median(times.manyMoving.map(({ script }) => script)),
}));
