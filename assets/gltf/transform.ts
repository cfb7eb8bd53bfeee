import { mat4, quat, vec3 } from "gl-matrix";
import { corrupt } from "../error.ts";

/** A transform, as an object takes it. */
export interface Placing {
  readonly position: number[];
  readonly rotation: number[];
  readonly scale: number[];
}

function isNumbers(values: ArrayLike<number>, length: number): boolean {
  return values.length === length && Array.from(values).every((x) => typeof x === "number" && Math.abs(x) < 1e30);
}

/** A checked transform. */
export function placing(
  position: ArrayLike<number> = [0, 0, 0],
  rotation: ArrayLike<number> = [0, 0, 0, 1],
  scale: ArrayLike<number> = [1, 1, 1],
): Placing {
  const turn = Array.from(rotation);
  if (!isNumbers(position, 3) || !isNumbers(turn, 4) || !isNumbers(scale, 3) || !(quat.length(turn) > 1e-20)) {
    throw corrupt("a node has a translation, rotation or scale that is none");
  }
  return { position: Array.from(position), rotation: quat.normalize(turn, turn) as number[], scale: Array.from(scale) };
}

/** `parent`, followed by a transform. */
export function below(parent: mat4, { position, rotation, scale }: Placing): mat4 {
  const local = mat4.fromRotationTranslationScale([], rotation, position, scale);
  return mat4.multiply(local, parent, local);
}

/**
 * Any matrix as a transform. A sheared one, which glTF forbids and exporters write, takes a second inside the first:
 * the turn that Jacobi's method takes out of its axes to make them square to each other.
 */
export function decompose(matrix: number[]): Placing[] {
  if (!isNumbers(matrix, 16)) throw corrupt("a node has a matrix that is not 16 numbers");
  const axes = [0, 4, 8].map((at) => matrix.slice(at, at + 3)), turn = [0, 0, 0, 1];
  for (let step = 0; step < 30; step++) {
    const a = axes[(step + 1) % 3], b = axes[(step + 2) % 3], dot = vec3.dot(a, b);
    if (Math.abs(dot) <= 1e-6 * vec3.length(a) * vec3.length(b)) continue;
    const angle = Math.atan(2 * dot / (vec3.dot(a, a) - vec3.dot(b, b))) / 2;
    const cos = Math.cos(angle);
    const sin = Math.sin(angle);
    for (let c = 0; c < 3; c++) [a[c], b[c]] = [cos * a[c] + sin * b[c], cos * b[c] - sin * a[c]];
    [quat.rotateX, quat.rotateY, quat.rotateZ][step % 3](turn, turn, angle);
  }

  // The longest axes give the directions, since the others may have no length.
  const [i, j] = [0, 1, 2].sort((a, b) => vec3.length(axes[b]) - vec3.length(axes[a])), units = axes.map((a) => [...a]);
  if (!vec3.length(units[i])) units[i][i] = 1;
  if (!vec3.length(units[j])) vec3.cross(units[j], units[i], units[i][0] ? [0, 1, 0] : [1, 0, 0]);
  const k = 3 - i - j;
  vec3.cross(units[k], units[(k + 1) % 3], units[(k + 2) % 3]);
  units.forEach((unit) => vec3.normalize(unit, unit));
  const outer = placing(
    matrix.slice(12, 15),
    quat.fromMat3([], units.flat()),
    axes.map((a, n) => vec3.dot(a, units[n])),
  );
  return turn.slice(0, 3).some(Boolean) ? [outer, placing(undefined, quat.conjugate(turn, turn))] : [outer];
}
