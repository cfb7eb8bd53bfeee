import { sourceOf, withoutComments } from "../../../shaders/assemble.ts";
import { piecesOf, type ShaderInfo } from "../../../shaders/shader_info.ts";
import {
  type Declaration,
  declarationsOf,
  type EntryPoint,
  entryPointOf,
  type Field,
  membersOf,
} from "../../../shaders/wgsl_syntax.ts";
import { sceneData, sceneVertex, SURFACE_MEMBERS } from "../scene_data.wgsl.ts";
import { coverageFunctions } from "./coverage.wgsl.ts";
import type { Module } from "./namespace.ts";
import type { MaterialStages, ShaderWriter, Wanted } from "./writer.ts";

/** The members of `Vertex`, by location. */
const ATTRIBUTES = /* @__PURE__ */ (() => sceneData.vertex!.flatMap(({ attributes }) => Object.keys(attributes)))();

/** A `customMaterial`'s entry points, and all that it declares or includes. */
export class CustomShader {
  readonly vertex: EntryPoint | undefined;
  readonly fragment: EntryPoint | undefined;
  readonly #declarations: Declaration[];

  constructor(shader: ShaderInfo) {
    const pieces = piecesOf(shader).filter((piece) => piece !== sceneVertex);
    // The user's own come first, as they may have a name that one of ours has too.
    this.#declarations = pieces.toReversed().flatMap((piece) => declarationsOf(withoutComments(sourceOf(piece))));
    this.vertex = entryPointOf("vertex", this.#declarations, shader.entryPoints?.vertex);
    this.fragment = entryPointOf("fragment", this.#declarations, shader.entryPoints?.fragment);
  }

  membersOf({ type }: Field): Field[] | undefined {
    return membersOf(type, this.#declarations);
  }

  /** What an entry point returns, each part with the WGSL that picks it from the variable `from`. */
  results(entry: EntryPoint | undefined, from: string): (Field & { readonly value: string })[] {
    if (!entry?.result) return [];
    const members = this.membersOf(entry.result);
    return members?.map((member) => ({ ...member, value: `${from}.${member.name}` })) ??
      [{ ...entry.result, value: from }];
  }
}

/** Writes WGSL that calls the entry points of a `customMaterial` as ordinary functions. */
export class CustomStages implements MaterialStages {
  readonly takesLight = false;
  readonly #writer: ShaderWriter;
  readonly #shader: CustomShader;
  readonly #module: Module;
  readonly #role: "own" | "override";
  readonly #toCoverage: boolean;
  readonly #entryNames: string[];
  /** The variable that holds what its own vertex stage returns. */
  readonly #vertexResult: string;

  constructor(writer: ShaderWriter, shader: ShaderInfo, role: "own" | "override", toCoverage: boolean) {
    this.#writer = writer;
    this.#shader = new CustomShader(shader);
    this.#entryNames = [this.#shader.vertex, this.#shader.fragment].flatMap((entry) => entry?.name ?? []);
    this.#module = writer.register(writer.names.add(shader, { alwaysRename: this.#entryNames }), role);
    this.#role = role;
    this.#vertexResult = `of_${role}`;
    this.#toCoverage = toCoverage;
  }

  displaced(vertex: string): string {
    return vertex;
  }

  /** The arguments for an entry point. `input` gives each built-in or location. */
  #arguments({ parameters }: EntryPoint, module: Module, input: (field: Field) => string): string {
    return parameters.map((parameter) => {
      const members = this.#shader.membersOf(parameter);
      return members ? `${module.nameOf(parameter.type)}(${members.map(input).join(", ")})` : input(parameter);
    }).join(", ");
  }

  #callVertexStage(module: Module, vertex: string): string {
    const entry = this.#shader.vertex!;
    const inputs = this.#arguments(entry, module, ({ type, builtin, location }) => {
      if (type === "Vertex") return vertex;
      return builtin ? this.#writer.io.builtin("vertex", builtin, type) : `${vertex}.${ATTRIBUTES[location!]}`;
    });
    return `${this.#writer.use(module, entry.name)}(${inputs})`;
  }

  #positionIn(result: string): string {
    const results = this.#shader.results(this.#shader.vertex, result);
    return results.find(({ builtin }) => builtin === "position")?.value ?? result;
  }

  get #givesSurface(): boolean {
    const result = this.#shader.vertex?.result;
    return !!result && this.#module.nameOf(result.type) === "Surface";
  }

  /** An override's stage adds what it moves a vertex by to what the object's own does. */
  ownVertexStage({ isFirst }: { isFirst: boolean }): string | undefined {
    if (!this.#shader.vertex) return undefined;
    const result = this.#vertexResult;
    const position = this.#positionIn(result);
    const shift = `(${position} - base.position)`;
    return [
      `let ${result} = ${this.#callVertexStage(this.#module, "v")};`,
      isFirst ? `position = ${position};` : `position += ${shift};`,
      this.#givesSurface ? `relative += ${result}.world - base.world;` : `relative += world_step(${shift});`,
      this.#givesSurface ? `s = ${result};` : "",
    ].join("\n  ");
  }

  lastShift(): string {
    const module = this.#writer.lastFrameCopy(this.#module, this.#shader.vertex!.name, this.#entryNames);
    return `(${this.#positionIn(this.#callVertexStage(module, "last_v"))} - surface_of(last_v).position)`;
  }

  #fragmentInput({ builtin, location, type, interpolation }: Field): string {
    const { io } = this.#writer;
    if (builtin) return io.builtin("fragment", builtin, type);
    const from = this.#vertexResult;
    const source = this.#shader.results(this.#shader.vertex, from).find((result) => result.location === location);
    // Two stages that each pass on a whole `Surface` would not fit the locations, so the object's own takes the pass's.
    const isShared = this.#role === "own" && this.#writer.request.overrideMaterial && this.#givesSurface;
    if (source && !isShared) {
      return io.varying(`${from}_${location}`, this.#module.nameOf(type), source.value, interpolation);
    }
    return SURFACE_MEMBERS[location!] ? io.surfaceMember(location!) : `${type}()`;
  }

  /** A surface that has the mesh's normal and nothing else. */
  #point(): string {
    const { io } = this.#writer;
    const side = `select(-1.0, 1.0, ${io.builtin("fragment", "front_facing", "bool")})`;
    return `p = point_at(${io.relative}, ${io.centroid("normal", "vec3f", "s.normal")} * ${side});`;
  }

  fragment({ color, outputs }: Wanted): string {
    const writer = this.#writer;
    const entry = this.#shader.fragment;
    const statements = outputs.some((name) => name !== "id" && name !== "velocity") ? [this.#point()] : [];
    if (outputs.includes("faceNormal")) statements.push(writer.io.setFaceNormal);
    if (!entry) return statements.join("");

    const results = this.#shader.results(entry, "result");
    const first = results.find(({ location, type }) => location === 0 && /^vec4(f|<f32>)$/.test(type));
    const isLookedAt = color || outputs.includes("albedo");
    const toCoverage = this.#toCoverage && writer.request.samples > 1 && first;
    const resultShapes = toCoverage || results.some(({ builtin }) => builtin);
    if (!isLookedAt && !resultShapes && !writer.hasEffects(this.#module, entry.name)) return statements.join("");

    const name = isLookedAt || resultShapes
      ? writer.use(this.#module, entry.name, isLookedAt ? "required" : "optional")
      : writer.useForHoles(this.#module, entry.name);
    const call = `${name}(${this.#arguments(entry, this.#module, (field) => this.#fragmentInput(field))});`;
    statements.push(results.length ? `let result = ${call}` : call);
    for (const { builtin, location, type, value } of results) {
      if (builtin === "sample_mask") statements.push(`sample_mask &= ${value};`);
      const isWritten = builtin ? true : color && location! < writer.request.targets;
      if (!isWritten) continue;
      const member = builtin ?? `color_${location}`;
      const attribute = builtin ? `@builtin(${builtin})` : `@location(${location})`;
      writer.io.results.set(member, `${attribute} ${member}: ${this.#module.nameOf(type)}`);
      statements.push(`out.${member} = ${value};`);
    }
    if (first && this.#role === (writer.request.overrideMaterial ? "override" : "own")) {
      statements.push(`p.albedo = ${first.value}.rgb;`, `p.alpha = ${first.value}.a;`);
    }
    if (toCoverage) {
      writer.names.include(coverageFunctions);
      writer.hasHoles = true;
      writer.hasPartialCoverage = true;
      statements.push(`coverage *= ${first.value}.a;`);
    }
    return statements.join("\n    ");
  }
}
