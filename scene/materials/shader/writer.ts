import type { Binding } from "../../../shaders/bindings.ts";
import { reachableBeforeDiscard, reachableFrom } from "../../../shaders/wgsl_syntax.ts";
import { SURFACE_MEMBERS } from "../scene_data.wgsl.ts";
import { type Module, Namespace } from "./namespace.ts";
import type { BindingUse, Need, ShaderRequest } from "./request.ts";

/**
 * The inputs and outputs of the generated entry points. Only what the fragment stage asks for is passed on to it, and
 * small things share a location: WebGPU has 16, and counts `front_facing` among them.
 */
export class StageInterface {
  readonly #samples: number;
  readonly #hasLighting: boolean;
  readonly #varyings = new Map<string, { declaration: string; value: string }>();
  readonly #words: string[] = [];
  readonly #builtins = { vertex: new Map<string, string>(), fragment: new Map<string, string>() };
  /** The members of the struct `Fragment`, by name. */
  readonly results = new Map<string, string>();

  constructor({ samples, lighting }: ShaderRequest) {
    this.#samples = samples;
    this.#hasLighting = !!lighting;
  }

  /** Passes on a value of the vertex stage, and gives its name in the fragment stage. */
  varying(name: string, type: string, value: string, interpolation = ""): string {
    this.#varyings.set(name, { declaration: `${interpolation} ${name}: ${type}`, value });
    return `in.${name}`;
  }

  flat(name: string, type: string, value: string): string {
    return this.varying(name, type, value, "@interpolate(flat)");
  }

  /** Passes on a `u32` that is the same all over a triangle. There is room for four. */
  word(value: string): string {
    if (!this.#words.includes(value)) this.#words.push(value);
    const four = [0, 1, 2, 3].map((i) => this.#words[i] ?? "0");
    return `${this.flat("words", "vec4u", `vec4u(${four.join(", ")})`)}[${this.#words.indexOf(value)}]`;
  }

  /** With MSAA, a pixel's centre may lie outside its triangle. This one is never taken from out there. */
  centroid(name: string, type: string, value: string): string {
    if (this.#samples === 1) return this.varying(name, type, value);
    // lavapipe divides a centroid's value by the w of the pixel's centre. That scales a 1 alike, so this undoes it. The
    // 1 shares the normal's location.
    const interpolation = "@interpolate(perspective, centroid)";
    const normal = this.varying("centroid_normal", "vec4f", "vec4f(s.normal, 1)", interpolation);
    const scaled = name === "normal" ? `${normal}.xyz` : this.varying(`centroid_${name}`, type, value, interpolation);
    return `(${scaled} / ${normal}.w)`;
  }

  /** The position less the view's origin. */
  get relative(): string {
    return this.varying("relative", "vec3f", "relative");
  }

  /** Statements that give the point `p` its triangle's normal. Under MSAA, they keep it from straying behind a wall. */
  get setFaceNormal(): string {
    const statement = `p.face_normal = face_normal_of(p, dpdx(${this.relative}), dpdy(${this.relative}));`;
    if (this.#samples === 1 || !this.#hasLighting) return statement;
    return `${statement} p.relative = ${this.centroid("relative", "vec3f", "relative")};`;
  }

  /** A statement that gives the point `p` its `normal_step`. Centroids would disturb the derivatives. */
  get setNormalStep(): string {
    const normal = this.surfaceMember(1);
    return `p.normal_step = normal_step_of(p, dpdx(${normal}), dpdy(${normal}));`;
  }

  /** Both UV sets, at the pixel's centre, as derivatives need. */
  get uvs(): string {
    return this.varying("uvs", "vec4f", "vec4f(s.uv, s.uv1)");
  }

  /** The member of `Surface` at a location. */
  surfaceMember(location: number): string {
    const { name, type } = SURFACE_MEMBERS[location];
    if (name === "world") return `(${this.relative} + view.origin)`;
    if (name === "material") return this.word("s.material");
    if (name === "uv") return `${this.uvs}.xy`;
    if (name === "uv1") return `${this.uvs}.zw`;
    return name === "normal" ? this.varying(name, type, `s.${name}`) : this.centroid(name, type, `s.${name}`);
  }

  /** A whole `Surface`. */
  get surface(): string {
    return `Surface(in.position, ${SURFACE_MEMBERS.map((_, location) => this.surfaceMember(location)).join(", ")})`;
  }

  /** Takes a built-in input, and gives its name. */
  builtin(stage: "vertex" | "fragment", name: string, type: string): string {
    if (name === "position") return "in.position";
    this.#builtins[stage].set(name, type);
    return `builtin_${name}`;
  }

  /** The parameters that follow an entry point's first. */
  parameters(stage: "vertex" | "fragment"): string {
    return [...this.#builtins[stage]].map(([name, type]) => `, @builtin(${name}) builtin_${name}: ${type}`).join("");
  }

  /** The struct `Varyings`. */
  get declaration(): string {
    const members = [...this.#varyings.values()].map(({ declaration }, i) => `  @location(${i}) ${declaration},\n`);
    return `struct Varyings {\n  @builtin(position) @invariant position: vec4f,\n${members.join("")}}`;
  }

  /** What the vertex stage returns. */
  get value(): string {
    return `Varyings(${["position", ...this.#varyings.values().map(({ value }) => value)].join(", ")})`;
  }
}

/** Whether a shader can write to a binding. */
function isWritable(binding: Binding): boolean {
  return "storageTexture" in binding || ("access" in binding && binding.access === "read_write");
}

interface Registered {
  readonly module: Module;
  readonly owner: BindingUse["owner"];
  readonly lastFrame: boolean;
  /** Comes before each binding's name, to make that of its value. */
  readonly prefix: string;
  readonly needs: Map<string, Need>;
}

/** Gathers the parts of one shader while it is written. */
export class ShaderWriter {
  readonly request: ShaderRequest;
  readonly names = new Namespace();
  readonly io: StageInterface;
  /** Whether anything may leave `coverage` below 1. */
  hasHoles = false;
  /** Whether it may lie between 0 and 1. */
  hasPartialCoverage = false;
  readonly #modules = new Map<Module, Registered>();

  constructor(request: ShaderRequest) {
    this.request = request;
    this.io = new StageInterface(request);
  }

  /** Says whose values a module's bindings take. */
  register(module: Module, owner: BindingUse["owner"], { lastFrame = false, prefix = "" } = {}): Module {
    this.#modules.set(module, { module, owner, lastFrame, prefix, needs: new Map() });
    return module;
  }

  /** Notes that the shader calls a function of a module, or uses a binding, and gives its name. */
  use(module: Module, name: string, need: Need = "required"): string {
    const { needs } = this.#modules.get(module)!;
    for (const reached of reachableFrom([name], module.declarations)) {
      if (needs.get(reached) !== "required") needs.set(reached, need);
    }
    return module.nameOf(name);
  }

  /** The same for a function that is called only for its discards and its stores. What it uses after those is not read. */
  useForHoles(module: Module, name: string): string {
    if (module.live || this.request.writesStorage) return this.use(module, name, "optional");
    for (const used of reachableBeforeDiscard(name, module.declarations)) this.use(module, used, "optional");
    return module.nameOf(name);
  }

  /** Whether a function can give back a `Point` with another alpha than that which it was given. */
  mayChangeAlpha({ live, declarations }: Module, name: string): boolean {
    const reached = reachableFrom([name], declarations);
    const setsAlpha = /\balpha\b|\b(Point|point_at)\s*\(|:\s*Point\s*;|\balias\b|<\s*Point\b/;
    return live || declarations.some(({ name, text }) => reached.has(name) && setsAlpha.test(text));
  }

  /** A copy of a module whose function `name` sees the last frame's uniforms; or the module itself, if it sees none. */
  lastFrameCopy(module: Module, name: string, alwaysRename?: readonly string[]): Module {
    const reached = reachableFrom([name], module.declarations);
    const ownBindings = Object.keys(module.bindings).filter((name) =>
      reached.has(name) && "uniform" in module.bindings[name]
    );
    if (!ownBindings.length) return module;
    const copy = this.names.add(module.root, { copyOf: module, ownBindings, alwaysRename });
    return this.register(copy, this.#modules.get(module)!.owner, { lastFrame: true });
  }

  /** The bindings of all the modules. */
  get bindings(): BindingUse[] {
    return [...this.#modules.values()].flatMap(({ module, owner, lastFrame, prefix, needs }) =>
      Object.entries(module.bindings).map(([name, binding]) => {
        let need = needs.get(name) ?? (module.live ? "optional" : "unused");
        if (need === "required" && isWritable(binding)) need = "optional";
        return { name: module.nameOf(name), valueName: prefix + name, owner, binding, need, lastFrame };
      })
    );
  }

  /** Whether a function of a module has to run even if its result is not wanted: for its holes, or for what it stores. */
  hasEffects(module: Module, name: string): boolean {
    const reached = reachableFrom([name], module.declarations);
    const stores = Object.entries(module.bindings).some(([name, binding]) => reached.has(name) && isWritable(binding));
    return module.live || reached.has("discard") || (stores && this.request.writesStorage);
  }
}

/** What a pass wants a material's fragment code for. */
export interface Wanted {
  /** Its colours, in the pass's targets. */
  readonly color: boolean;
  /** The outputs that are written from its `Point`. With neither, it is run only for its holes. */
  readonly outputs: readonly string[];
}

/**
 * A material's part in a shader. Its WGSL goes into the entry points that `compose.ts` writes, and shares their variables:
 *
 * | Stage    | Variable                  | Holds                                                           |
 * | -------- | ------------------------- | --------------------------------------------------------------- |
 * | vertex   | `mesh`, `v`, `last_v`     | the `Vertex` as stored, as displaced, and as in the last frame  |
 * | vertex   | `base`, `s`               | its `Surface` before and after a vertex stage of the user's own |
 * | vertex   | `position`, `relative`    | where it is in clip space, and in the world less `view.origin`  |
 * | vertex   | `row`                     | the material's numbers                                          |
 * | fragment | `p`                       | the `Point`                                                     |
 * | fragment | `coverage`, `sample_mask` | the share of the pixel that is there, and which samples         |
 * | fragment | `out`                     | the results                                                     |
 */
export interface MaterialStages {
  /** Whether a lighting pass should light its `Point`. If not, its albedo is what it shows. */
  readonly takesLight: boolean;
  /** An expression for a `Vertex` after its `displace`, in this frame or the last. */
  displaced(vertex: string, when: "now" | "last"): string;
  /** Statements that run a vertex stage of its own on `v`, if it has one, and update `position`, `s` and `relative`. */
  ownVertexStage(options: { isFirst: boolean }): string | undefined;
  /** After those: an expression for how far that stage moved `last_v` in clip space, with the last frame's uniforms. */
  lastShift(): string;
  /** Statements that set the point `p`, lower `coverage` and fill `out`, as far as that is wanted. */
  fragment(wanted: Wanted): string;
}
