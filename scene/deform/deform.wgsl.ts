import { cached } from "../../gpu/memo.ts";
import { type ShaderInfo, shaderInfo } from "../../shaders/shader_info.ts";

export const WORKGROUP_SIZE = 64;

/** What one change of a morph target adds to: its place in this list is its code. A colour takes two. */
export const MORPHED = [
  { attribute: "positions", first: 0 },
  { attribute: "normals", first: 0 },
  { attribute: "tangents", first: 0 },
  { attribute: "uvs", first: 0 },
  { attribute: "uvs1", first: 0 },
  { attribute: "colors", first: 0 },
  { attribute: "colors", first: 3 },
] as const;

// `rig` has `vertex_rows` rows for each vertex: four joints and their four weights for each set, and then, if there are
// targets, the first and the end of the rows of its changes. A change is three numbers, and its target and its code.
// `poses` has three rows for each joint of an object, and then its weights, four to a row.
const vertexFunctions: ShaderInfo = {
  name: "deform vertex",
  source: /* wgsl */ `
struct MeshVertex { position: vec3f, normal: vec3f, uv: vec2f, tangent: vec4f, uv1: vec2f, color: vec4f }

fn load_vertex(index: u32) -> MeshVertex {
  let v = rest[index].pairs;
  return MeshVertex(vec3f(v[0], v[1].x), vec3f(v[1].y, v[2]), v[3], vec4f(v[4], v[5]), v[6], vec4f(v[7], v[8]));
}

fn store_vertex(index: u32, v: MeshVertex) {
  deformed[index].pairs = array(v.position.xy, vec2f(v.position.z, v.normal.x), v.normal.yz, v.uv,
    v.tangent.xy, v.tangent.zw, v.uv1, v.color.xy, v.color.zw);
}

fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
  let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return select(fallback, normalize(v / max(largest, 1e-30)), largest > 1e-30);
}

fn morphed(vertex: MeshVertex, changes: vec2u, first_weight_row: u32) -> MeshVertex {
  var v = vertex;
  for (var row = changes.x; row < changes.y; row++) {
    let change = rig[row];
    let index = change.w >> 3;
    let step = bitcast<vec3f>(change.xyz) * poses[first_weight_row + index / 4][index % 4];
    switch change.w & 7 {
      case 0u { v.position += step; }
      case 1u { v.normal += step; }
      case 2u { v.tangent += vec4f(step, 0); }
      case 3u { v.uv += step.xy; }
      case 4u { v.uv1 += step.xy; }
      case 5u { v.color += vec4f(step, 0); }
      default { v.color.w += step.x; }
    }
  }
  return v;
}

fn weighted_joint(row: u32, weight: f32) -> mat3x4f {
  if (weight == 0) { return mat3x4f(); }
  return mat3x4f(poses[row], poses[row + 1], poses[row + 2]) * weight;
}

// Linear blend skinning. Normals go by the cofactors, which are right under any scale.
fn skinned(vertex: MeshVertex, first_row: u32, pose: u32) -> MeshVertex {
  var blend = mat3x4f();
  for (var row = first_row;; row += 2) {
    let joints = pose + 3 * rig[row];
    let weights = bitcast<vec4f>(rig[row + 1]);
    blend += weighted_joint(joints.x, weights.x) + weighted_joint(joints.y, weights.y) +
      weighted_joint(joints.z, weights.z) + weighted_joint(joints.w, weights.w);
    if (row + 2 >= first_row + 2 * run.joint_sets) { break; }
  }
  let m = mat3x3f(blend[0].xyz, blend[1].xyz, blend[2].xyz);
  let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
  let side = select(1.0, -1.0, dot(cofactors[0], m[0]) < 0);
  var v = vertex;
  v.position = vec4f(v.position, 1) * blend;
  v.normal = unit_or(v.normal * cofactors * side, v.normal);
  v.tangent = vec4f(v.tangent.xyz * m, v.tangent.w * side);
  return v;
}

// Gives a vertex a normal, and a tangent that is square to it.
fn with_normal(vertex: MeshVertex, normal: vec3f) -> MeshVertex {
  var v = vertex;
  v.normal = unit_or(normal, vec3f(0, 0, 1));
  v.tangent = vec4f(unit_or(v.tangent.xyz - v.normal * dot(v.tangent.xyz, v.normal), vec3f(1, 0, 0)), v.tangent.w);
  return v;
}`,
};

/** What a mesh needs of its shader. */
export interface RigKind {
  readonly morphs: boolean;
  readonly isSkinned: boolean;
  /** Whether its triangles share no vertex, and each takes the normal of its plane. An invocation then has three vertices. */
  readonly isFaceted: boolean;
}

const ONE_VERTEX = /* wgsl */ `let v = posed_vertex(index, object);
  store_vertex(to, with_normal(v, v.normal));`;

const ONE_FACET = /* wgsl */ `let a = posed_vertex(index, object);
  let b = posed_vertex(index + 1, object);
  let c = posed_vertex(index + 2, object);
  let normal = cross(b.position - a.position, c.position - a.position);
  store_vertex(to, with_normal(a, normal));
  store_vertex(to + 1, with_normal(b, normal));
  store_vertex(to + 2, with_normal(c, normal));`;

const VERTEX = { pairs: ["vec2f", 9] } as const;

const BINDINGS = {
  rest: { storage: [VERTEX] },
  rig: { storage: ["vec4u"] },
  poses: { storage: ["vec4f"] },
  deformed: { storage: [VERTEX], access: "read_write" },
  run: {
    uniform: {
      objects: "u32",
      vertices: "u32",
      first_vertex: "u32",
      first_pose_row: "u32",
      pose_rows: "u32",
      matrix_rows: "u32",
      vertex_rows: "u32",
      joint_sets: "u32",
      invocations_across: "u32",
    },
  },
} as const;

const shaders = /* @__PURE__ */ new Map<string, ShaderInfo>();

/** The shader that deforms a run of objects. Equal kinds get one object. */
export function deformShader({ morphs, isSkinned, isFaceted }: RigKind): ShaderInfo {
  return cached(shaders, `${morphs} ${isSkinned} ${isFaceted}`, () =>
    shaderInfo({
      name: "deform",
      include: [vertexFunctions],
      bindings: BINDINGS,
      source: /* wgsl */ `
fn posed_vertex(index: u32, object: u32) -> MeshVertex {
  let pose = run.first_pose_row + object * run.pose_rows;
  let first_row = index * run.vertex_rows;
  var v = load_vertex(index);
  ${morphs ? "v = morphed(v, rig[first_row + 2 * run.joint_sets].xy, pose + run.matrix_rows);" : ""}
  ${isSkinned ? "v = skinned(v, first_row, pose);" : ""}
  return v;
}

@compute @workgroup_size(${WORKGROUP_SIZE}) fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = ${isFaceted ? 3 : 1} * (id.y * run.invocations_across + id.x);
  let object = at / run.vertices;
  if (object >= run.objects) { return; }
  let index = at % run.vertices;
  let to = run.first_vertex + at;
  ${isFaceted ? ONE_FACET : ONE_VERTEX}
}`,
    }));
}
