import { GraphError } from "../../gpu/error.ts";
import type { RenderContext, Values } from "../../graph/context.ts";
import { fixedValues } from "../../graph/custom/fixed_values.ts";
import { type Pass, renderPass } from "../../graph/passes.ts";
import type { Texture } from "../../graph/resources.ts";
import type { Camera } from "../../scene/camera.ts";
import type { View } from "../../scene/view.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import { depthBias } from "./depth_bias.wgsl.ts";
import type { Gap } from "./kept_segments.ts";
import { LastRun, Lifetime } from "./lifetime.ts";
import { type LineBuffer, LineBuffers } from "./line_buffers.ts";
import { biasUniforms, depthUniforms, lineUniforms } from "./line_view.ts";
import { type LineShader, lineShader } from "./lines.wgsl.ts";
import { occlusion } from "./occlusion.wgsl.ts";
import { contentsOf, DebugLines } from "./shape_set.ts";
import { ON_TOP, unpackStyle, WIDE } from "./style.ts";

/** How one kind of lines is drawn, and what that was worked out for. */
interface KindDraw extends Pick<LineBuffer, "packed" | "mixed" | "precise"> {
  readonly view: View;
  readonly thin: boolean;
  readonly shader: LineShader;
  readonly values: Values<NonNullable<LineShader["bindings"]>>;
  /** Set if the GPU tests the lines, with a bias. */
  readonly bias: { readonly depthMap: Texture; readonly depthView: ReturnType<typeof biasUniforms> } | undefined;
}

const NO_GAPS: readonly Gap[] = [];

/** Describes a pass that draws debug shapes. */
export interface DebugLinesOptions {
  /** What to draw on: usually `frame.next()`, after the tone map, so that colours are exact. */
  readonly target: Texture;
  /** The scene's depth, for shapes with `depthTest`. It is only read, and may differ from the target in size and samples. */
  readonly depth?: Texture;
  /** The point of view. Lines stay inside its viewport, and take no jitter. */
  readonly camera: Camera;
  /** The shapes. */
  readonly lines: DebugLines;
  /** Default `debugLines:` and the target's name. */
  readonly name?: string;
}

/**
 * Draws the shapes of a `DebugLines`: in one draw if all are thin or all wide, and all or none are depth-tested, and in
 * four at most.
 *
 * @example
 * ```ts
 * import { Camera, DebugLines, debugLines, RenderGraph, requestDevice, texture } from "@passgraph/core";
 *
 * const lines = new DebugLines(), frame = texture("frame", { format: "rgba8unorm" });
 * const passes = [debugLines({ target: frame, camera: new Camera(), lines })];
 * using graph = new RenderGraph(await requestDevice(), { size: [64, 64], passes, outputs: [frame] });
 * lines.box({ size: 2 });
 * graph.execute();
 * ```
 */
export function debugLines(options: DebugLinesOptions): Pass {
  const { target, depth, camera, lines, name = `debugLines:${target.name}` } = options;
  if (!(lines instanceof DebugLines)) {
    throw new GraphError("invalid", "Cannot draw debug lines: lines is no DebugLines. Give it new DebugLines().", {
      passes: [name],
    });
  }
  const { perFrame, kept } = contentsOf(lines);
  const lifetime = new Lifetime(perFrame);
  const encoded = target.format.endsWith("-srgb");
  const depthMap = depth && (depth.resource.samples > 1 ? depth.samples() : depth);
  const attached = depth && fitsBeside(depth, target) ? depth : undefined;
  const biasPiece = depthBias(depth?.resource.samples ?? 1);

  /** By kind. A camera gives the same view until it changes, and then a steady frame works nothing out. */
  const latest: KindDraw[] = [];

  /** What tells the shader for one kind of lines from the others. */
  function variantOf(context: RenderContext, kind: number, { mixed, precise }: { mixed: boolean; precise: boolean }) {
    const thin = !(kind & WIDE);
    const tested = !(kind & ON_TOP);
    const biased = thin && tested && !!attached;
    const depthSamples = tested ? depth?.resource.samples ?? 0 : 0;
    const perSample = !biased && depthSamples > 1 && context.targets.samples > 1;
    const clipped = camera.view(context.size).discardPlane !== undefined;
    return { thin, depthSamples, biased, perSample, mixed, precise, clipped, encoded };
  }

  /** Shapes come and go from frame to frame, so any kind may be needed. */
  function useEveryShader(context: RenderContext): void {
    for (const kind of [0, WIDE, ON_TOP, WIDE | ON_TOP]) {
      for (const mixed of [false, true]) {
        for (const precise of [false, true]) {
          const shader: ShaderInfo = lineShader(variantOf(context, kind, { mixed, precise }));
          context.use(shader, {}, camera.view(context.size));
        }
      }
    }
  }

  function drawOf(context: RenderContext, kind: number, buffer: LineBuffer): KindDraw {
    const view = camera.view(context.size);
    const { packed, mixed, precise } = buffer;
    const variant = variantOf(context, kind, buffer);
    const values = fixedValues({ params: { ...lineUniforms(view), style: unpackStyle(packed) } });
    const bias = variant.biased
      ? fixedValues({ depthMap: depthMap!, depthView: biasUniforms(view, attached!.resource) })
      : undefined;
    return { view, packed, mixed, precise, thin: variant.thin, shader: lineShader(variant), values, bias };
  }

  /** Binds the scene's depth, for lines whose shader tests it. */
  function bindDepth(context: RenderContext): void {
    if (!depthMap) {
      const why = "a shape has depthTest, and the pass has no depth. Give debugLines the scene's depth texture.";
      throw new GraphError("invalid", why);
    }
    const { width, height } = context.extent(depthMap);
    const scale = [width / context.size[0], height / context.size[1]] as const;
    const sceneView = depthUniforms(camera.view([width, height]), depthMap.format, scale);
    context.bind(occlusion(depthMap.resource.samples), { depthMap, sceneView });
  }

  return renderPass(name, {
    reads: depthMap ? { depthMap } : {},
    color: [target],
    depth: attached && { test: attached },
    dependsOn: () => [
      camera.revision,
      kept.update(),
      perFrame.contents,
      lifetime.revision,
      camera.exclude.length && kept.gapsFor(camera.exclude).join(";"),
    ],
    afterFrame: () => lifetime.endFrame(),
    run(pass, _, context) {
      if (context.preparing) return useEveryShader(context);
      const lastRun = context.state(LastRun, lifetime);
      const onGpu = context.state(LineBuffers, lines);
      let showsPerFrame = lifetime.shows(lastRun, context.frame);
      const buffers = onGpu.inFrame(context.frame);
      /** By kind: the revision of its buffer, if it is drawn. */
      const drawn: number[] = [];
      const gaps = camera.exclude.length ? kept.gapsFor(camera.exclude) : undefined;
      const view = camera.view(context.size);
      if (camera.viewport) {
        pass.setViewport(...view.viewport, 0, 1);
        pass.setScissorRect(...view.viewport); // Some rasterisers let a thin line stray past its viewport.
      }
      for (let kind = 0; kind < buffers.length; kind++) {
        const buffer = buffers[kind];
        if (!(showsPerFrame ? buffer.count : buffer.kept)) continue;
        drawn[kind] = buffer.revision;
        const known = latest[kind];
        const isKnown = known?.view === view && known.packed === buffer.packed && known.mixed === buffer.mixed &&
          known.precise === buffer.precise;
        if (!isKnown) latest[kind] = drawOf(context, kind, buffer);
        const { thin, shader, values, bias } = latest[kind];
        if (bias) context.bind(biasPiece, bias);
        else if (!(kind & ON_TOP)) bindDepth(context);
        context.use(shader, values, view);
        buffer.bind(pass, { biased: !!bias });
        context.live((pass) => {
          const count = showsPerFrame ? buffer.count : buffer.kept;
          drawAround(pass, { thin, count, gaps: gaps?.[kind] ?? NO_GAPS });
        });
      }
      if (gaps) return;
      // Under a still camera, other shapes of the same kinds take only an upload and other counts.
      context.allowReplay((before, now) => {
        if (now[0] !== before[0]) return false;
        const { frame } = context;
        showsPerFrame = lifetime.shows(lastRun, frame);
        onGpu.inFrame(frame);
        for (let kind = 0; kind < buffers.length; kind++) {
          const { count, kept, revision } = buffers[kind];
          const isDrawn = showsPerFrame ? count : kept;
          if (drawn[kind] !== (isDrawn ? revision : undefined)) return false;
        }
        return true;
      });
    },
  });
}

/** Whether a depth texture can be attached beside a target, whatever the size of the graph. */
function fitsBeside(depth: Texture, target: Texture): boolean {
  const shapeOf = ({ resource: { samples, size, scale }, range }: Texture) =>
    [samples, size ?? scale, range.mip].join();
  return shapeOf(depth) === shapeOf(target) && depth.resource.dynamicScale === target.resource.dynamicScale;
}

/** Draws the first `count` segments of the bound buffers, but for those in `gaps`. */
function drawAround(
  pass: GPURenderPassEncoder,
  { thin, count, gaps }: { thin: boolean; count: number; gaps: readonly Gap[] },
): void {
  let first = 0;
  for (let i = 0; i <= gaps.length; i++) {
    const end = gaps[i]?.[0] ?? count;
    if (end > first && thin) pass.draw((end - first) * 2, 1, first * 2);
    else if (end > first) pass.draw(4, end - first, 0, first);
    first = gaps[i]?.[1];
  }
}
