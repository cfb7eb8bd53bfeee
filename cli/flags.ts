import { parseArgs } from "node:util";

/** A mistake in the arguments. Its message follows "Cannot render: ", and has no full stop. */
export class UsageError extends Error {}

/** A flag that takes a value: what it `wants`, and how to `read` that. Anything else reads as `undefined`. */
interface Flag<T> {
  readonly wants: string;
  readonly read: (text: string) => T | undefined;
}

type Values<Flags> = { [Name in keyof Flags]?: Flags[Name] extends Flag<infer T> ? T : true };

/** The longest side of an output, in pixels. The adapter's limit may be lower. */
const MOST_SIDE = 16384;

const toNumber = (text: string) => /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text) ? Number(text) : NaN;
const isSide = (n: number) => Number.isInteger(n) && n >= 1 && n <= MOST_SIDE;

/** A number that passes a test. */
export function number(wants: string, test: (n: number) => boolean): Flag<number> {
  return { wants, read: (text) => test(toNumber(text)) ? toNumber(text) : undefined };
}

/** One of some words. */
export function choice<const Word extends string>(...words: Word[]): Flag<Word> {
  const wants = `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`;
  return { wants, read: (text) => words.find((word) => word === text.toLowerCase()) };
}

/** A local path that matches a pattern. */
export function output(wants: string, pattern: RegExp): Flag<string> {
  return { wants, read: (text) => pattern.test(text) && !/^\w\w+:\/\//.test(text) ? text : undefined };
}

export const input: Flag<string> = { wants: "a path or a URL", read: (text) => text || undefined };
export const name: Flag<string> = { wants: "a name or a number", read: (text) => text || undefined };
export const report = output("a path that ends in .html", /\.html?$/i);
export const layout = choice("panorama", "cube");
export const degrees = number("a number of degrees", Number.isFinite);
export const seconds = number("a number of seconds from 0", (n) => n >= 0 && n < Infinity);
export const side = number(`a whole number of pixels from 1 to ${MOST_SIDE}`, isSide);

export const size: Flag<[number, number]> = {
  wants: `a width and a height from 1 to ${MOST_SIDE}, such as 1280x720`,
  read(text) {
    const sides = text.split(/[x×]/i).map(toNumber);
    return sides.length === 2 && sides.every(isSide) ? [sides[0], sides[1]] : undefined;
  },
};

export const point: Flag<number[]> = {
  wants: "three numbers, such as 0,1.5,-2",
  read(text) {
    const numbers = text.split(",").map(toNumber);
    return numbers.length === 3 && numbers.every((n) => Math.abs(n) < 1e30) ? numbers : undefined;
  },
};

/** Reads a command's flags, and the one file that may stand alone among them. */
export function parse<const Flags extends Record<string, Flag<unknown> | "switch">>(
  args: string[],
  flags: Flags,
): Values<Flags> & { file?: string } {
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, flag]) => [name, { type: flag === "switch" ? "boolean" : "string" } as const]),
  );
  // Strict parsing would refuse a value that starts with a minus sign.
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const values: Record<string, unknown> = { file: positionals[0] };
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue, index } = token;
    if (!Object.hasOwn(flags, name)) throw new UsageError(`it has no flag ${args[index].split("=")[0]}`);
    const flag = flags[name];
    if (flag === "switch") {
      if (value !== undefined) throw new UsageError(`${rawName} takes no value`);
      values[name] = true;
    } else if (value === undefined || (!inlineValue && value.startsWith("--"))) {
      throw new UsageError(`${rawName} needs ${flag.wants}`);
    } else if ((values[name] = flag.read(value)) === undefined) {
      throw new UsageError(`${rawName} is ${JSON.stringify(value)}, and must be ${flag.wants}`);
    }
  }
  if (positionals.includes("")) throw new UsageError("a file's name is empty");
  if (positionals.length > 1) {
    throw new UsageError(`it takes one file, and has ${positionals.map((file) => JSON.stringify(file)).join(" and ")}`);
  }
  return values as Values<Flags>;
}
