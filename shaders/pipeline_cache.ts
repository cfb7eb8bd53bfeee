import { cannot } from "../gpu/cannot.ts";
import type { GraphError } from "../gpu/error.ts";
import { inScopes } from "../gpu/error_scopes.ts";
import { cached, idOf } from "../gpu/memo.ts";
import { SharedObjects } from "../gpu/shared_objects.ts";
import { assemble, type Assembly, whyNoEntryPoint } from "./assemble.ts";
import { type Bindings, type BindingSlot, type Sampler, samplerDescriptor, slotOf } from "./bindings.ts";
import { bindingsOf, type EntryPoints, type ShaderInfo } from "./shader_info.ts";
import { type Orientation, statesOf, type Targets } from "./states.ts";
import type { LayOutVertices } from "./vertex_layout.ts";
import { explainWgslError } from "./wgsl_error.ts";

/** A GPU object, and what was wrong with it. WebGPU says so only later, when `checked` resolves. */
export interface Built<T> {
  readonly object: T;
  readonly checked: Promise<unknown>;
  problem?: string;
}

/** A bind group layout, with what it takes to fill it. */
export interface GroupLayout {
  readonly layout: GPUBindGroupLayout;
  readonly slots: readonly BindingSlot[];
  /** The number of a uniform that no shader uses, or Infinity. See `Assembly.spares`. */
  readonly spare: number;
}

/** A shader's text at one moment, compiled. */
export interface Program {
  readonly assembly: Assembly;
  readonly module: Built<GPUShaderModule>;
  /** For each bind group: the bindings of each piece in it, and the layout of them all. */
  readonly groups: readonly { readonly pieces: readonly Bindings[]; readonly layout: GroupLayout }[];
}

/** What a pass sets before it draws or dispatches. */
export type Pipeline = Built<GPURenderPipeline | GPUComputePipeline>;

/** What a pass supplies for a pipeline. */
export interface PipelineOptions {
  readonly targets?: Targets;
  readonly view?: Orientation;
}

function cannotCompile(info: ShaderInfo, why: string, code: "shader" | "limit" = "shader"): GraphError {
  return cannot(`compile shader "${info.name ?? "unnamed"}": ${why}`, undefined, code);
}

/** How to build one pipeline. */
interface Recipe {
  /** Equal for equal pipelines. */
  readonly key: string;
  /** A mistake that WebGPU would not report. */
  readonly problem: string | undefined;
  /** Calls WebGPU, or with "Async" the variant that works in the background. */
  create<T>(device: GPUDevice, variant: "" | "Async"): T;
}

function recipeOf(info: ShaderInfo, program: Program, { targets, view }: PipelineOptions): Recipe {
  const { assembly: { buffers, hasFragment, overrides }, module: { object: module }, groups } = program;
  const constants = Object.fromEntries(
    Object.entries(info.constants ?? {}).sort().map(([name, value]) => [name, Number(value)]),
  );
  // Deno ignores a constant that the shader lacks, which would leave a misspelt one at its default.
  const unknown = Object.keys(constants).find((name) => !overrides.includes(name));
  const states = targets && statesOf(info, targets, view);
  const entries = groups.map(({ layout }) => layout.slots.map((slot) => slot.entry));
  const stage = (name: keyof EntryPoints) => ({ module, constants, entryPoint: info.entryPoints?.[name] });
  return {
    key: JSON.stringify([idOf(program.module), states, constants, buffers, entries, info.entryPoints]),
    problem: unknown
      ? `it has no override "${unknown}". Declare one, or take that out of constants.`
      : whyNoEntryPoint(program.assembly, states ? ["vertex", "fragment"] : ["compute"], info.entryPoints),
    create(device, variant) {
      const bindGroupLayouts = groups.map(({ layout }) => layout.layout);
      const common = { label: info.name, layout: device.createPipelineLayout({ bindGroupLayouts }) };
      if (!states) return device[`createComputePipeline${variant}`]({ ...common, compute: stage("compute") }) as never;
      const { targets, ...fixed } = states;
      const vertex = { ...stage("vertex"), buffers };
      const fragment = hasFragment ? { ...stage("fragment"), targets } : undefined;
      return device[`createRenderPipeline${variant}`]({ ...common, ...fixed, vertex, fragment }) as never;
    },
  };
}

function checkLimits(info: ShaderInfo, { groups }: Assembly, limits: GPUSupportedLimits): void {
  const countOf = (kind: string) => Object.values(bindingsOf(info)).filter((binding) => kind in binding).length;
  function check(count: number, what: string, most: number, fix: string): void {
    if (count > most) {
      throw cannotCompile(info, `its pieces take ${count} ${what}, and the device has ${most}. ${fix}`, "limit");
    }
  }
  check(groups.length, "bind groups", limits.maxBindGroups, "Put two pieces in one, by giving them the same group.");
  check(
    countOf("uniform"),
    "uniforms",
    limits.maxDynamicUniformBuffersPerPipelineLayout,
    "Put the fields of two in one.",
  );
  check(
    countOf("texture"),
    "textures",
    limits.maxSampledTexturesPerShaderStage,
    "Pack several into one image's channels.",
  );
}

/** The modules, layouts, pipelines and samplers of one device. Equal descriptions share one object. */
export interface PipelineCache {
  sampler(sampler: Sampler): GPUSampler;
  /** `stages` gives each binding's visibility. Default: every stage that may have it. */
  layout(bindings: Bindings, spare?: number, stages?: readonly GPUShaderStageFlags[]): GroupLayout;
  program(info: ShaderInfo, layOutVertices?: LayOutVertices): Program;
  /** A render pipeline for `targets`, or a compute pipeline without them. */
  pipeline(info: ShaderInfo, program: Program, options: PipelineOptions): Pipeline;
  /** The same, built in the background where the platform can. */
  pipelineAsync(info: ShaderInfo, program: Program, options: PipelineOptions): Promise<Pipeline>;
}

function createCache(device: GPUDevice): PipelineCache {
  const modules = new SharedObjects<Built<GPUShaderModule>>();
  const pipelines = new SharedObjects<Pipeline>();
  /** The pipelines that are being built in the background. */
  const underWay = new Map<string, Promise<void>>();
  const layouts = new SharedObjects<GroupLayout>();
  const samplers = new SharedObjects<GPUSampler>();

  /** A driver's own compiler may refuse what is valid, which WebGPU calls an internal error. */
  function build<T>(create: () => T): Built<T> {
    let object!: T;
    const answers = inScopes(device, "internal", () => {
      object = create();
    });
    const note = (error: GPUError | null) => {
      built.problem ??= error?.message;
    };
    const built: Built<T> = { object, checked: Promise.all(answers.map((error) => error.then(note, () => {}))) };
    return built;
  }

  function sampler(sampler: Sampler): GPUSampler {
    const key = typeof sampler === "string" ? sampler : JSON.stringify(sampler);
    return cached(samplers, key, () => device.createSampler(samplerDescriptor(sampler)));
  }

  function layout(bindings: Bindings, spare: number = Infinity, stages?: readonly GPUShaderStageFlags[]): GroupLayout {
    return cached(layouts, JSON.stringify([bindings, spare, stages]), () => {
      const slots = Object.entries(bindings).map(([name, binding], i) =>
        slotOf(name, binding, i < spare ? i : i + 1, stages?.[i])
      );
      const entries = slots.map((slot) => slot.entry);
      if (entries[spare]) entries.push({ ...entries[spare], binding: spare, buffer: {} });
      return { slots, spare, layout: device.createBindGroupLayout({ entries }) };
    });
  }

  function program(info: ShaderInfo, layOutVertices?: LayOutVertices): Program {
    const assembly = assemble(info, layOutVertices);
    const { code } = assembly;
    checkLimits(info, assembly, device.limits);
    const module = cached(modules, code, () => build(() => device.createShaderModule({ code })));
    const groups = assembly.groups.map((members, i) => {
      const pieces = members.map(({ bindings }) => bindings!);
      return { pieces, layout: layout(Object.assign({}, ...pieces), assembly.spares[i]) };
    });
    return { assembly, module, groups };
  }

  function pipeline(info: ShaderInfo, program: Program, options: PipelineOptions): Pipeline {
    const { key, create, problem } = recipeOf(info, program, options);
    const built = cached(pipelines, key, (): Pipeline => build(() => create(device, "")));
    if (problem) built.problem = problem;
    return built;
  }

  /** Keeps only a pipeline that is sound. Any other is built again the plain way, which notes what is wrong with it. */
  async function buildInBackground({ key, create }: Recipe): Promise<void> {
    const started = build<Promise<Pipeline["object"]>>(() => create(device, "Async"));
    const [object] = await Promise.all([started.object.catch(() => undefined), started.checked]);
    underWay.delete(key);
    if (object && !started.problem) cached(pipelines, key, () => ({ ...started, object }));
  }

  async function pipelineAsync(info: ShaderInfo, program: Program, options: PipelineOptions): Promise<Pipeline> {
    const recipe = recipeOf(info, program, options);
    if (!pipelines.get(recipe.key)) await cached(underWay, recipe.key, () => buildInBackground(recipe));
    return pipeline(info, program, options);
  }

  return { sampler, layout, program, pipeline, pipelineAsync };
}

const caches = new WeakMap<GPUDevice, PipelineCache>();

/** The cache that all graphs on `device` share. */
export function pipelineCacheOf(device: GPUDevice): PipelineCache {
  return cached(caches, device, () => createCache(device));
}

/** What is known to be wrong with a pipeline, if anything. */
export function pipelineError(info: ShaderInfo, program: Program, pipeline: Pipeline): GraphError | undefined {
  const { problem } = program.module;
  const why = problem ? explainWgslError(program.assembly, problem) : pipeline.problem?.trim();
  const undeclared = why && /missing from the pipeline layout|doesn't exist in/.test(why);
  const fix = undeclared ? "\nDeclare each binding in `bindings`, and leave it out of the source." : "";
  return why ? cannotCompile(info, why + fix) : undefined;
}
