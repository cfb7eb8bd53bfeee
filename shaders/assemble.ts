/**
 * Joins a shader's pieces into one WGSL module, and declares their bindings and vertex layout for them. Every line
 * remembers where it came from, so that an error can point at the author's own.
 */

import { slotOf } from "./bindings.ts";
import { type EntryPoints, piecesOf, type ShaderInfo } from "./shader_info.ts";
import type { LayOutVertices } from "./vertex_layout.ts";

/** Where a line of a module came from. */
interface LineOrigin {
  /** A piece's name and line number, or what a generated line declares. */
  readonly place: string;
  /** The line as its author wrote it. */
  readonly text: string;
  /** Whether columns in the module are the author's too. */
  readonly exact: boolean;
}

/** A shader's pieces, joined into one module. */
export interface Assembly {
  readonly code: string;
  /** For each bind group, the pieces whose bindings it holds. */
  readonly groups: readonly (readonly ShaderInfo[])[];
  /**
   * For each group, a binding number that the shader skips, or else Infinity. lavapipe 22.3 corrupts its own memory when a
   * branch looks at a shader's fourth uniform, so the layout has an unused uniform in that place.
   */
  readonly spares: readonly number[];
  readonly buffers: GPUVertexBufferLayout[] | undefined;
  readonly hasFragment: boolean;
  /** The names and ids of its `override` declarations. */
  readonly overrides: readonly string[];
  /** One for each line of `code`. */
  readonly origins: readonly LineOrigin[];
}

/** A piece whose source was made from another text, line for line. Errors quote that one. */
export interface RewrittenPiece extends ShaderInfo {
  readonly original: ShaderInfo["source"];
}

/** A piece's WGSL as it is now. */
export function sourceOf({ source }: ShaderInfo): string {
  return typeof source === "function" ? source() : source;
}

// WGSL wants these before every declaration, so they move to the top.
const DIRECTIVE = /(?<!@\s*)\b(?:enable|requires|diagnostic)\b[^;]*;/g;
const OVERRIDE = /(?:@id\s*\(\s*(\d+)\w?\s*\)\s*)?\boverride\s+([^\s:=;]+)/g;

function blank(text: string): string {
  return text.replace(/[^\n]/gu, " ");
}

/** The text with spaces in place of its comments, which nest in WGSL. */
export function withoutComments(text: string): string {
  let depth = 0;
  return text.split("\n").map((line) => {
    let rest = false;
    return line.replace(/\/\/|\/\*|\*\/|[^/*]+|[/*]/g, (token) => {
      if (token === "//" && !depth) rest = true;
      if (!rest && token === "/*") depth++;
      const hidden = rest || depth > 0;
      if (!rest && depth && token === "*/") depth--;
      return hidden ? blank(token) : token;
    });
  }).join("\n") + (depth ? "/*" : "");
}

/** Why a stage has no single entry point to run, if so. Those of `stages` that the module lacks are not asked for. */
export function whyNoEntryPoint(
  { code }: Assembly,
  stages: readonly (keyof EntryPoints)[],
  chosen: EntryPoints = {},
): string | undefined {
  for (const stage of stages) {
    const heading = new RegExp(String.raw`@\s*${stage}\b[^{]*?\bfn\s+([^\s(]+)`, "g");
    const names = [...code.matchAll(heading)].map(([, name]) => name);
    const name = chosen[stage];
    if (name && !names.includes(name)) return `it has no @${stage} function "${name}". Correct its entryPoints.`;
    if (name || names.length < 2) continue;
    return `it has the @${stage} functions "${names.join('" and "')}". Choose one with entryPoints: { ${stage}: … }.`;
  }
}

/** Rewrites each struct that repeats an earlier one as its alias, so that values can be assigned between bindings. */
function structSharer(): (declarations: string) => string {
  const byMembers = new Map<string, string>();
  const aliases = new Map<string, string>();
  return (declarations) =>
    declarations.replace(/^struct (\w+) (.*)$/gm, (struct, name: string, members: string) => {
      const key = members.replace(/(?<=: |<)\w+/g, (type) => aliases.get(type) ?? type);
      const first = byMembers.get(key);
      if (first) aliases.set(name, first);
      else byMembers.set(key, name);
      return first ? `alias ${name} = ${first};` : struct;
    });
}

function plainText(piece: ShaderInfo): string {
  return sourceOf(piece).replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** Where each line of a piece's `text` came from. */
function originsOf(piece: ShaderInfo | RewrittenPiece, text: string, name: string): LineOrigin[] {
  const lines = text.split("\n");
  const written = "original" in piece ? plainText({ source: piece.original }).split("\n") : lines;
  return lines.map((line, i) => ({
    place: `${name}:${i + 1}`,
    text: written[i],
    exact: line.length === written[i].length,
  }));
}

/** Writes out a shader: its directives, its declarations, then its pieces in order. */
export function assemble(info: ShaderInfo, layOutVertices?: LayOutVertices): Assembly {
  const pieces = piecesOf(info);
  const nameOf = (piece: ShaderInfo) => piece.name ?? (piece === info ? "source" : "include");
  const bound = pieces.filter((piece) => Object.keys(piece.bindings ?? {}).length);
  const groups = [...Map.groupBy(bound, (piece) => piece.group ?? piece).values()];
  const vertex = layOutVertices?.(pieces);

  const directives: [string, LineOrigin][] = [];
  const declarations: [string, LineOrigin][] = [];
  const body: [string, LineOrigin][] = [];
  const declare = (place: string, wgsl: string) => {
    for (const text of wgsl.split("\n").filter(Boolean)) declarations.push([text, { place, text, exact: false }]);
  };
  const shared = structSharer();
  declare("the vertex layout", vertex?.wgsl ?? "");
  const spares = groups.map(() => Infinity);
  let uniforms = 0;
  groups.forEach((members, group) => {
    const entries = members.flatMap((piece) => Object.entries(piece.bindings!).map((entry) => ({ piece, entry })));
    entries.forEach(({ piece, entry: [name, binding] }, i) => {
      if ("uniform" in binding) uniforms++;
      if ("uniform" in binding && uniforms === 4) spares[group] = i;
      const index = i < spares[group] ? i : i + 1;
      const slot = slotOf(name, binding, index);
      const structs = "storage" in binding ? shared(slot.structs) : slot.structs;
      declare(
        `binding "${name}" of ${nameOf(piece)}`,
        `${structs}@group(${group}) @binding(${index}) ${slot.variable}`,
      );
    });
  });
  for (const piece of pieces) {
    const text = plainText(piece);
    const origins = originsOf(piece, text, nameOf(piece));
    const rest = withoutComments(text).replace(DIRECTIVE, (directive, at: number) => {
      const origin = origins[text.slice(0, at).split("\n").length - 1];
      directives.push([directive.replaceAll("\n", " "), { ...origin, exact: false }]);
      return blank(directive);
    });
    rest.split("\n").forEach((line, i) => body.push([line, origins[i]]));
  }

  const lines = [...directives, ...declarations, ...body];
  const code = lines.map(([line]) => line).join("\n");
  return {
    code,
    groups,
    spares,
    buffers: vertex?.buffers,
    hasFragment: /@\s*fragment\b/.test(code),
    overrides: [...code.matchAll(OVERRIDE)].map(([, id, name]) => id ?? name),
    origins: lines.map(([, origin]) => origin),
  };
}
