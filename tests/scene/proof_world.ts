// The scene proof's own record of a world, and how to build a scene and a frame from it.
import * as pg from "../../mod.ts";
import { cubeOf, QUAD } from "./stage.ts";

export interface Thing {
  name: string;
  /** Indices into the world's meshes and materials. */
  mesh?: number;
  material: number;
  position: number[];
  rotation: number[];
  scale: number[];
  visible: boolean;
  castsShadows?: boolean;
  receivesShadows?: boolean;
  parent?: Thing;
  /** Shows while it has the deformable mesh. Its joints may have been removed. */
  pose?: { joints: Thing[]; weight: number };
  light?: pg.Light;
}

/** Which of the world's meshes has two joints and a morph target. */
export const DEFORMABLE = 3;

/** A material's options. A map is the index of one of the world's images, or the monitor's feed. */
export type Recipe = Omit<pg.PbrOptions, "colorMap" | "normalMap" | "emissiveMap"> & {
  colorMap?: number | "feed";
  normalMap?: number;
  emissiveMap?: number | "feed";
  params?: { color: number[] };
};

/** What takes a new list of passes to change. */
export interface Layout {
  samples: 1 | 4;
  phases: "whole" | "by hand" | "scenePasses";
  prepass: boolean;
  outputs: boolean;
  secondView: boolean;
  spread: boolean;
  light?: "shadows" | "bounce";
  reversedDepth: boolean;
  reflections: boolean;
}

export interface World {
  things: Thing[];
  meshes: pg.DeformableMeshOptions[];
  images: pg.TextureData[];
  recipes: Recipe[];
  lights: pg.Light[];
  ambient: number[];
  camera: pg.CameraOptions;
  excluded: Thing[];
  selection?: Thing[];
  override?: pg.RenderStates | number;
  background?: pg.ClearColor;
  intensity: number;
  movedOnGpu: { objects: boolean; mesh: boolean };
  layout: Layout;
  off: Set<string>;
  size: [number, number];
}

const tinted = pg.shaderInfo({
  include: [pg.sceneVertex],
  bindings: { params: { uniform: { color: "vec4f" } } },
  source: `@fragment fn main(in: Surface) -> @location(0) vec4f { return vec4f(params.color.rgb, 1); }`,
});
const amount = { amount: { uniform: { x: "f32" } } } as const;
export const HOOKS = {
  displace: pg.shaderInfo({
    bindings: amount,
    source: "fn displace(v: Vertex) -> Vertex { var o = v; o.position.x += amount.x * v.position.y; return o; }",
  }),
  surface: pg.shaderInfo({
    bindings: amount,
    source: "fn surface(in: Surface, p: Point) -> Point { if (in.uv.x < amount.x / 2) { discard; } return p; }",
  }),
  shadow: pg.shaderInfo({ bindings: amount, source: "fn shadow(light: u32, p: Point) -> f32 { return amount.x; }" }),
};
const KINDS = [
  pg.unlitMaterial,
  pg.litMaterial,
  pg.pbrMaterial,
  pg.mirrorMaterial,
  (options: never) => pg.customMaterial(tinted, options),
] as ((options: object) => pg.Material)[];
export const takesLights = (material: number) => [1, 2].includes(material % KINDS.length);
export const isCustom = (material: number) => material % KINDS.length === 4;

const SKY = cubeOf(4, (direction) => direction.map(Math.abs));
const LIGHT = { specular: pg.dataTexture("specular", SKY), irradiance: pg.dataTexture("irradiance", SKY) };
const lift = (type: pg.DataType, statement: string) =>
  pg.shaderInfo({
    bindings: { rows: { storage: [type], access: "read_write" } },
    source: `@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) first: u32) {
      for (var i = first; i < arrayLength(&rows); i += 64) { ${statement} }
    }`,
  });
const LIFT_OBJECTS = lift("mat3x4f", "rows[i][1].w += 0.5;");
const LIFT_VERTICES = lift(pg.meshVertex, "rows[i].position[1] *= 1.5;");

function liftPass(name: string, shader: pg.ShaderInfo, rows: pg.Buffer): pg.Pass {
  return pg.computePass(name, {
    writes: { rows },
    dependsOn: () => [],
    run(pass, buffers, context) {
      context.use(shader, buffers as never);
      pass.dispatchWorkgroups(1);
    },
  });
}

/** The library's objects for a world. It shares no scene, mesh, image or material with another. */
export class Built {
  readonly feed = pg.texture("feed", { format: "rgba16float", size: 4 });
  readonly scene: pg.Scene;
  readonly meshes: pg.Mesh[];
  readonly images: pg.TextureData[];
  readonly materials: pg.Material[];
  readonly objects = new Map<Thing, pg.SceneObject>();
  readonly lines = new pg.DebugLines();
  readonly environment = { ...LIGHT, brdf: pg.texture("brdf", { format: "rgba16float", size: 4 }), intensity: 1 };
  readonly mirror: pg.SceneObject;
  camera!: pg.Camera;

  constructor(readonly world: World) {
    this.scene = new pg.Scene({ lights: structuredClone(world.lights), ambient: world.ambient });
    this.meshes = world.meshes.map((options, i) => i === DEFORMABLE ? pg.deformableMesh(options) : pg.mesh(options));
    this.images = structuredClone(world.images);
    this.materials = world.recipes.map((recipe, i) => KINDS[i % KINDS.length](this.optionsOf(recipe)));
    const polished = pg.pbrMaterial({ metallic: 1, roughness: 0.2 });
    this.mirror = this.scene.add({ name: "mirror", mesh: QUAD, material: polished, position: [3, 0, -3], scale: 4 });
    for (const thing of world.things) this.add({ ...thing, parent: undefined }, thing);
    for (const [{ parent }, object] of this.objects) object.parent = parent && this.objects.get(parent);
    for (const thing of world.things) this.pose(thing);
    this.environment.intensity = world.intensity;
    this.moveOnGpu();
  }

  optionsOf(recipe: Recipe) {
    const maps = (["colorMap", "normalMap", "emissiveMap"] as const).filter((name) => name in recipe);
    const imageOf = (map: Recipe["colorMap"]) =>
      map === "feed" ? this.feed : this.images[map!] && { image: this.images[map!], anisotropicTaps: map! % 2 ? 8 : 1 };
    return { ...recipe, ...Object.fromEntries(maps.map((name) => [name, imageOf(recipe[name])])) };
  }

  add(thing: Thing, key = thing): void {
    const object = this.scene.add({
      ...thing,
      mesh: this.meshes[thing.mesh!],
      material: this.materials[thing.material],
      parent: thing.parent && this.objects.get(thing.parent),
    });
    this.objects.set(key, object);
    if (thing.name.endsWith("0")) {
      this.lines.keep((draw) => draw.box({ size: 1 }, { depthTest: true }), { follow: object });
    }
  }

  pose(thing: Thing): void {
    if (!thing.pose) return;
    const object = this.objects.get(thing)!;
    const { mesh } = object;
    const gone = this.scene.add();
    const joints = thing.pose.joints.map((joint) => this.objects.get(joint) ?? gone);
    const inverseBindMatrices = Array.from({ length: 32 }, (_, i) => Number(i % 16 % 5 === 0));
    object.mesh = this.meshes[DEFORMABLE];
    object.skin = { joints, inverseBindMatrices };
    object.morphWeights = [thing.pose.weight];
    object.mesh = mesh;
    gone.remove();
  }

  objectsOf(things: Thing[]): pg.SceneObject[] {
    return things.flatMap((thing) => this.objects.get(thing) ?? []);
  }

  moveOnGpu(): void {
    const { objects, mesh } = this.world.movedOnGpu;
    this.scene.gpuTransforms = objects ? pg.sceneBuffers(this.scene).transforms.next() : undefined;
    for (const each of [this.meshes[0], this.meshes[DEFORMABLE]]) {
      each.gpuVertices = mesh ? pg.meshBuffer(each).next() : undefined;
    }
  }

  reflections() {
    const { scene, camera, environment, mirror: object } = this, lighting = [pg.lightClusters({ scene })];
    const probes = [{ position: [0, 0, 2], box: { min: [-2, -2, -2], max: [2, 2, 3] } }];
    lighting.push(pg.reflectionProbes({ scene, environment, lighting, probes, size: 4 }));
    lighting.push(pg.planarMirror({ scene, environment, lighting, camera, object }));
    return lighting;
  }

  /** The graph's options for the world's layout, and the options of the views, which may be changed in place. */
  frame() {
    const { world, scene, environment, lines } = this, { samples, reversedDepth, ...layout } = world.layout;
    const camera = this.camera = new pg.Camera({ ...world.camera, reversedDepth });
    camera.exclude = this.objectsOf(world.excluded);
    const flat = (name: string, format: GPUTextureFormat) => pg.texture(name, { format, samples });
    const probe = pg.texture("probe", { format: "rgba16float", dimension: "cube", size: 4 });
    let color = flat("color", "rgba16float"), depth = flat("depth", "depth32float");
    const outputs: Record<string, pg.Texture> = !layout.outputs ? {} : {
      albedo: flat("albedo", "rgba8unorm"),
      normal: flat("normal", "rgba16float"),
      // With all three hooks, its uniforms and those of the lighting would pass WebGPU's default limit.
      ...!layout.reflections && !layout.light && { velocity: flat("velocity", "rg16float") },
      ...samples === 1 && { id: flat("id", "r32uint") },
    };

    const passes: pg.Pass[] = [
      pg.brdfTable({ target: environment.brdf }),
      liftPass("lift objects", LIFT_OBJECTS, pg.sceneBuffers(scene).transforms.next()),
      liftPass("lift vertices", LIFT_VERTICES, pg.meshBuffer(this.meshes[0]).next()),
      liftPass("lift rest pose", LIFT_VERTICES, pg.meshBuffer(this.meshes[DEFORMABLE]).next()),
      pg.fullscreenPass("feed", {
        target: this.feed,
        bindings: amount,
        values: { amount: () => ({ x: world.intensity }) },
        dependsOn: () => [],
        source: "@fragment fn main(in: Pixel) -> @location(0) vec4f { return vec4f(in.uv, amount.x, 0.75); }",
      }),
      pg.cubeCapture({
        name: "probe",
        target: probe,
        facesPerFrame: layout.spread ? 3 : undefined,
        passes: (face) => [
          pg.scenePass({ ...face, scene, occlusionCulling: true }),
          pg.skybox({ ...face, target: face.target.next(), sky: SKY }),
        ],
      }),
    ];
    const occlusion = layout.prepass
      ? [pg.ambientOcclusion({ scene, camera, radius: layout.outputs ? 2 : undefined })]
      : [];
    passes.push(...occlusion);
    this.mirror.visible = layout.reflections;
    const reflections = layout.reflections && !layout.light ? this.reflections() : [];
    passes.push(...reflections);
    const light = layout.light ? [pg.shadowMaps({ scene, camera, size: 128, cascades: 2 })] : [];
    if (layout.light === "bounce") light.push(pg.bounceLight({ scene, environment, probes: 8, bounces: 1 }));
    passes.push(...light);
    // The uniforms of a second built-in material would also pass that limit.
    const overrides = this.materials.map((material, i) =>
      isCustom(i) || !(layout.reflections || layout.light) ? material : undefined
    );
    const views: { background?: World["background"] }[] = [];
    const view = (more: Partial<pg.ScenePassOptions & pg.ScenePassesOptions>) => {
      const options = {
        ...{ scene, camera, probe, environment, background: world.background, target: color, depth, ...more },
        lighting: [...light, ...occlusion, ...reflections],
        occlusionCulling: true,
        override: () => typeof world.override === "number" ? overrides[world.override] : world.override,
        objects: () => world.selection ? this.objectsOf(world.selection) : scene.children,
      };
      views.push(options);
      return options;
    };
    const sky = (target: pg.Texture, depth: pg.Texture) => pg.skybox({ name: "sky", target, depth, camera, sky: SKY });

    if (layout.prepass) {
      passes.push(pg.scenePass(view({ name: "prepass", target: undefined, only: "opaque" })));
      depth = depth.next();
    }
    if (layout.phases === "scenePasses") passes.push(pg.scenePasses(Object.assign(view({ outputs }), { sky: SKY })));
    if (layout.phases === "whole") {
      passes.push(pg.scenePass(view({ outputs })), sky(color.next(), depth));
      color = color.next();
    }
    if (layout.phases === "by hand") {
      passes.push(pg.scenePass(view({ outputs, only: "opaque" })), sky(color.next(), depth));
      color = color.next().next();
      depth = depth.next();
      passes.push(pg.scenePass(view({ only: "blended" })));
    }
    if (layout.secondView) {
      const inset = new pg.Camera({ position: [7, 2, 1], viewport: [0.5, 0, 0.5, 0.5], reversedDepth });
      color = color.next();
      const insetDepth = flat("inset depth", "depth32float");
      passes.push(
        pg.scenePasses(Object.assign(view({ name: "inset", camera: inset, depth: insetDepth }), { sky: SKY })),
      );
    }
    color = color.next();
    passes.push(pg.debugLines({ name: "lines", target: color, depth, camera, lines }));

    const names = new Set(passes.map(({ name }) => name));
    for (const name of world.off) if (!names.has(name)) world.off.delete(name);
    const read = { color, ...outputs };
    return { passes, outputs: Object.values(read), read, size: world.size, off: [...world.off], views, names };
  }
}
