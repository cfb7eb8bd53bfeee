import { sceneLights } from "../../shaders/lib/lights.wgsl.ts";
import { type ShaderInfo, shaderInfo, type VertexBuffer } from "../../shaders/shader_info.ts";
import { MATERIAL_ROW } from "./parameters.ts";

/** The layout of a mesh's vertices, for the `vertex` of a shader that `drawMesh` draws with. */
export const meshAttributes: VertexBuffer = {
  attributes: {
    position: "float32x3",
    normal: "float32x3",
    uv: "float32x2",
    tangent: "float32x4",
    uv1: "float32x2",
    color: "float32x4",
  },
};

/** One of `objects`. */
export const OBJECT_ROW = {
  /** What rounding to 32 bits took from its position. */
  remainder: "vec3f",
  /** Its row among the `materials`. */
  material: "u32",
  id: "u32",
  receives_shadows: "u32",
} as const;

/** The function `placed`. */
export const PLACED =
  /* wgsl */ `// A position under a transform, less an origin. The large numbers cancel first, so it is exact however far out it lies.
fn placed(position: vec3f, m: mat3x4f, remainder: vec3f, origin: vec3f) -> vec3f {
  let translation = vec3f(m[0].w, m[1].w, m[2].w);
  // A compute pass may have put the object where no rounding could leave that much.
  let offset = (translation - origin) + select(vec3f(), remainder, abs(remainder) <= abs(translation) * 0x1p-23);
  return vec4f(position, 0) * m + offset;
}`;

/** The members of `Surface` that a vertex stage passes on, by location. */
export const SURFACE_MEMBERS = [
  { name: "world", type: "vec3f" },
  { name: "normal", type: "vec3f" },
  { name: "tangent", type: "vec4f" },
  { name: "uv", type: "vec2f" },
  { name: "uv1", type: "vec2f" },
  { name: "color", type: "vec4f" },
  { name: "material", type: "u32" },
] as const;

const members = /* @__PURE__ */ SURFACE_MEMBERS.map(({ name, type }, location) =>
  `  @location(${location}) ${type === "u32" ? "@interpolate(flat) " : ""}${name}: ${type},`
);

/**
 * What `scenePass` binds, for a material with a vertex stage of its own: `view`, `transforms`, `materials` and
 * `lights`, the structs `Vertex` and `Surface`, and the functions `surface_of`, `to_eye` and `incoming`.
 */
export const sceneData: ShaderInfo = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "sceneData",
    group: "scene",
    include: [sceneLights],
    vertex: [meshAttributes, { stepMode: "instance", attributes: { object: "uint32" } }],
    bindings: {
      transforms: { storage: ["mat3x4f"] },
      objects: { storage: [OBJECT_ROW] },
      materials: { storage: [MATERIAL_ROW] },
    },
    source: /* wgsl */ `
struct Surface {
  @builtin(position) @invariant position: vec4f,
${members.join("\n")}
}

${PLACED}

fn relative_under(in: Vertex, transform: mat3x4f) -> vec3f {
  var remainder = vec3f();
  if (view.has_remainders != 0) { remainder = objects[in.object].remainder; }
  return placed(in.position, transform, remainder, view.origin);
}

fn relative_of(in: Vertex) -> vec3f { return relative_under(in, transforms[in.object]); }

// The step in the world that makes a step in clip space, by Cramer's rule.
fn world_step(d: vec4f) -> vec3f {
  let m = view.relative_clip;
  return vec3f(determinant(mat4x4f(d, m[1], m[2], m[3])), determinant(mat4x4f(m[0], d, m[2], m[3])),
    determinant(mat4x4f(m[0], m[1], d, m[3]))) / determinant(m);
}

// A vertex in the world. Normals go by the cofactors, which are right under any scale once that is brought near 1.
fn surface_under(in: Vertex, transform: mat3x4f, relative: vec3f) -> Surface {
  let largest = max(max(abs(transform[0].xyz), abs(transform[1].xyz)), abs(transform[2].xyz));
  let m = mat3x3f(transform[0].xyz, transform[1].xyz, transform[2].xyz) *
    (1 / max(max(largest.x, largest.y), max(largest.z, 1e-37)));
  let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
  let side = select(1.0, -1.0, dot(cofactors[0], m[0]) < 0);
  let normal = safe_normalize(in.normal * cofactors) * side;
  let tangent = vec4f(safe_normalize(in.tangent.xyz * m), in.tangent.w * side);

  let position = view.relative_clip * vec4f(relative, 1);
  let material = objects[in.object].material;
  return Surface(position, relative + view.origin, normal, tangent, in.uv, in.uv1, in.color, material);
}

fn surface_of(in: Vertex) -> Surface { return surface_under(in, transforms[in.object], relative_of(in)); }`,
  }))();

/** {@linkcode sceneData} and the usual vertex stage. A material that includes it only adds a fragment stage. */
export const sceneVertex: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "sceneVertex",
  include: [sceneData],
  source: /* wgsl */ `@vertex fn scene_vertex(in: Vertex) -> Surface { return surface_of(in); }`,
});

/** Where things were in the last frame, for the `velocity` output. Its third vertex buffer is the mesh as it was then. */
export const sceneMotion: ShaderInfo = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "sceneMotion",
    group: "scene",
    include: [sceneData],
    vertex: [...sceneData.vertex!, { attributes: { last_position: "float32x3" }, stride: 72 }],
    bindings: {
      last_transforms: { storage: ["mat3x4f"] },
      last_objects: { storage: [OBJECT_ROW] },
      motion: {
        uniform: {
          steady_clip: "mat4x4f",
          last_clip: "mat4x4f",
          last_origin: "vec3f",
          /** Whether `last_transforms` holds anything. */
          has_history: "u32",
          /** From normalised device coordinates to the target's UVs. */
          to_uv: "vec2f",
        },
      },
    },
    source: /* wgsl */ `
// Where a vertex was in clip space. An object that was not there yet has not moved.
fn last_clip_of(in: Vertex, now: mat3x4f, last: mat3x4f) -> vec4f {
  let was_there = (motion.has_history != 0) & (last_objects[in.object].id == objects[in.object].id);
  var transform = now;
  if (was_there) { transform = last; }
  var remainder = vec3f();
  if (view.has_remainders != 0) {
    remainder = select(objects[in.object].remainder, last_objects[in.object].remainder, was_there);
  }
  return motion.last_clip * vec4f(placed(in.position, transform, remainder, motion.last_origin), 1);
}

// A point that was behind the camera came from off the screen.
fn velocity_of(now: vec3f, last: vec3f) -> vec2f {
  return clamp((now.xy / now.z - last.xy / max(last.z, 1e-12)) * motion.to_uv, vec2f(-4), vec2f(4));
}`,
  }))();
