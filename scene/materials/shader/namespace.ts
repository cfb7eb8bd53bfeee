/**
 * Lets shaders that were written apart share one module: a material's hooks, an override, and the same code again for the
 * last frame's values. Whatever one of them declares under a name that is taken gets another, all through its text.
 */

import { cached } from "../../../gpu/memo.ts";
import { sourceOf, withoutComments } from "../../../shaders/assemble.ts";
import type { Binding, Bindings } from "../../../shaders/bindings.ts";
import { environmentLight } from "../../../shaders/lib/environment.wgsl.ts";
import { pbrBrdf } from "../../../shaders/lib/brdf.wgsl.ts";
import { piecesOf, type ShaderInfo } from "../../../shaders/shader_info.ts";
import { layoutOf } from "../../../shaders/struct.ts";
import { type Declaration, declarationsOf, renamed, withoutEntryPoints } from "../../../shaders/wgsl_syntax.ts";
import { sceneMotion, sceneVertex } from "../scene_data.wgsl.ts";
import { anisotropicFilter } from "./anisotropic.wgsl.ts";
import { coverageFunctions } from "./coverage.wgsl.ts";
import { tangentFunctions } from "./tangent.wgsl.ts";
import { tableTexels } from "./tables.wgsl.ts";

/** The pieces that all materials share, and that keep their names. */
function libraryPieces(): ShaderInfo[] {
  return piecesOf({
    source: "",
    include: [
      sceneVertex,
      sceneMotion,
      tableTexels.now,
      tableTexels.last,
      pbrBrdf,
      environmentLight,
      coverageFunctions,
      tangentFunctions,
      anisotropicFilter,
    ],
  });
}

/** What the generated code declares, and those of WGSL's own functions that it may call, which a module can shadow. */
const RESERVED = `Vertex Varyings Fragment material_vertex material_fragment
  abs acos all any asin atan atan2 bitcast ceil clamp cos cross determinant distance dot dpdx dpdy exp exp2 floor fract
  fwidth inverseSqrt length log log2 max min mix normalize pow reflect refract round saturate select sign sin smoothstep
  sqrt step tan transpose`;

/** The structs that are declared for a binding, named after it. */
function structsOf(name: string, binding: Binding): string[] {
  const type = "uniform" in binding ? binding.uniform : "storage" in binding && binding.storage;
  return type ? declarationsOf(layoutOf(type, name, false).structs).map(({ name }) => name) : [];
}

function declarationsIn(piece: ShaderInfo): Declaration[] {
  return declarationsOf(withoutComments(sourceOf(piece)));
}

const namesOfPiece = new WeakMap<ShaderInfo, string[]>();

/** All that one of the library's pieces declares. */
function namesIn(piece: ShaderInfo): string[] {
  return cached(namesOfPiece, piece, () => [
    ...declarationsIn(piece).map(({ name }) => name),
    ...Object.entries(piece.bindings ?? {}).flatMap(([name, binding]) => [name, ...structsOf(name, binding)]),
  ]);
}

/** A user's shader with its includes, under names that nothing else in the module has. */
export interface Module {
  readonly root: ShaderInfo;
  /** What its own pieces declare, under their authors' names. */
  readonly declarations: readonly Declaration[];
  /** The bindings that it adds to the module, under their authors' names. */
  readonly bindings: Bindings;
  /** Whether its text can change, so that what it uses cannot be known. */
  readonly live: boolean;
  /** What one of its names has become. */
  nameOf(name: string): string;
}

/** How to take in a shader. */
export interface ModuleOptions {
  /** Names to change even if they are free, since the code that calls them may have a variable of that name. */
  readonly alwaysRename?: readonly string[];
  /** Leaves its entry points as they are. */
  readonly keepEntryPoints?: boolean;
  /** An earlier copy of it, whose bindings it shares, but for those in `ownBindings`. */
  readonly copyOf?: Module;
  readonly ownBindings?: readonly string[];
}

/** The pieces of one shader module. */
export class Namespace {
  /** Shared pieces and users' own, in the order in which they came. */
  readonly pieces = new Set<ShaderInfo>();
  readonly constants: Record<string, number | boolean> = {};
  readonly #library = libraryPieces();
  readonly #taken = new Set(RESERVED.split(/\s+/));
  #reserved = false;

  /** Includes one of our own pieces as it is. */
  include(piece: ShaderInfo): void {
    for (const each of piecesOf(piece)) {
      this.pieces.add(each);
      if (!this.#library.includes(each)) namesIn(each).forEach((name) => this.#taken.add(name));
    }
  }

  #claim(name: string, { force }: { force: boolean }): string {
    let claimed = name;
    for (let i = 1; this.#taken.has(claimed) || (force && i === 1); i++) claimed = `${name}_${i}`;
    this.#taken.add(claimed);
    return claimed;
  }

  /** Claims a binding's name, such that those of its structs are free too. */
  #claimBinding(name: string, binding: Binding): string {
    let claimed = this.#claim(name, { force: false });
    while (structsOf(claimed, binding).some((struct) => this.#taken.has(struct))) {
      claimed = this.#claim(name, { force: true });
    }
    for (const struct of structsOf(claimed, binding)) this.#taken.add(struct);
    return claimed;
  }

  /** Takes in a user's shader. */
  add(root: ShaderInfo, { alwaysRename = [], keepEntryPoints, copyOf, ownBindings = [] }: ModuleOptions = {}): Module {
    if (!this.#reserved) this.#library.flatMap(namesIn).forEach((name) => this.#taken.add(name));
    this.#reserved = true;
    const all = piecesOf(root);
    const own = all.filter((piece) => !this.#library.includes(piece));
    for (const piece of all) {
      if (!own.includes(piece) && (piece !== sceneVertex || keepEntryPoints)) this.include(piece);
    }

    const names = new Map<string, string>();
    const bindings: Record<string, Binding> = {};
    for (const [name, binding] of own.flatMap((piece) => Object.entries(piece.bindings ?? {}))) {
      const isShared = copyOf && !ownBindings.includes(name);
      const claimed = isShared ? copyOf.nameOf(name) : this.#claimBinding(name, binding);
      if (!isShared) bindings[name] = binding;
      names.set(name, claimed);
      structsOf(name, binding).forEach((struct, i) => names.set(struct, structsOf(claimed, binding)[i]));
    }
    const declarations = own.flatMap(declarationsIn);
    for (const { name } of declarations) {
      if (!names.has(name)) names.set(name, this.#claim(name, { force: alwaysRename.includes(name) }));
    }

    const nameOf = (name: string) => names.get(name) ?? name;
    const isUntouched = [...names].every(([name, claimed]) => name === claimed);
    function rewrite(text: string): string {
      const code = isUntouched ? text : renamed(withoutComments(text), names);
      return keepEntryPoints || !/@\s*(vertex|fragment)\b/.test(code)
        ? code
        : withoutEntryPoints(withoutComments(code));
    }
    for (const piece of own) {
      const { source, vertex } = piece;
      const kept = Object.entries(piece.bindings ?? {}).filter(([name]) => name in bindings);
      this.pieces.add({
        name: piece.name ?? (piece === root ? "source" : undefined),
        source: typeof source === "function" ? following(source, rewrite) : rewrite(source),
        bindings: Object.fromEntries(kept.map(([name, binding]) => [nameOf(name), binding])),
        group: "material",
        vertex: keepEntryPoints ? vertex : undefined,
      });
    }
    for (const [name, value] of Object.entries(root.constants ?? {})) this.constants[nameOf(name)] = value;
    return { root, declarations, bindings, live: own.some(({ source }) => typeof source === "function"), nameOf };
  }
}

/** A source that follows another, and rewrites it only when it has changed. */
function following(source: () => string, rewrite: (text: string) => string): () => string {
  let text: string | undefined;
  let rewritten = "";
  return () => {
    const now = source();
    if (now !== text) rewritten = rewrite(now);
    text = now;
    return rewritten;
  };
}
