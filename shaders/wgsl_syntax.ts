/**
 * Just enough of WGSL's syntax to join shaders that were written apart: what a module declares, what each declaration
 * uses, and the inputs and outputs of its entry points. It checks nothing, which is left to the compiler. All of it takes
 * text without comments.
 */

import { GraphError } from "../gpu/error.ts";

/** Something that a module declares. */
export interface Declaration {
  readonly name: string;
  /** From its attributes to its closing brace or semicolon. */
  readonly text: string;
}

/** A parameter, a result or a struct's member. */
export interface Field {
  readonly name: string;
  readonly type: string;
  readonly location: number | undefined;
  readonly builtin: string | undefined;
  /** Its `@interpolate(…)`, or nothing. */
  readonly interpolation: string;
}

/** An entry point. Its result has no name. */
export interface EntryPoint {
  readonly name: string;
  readonly parameters: readonly Field[];
  readonly result: Field | undefined;
}

const NAME = /* @__PURE__ */ (() => String.raw`[\p{XID_Start}_]\p{XID_Continue}*`)();
const DECLARES = /* @__PURE__ */ (() =>
  new RegExp(
    String.raw`\b(?:fn|struct|alias|const|override|var)(?!\p{XID_Continue})\s*(?:<[^>]*>\s*)?(${NAME})`,
    "u",
  ))();
const ATTRIBUTE = /@\s*\w+(\s*\((?:[^()]|\([^()]*\))*\))?/g;

/** A name that refers to something: no member after a dot, no attribute, and no argument that is only a keyword. */
const REFERENCE = /* @__PURE__ */ (() =>
  new RegExp(
    String.raw`@\s*(?:builtin|interpolate|diagnostic)\s*\([^)]*\)|[@.]\s*${NAME}|\d[\w]*|(${NAME})`,
    "gu",
  ))();

function blank(text: string): string {
  return text.replace(/[^\n]/g, " ");
}

/** Blanks to WGSL, though not to JavaScript. An editor puts the last two around names that read from right to left. */
const RARE_BLANKS = /[\u0085\u200e\u200f]/g;

/** Cuts a module after each of its declarations and directives. The parts add up to the text, with plain blanks. */
export function statementsOf(text: string): string[] {
  const code = text.replace(RARE_BLANKS, " ");
  const statements: string[] = [];
  let start = 0;
  let depth = 0;
  for (const { 0: token, index } of code.matchAll(/[{};]/g)) {
    if (token === "{") depth++;
    if (token === "}") depth--;
    if (depth > 0) continue;
    statements.push(code.slice(start, index + 1));
    start = index + 1;
  }
  return [...statements, code.slice(start)];
}

/** What a module declares. */
export function declarationsOf(code: string): Declaration[] {
  return statementsOf(code).flatMap((text) => {
    const name = DECLARES.exec(text)?.[1];
    return name ? [{ name, text }] : [];
  });
}

function namesUsedIn(code: string): string[] {
  return [...code.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []);
}

/** Every name that some declarations use, directly or through others, their own and keywords included. */
export function reachableFrom(roots: readonly string[], declarations: readonly Declaration[]): Set<string> {
  const texts = new Map(declarations.map(({ name, text }) => [name, text]));
  const reached = new Set(roots);
  for (const name of reached) {
    for (const used of namesUsedIn(texts.get(name) ?? "")) reached.add(used);
  }
  return reached;
}

/** The text with other names for some things. The members of structs keep theirs. */
export function renamed(code: string, names: ReadonlyMap<string, string>): string {
  return statementsOf(code).map((statement) => {
    const isStruct = /^\s*struct\b/.test(statement);
    return statement.replace(REFERENCE, (text, name: string | undefined, at: number) => {
      const isMember = isStruct && /^\s*:/.test(statement.slice(at + text.length));
      return name && !isMember ? names.get(name) ?? text : text;
    });
  }).join("");
}

function splitAtCommas(list: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const character of list) {
    if ("(<".includes(character)) depth++;
    if (")>".includes(character)) depth--;
    if (character === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.filter((part) => part.trim());
}

/** What an `alias` or a `const` of that name is declared as, and the declarations without it. */
function definitionOf(name: string, declarations: readonly Declaration[]): [string | undefined, Declaration[]] {
  const text = declarations.find((declaration) => declaration.name === name)?.text ?? "";
  const definition = /^\s*(?:alias|const)\b[^=]*=([^;]+)/.exec(text)?.[1];
  return [definition, declarations.filter((declaration) => declaration.name !== name)];
}

/** A type without spaces, and not by an alias. */
function typeOf(text: string, declarations: readonly Declaration[]): string {
  const type = text.replace(/\s/g, "");
  const [aliased, others] = definitionOf(type, declarations);
  return aliased ? typeOf(aliased, others) : type;
}

/** The value of a sum of products of whole numbers and constants. */
function valueOf(expression: string, declarations: readonly Declaration[]): number {
  function factorOf(text: string): number {
    const factor = text.trim();
    if (/^(0x[\da-f]+|\d+)[iu]?$/i.test(factor)) return parseInt(factor);
    const [definition, others] = definitionOf(factor, declarations);
    if (definition) return valueOf(definition, others);
    throw new GraphError("shader", `Cannot tell the location "${expression}". Write it as a number.`);
  }
  const terms = expression.split("+").map((term) => term.split("*").map(factorOf).reduce((a, b) => a * b));
  return terms.reduce((a, b) => a + b);
}

function fieldOf(text: string, declarations: readonly Declaration[]): Field {
  const argumentOf = (attribute: string) =>
    new RegExp(String.raw`@\s*${attribute}\s*\(\s*([^,)]+)`).exec(text)?.[1].trim();
  const location = argumentOf("location");
  const [type, name = ""] = text.replace(ATTRIBUTE, "").split(":").map((part) => part.trim()).reverse();
  return {
    name,
    type: typeOf(type, declarations),
    location: location === undefined ? undefined : valueOf(location, declarations),
    builtin: argumentOf("builtin"),
    interpolation: /@\s*interpolate\s*\([^)]*\)/.exec(text)?.[0] ?? "",
  };
}

/** The members of a field's type, if it is a struct among the declarations. */
export function membersOf(type: string, declarations: readonly Declaration[]): Field[] | undefined {
  const text = declarations.find(({ name }) => name === type)?.text ?? "";
  const body = /^\s*struct\b[^{]*\{([^}]*)\}/.exec(text)?.[1];
  return body === undefined ? undefined : splitAtCommas(body).map((member) => fieldOf(member, declarations));
}

function signatureOf(text: string): string {
  return text.slice(0, text.indexOf("{"));
}

/** The names of a stage's entry points. */
export function entryPointsOf(stage: "vertex" | "fragment", declarations: readonly Declaration[]): string[] {
  const attribute = new RegExp(String.raw`@\s*${stage}\b`);
  return declarations.filter(({ text }) => attribute.test(signatureOf(text))).map(({ name }) => name);
}

/** The entry point of a stage, if there is one: the first, or that which is `chosen` by name. */
export function entryPointOf(
  stage: "vertex" | "fragment",
  declarations: readonly Declaration[],
  chosen?: string,
): EntryPoint | undefined {
  const entry = entryPointsOf(stage, declarations).find((name) => name === (chosen ?? name));
  if (!entry && chosen) {
    const why = `the shader has no @${stage} function of that name. Correct its entryPoints.`;
    throw new GraphError("shader", `Cannot run "${chosen}": ${why}`);
  }
  return entry ? functionOf(entry, declarations) : undefined;
}

/** The parameters and the result of a function, if there is one of that name. */
export function functionOf(name: string, declarations: readonly Declaration[]): EntryPoint | undefined {
  const text = declarations.find((declaration) => declaration.name === name)?.text ?? "";
  const [head, result] = signatureOf(text).split("->");
  if (!/\bfn\b/.test(head)) return undefined;
  const parameters = head.slice(head.indexOf("(", head.search(/\bfn\b/)) + 1, head.lastIndexOf(")"));
  return {
    name,
    parameters: splitAtCommas(parameters).map((parameter) => fieldOf(parameter, declarations)),
    result: result === undefined ? undefined : fieldOf(result, declarations),
  };
}

/** The names that can decide whether a function discards: those that it uses up to its last statement that may. */
export function reachableBeforeDiscard(name: string, declarations: readonly Declaration[]): Set<string> {
  const text = declarations.find((declaration) => declaration.name === name)?.text ?? "";
  const statements = statementsOf(text.slice(text.indexOf("{") + 1, text.lastIndexOf("}")));
  const reached = statements.map((statement) => reachableFrom(namesUsedIn(statement), declarations));
  return reached.slice(0, reached.findLastIndex((names) => names.has("discard")) + 1)
    .reduce((all, names) => all.union(names), new Set<string>());
}

/** The text with its entry points made ordinary functions, which another entry point can call. */
export function withoutEntryPoints(code: string): string {
  const stageOrInterface = /@\s*(?:vertex|fragment|invariant)\b|@\s*(?:builtin|location|interpolate)\s*\([^)]*\)/g;
  return statementsOf(code).map((statement) => {
    const signature = signatureOf(statement);
    if (!/@\s*(?:vertex|fragment)\b/.test(signature)) return statement;
    return signature.replace(stageOrInterface, blank) + statement.slice(signature.length);
  }).join("");
}
