import { AssetError } from "./error.ts";
import { localPath } from "./source.ts";

/** A file to write. Its bytes are made only when its turn comes, so that one file at a time is in memory. */
export interface Output {
  readonly path: string;
  readonly bytes: () => Promise<Uint8Array>;
}

/** A path or a `file:` URL, as a path. */
export async function outputPath(target: string | URL): Promise<string> {
  const path = localPath(target);
  if (!path) throw new AssetError("io", "it is not a path on this machine. Give a path or a file: URL.");
  return path instanceof URL ? (await import("node:url")).fileURLToPath(path) : path;
}

/**
 * Writes all the files or none, creating their folders. Each is written in full under a temporary name beside its
 * place, and only then are they renamed. If a rename fails, those before it are undone. Call it inside `naming`.
 */
export async function writeWhole(outputs: readonly Output[]): Promise<void> {
  const { dirname, join } = await import("node:path");
  const jobs = outputs.map((output) => {
    const stem = join(dirname(output.path), `.passgraph-${crypto.randomUUID()}`);
    return { ...output, fresh: `${stem}.new`, old: `${stem}.old` };
  });
  const undo: (() => Promise<void>)[] = [];
  try {
    for (const { path, bytes, fresh } of jobs) {
      const data = await bytes();
      await Deno.mkdir(dirname(path), { recursive: true });
      using file = await Deno.open(fresh, { write: true, createNew: true });
      for (let at = 0; at < data.length;) at += await file.write(data.subarray(at, at + 2 ** 24));
      await file.syncData();
    }
    for (const job of jobs) {
      const { path, fresh, old } = job;
      // The last rename replaces its file in one step, and nothing after it can fail.
      const kept = job !== jobs.at(-1) && await setAside(path, old);
      if (kept) undo.push(() => Deno.rename(old, path));
      await Deno.rename(fresh, path);
      if (!kept) undo.push(() => Deno.remove(path));
    }
  } catch (error) {
    for (const step of undo) await step().catch(() => {});
    for (const { fresh } of jobs) await Deno.remove(fresh).catch(() => {});
    throw error;
  }
  for (const { old } of jobs.slice(0, -1)) await Deno.remove(old).catch(() => {});
}

/** Moves an earlier file out of the way, and tells whether there was one. */
async function setAside(path: string, aside: string): Promise<boolean> {
  const earlier = await Deno.lstat(path).catch((error) => {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  });
  if (earlier?.isDirectory) throw new AssetError("io", `${path} is a folder. Move it, or save elsewhere.`);
  if (earlier) await Deno.rename(path, aside);
  return Boolean(earlier);
}
