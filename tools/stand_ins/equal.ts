// Deep equality as jsr:@std/assert has it. node:assert's is not the same: it tells 0 from -0, and overlooks the getters
// and hidden properties of class instances.

/** Whether two values are deeply equal. `seen` holds the pairs being compared, which ends cycles. */
export function equal(a: unknown, b: unknown, seen: Map<object, object> = new Map()): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (prototype(a) !== prototype(b)) return false;
  if (seen.get(a) === b) return true;
  seen.set(a, b);
  const result = sameContents(a, b, (x, y) => equal(x, y, seen));
  seen.delete(a);
  return result;
}

function sameContents(a: object, b: object, same: (a: unknown, b: unknown) => boolean): boolean {
  if (a instanceof WeakMap || a instanceof WeakSet || a instanceof WeakRef) {
    throw new TypeError(`Cannot compare ${a.constructor.name} instances`);
  }
  if (a instanceof Date) return same(Number(a), Number(b));
  if (a instanceof ArrayBuffer) return same(new Uint8Array(a), new Uint8Array(b as ArrayBuffer));
  if (ArrayBuffer.isView(a) && !(a instanceof DataView)) {
    const [left, right] = [a as Uint8Array, b as Uint8Array];
    return left.length === right.length && left.every((value, i) => same(value, right[i]));
  }
  if (Symbol.iterator in a && "size" in a) {
    const unmatched = [...(b as Set<unknown>).entries()];
    for (const entry of (a as Set<unknown>).entries()) {
      const index = unmatched.findIndex((other) => same(entry, other));
      if (index < 0) return false;
      unmatched.splice(index, 1);
    }
    return unmatched.length === 0;
  }
  return [...new Set([...keys(a), ...keys(b)])].every((key) =>
    key in a === key in b && same(Reflect.get(a, key), Reflect.get(b, key))
  );
}

function prototype(object: object): object {
  return Object.getPrototypeOf(object) ?? Object.prototype;
}

function keys(object: object): PropertyKey[] {
  if (object === Object.prototype || object === Array.prototype) return [];
  return [...Reflect.ownKeys(object), ...keys(prototype(object))];
}
