import { slotOf } from "./bindings.ts";
import { piecesOf, type ShaderInfo } from "./shader_info.ts";
import { vertexLayout } from "./vertex_layout.ts";

/** A shader's pieces, joined into one module. */
export interface Assembly {
  readonly code: string;
  /** The pieces that have bindings. Each gets a bind group, numbered by its place here. */
  readonly groups: readonly ShaderInfo[];
  readonly buffers: GPUVertexBufferLayout[];
  readonly hasFragment: boolean;
  /** Where each piece's own text starts in `code`, in lines from 0. */
  readonly spans: readonly { readonly name: string; readonly line: number; readonly lines: string[] }[];
}

/** A piece's WGSL as it is now. */
export function sourceOf({ source }: ShaderInfo): string {
  return typeof source === "function" ? source() : source;
}

// WGSL wants these before every declaration, so they move to the top.
const DIRECTIVE = /^[ \t]*(?:enable|requires|diagnostic)\b[^;\n]*;/gm;

/** Writes out a shader: its declarations, then its pieces in order. */
export function assemble(info: ShaderInfo): Assembly {
  const pieces = piecesOf(info);
  const groups = pieces.filter((piece) => Object.keys(piece.bindings ?? {}).length);
  const vertex = vertexLayout(pieces.findLast((piece) => piece.vertex)?.vertex ?? []);
  const texts = pieces.map((piece) => sourceOf(piece).replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"));

  let code = texts.flatMap((text) => text.match(DIRECTIVE) ?? []).join("") + vertex.wgsl;
  groups.forEach((piece, group) =>
    Object.entries(piece.bindings!).forEach(([name, binding], index) => {
      const slot = slotOf(name, binding, index);
      code += `${slot.declarations}@group(${group}) @binding(${index}) ${slot.variable}\n`;
    })
  );
  const spans = texts.map((text, i) => {
    const line = code.split("\n").length - 1;
    code += text.replace(DIRECTIVE, "") + "\n";
    return { name: pieces[i].name ?? (i < texts.length - 1 ? "include" : "source"), line, lines: text.split("\n") };
  });
  const hasFragment = /@fragment\b/.test(code.replace(/\/\/.*|\/\*[^]*?\*\//g, ""));
  return { code, groups, buffers: vertex.buffers, hasFragment, spans };
}

/** Rewrites a WGSL compiler's message to point at the line as its author wrote it. */
export function explainWgslError({ spans }: Assembly, message: string): string {
  // naga draws a listing under "┌─ name:line:column"; Tint writes ":line:column error: what".
  const place = /(?:┌─ [^\n]*?|WGSL: ):(\d+):(\d+)/.exec(message);
  const line = Number(place?.[1]) - 1, span = spans.findLast((span) => span.line <= line);
  if (!place || !span) return message.trim();
  const naga = [/error: (.*)/.exec(message)?.[1], ...message.matchAll(/(?<=^ *= ).*/gm)];
  // naga's listing opens on the enclosing function; its last marked line is the one at fault.
  const marked = [...message.matchAll(/^ *(\d+) │.*\n *│[ │]*\^/gm)].at(-1);
  const at = marked && Number(marked[1]) - 1 - span.line in span.lines ? Number(marked[1]) - 1 : line;
  const column = at === line ? `:${place[2]}` : "";
  return `${naga.join("\n  ")}\n  at ${span.name}:${at - span.line + 1}${column}: ${
    span.lines[at - span.line]?.trim()
  }`;
}
