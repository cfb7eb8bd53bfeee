import * as pg from "../../mod.ts";
import { random } from "../scene/stage.ts";

/** At most this many objects, lights and colliders are in the world at once. */
const OBJECTS = 24, LIGHTS = 16, COLLIDERS = 6;

const glow = pg.shaderInfo({
  include: [pg.sceneVertex],
  bindings: { params: { uniform: { color: "vec3f" } } },
  source: `@fragment fn main(in: Surface) -> @location(0) vec4f { return vec4f(params.color, 1); }`,
});

/** A small mirror frame in which everything comes and goes. Meshes, maps and materials are new each time. */
export class World {
  readonly scene = new pg.Scene();
  readonly output: pg.Texture;
  readonly #next = random(11);
  readonly #lines = new pg.DebugLines();
  readonly #camera = new pg.Camera({ position: [0, 2, 8] });
  readonly #mirror = this.scene.add({ mesh: pg.sphereMesh(1, 8), material: pg.mirrorMaterial() });
  readonly #objects: pg.SceneObject[] = [];
  readonly #colliders: { remove(): void }[] = [];
  readonly #sky = { format: "rgba32float", width: 16, height: 8, data: new Float32Array(512).fill(0.7) } as const;
  readonly #environment = pg.skyLight({ source: this.#sky, size: 8 });
  readonly #frame = pg.texture("frame", { format: "rgba8unorm" });

  constructor() {
    this.output = this.#frame.next("lines");
    this.#lines.keep((draw) => draw.sphere({ radius: 1.1 }), { follow: this.#mirror });
  }

  /** A list of new passes and targets, with or without MSAA and an environment. */
  passes({ samples = 1 as 1 | 4, lit = true } = {}): pg.Pass[] {
    const { scene } = this, camera = this.#camera, sky = this.#sky, environment = lit ? this.#environment : undefined;
    const probe = pg.texture("probe", { format: "rgba16float", dimension: "cube", size: 8, mips: "all" });
    const color = pg.texture("color", { format: "rgba16float", samples });
    const depth = pg.texture("depth", { format: "depth32float", samples });
    return [
      this.#environment,
      pg.cubeCapture({
        target: probe,
        exclude: [this.#mirror],
        passes: ({ target, depth, camera }) => [
          pg.scenePass({ target, depth, camera, scene, environment }),
          pg.skybox({ target: target.next(), depth, camera, sky }),
        ],
      }),
      pg.generateMips(probe),
      pg.scenePass({ target: color, depth, camera, scene, probe, environment }),
      pg.skybox({ name: "sky", target: color.next(), depth, camera, sky }),
      pg.toneMap({ source: color.next(), target: this.#frame }),
      pg.debugLines({ name: "lines", target: this.output, camera, lines: this.#lines }),
    ];
  }

  #point(): [number, number, number] {
    return [6 * this.#next() - 3, 4 * this.#next() - 2, 6 * this.#next() - 3];
  }

  #below(count: number): number {
    return Math.floor(this.#next() * count);
  }

  #material(): pg.Material {
    const color = [this.#next(), this.#next(), this.#next(), 0.6] as const, side = 2 + this.#below(30);
    const map = { format: "rgba8unorm", width: side, height: 8, data: new Uint8Array(32 * side).fill(200) } as const;
    const maps = { colorMap: map, normalMap: map, emissiveMap: map, metallicRoughnessMap: map, occlusionMap: map };
    return [
      () => pg.unlitMaterial({ color, colorMap: map, alphaMode: "mask" }),
      () => pg.litMaterial({ color }),
      () => pg.litMaterial({ color, colorMap: map, normalMap: map }),
      () => pg.mirrorMaterial({ color }),
      () => pg.pbrMaterial({ color, emissive: [0.1, 0, 0], ...maps }),
      () => pg.pbrMaterial({ color, alphaMode: "blend", doubleSided: true }),
      () => pg.customMaterial(glow, { params: { color: [color[0], color[1], color[2]] } }),
    ][this.#below(7)]() as pg.Material;
  }

  /** Makes one frame's changes. */
  step(frame: number): void {
    const { scene } = this, objects = this.#objects, lines = this.#lines;
    if (frame % 2 === 0) {
      if (objects.length === OBJECTS) objects.splice(this.#below(OBJECTS), 1)[0].remove();
      const mesh = frame % 4 ? pg.boxMesh(0.3 + this.#next()) : pg.sphereMesh(0.5, 4 + this.#below(4));
      objects.push(scene.add({ mesh, material: this.#material(), position: this.#point() }));
    }
    const object = objects[this.#below(objects.length)].setPosition(...this.#point());
    if (frame % 5 === 0) object.visible = !object.visible;
    if (frame % 7 === 0) object.material = this.#material();
    if (frame % 3 === 0) {
      const position = this.#point(), direction = position.map((x) => -x);
      const kind = scene.lights.length ? (["point", "spot", "directional"] as const)[this.#below(3)] : "directional";
      if (scene.lights.push({ kind, position, direction, intensity: 0.3 }) > LIGHTS) scene.lights = [];
    }
    if (frame % 4 === 0) {
      this.#colliders.push(lines.keep((draw) => draw.box({ size: 1.2 }), { follow: object }));
      if (this.#colliders.length > COLLIDERS) this.#colliders.shift()!.remove();
    }
    for (let i = this.#below(8); i > 0; i--) lines.line(this.#point(), this.#point());
  }

  /** Takes out all that `step` has put in. */
  clear(): void {
    for (const thing of [...this.#objects.splice(0), ...this.#colliders.splice(0)]) thing.remove();
    this.scene.lights = [];
  }
}
