// Stands in for the parts of jsr:@std/path that the project uses, where JSR cannot be reached. `./dev setup` links it.
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const plain = (file: string | URL) => file instanceof URL ? fromFileUrl(file) : file;

/** The path of a `file:` URL. */
export function fromFileUrl(url: string | URL): string {
  return fileURLToPath(url);
}

/** The `file:` URL of an absolute path. */
export function toFileUrl(file: string): URL {
  if (!path.isAbsolute(file)) throw new TypeError(`Path must be absolute: received "${file}"`);
  return new URL(pathToFileURL(file).href);
}

/** Joins and normalises. */
export function join(first: string | URL, ...rest: string[]): string {
  return path.join(plain(first), ...rest);
}

/** Resolves segments to an absolute path. */
export function resolve(...segments: string[]): string {
  return path.resolve(...segments);
}

/** All but the last segment. */
export function dirname(file: string | URL): string {
  return path.dirname(plain(file));
}
