/** A program's operations as passes. Pixel (0, 0) follows from the inputs' pixel (0, 0), as `model.ts` computes it. */

import { sameValues } from "../../../graph/bundle/command_list.ts";
import { computePass, copyPass, fullscreenVertex, group, type Pass, renderPass, shaderInfo } from "@passgraph/core";
import { buffer, drawBundle, encoderPass, externalPass } from "@passgraph/core";
import type {
  CopyPassOptions,
  DrawEncoder,
  EncoderContext,
  PassContext,
  ShaderInfo,
  TextureLocation,
} from "@passgraph/core";
import { BUFFER_BYTES, type Cell, type Operation } from "./program.ts";

/** What the test changes between frames. */
export interface Controls {
  frame: number;
  scale: number;
  /** By operation: what its `dependsOn` gives. */
  readonly values: Map<Operation, number>;
  /** One bit for each gate. */
  open: number;
  /** One bit for each half of the operations with live reads. */
  dropped: number;
  throwing: Operation | undefined;
  /** Those that were asked about a replay, and not called after that. */
  readonly replayed: Set<Operation>;
  /** Whether any frame throws, which would not undo what was submitted ahead of an external pass. */
  readonly mayThrow: boolean;
}

/** What an operation reads now. */
export function readsOf({ reads, recipe: { live } }: Operation, { dropped }: Controls): Operation["reads"] {
  const { a: _, ...rest } = reads;
  return live !== undefined && dropped >> live & 1 ? rest : reads;
}

/** Whether an operation's pass also writes a buffer of occlusion queries. */
export function hasQueries({ recipe }: Operation): boolean {
  return recipe.kind === "render" && recipe.name % 7 === 0;
}

/** An operation's full name, which the passes made for it start with. */
export function pathOf({ name, group }: Operation): string {
  return group ? `spread/${name}` : name;
}

/** What an operation mixes into its result. `edition` counts how often its pass was replaced by another. */
export function saltOf(operation: Operation, { values, frame }: Controls, edition: number): number {
  return operation.recipe.name + 7 * edition + (operation.recipe.dependsOn ? values.get(operation) ?? 0 : frame);
}

const mixing = shaderInfo({
  bindings: {
    a: { texture: "2d" },
    b: { texture: "2d" },
    shadow: { texture: "2d", sample: "depth" },
    words: { storage: ["u32", 4] },
    out: { storage: ["u32", 4], access: "read_write" },
    constants: { uniform: { first: "u32" } },
    volume: { texture: "3d" },
    tally: { texture: "2d", sample: "uint" },
    params: { uniform: { salt: "u32", overwrite: "u32", slice: "u32" } },
  },
  source: /* wgsl */ `
    fn level(value: f32) -> u32 { return u32(round(value * 255)); }
    fn mixed(p: vec2u) -> u32 {
      let h = params.salt + 13 * p.x + 17 * p.y + 11 * words[(p.x + p.y) % 4] +
        23 * constants.first + 29 * textureLoad(tally, p % textureDimensions(tally), 0).r +
        31 * level(textureLoad(volume, vec3u(p % textureDimensions(volume).xy, params.slice), 0).r) +
        3 * level(textureLoad(a, p % textureDimensions(a), 0).r) +
        5 * level(textureLoad(b, p % textureDimensions(b), 0).r) +
        7 * level(textureLoad(shadow, p % textureDimensions(shadow), 0));
      if (p.x + p.y == 0) {
        if (params.overwrite == 1) { out = array(0u, 1u, 2u, 3u); }
        out[0] = (3 * out[0] + h) % 251;
      }
      return h;
    }
    fn shade(h: u32) -> vec4f { return vec4f(vec4u(h % 61, h % 59, h % 53, h % 47)) / 255; }`,
});

const computing = shaderInfo({
  include: [mixing],
  bindings: {
    image: { storageTexture: "rgba8unorm" },
    slices: { storageTexture: "rgba8unorm", dimension: "3d" },
    counter: { storageTexture: "r32uint", access: "read_write" },
  },
  source: /* wgsl */ `
    fn stores(h: u32, at: vec2u, size: vec2u) -> bool { return all(at < size) && (params.overwrite == 1 || h % 3 > 0); }
    @compute @workgroup_size(8, 8) fn to_image(@builtin(global_invocation_id) id: vec3u) {
      let h = mixed(id.xy);
      if (stores(h, id.xy, textureDimensions(image))) { textureStore(image, id.xy, shade(h)); }
    }
    @compute @workgroup_size(8, 8) fn to_slices(@builtin(global_invocation_id) id: vec3u) {
      let h = mixed(id.xy);
      if (stores(h, id.xy, textureDimensions(slices).xy)) { textureStore(slices, id, shade(h)); }
    }
    @compute @workgroup_size(8, 8) fn to_counter(@builtin(global_invocation_id) id: vec3u) {
      let h = mixed(id.xy);
      if (any(id.xy >= textureDimensions(counter))) { return; }
      let before = select(textureLoad(counter, id.xy).r, 0, params.overwrite == 1);
      textureStore(counter, id.xy, vec4u((3 * before + h) % 251));
    }`,
});

/** By the binding that it writes. */
const computations = Object.fromEntries(
  ["image", "slices", "counter"].map((key) => [key, { ...computing, entryPoints: { compute: `to_${key}` } }]),
);

/** The binding through which storage is written. */
function bindingFor({ resource: { kind, shape } }: Cell): string {
  if (kind === "buffer") return "out";
  if (kind === "counter") return "counter";
  return shape === "volume" ? "slices" : "image";
}

const drawings = new Map<string, ShaderInfo>();

/** Adds to what is there as far as the blend constant says, so that one pipeline both replaces and blends. */
function drawing(colors: number, depth: boolean): ShaderInfo {
  const key = `${colors} ${depth}`, blend = { srcFactor: "one", dstFactor: "constant" } as const;
  const outputs = [["@location(0) c0: vec4f", "shade(h)"], ["@location(1) c1: vec4f", "shade(h + 19)"]].slice(
    0,
    colors,
  );
  if (depth) outputs.push(["@builtin(frag_depth) depth: f32", "f32(h % 127 * 2 + 1) / 255"]);
  const source = `struct Out { ${outputs.map(([field]) => field)} }
    @fragment fn main(in: Pixel) -> Out {
      let h = mixed(vec2u(in.position.xy));
      return Out(${outputs.map(([, value]) => value)});
    }`;
  const include = [fullscreenVertex, mixing];
  if (!drawings.has(key)) drawings.set(key, { include, source, blend: { color: blend, alpha: blend } });
  return drawings.get(key)!;
}

/** Zeros to bind where an operation has no resource. */
export function blanks(device: GPUDevice, owner: DisposableStack) {
  const own = <T extends GPUTexture | GPUBuffer>(object: T) => owner.adopt(object, () => object.destroy());
  const view = (format: GPUTextureFormat, usage: number = GPUTextureUsage.TEXTURE_BINDING, dimension?: "3d") =>
    own(device.createTexture({ format, size: [1, 1], usage, dimension })).createView();
  const words = () => own(device.createBuffer({ size: BUFFER_BYTES, usage: GPUBufferUsage.STORAGE }));
  const a = view("rgba8unorm"), image = view("rgba8unorm", GPUTextureUsage.STORAGE_BINDING);
  return {
    a,
    b: a,
    shadow: view("depth32float"),
    words: words(),
    out: words(),
    image,
    constants: { first: 0 },
    volume: view("rgba8unorm", GPUTextureUsage.TEXTURE_BINDING, "3d"),
    tally: view("r32uint"),
    slices: view("rgba8unorm", GPUTextureUsage.STORAGE_BINDING, "3d"),
    counter: view("r32uint", GPUTextureUsage.STORAGE_BINDING),
  };
}

/** A copy that is recorded by hand: on the frame's encoder, or on one that it submits itself. */
function copyByHand(name: string, { source, target, ...timing }: CopyPassOptions, isExternal: boolean): Pass {
  const common = { ...timing, reads: { source }, writes: { target: { target, overwrite: true } }, dependsOn: () => [] };
  type Ends = Record<"source" | "target", GPUBuffer | TextureLocation>;
  function run(encoder: GPUCommandEncoder, ends: Ends, context: EncoderContext): void {
    if (source.kind === "buffer") {
      return encoder.copyBufferToBuffer(ends.source as GPUBuffer, 0, ends.target as GPUBuffer, 0, BUFFER_BYTES);
    }
    // Depth is only ever copied whole, whatever its dynamic scale.
    const { width, height } = source.resource.size ? source.extent() : context.extent(source);
    encoder.copyTextureToTexture(ends.source as TextureLocation, ends.target as TextureLocation, [width, height]);
  }
  if (!isExternal) return encoderPass(name, { ...common, run });
  return externalPass(name, {
    ...common,
    run(ends, context) {
      const encoder = context.device.createCommandEncoder();
      run(encoder, ends, context);
      context.device.queue.submit([encoder.finish()]);
    },
  });
}

/** Gives functions that make the pass of an operation, and a list from such passes. */
export function passMaker(controls: Controls, unused: ReturnType<typeof blanks>) {
  const gates = [1, 2].map((bit) => () => (controls.open & bit) > 0);

  function leaf(operation: Operation, name: string, edition: number, when?: () => boolean): Pass {
    const { recipe, writes, reads: { test, source } } = operation, { overwrite, sideEffect } = recipe;
    // Ways of recording that must come to the same.
    const way = recipe.name % 3;
    if (source) {
      const options = { source: source.handle, target: writes[0].handle, when, sideEffect };
      if (way === 0) return copyPass(name, options);
      return copyByHand(name, options, way === 2 && !operation.group && !controls.mayThrow);
    }
    const stored = writes.filter(({ role }) => role === "storage")
      .map(({ handle, cell }) => [bindingFor(cell), handle] as const);
    const inShader = () => Object.entries(readsOf(operation, controls)).filter(([key]) => key !== "test");
    const reads = () => Object.fromEntries(inShader().map(([key, { declared }]) => [key, declared]));
    const values = () => {
      if (controls.throwing === operation) throw new Error("as asked");
      const params = {
        salt: saltOf(operation, controls, edition),
        overwrite: Number(overwrite),
        slice: operation.reads.volume?.cell.layer ?? 0,
      };
      const bound = Object.fromEntries([...inShader().map(([key, { handle }]) => [key, handle]), ...stored]);
      return { ...unused, ...bound, params };
    };
    function allowReplay(context: PassContext): void {
      controls.replayed.delete(operation);
      if (recipe.name % 5) {
        context.allowReplay((before, now) => sameValues(before, now) && !!controls.replayed.add(operation));
      }
    }
    const common = {
      reads: recipe.live === undefined ? reads() : reads,
      writes: Object.fromEntries(stored.map(([key, target]) => [key, { target, overwrite }])),
      dependsOn: recipe.dependsOn ? () => [controls.values.get(operation), controls.throwing === operation] : undefined,
      bypass: operation.bypass?.handle,
      when,
      sideEffect,
    };
    if (recipe.kind === "compute") {
      return computePass(name, {
        ...common,
        run(pass, _, context) {
          allowReplay(context);
          context.use(computations[stored[0][0]] ?? computations.image, values());
          pass.dispatchWorkgroups(1);
        },
      });
    }
    const colors = writes.filter(({ role }) => role === "color"), depth = writes.find(({ role }) => role === "depth");
    const shader = drawing(colors.length, !!(depth ?? test));
    const occlusion = hasQueries(operation) ? buffer(`queries of ${operation.name}`, { size: 16 }) : undefined;
    return renderPass(name, {
      ...common,
      occlusion,
      color: colors.map(({ handle, clear }) => (
        { target: handle as never, clear: clear === undefined ? undefined : [clear / 255, 0, 1, 0] }
      )),
      depth: test
        ? { test: test.handle as never }
        : depth && { target: depth.handle as never, clear: depth.clear && depth.clear / 255 },
      run(pass, _, context) {
        allowReplay(context);
        const given = values();
        const record = (encoder: DrawEncoder) => {
          context.use(shader, given);
          encoder.draw(3);
        };
        pass.setBlendConstant(Array(4).fill(Number(recipe.state === "blend")));
        if (recipe.state === "viewport") pass.setViewport(0, 0, 1, context.size[1], 0, 1);
        if (recipe.state === "scissor") pass.setScissorRect(0, 0, context.size[0], 1);
        if (occlusion) pass.beginOcclusionQuery(1);
        if (way === 0) record(pass);
        else drawBundle(pass, context, { name, dependsOn: way === 1 ? [given.params.salt] : undefined, record });
        if (occlusion) pass.endOcclusionQuery();
      },
    });
  }

  function make(operation: Operation, edition: number): Pass {
    const { name, recipe: { gate } } = operation, when = gate && gates[gate.which];
    return gate?.onGroup
      ? group(name, [leaf(operation, "inner", edition)], { when })
      : leaf(operation, name, edition, when);
  }

  function list(operations: readonly Operation[], passes: ReadonlyMap<Operation, Pass>): Pass[] {
    const passesOf = (inGroup: boolean) => operations.filter((o) => !!o.group === inGroup).map((o) => passes.get(o)!);
    const { perFrame, gate } = operations.find(({ group }) => group)?.group ?? {};
    const when = gate === undefined ? undefined : gates[gate];
    return [...passesOf(false), group("spread", passesOf(true), { perFrame, when })];
  }

  return { make, list };
}
