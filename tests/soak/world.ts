import * as pg from "../../mod.ts";
import { QUAD, random } from "../scene/stage.ts";

/** At most this many objects, lights and colliders are in the world at once. */
const OBJECTS = 24, LIGHTS = 16, COLLIDERS = 6;

const glow = pg.shaderInfo({
  include: [pg.sceneVertex],
  bindings: { params: { uniform: { color: "vec3f" } } },
  source: `@fragment fn main(in: Surface) -> @location(0) vec4f { return vec4f(params.color, 1); }`,
});

function morphingTriangle(): pg.Mesh {
  const positions = [0, 0, 0, 1, 0, 0, 0, 1, 0];
  return pg.deformableMesh({ positions, targets: [{ positions }] });
}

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

  /** Set if it has all the lighting, effects, glass and skins too. */
  readonly #isRich: boolean;
  readonly #pool: pg.SceneObject | undefined;

  constructor({ isRich }: { isRich: boolean }) {
    this.#isRich = isRich;
    if (isRich) {
      const mesh = pg.boxMesh(0.2), material = pg.pbrMaterial({ metallic: 1, roughness: 0.1 });
      this.#pool = this.scene.add({ mesh: QUAD, material, position: [0, 0, -4], scale: 4 });
      // Enough for occlusion culling, and for tables as textures.
      const crowd = this.scene.add({ position: [0, 0, -5] }), hidden = this.scene.add({ visible: false });
      for (let i = 0; i < 4200; i++) {
        this.scene.add({ mesh, material, parent: i < 40 ? crowd : hidden, position: this.#point() });
      }
    }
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
      ...this.#isRich && lit ? this.#richView({ color, depth, probe }) : [
        pg.scenePass({ target: color, depth, camera, scene, probe, environment }),
        pg.skybox({ name: "sky", target: color.next(), depth, camera, sky }),
        pg.toneMap({ source: color.next(), target: this.#frame }),
      ],
      pg.debugLines({ name: "lines", target: this.output, camera, lines: this.#lines }),
    ];
  }

  #richView({ color, depth, probe }: Record<string, pg.Texture>): pg.Pass[] {
    const { scene } = this, camera = this.#camera, environment = this.#environment, { samples } = depth.resource;
    const velocity = pg.texture("velocity", { format: "rg16float", samples: samples as 1 | 4 });
    const lighting = [
      pg.shadowMaps({ scene, camera, size: 64, cascades: 2 }),
      pg.bounceLight({ scene, environment, probes: 8, bounces: 1 }),
      pg.lightClusters({ scene }),
      pg.ambientOcclusion({ scene, camera }),
      pg.planarMirror({ scene, camera, environment, probe, object: this.#pool! }),
    ];
    const effects = [pg.taa({ camera, velocity, depth }), pg.bloom(), pg.autoExposure(), pg.toneMap(), pg.fxaa()];
    const view = { scene, camera, probe, environment, lighting, occlusionCulling: true };
    return [
      ...lighting,
      pg.scenePass({ ...view, target: color, depth, outputs: { velocity } }),
      pg.skybox({ name: "sky", target: color.next(), depth, camera, sky: this.#sky }),
      pg.post({ source: color.next(), target: this.#frame, effects }),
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
      () => pg.pbrMaterial({ color, transmission: 1, thickness: 0.3 }),
    ][this.#below(this.#isRich ? 8 : 7)]() as pg.Material;
  }

  /** Makes one frame's changes. */
  step(frame: number): void {
    const { scene } = this, objects = this.#objects, lines = this.#lines;
    if (frame % 2 === 0) {
      if (objects.length === OBJECTS) objects.splice(this.#below(OBJECTS), 1)[0].remove();
      let mesh = frame % 4 ? pg.boxMesh(0.3 + this.#next()) : pg.sphereMesh(0.5, 4 + this.#below(4));
      if (this.#isRich && frame % 10 === 0) mesh = morphingTriangle();
      objects.push(scene.add({ mesh, material: this.#material(), position: this.#point() }));
    }
    const object = objects[this.#below(objects.length)].setPosition(...this.#point());
    if (object.mesh!.targetNames.length) object.morphWeights = [this.#next()];
    if (frame % 5 === 0) object.visible = !object.visible;
    if (frame % 7 === 0) object.material = this.#material();
    if (frame % 3 === 0) {
      const position = this.#point(), direction = position.map((x) => -x);
      const kind = scene.lights.length ? (["point", "spot", "directional"] as const)[this.#below(3)] : "directional";
      const castsShadows = scene.lights.length < 3;
      if (scene.lights.push({ kind, position, direction, intensity: 0.3, castsShadows }) > LIGHTS) scene.lights = [];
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
