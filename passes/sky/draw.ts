import { mat3, vec3 } from "gl-matrix";
import { GraphError } from "../../gpu/error.ts";
import type { RenderContext, Values } from "../../graph/context.ts";
import { fixedValues } from "../../graph/custom/fixed_values.ts";
import type { Size } from "../../graph/resources.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Orientation } from "../../shaders/states.ts";
import { MOST_TAPS, type SkyShader, skyShader, type SkyVariant } from "./sky.wgsl.ts";
import type { Source } from "./source.ts";
import { type Cone, type Grid, texelAngle } from "./sphere.ts";
import { pixelAngle, type Taps } from "./taps.ts";

/** One view of a sky. */
export interface SkyView extends Taps {
  /** Takes clip `(x, y, 1)` to a world direction. */
  readonly rays: ArrayLike<number>;
  /** Its part of the target, in pixels. Default: all. */
  readonly viewport?: Rectangle;
  /** In degrees. */
  readonly rotation: number;
  readonly intensity: number;
  readonly reversedDepth?: boolean;
  /** Whether it shows through what the target holds, by the target's alpha. */
  readonly underneath?: boolean;
  /** Set if the sky has been found to hold no NaN, infinite or negative value now. */
  readonly clean?: boolean;
}

/** Left, top, width and height, in pixels. */
type Rectangle = readonly [number, number, number, number];

type Footprint = SkyVariant["footprint"];

/** One draw of a sky, over part of the target. */
export interface SkyDraw {
  readonly shader: SkyShader;
  readonly values: Values<NonNullable<SkyShader["bindings"]>>;
  readonly rectangle: Rectangle;
}

/** The largest finite value of a colour format. */
export function ceilingOf(format: GPUTextureFormat): number {
  if (format.endsWith("32float")) return 3e38;
  return format === "rg11b10ufloat" ? 64512 : 65504;
}

/** What the texels of a sky are multiplied by. It is never so much that they overflow a 32-bit float. */
export function gainOf(source: Source, intensity: number): number {
  if (intensity >= 0) return Math.min(intensity, 1e19) * source.contents().scale;
  throw new GraphError("invalid", `Cannot draw the sky: its intensity is ${intensity}. Use a number from 0.`);
}

/** Rays into the sky's own texture: rotated back, and mirrored if it is. */
function raysIntoSky({ rays, rotation }: SkyView, leftHanded: boolean): number[] {
  if (!Number.isFinite(rotation)) {
    throw new GraphError("invalid", `Cannot draw the sky: its rotation is ${rotation}. Use a number of degrees.`);
  }
  const cos = Math.cos(rotation * Math.PI / 180);
  const sin = Math.sin(rotation * Math.PI / 180);
  const mirror = leftHanded ? -1 : 1;
  const rotated = [];
  for (let i = 0; i < 9; i += 3) {
    rotated.push(cos * rays[i] - sin * rays[i + 2], rays[i + 1], (sin * rays[i] + cos * rays[i + 2]) * mirror);
  }
  return rotated;
}

/** The four edges of a square pyramid around a cone. */
function pyramidAround({ direction, radius }: Cone): vec3[] {
  const across = vec3.cross([], direction, Math.abs(direction[1]) < 0.9 ? [0, 1, 0] : [1, 0, 0]);
  vec3.scale(across, across, Math.tan(radius) / vec3.length(across));
  const up = vec3.cross([], across, direction);
  return [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([x, y]) => direction.map((d, i) => d + x * across[i] + y * up[i]));
}

/** The pixels that a cone may touch, as a scissor rectangle. */
function rectangleOf(cone: Cone, toClip: mat3, [width, height]: Size): Rectangle | undefined {
  if (cone.radius > 1.2) return [0, 0, width, height];
  const edges = pyramidAround(cone).map((edge) => vec3.transformMat3(edge, edge, toClip));
  const seen: vec3[] = [];
  for (const [i, edge] of edges.entries()) {
    const next = edges[(i + 1) % 4];
    if (edge[2] > 0) seen.push(edge);
    // A side that passes behind the eye runs off the picture, in the direction in which it crosses the eye's plane.
    if (edge[2] > 0 !== next[2] > 0) seen.push(vec3.lerp([], edge, next, edge[2] / (edge[2] - next[2])));
  }
  const xs = seen.map(([x, , w]) => (1 + x / Math.max(w, 1e-9)) * width / 2);
  const ys = seen.map(([, y, w]) => (1 - y / Math.max(w, 1e-9)) * height / 2);
  const left = Math.max(0, Math.floor(Math.min(...xs)));
  const right = Math.min(width, Math.ceil(Math.max(...xs)));
  const top = Math.max(0, Math.floor(Math.min(...ys)));
  const bottom = Math.min(height, Math.ceil(Math.max(...ys)));
  return left < right && top < bottom ? [left, top, right - left, bottom - top] : undefined;
}

/** The widest pixel, in radians, whose edges are as good as straight in a panorama... */
const SMALL_PIXEL = 0.01;
/** ...at more than this angle from a pole. */
const CURVED_CAP = /* @__PURE__ */ (() => Math.PI / 6)();

/** How most of a view is drawn, and the angle from a panorama's poles within which that is not enough. */
function mainFootprint(sky: Grid, view: Taps, pixel: number): { footprint: Footprint; cap?: number } {
  if (sky.dimension === "cube") return { footprint: view.taps > 1 ? "grid" : "tap" };
  // In the cap, texels are so narrow that one tap a pixel is more than `spacing` of them apart.
  if (view.taps === 1) return { footprint: "tap", cap: Math.atan(pixel * sky.width / (2 * Math.PI * view.spacing)) };
  // More taps than texels are asked for where a sun could be anywhere, and only the grid takes them.
  const isDense = view.taps >= pixel / texelAngle(sky) + 1;
  return pixel > SMALL_PIXEL || isDense ? { footprint: "grid" } : { footprint: "parallelogram", cap: CURVED_CAP };
}

/** The parts of a view that lie around a rectangle. */
function around([x, y, width, height]: Rectangle, [right, bottom]: Size): Rectangle[] {
  const parts: Rectangle[] = [
    [0, 0, right, y],
    [0, y, x, height],
    [x + width, y, right - x - width, height],
    [0, y + height, right, bottom - y - height],
  ];
  return parts.filter((part) => part[2] > 0 && part[3] > 0);
}

/** The draws for a view: with more taps at a panorama's poles and in the bright spots. */
export function skyDraws(context: RenderContext, source: Source, view: SkyView): SkyDraw[] {
  const ceiling = ceilingOf(context.targets.colors[0]);
  const [left, top, ...size] = view.viewport ?? [0, 0, ...context.size] as const;
  const sky = source.texture;
  const clean = source.clean || !!view.clean;
  const shape = sky.dimension as "2d" | "cube";
  const rays = raysIntoSky(view, source.leftHanded);
  const pixel = pixelAngle(rays, size);
  const uniform = {
    rays,
    pixel: [2 / size[0], 2 / size[1]] as const,
    far: view.reversedDepth ? 0 : 1,
    gain: gainOf(source, view.intensity),
    spacing: Math.min(view.spacing, 1e9),
  };
  const draw = (
    [x, y, width, height]: Rectangle,
    taps: number,
    footprint: Footprint,
  ): SkyDraw => ({
    shader: skyShader({ shape, format: sky.format, clean, ceiling, footprint, underneath: !!view.underneath }),
    values: fixedValues({ sky, view: { ...uniform, taps } }),
    rectangle: [left + x, top + y, width, height],
  });

  const { footprint, cap } = mainFootprint({ ...context.extent(sky), dimension: shape }, view, pixel);
  const caps: Cone[] = cap ? [1, -1].map((y) => ({ direction: [0, y, 0], radius: cap })) : [];
  const patches = caps.map((cone) => ({ cone, taps: view.taps }));
  for (const spot of source.contents().spots ?? []) {
    const taps = Math.min(Math.ceil(pixel / spot.texel * view.spotTaps), MOST_TAPS);
    if (taps > view.taps) patches.push({ cone: spot, taps });
  }
  // Where patches overlap, the one with the most taps must stay.
  patches.sort((a, b) => a.taps - b.taps);

  const toClip = patches.length ? mat3.invert([], rays) : null;
  const seen = patches.flatMap(({ cone, taps }) => {
    const rectangle = rectangleOf(cone, toClip!, size);
    return rectangle ? [{ rectangle, taps }] : [];
  });
  // The first patch is a polar cap if one is in view, and large enough to be worth leaving out.
  const rest: Rectangle[] = seen.length ? around(seen[0].rectangle, size) : [[0, 0, size[0], size[1]]];
  const draws = [
    ...rest.map((rectangle) => draw(rectangle, view.taps, footprint)),
    ...seen.map(({ rectangle, taps }) => draw(rectangle, taps, taps > 1 ? "grid" : "cell")),
  ];
  // Underneath, it is the first draw of a pixel that stays.
  return view.underneath ? draws.reverse() : draws;
}

/** The shaders that `skyDraws` may come to choose as a camera turns and zooms, and as the sky is updated. */
export function everySkyShader({ targets, underneath }: RenderContext, source: Source): ShaderInfo[] {
  const { format, dimension } = source.texture;
  const shape = dimension as "2d" | "cube";
  const ceiling = ceilingOf(targets.colors[0]);
  const footprints: Footprint[] = shape === "cube" ? ["tap", "grid"] : ["tap", "grid", "cell", "parallelogram"];
  return (source.isCleanNow ? [false, true] : [source.clean]).flatMap((clean) =>
    footprints.map((footprint) => skyShader({ shape, format, clean, ceiling, footprint, underneath }))
  );
}

/** Records the draws. */
export function drawSky(
  pass: GPURenderPassEncoder,
  context: RenderContext,
  draws: readonly SkyDraw[],
  view?: Orientation,
): void {
  for (let i = 0; i < draws.length; i++) {
    if (draws.length > 1) pass.setScissorRect(...draws[i].rectangle);
    context.use(draws[i].shader, draws[i].values, view);
    pass.draw(3);
  }
}
