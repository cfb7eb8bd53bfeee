/** Remembering things by key. */

/** Looks `key` up in `map`, having made its value if there was none. */
export function cached<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  const known = map.get(key);
  if (known !== undefined) return known;
  const value = make();
  map.set(key, value);
  return value;
}

const ids = new WeakMap<object, number>();
let count = 0;

function nextId(): number {
  count++;
  return count;
}

/** A number that stands for an object in a string key. */
export function idOf(object: object): number {
  return cached(ids, object, nextId);
}
