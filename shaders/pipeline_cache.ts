import { GraphError } from "../gpu/error.ts";
import { cached } from "../gpu/memo.ts";
import { SharedObjects } from "../gpu/shared_objects.ts";
import { assemble, type Assembly, whyNoEntryPoint } from "./assemble.ts";
import { type Bindings, type BindingSlot, type Sampler, samplerDescriptor, slotOf } from "./bindings.ts";
import { bindingsOf, type EntryPoints, type ShaderInfo } from "./shader_info.ts";
import { type Orientation, statesOf, type Targets } from "./states.ts";
import { explainWgslError } from "./wgsl_error.ts";

/** A GPU object, and what was wrong with it. WebGPU says so only later, when `checked` resolves. */
export interface Built<T> {
  readonly object: T;
  /** Stands for it in keys. */
  readonly id: number;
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
  return new GraphError(code, `Cannot compile shader "${info.name ?? "unnamed"}": ${why}`);
}

/** How to build one pipeline. */
interface Recipe {
  /** Equal for equal pipelines. */
  readonly key: string;
  /** A mistake that WebGPU would not report. */
  readonly problem: string | undefined;
  describe(device: GPUDevice): GPURenderPipelineDescriptor | GPUComputePipelineDescriptor;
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
    key: JSON.stringify([program.module.id, states, constants, buffers, entries, info.entryPoints]),
    problem: unknown
      ? `it has no override "${unknown}". Declare one, or take that out of constants.`
      : whyNoEntryPoint(program.assembly, states ? ["vertex", "fragment"] : ["compute"], info.entryPoints),
    describe(device) {
      const bindGroupLayouts = groups.map(({ layout }) => layout.layout);
      const common = { label: info.name, layout: device.createPipelineLayout({ bindGroupLayouts }) };
      if (!states) return { ...common, compute: stage("compute") };
      const { targets, ...fixed } = states;
      const fragment = hasFragment ? { ...stage("fragment"), targets } : undefined;
      return { ...common, ...fixed, vertex: { ...stage("vertex"), buffers }, fragment };
    },
  };
}

/** The modules, layouts, pipelines and samplers of one device. Equal descriptions share one object. */
export class PipelineCache {
  static readonly #ofDevice = new WeakMap<GPUDevice, PipelineCache>();
  readonly #device: GPUDevice;
  readonly #modules = new SharedObjects<Built<GPUShaderModule>>();
  readonly #pipelines = new SharedObjects<Pipeline>();
  /** The pipelines that are being built in the background. */
  readonly #underWay = new Map<string, Promise<void>>();
  readonly #layouts = new SharedObjects<GroupLayout>();
  readonly #samplers = new SharedObjects<GPUSampler>();
  #built = 0;

  private constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** The cache that all graphs on `device` share. */
  static of(device: GPUDevice): PipelineCache {
    return cached(PipelineCache.#ofDevice, device, () => new PipelineCache(device));
  }

  sampler(sampler: Sampler): GPUSampler {
    const key = typeof sampler === "string" ? sampler : JSON.stringify(sampler);
    return this.#samplers.get(key) ??
      cached(this.#samplers, key, () => this.#device.createSampler(samplerDescriptor(sampler)));
  }

  layout(bindings: Bindings, spare: number = Infinity): GroupLayout {
    return cached(this.#layouts, JSON.stringify([bindings, spare]), () => {
      const slots = Object.entries(bindings).map(([name, binding], i) => slotOf(name, binding, i < spare ? i : i + 1));
      const entries = slots.map((slot) => slot.entry);
      if (entries[spare]) entries.push({ ...entries[spare], binding: spare, buffer: {} });
      return { slots, spare, layout: this.#device.createBindGroupLayout({ entries }) };
    });
  }

  program(info: ShaderInfo): Program {
    const assembly = assemble(info);
    const { code } = assembly;
    const { maxBindGroups } = this.#device.limits;
    if (assembly.groups.length > maxBindGroups) {
      const why = `its pieces take ${assembly.groups.length} bind groups, and the device has ${maxBindGroups}.`;
      throw cannotCompile(info, `${why} Put two pieces in one, by giving them the same group.`, "limit");
    }
    const uniforms = Object.values(bindingsOf(info)).filter((binding) => "uniform" in binding).length;
    const mostUniforms = this.#device.limits.maxDynamicUniformBuffersPerPipelineLayout;
    if (uniforms > mostUniforms) {
      const why = `its pieces have ${uniforms} uniforms, and the device takes ${mostUniforms}.`;
      throw cannotCompile(info, `${why} Put the fields of two in one.`, "limit");
    }
    const module = cached(this.#modules, code, () => this.#build(() => this.#device.createShaderModule({ code })));
    const groups = assembly.groups.map((members, i) => {
      const pieces = members.map(({ bindings }) => bindings!);
      return { pieces, layout: this.layout(Object.assign({}, ...pieces), assembly.spares[i]) };
    });
    return { assembly, module, groups };
  }

  /** A render pipeline for `targets`, or a compute pipeline without them. */
  pipeline(info: ShaderInfo, program: Program, options: PipelineOptions = {}): Pipeline {
    const device = this.#device;
    const { key, describe, problem } = recipeOf(info, program, options);
    const pipeline = cached(this.#pipelines, key, () =>
      this.#build(() => {
        const descriptor = describe(device);
        return "compute" in descriptor
          ? device.createComputePipeline(descriptor)
          : device.createRenderPipeline(descriptor);
      }));
    if (problem) pipeline.problem = problem;
    return pipeline;
  }

  /** The same, built in the background where the platform can. */
  async pipelineInBackground(info: ShaderInfo, program: Program, options: PipelineOptions): Promise<Pipeline> {
    const { key, describe } = recipeOf(info, program, options);
    if (!this.#pipelines.get(key)) await cached(this.#underWay, key, () => this.#buildAsync(key, describe));
    return this.pipeline(info, program, options);
  }

  /** Keeps only a pipeline that is sound. Any other is built again the plain way, which notes what is wrong with it. */
  async #buildAsync(key: string, describe: Recipe["describe"]): Promise<void> {
    const device = this.#device;
    const started = this.#build<Promise<Pipeline["object"]>>(() => {
      const descriptor = describe(device);
      return "compute" in descriptor
        ? device.createComputePipelineAsync(descriptor)
        : device.createRenderPipelineAsync(descriptor);
    });
    const [object] = await Promise.all([started.object.catch(() => undefined), started.checked]);
    this.#underWay.delete(key);
    if (object && !started.problem) cached(this.#pipelines, key, () => ({ ...started, object }));
  }

  /** A driver's own compiler may refuse what is valid, which WebGPU calls an internal error. */
  #build<T>(create: () => T): Built<T> {
    this.#device.pushErrorScope("validation");
    this.#device.pushErrorScope("internal");
    let object: T;
    let errors: Promise<GPUError | null>[];
    try {
      object = create();
    } finally {
      errors = [this.#device.popErrorScope(), this.#device.popErrorScope()];
    }
    const note = (error: GPUError | null) => {
      built.problem ??= error?.message;
    };
    const checked = Promise.all(errors.map((error) => error.then(note, () => {})));
    const built: Built<T> = { object, id: this.#built, checked };
    this.#built++;
    return built;
  }
}

/** What is known to be wrong with a pipeline, if anything. */
export function pipelineError(info: ShaderInfo, program: Program, pipeline: Pipeline): GraphError | undefined {
  const { problem } = program.module;
  const why = problem ? explainWgslError(program.assembly, problem) : pipeline.problem?.trim();
  const undeclared = why && /missing from the pipeline layout|doesn't exist in/.test(why);
  const fix = undeclared ? "\nDeclare each binding in `bindings`, and leave it out of the source." : "";
  return why ? cannotCompile(info, why + fix) : undefined;
}
