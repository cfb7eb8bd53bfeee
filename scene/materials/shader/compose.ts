/**
 * Writes the shader with which one pass draws one material.
 *
 * The vertex stage displaces a vertex and places it. The fragment stage has the material fill in a `Point`, and then does
 * with that what the pass wants: lights it, writes its attributes, or keeps only its holes. Under an override, the
 * object's own material still gives the vertices and the holes. Whatever is not wanted is not written, so a pass binds and
 * reads only what it uses.
 */

import { cached, idOf } from "../../../gpu/memo.ts";
import { sourceOf } from "../../../shaders/assemble.ts";
import { environmentLight, reflection } from "../../../shaders/lib/environment.wgsl.ts";
import { piecesOf, type ShaderInfo } from "../../../shaders/shader_info.ts";
import { forTarget } from "../material.ts";
import type { MaterialProgram } from "../program.ts";
import { sceneData, sceneMotion } from "../scene_data.wgsl.ts";
import { BuiltInStages } from "./built_in_stages.ts";
import { CustomShader, CustomStages } from "./custom_stages.ts";
import { opaqueDepth, pictureBehind } from "./glass.wgsl.ts";
import type { BindingUse, MaterialShader, Output, ShaderRequest } from "./request.ts";
import { tableBuffers, tableTexels } from "./tables.wgsl.ts";
import { type MaterialStages, ShaderWriter, type StageInterface } from "./writer.ts";

function stagesOf(writer: ShaderWriter, program: MaterialProgram, role: "own" | "override"): MaterialStages {
  const { overrideMaterial, states, ownAlphaToCoverage } = writer.request;
  const toCoverage = role === "own" && overrideMaterial ? ownAlphaToCoverage : !!states.alphaToCoverage;
  if ("shader" in program) return new CustomStages(writer, program.shader, role, toCoverage);
  return new BuiltInStages(writer, program, role, toCoverage);
}

/** The statements of the vertex stage. They leave `position`, `s`, `relative` and `row` for the varyings. */
function vertexStatements(writer: ShaderWriter, materials: readonly MaterialStages[]): string {
  const displaced = (vertex: string, when: "now" | "last") =>
    materials.reduce((inner, material) => material.displaced(inner, when), vertex);
  const statements = [
    `let v = ${displaced("mesh", "now")};`,
    "let transform = transform_of(v.object);",
    "let base_relative = relative_under(v, transform);",
    "let base = surface_under(v, transform, base_relative);",
    "var s = base;",
    "var relative = base_relative;",
    "var position = s.position;",
    "let row = material_of(s.material);",
  ];

  const movers: MaterialStages[] = [];
  for (const material of materials) {
    const stage = material.ownVertexStage({ isFirst: !movers.length });
    if (stage === undefined) continue;
    movers.push(material);
    statements.push(stage);
  }

  if (writer.request.outputs.some(({ name }) => name === "velocity")) {
    writer.names.include(sceneMotion);
    statements.push(
      "var last_mesh = mesh;",
      "last_mesh.position = mesh.last_position;",
      `let last_v = ${displaced("last_mesh", "last")};`,
      `let steady_clip = motion.steady_clip * vec4f(base_relative, 1) + (position - base.position);`,
      "var last_clip = last_clip_of(last_v, transform, last_transform_of(v.object));",
      ...movers.map((mover) => `last_clip += ${mover.lastShift()};`),
    );
  }
  return statements.join("\n  ");
}

/** An output's type and value. */
function outputOf({ io }: ShaderWriter, { name, unsigned }: Output, shown: MaterialStages): [string, string] {
  switch (name) {
    case "albedo":
      return ["vec4f", "vec4f(p.albedo, p.alpha)"];
    case "normal":
      return ["vec4f", `vec4f(${unsigned ? "p.normal * 0.5 + 0.5" : "p.normal"}, 1)`];
    case "faceNormal":
      return ["vec4f", `vec4f(${unsigned ? "p.face_normal * 0.5 + 0.5" : "p.face_normal"}, 1)`];
    case "material": {
      // A deferred pass needs the normal's step to filter highlights as the forward pass does.
      const lit = shown.takesLight ? "1 - sqrt(p.normal_step) / 2" : "0";
      return ["vec4f", `vec4f(p.occlusion, p.roughness, p.metallic, ${lit})`];
    }
    case "emissive":
      return ["vec4f", "vec4f(min(p.emissive, vec3f(65504)), 1)"];
    case "velocity": {
      const [now, last] = ["steady_clip", "last_clip"].map((clip) => io.varying(clip, "vec3f", `${clip}.xyw`));
      return ["vec4f", `vec4f(velocity_of(${now}, ${last}), 0, 1)`];
    }
    case "id":
      return ["u32", io.word("objects[mesh.object].id")];
  }
}

/** Keeps the samples in a mask. Deno's compiler makes invalid SPIR-V of a `sample_mask` result, so there each is shaded. */
function sampleStatements(io: StageInterface, mask: string): string[] {
  if ("Deno" in globalThis) {
    return [`if (((${mask} >> ${io.builtin("fragment", "sample_index", "u32")}) & 1) == 0) { discard; }`];
  }
  io.results.set("sample_mask", "@builtin(sample_mask) sample_mask: u32");
  return [`sample_mask &= ${mask};`, "if (sample_mask == 0) { discard; }"];
}

/** Discards, or picks samples, by `coverage`. It comes last, since derivatives after a discard are undefined on Vulkan. */
function holeStatements(writer: ShaderWriter): string[] {
  const { io, request: { samples, clipped, testsOpaqueDepth } } = writer;
  const statements: string[] = [];
  if (clipped) statements.push(`if (dot(view.clip_plane, vec4f(${io.relative}, 1)) < 0) { discard; }`);
  if (testsOpaqueDepth) {
    const isBeyond = testsOpaqueDepth === "reversed" ? "<" : ">";
    statements.push(`if (in.position.z ${isBeyond} opaque_depth_at(in.position.xy)) { discard; }`);
  }
  if (writer.hasPartialCoverage) {
    const seed = io.word("dither_seed(mesh.position, transforms[mesh.object], objects[mesh.object].remainder)");
    const dither = `dither_at(in.position.xy, ${seed})`;
    if (samples > 1) statements.push(...sampleStatements(io, `covered_samples(coverage, ${dither}, ${samples}u)`));
    else statements.push(`if (covered_samples(coverage, ${dither}, 1u) == 0) { discard; }`);
  } else if (writer.hasHoles) statements.push("if (coverage == 0) { discard; }");
  if (io.results.has("sample_mask")) statements.push("out.sample_mask = sample_mask;");
  return statements;
}

/** The statements of the fragment stage, if the pass needs one. `shown` is the override, or else the own material. */
function fragmentStatements(writer: ShaderWriter, own: MaterialStages, shown: MaterialStages): string[] {
  const { targets, outputs } = writer.request;
  const ofShown = shown.fragment({ color: targets > 0, outputs: outputs.map(({ name }) => name) });
  const ofOwn = shown === own ? "" : own.fragment({ color: false, outputs: [] });
  const blocks = [ofOwn && `{\n    var p: Point;\n    ${ofOwn}\n  }`, ofShown && `{\n    ${ofShown}\n  }`];
  // A user's own fragment stage may discard.
  if (own instanceof CustomStages) blocks.reverse();

  const statements = blocks.filter(Boolean);
  outputs.forEach((output, i) => {
    const [type, value] = outputOf(writer, output, shown);
    writer.io.results.set(output.name, `@location(${targets + i}) ${output.name}: ${type}`);
    statements.push(`out.${output.name} = ${value};`);
  });
  return [...statements, ...holeStatements(writer)];
}

/** Our pieces come first, so that they keep their names and a user's give way. */
function ownPiecesOf(
  { ownMaterial, overrideMaterial, lighting, glass, testsOpaqueDepth }: ShaderRequest,
): ShaderInfo[] {
  const ofKinds = [ownMaterial, overrideMaterial].flatMap((program) =>
    program && "kind" in program ? program.kind.include ?? [] : []
  );
  const ofPass = [sceneData, lighting, glass === "refracting" && pictureBehind, testsOpaqueDepth && opaqueDepth];
  return [...ofPass.filter((piece) => !!piece), ...ofKinds];
}

/** WebGPU's default limit on the textures of a stage. */
const MOST_TEXTURES = 16;

/** Comes last, since the material's own textures come first. An external texture counts as four. */
function includeTables({ names, request }: ShaderWriter): void {
  const frames = names.pieces.has(sceneMotion) ? ["now", "last"] as const : ["now"] as const;
  const pieces = [...names.pieces, ...frames.map((frame) => tableTexels[frame])];
  let textures = 0;
  for (const binding of pieces.flatMap(({ bindings }) => Object.values(bindings ?? {}))) {
    if ("texture" in binding) textures += binding.texture === "external" ? 4 : 1;
  }
  const tables = request.hasTexels && textures <= MOST_TEXTURES ? tableTexels : tableBuffers;
  for (const frame of frames) names.include(tables[frame]);
}

function entryPoints(writer: ShaderWriter): string {
  const { io, request } = writer;
  for (const piece of ownPiecesOf(request)) writer.names.include(piece);
  const own = stagesOf(writer, request.ownMaterial, "own");
  const shown = request.overrideMaterial ? stagesOf(writer, request.overrideMaterial, "override") : own;
  const vertex = vertexStatements(writer, [...new Set([own, shown])]);
  const fragment = fragmentStatements(writer, own, shown);
  includeTables(writer);

  const vertexStage = /* wgsl */ `${io.declaration}

@vertex fn material_vertex(mesh: Vertex${io.parameters("vertex")}) -> Varyings {
  ${vertex}
  return ${io.value};
}`;
  if (!fragment.length && !request.targets) return vertexStage;
  const hasResult = io.results.size > 0;
  return /* wgsl */ `${vertexStage}

${hasResult ? `struct Fragment { ${[...io.results.values()].join(", ")} }` : ""}

@fragment fn material_fragment(in: Varyings${io.parameters("fragment")}) ${hasResult ? "-> Fragment" : ""} {
  ${hasResult ? "var out: Fragment;" : ""}
  var p: Point;
  var coverage = 1.0;
  var sample_mask = 0xffffffffu;
  ${fragment.join("\n  ")}
  ${hasResult ? "return out;" : ""}
}`;
}

/** A custom material that the pass wants nothing but colour of runs as it was written. Gives its locations, if it can. */
function takeAsWritten(writer: ShaderWriter): (number | undefined)[] | undefined {
  const { ownMaterial, overrideMaterial, targets, outputs, clipped, states, samples, vertexColors } = writer.request;
  const needsMore = overrideMaterial || !targets || outputs.length || clipped || writer.request.testsOpaqueDepth ||
    (samples > 1 && (vertexColors || states.alphaToCoverage));
  if (needsMore || !("shader" in ownMaterial) || ownMaterial.shader.entryPoints) return undefined;
  const custom = new CustomShader(ownMaterial.shader);
  if (!custom.fragment && typeof ownMaterial.shader.source === "string") return undefined;

  const module = writer.register(writer.names.add(ownMaterial.shader, { keepEntryPoints: true }), "own");
  for (const entry of [custom.vertex, custom.fragment]) if (entry) writer.use(module, entry.name);
  const locations = custom.results(custom.fragment, "").map(({ location }) => location);
  return locations.length ? locations : [0];
}

/** The states, for each target and output. One that the shader has no value for is left as it is. */
function targetStates({ states, targets, outputs }: ShaderRequest, written: readonly (number | undefined)[]) {
  const locations = Array.from({ length: targets }, (_, location) => location);
  return {
    blend: locations.map((location) => written.includes(location) ? forTarget(states.blend, location) : undefined),
    colorWrite: [
      ...locations.map((location) => written.includes(location) && (forTarget(states.colorWrite, location) ?? true)),
      ...outputs.map(({ written }) => written),
    ],
  };
}

function environmentBindings(pieces: ReadonlySet<ShaderInfo>, { environment }: ShaderRequest): BindingUse[] {
  const need = environment === "none" ? "unused" : "required";
  return [reflection, environmentLight].filter((piece) => pieces.has(piece)).flatMap(({ bindings }) =>
    Object.entries(bindings!).map(([name, binding]) => (
      { name, valueName: name, owner: "environment", binding, need, lastFrame: false } as const
    ))
  );
}

/** The entry points, written again whenever the user edits a custom material, whose own may then take other inputs. */
function followingEdits(request: ShaderRequest, first: string): ShaderInfo["source"] {
  const live = [request.ownMaterial, request.overrideMaterial]
    .flatMap((program) => program && "shader" in program ? piecesOf(program.shader) : [])
    .filter(({ source }) => typeof source === "function");
  if (!live.length) return first;
  let texts = live.map(sourceOf);
  let latest = first;
  return () => {
    if (live.every((piece, i) => sourceOf(piece) === texts[i])) return latest;
    texts = live.map(sourceOf);
    try {
      latest = entryPoints(new ShaderWriter(request));
    } catch {
      // The compiler says better what is wrong with the edit.
    }
    return latest;
  };
}

function compose(request: ShaderRequest): MaterialShader {
  const writer = new ShaderWriter(request);
  const { names, io } = writer;
  const asWritten = takeAsWritten(writer);
  const generated = asWritten ? "" : entryPoints(writer);
  const source = asWritten ? "" : followingEdits(request, generated);
  const written = asWritten ??
    Array.from({ length: request.targets }, (_, i) => io.results.has(`color_${i}`) ? i : undefined);
  if (names.pieces.has(reflection)) names.constants.ENVIRONMENT_HAS_BOX = request.environment === "boxed";

  const program = request.overrideMaterial ?? request.ownMaterial;
  const shader: ShaderInfo = {
    name: "shader" in program ? program.shader.name : program.kind.name,
    include: [...names.pieces],
    constants: names.constants,
    source,
    ...request.states,
    ...targetStates(request, written),
    // The sample mask does this, and works without a colour target too.
    alphaToCoverage: false,
  };
  return { shader, bindings: [...writer.bindings, ...environmentBindings(names.pieces, request)] };
}

const composed = new WeakMap<MaterialProgram, WeakMap<MaterialProgram, Map<string, MaterialShader>>>();

/** The shader for a request. Equal requests get one object. */
export function materialShader(request: ShaderRequest): MaterialShader {
  const { ownMaterial, overrideMaterial, lighting, ...rest } = request;
  const byRequest = cached(
    cached(composed, ownMaterial, () => new WeakMap()),
    overrideMaterial ?? ownMaterial,
    () => new Map(),
  );
  return cached(
    byRequest,
    JSON.stringify([!overrideMaterial, lighting && idOf(lighting), rest]),
    () => compose(request),
  );
}
