import { type RewrittenPiece, sourceOf, withoutComments } from "./assemble.ts";
import type { Bindings } from "./bindings.ts";
import { piecesOf, type ShaderInfo } from "./shader_info.ts";
import { identifier, layoutOf } from "./struct.ts";
import { declarationsOf, renamed } from "./wgsl_syntax.ts";

/** The new names of some bindings, and of the structs that are named after them. */
function bindingNames(bindings: Bindings, prefix: string): [string, string][] {
  return Object.entries(bindings).flatMap(([name, binding]) => {
    const type = "uniform" in binding ? binding.uniform : "storage" in binding && binding.storage;
    const structsOf = (path: string) => type ? declarationsOf(layoutOf(type, path, false).structs) : [];
    const after = structsOf(prefix + name);
    const structs = structsOf(name).map((struct, i): [string, string] => [struct.name, after[i].name]);
    return [[name, prefix + name], ...structs];
  });
}

function withPrefix<T>(record: Readonly<Record<string, T>>, prefix: string): Record<string, T> {
  // A constant may go by its number.
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [/^\d/.test(key) ? key : prefix + key, value]),
  );
}

/**
 * A copy of a shader in which all that it and its includes declare begins with `prefix`, so that shaders that were written
 * apart can share a module. The copy's `bindings` are those of all its pieces. Pieces in `shared` stay as they are.
 * Errors still quote each line as its author wrote it.
 */
export function prefixed(shader: ShaderInfo, prefix: string, shared: readonly ShaderInfo[] = []): ShaderInfo {
  identifier(prefix);
  const all = piecesOf(shader);
  const own = all.filter((piece) => !shared.includes(piece));
  const bindings: Bindings = Object.assign({}, ...own.map((piece) => piece.bindings));
  let texts: string[] = [];
  let rewritten: string[] = [];

  /** An edit to one piece may declare a name that another uses, so all are rewritten together. */
  function rewrite(): string[] {
    if (own.every((piece, i) => sourceOf(piece) === texts[i])) return rewritten;
    texts = own.map(sourceOf);
    const codes = texts.map((text) => withoutComments(text.replace(/\r\n?/g, "\n")));
    const declared = codes.flatMap(declarationsOf).map(({ name }): [string, string] => [name, prefix + name]);
    const names = new Map([...declared, ...bindingNames(bindings, prefix)]);
    rewritten = codes.map((code) => renamed(code, names));
    return rewritten;
  }

  const isLive = own.some(({ source }) => typeof source === "function");
  const copies = own.map(({ name, source }, i): RewrittenPiece => ({
    name,
    source: isLive ? () => rewrite()[i] : rewrite()[i],
    original: source,
  }));
  return {
    ...shader,
    ...copies.pop(),
    include: [...all.filter((piece) => shared.includes(piece)), ...copies],
    bindings: withPrefix(bindings, prefix),
    constants: shader.constants && withPrefix(shader.constants, prefix),
  };
}
