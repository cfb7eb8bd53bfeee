import { type ShaderInfo, shaderInfo, type VertexBuffer } from "./shader_info.ts";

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

/** {@linkcode sceneData}, with the types of its bindings. */
export const typedSceneData = shaderInfo({
  name: "sceneData",
  vertex: [meshAttributes, { stepMode: "instance", attributes: { object: "uint32" } }],
  bindings: {
    // `eye` is a point, or with w = 0 the direction toward an orthographic camera. The sun is the first light again.
    view: {
      uniform: { clip: "mat4x4f", eye: "vec4f", ambient: "vec3f", light_count: "u32", to_sun: "vec3f", sun: "vec3f" },
    },
    transforms: { storage: ["mat3x4f"] },
    material_of: { storage: ["u32"] },
    materials: {
      storage: [{
        color: "vec4f",
        emissive: "vec3f",
        alpha_cutoff: "f32",
        specular: "vec3f",
        shininess: "f32",
        metallic: "f32",
        roughness: "f32",
        normal_scale: "f32",
        occlusion_strength: "f32",
      }],
    },
    lights: {
      storage: [{ position: "vec4f", direction: "vec3f", inverse_range_squared: "f32", color: "vec3f", cone: "vec2f" }],
    },
  },
  source: /* wgsl */ `
struct Surface {
  @builtin(position) @invariant position: vec4f,
  @location(0) world: vec3f,
  @location(1) normal: vec3f,
  @location(2) tangent: vec4f,
  @location(3) uv: vec2f,
  @location(4) uv1: vec2f,
  @location(5) color: vec4f,
  @location(6) @interpolate(flat) material: u32,
}

// A vertex in the world. Normals go by the cofactors, which are right under any scale.
fn surface_of(in: Vertex) -> Surface {
  let m = transforms[in.object];
  let cofactors = mat3x3f(cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz), cross(m[0].xyz, m[1].xyz));
  let side = select(1.0, -1.0, dot(cofactors[0], m[0].xyz) < 0);
  let world = vec4f(in.position, 1) * m;
  let normal = safe_normalize(in.normal * cofactors) * side;
  let tangent = vec4f(safe_normalize(vec4f(in.tangent.xyz, 0) * m), in.tangent.w * side);
  return Surface(view.clip * vec4f(world, 1), world, normal, tangent, in.uv, in.uv1, in.color, material_of[in.object]);
}

fn safe_normalize(v: vec3f) -> vec3f { return v * inverseSqrt(max(dot(v, v), 1e-36)); }

fn to_eye(world: vec3f) -> vec3f { return safe_normalize(view.eye.xyz - world * view.eye.w); }

struct Incoming { to_light: vec3f, color: vec3f }

// What light number i sends to a point.
fn incoming(i: u32, world: vec3f) -> Incoming {
  let light = lights[i];
  let offset = light.position.xyz - world * light.position.w;
  let squared = max(dot(offset, offset), 1e-8);
  let to_light = offset * inverseSqrt(squared);
  let reach = squared * light.inverse_range_squared;
  let cone = saturate(light.cone.y - dot(light.direction, to_light) * light.cone.x);
  return Incoming(to_light, light.color * (saturate(1 - reach * reach) * cone * cone / squared));
}`,
});

/**
 * What `scenePass` binds, for a material with a vertex stage of its own: `view`, `transforms`, `materials` and
 * `lights`, the structs `Vertex` and `Surface`, and the functions `surface_of`, `to_eye` and `incoming`.
 */
export const sceneData: ShaderInfo = typedSceneData;

/** {@linkcode sceneData} and the usual vertex stage. A material that includes it only adds a fragment stage. */
export const sceneVertex: ShaderInfo = shaderInfo({
  name: "sceneVertex",
  include: [sceneData],
  source: /* wgsl */ `@vertex fn scene_vertex(in: Vertex) -> Surface { return surface_of(in); }`,
});

/** The cube that a surface reflects. */
export const reflection = shaderInfo({
  name: "reflection",
  bindings: {
    probe: { texture: "cube" },
    probe_sampler: { sampler: "linear" },
    surroundings: {
      uniform: {
        turn: "vec2f",
        intensity: "f32",
        margin: "f32",
        box_min: "vec3f",
        box_max: "vec3f",
        position: "vec3f",
      },
    },
  },
  source: /* wgsl */ `
override BOXED = false;

fn unturned(d: vec3f) -> vec3f {
  let turn = surroundings.turn;
  return vec3f(turn.x * d.x - turn.y * d.z, d.y, turn.y * d.x + turn.x * d.z);
}

// Where to sample for a ray. Inside a box, that is where the ray meets the wall, as the probe saw it.
fn probe_direction(world: vec3f, ray: vec3f) -> vec3f {
  if (!BOXED) { return unturned(ray); }
  let walls = select(surroundings.box_min, surroundings.box_max, ray > vec3f());
  let reach = abs(walls - world) / max(abs(ray), vec3f(1e-9));
  let hit = world + ray * min(reach.x, min(reach.y, reach.z));
  let inside = all(abs(clamp(world, surroundings.box_min, surroundings.box_max) - world) < vec3f(surroundings.margin));
  return unturned(select(ray, hit - surroundings.position, inside));
}`,
});

/** The rest of an environment's light. */
export const ambience = shaderInfo({
  name: "ambience",
  include: [reflection],
  bindings: { irradiance: { texture: "cube" }, brdf: { texture: "2d" } },
  source: /* wgsl */ `
fn diffuse_light(normal: vec3f) -> vec3f {
  return textureSampleLevel(irradiance, probe_sampler, unturned(normal), 0).rgb * surroundings.intensity;
}`,
});
