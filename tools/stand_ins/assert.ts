// Stands in for the parts of jsr:@std/assert that the project uses, where JSR cannot be reached. `./dev setup` links it.
import { AssertionError as NodeAssertionError } from "node:assert";
import { equal } from "./equal.ts";

type ErrorClass<E extends Error> = abstract new (...args: never[]) => E;

/** What every assertion throws. */
class AssertionError extends Error {
  /** Takes what `Error` takes, but needs the message. */
  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = "AssertionError";
  }
}

function fail(what: string, msg: string | undefined, detail?: string): never {
  throw new AssertionError(`${what}${msg ? `: ${msg}` : "."}${detail ? `\n${detail}` : ""}`);
}

function difference(actual: unknown, expected: unknown): string {
  return new NodeAssertionError({ actual, expected, operator: "deepStrictEqual" }).message.replace(/^.*\n/, "");
}

/** Throws unless `expr` is truthy. */
export function assert(expr: unknown, msg = ""): asserts expr {
  if (!expr) throw new AssertionError(msg);
}

/** Throws unless the values are deeply equal. */
export function assertEquals<T>(actual: T, expected: T, msg?: string): void {
  if (!equal(actual, expected)) fail("Values are not equal", msg, difference(actual, expected));
}

/** Throws if the values are deeply equal. */
export function assertNotEquals<T>(actual: T, expected: T, msg?: string): void {
  if (equal(actual, expected)) fail(`Expected a value other than ${Deno.inspect(expected)}`, msg);
}

/** Throws unless the values are the same by `Object.is`. */
export function assertStrictEquals<T>(actual: unknown, expected: T, msg?: string): asserts actual is T {
  if (!Object.is(actual, expected)) fail("Values are not strictly equal", msg, difference(actual, expected));
}

/** Throws unless the numbers are within `tolerance`, by default a ten-millionth of `expected`. */
export function assertAlmostEquals(actual: number, expected: number, tolerance?: number, msg?: string): void {
  tolerance ??= 1e-7 * (Number.isFinite(expected) ? Math.abs(expected) : 1);
  const close = Object.is(actual, expected) || Math.abs(actual - expected) <= tolerance;
  if (!close) fail(`Expected ${actual} to be within ${tolerance} of ${expected}`, msg);
}

/** Throws unless `actual` contains `expected`. */
export function assertStringIncludes(actual: string, expected: string, msg?: string): void {
  if (!actual.includes(expected)) fail(`Expected "${actual}" to contain "${expected}"`, msg);
}

/** Throws unless `actual` matches `expected`. */
export function assertMatch(actual: string, expected: RegExp, msg?: string): void {
  if (!expected.test(actual)) fail(`Expected "${actual}" to match ${expected}`, msg);
}

function checkError(error: unknown, type: ErrorClass<Error> | string | undefined, includes = "", msg?: string) {
  if (typeof type !== "function") return error;
  if (!(error instanceof type)) fail(`Expected a ${type.name}`, msg, Deno.inspect(error));
  assertStringIncludes(error.message, includes, msg);
  return error;
}

/** Throws unless `fn` throws, and returns what it threw. */
export function assertThrows(fn: () => unknown, msg?: string): unknown;
/** Throws unless `fn` throws an error of this class whose message contains `includes`, and returns that error. */
export function assertThrows<E extends Error = Error>(
  fn: () => unknown,
  type: ErrorClass<E>,
  includes?: string,
  msg?: string,
): E;
export function assertThrows(fn: () => unknown, type?: ErrorClass<Error> | string, includes?: string, msg?: string) {
  try {
    fn();
  } catch (error) {
    return checkError(error, type, includes, msg);
  }
  fail("Expected function to throw", typeof type === "string" ? type : msg);
}

/** Rejects unless the promise of `fn` rejects, and resolves to the reason. Throwing at once does not count. */
export function assertRejects(fn: () => PromiseLike<unknown>, msg?: string): Promise<unknown>;
/** The same, for an error of this class whose message contains `includes`. */
export function assertRejects<E extends Error = Error>(
  fn: () => PromiseLike<unknown>,
  type: ErrorClass<E>,
  includes?: string,
  msg?: string,
): Promise<E>;
export async function assertRejects(
  fn: () => PromiseLike<unknown>,
  type?: ErrorClass<Error> | string,
  includes?: string,
  msg?: string,
) {
  if (typeof type === "string") msg = type;
  let promise;
  try {
    promise = fn();
  } catch (error) {
    fail("Function throws when expected to reject", msg, Deno.inspect(error));
  }
  try {
    await promise;
  } catch (error) {
    return checkError(error, type, includes, msg);
  }
  fail("Expected function to reject", msg);
}
