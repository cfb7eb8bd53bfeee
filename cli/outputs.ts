import { dirname } from "node:path";

/** What is at a path, through any links. */
function find(path: string): Promise<Deno.FileInfo | undefined> {
  return Deno.stat(path).catch(() => undefined);
}

/** Whether two paths lead to one existing file or folder. */
export async function isSame(a: string, b: string): Promise<boolean> {
  const first = await find(a), second = first && await find(b);
  if (!first || !second) return false;
  return first.ino
    ? first.dev === second.dev && first.ino === second.ino
    : await Deno.realPath(a) === await Deno.realPath(b);
}

/** Refuses to write over an input, or where no file can go. `paths` must be absolute. */
export async function checkOutputs(paths: readonly string[], inputs: readonly string[]): Promise<void> {
  for (const path of paths) {
    const refuse = (why: string) => new Error(`Cannot save ${path}: ${why}. Save elsewhere.`);
    for (const input of inputs) if (await isSame(path, input)) throw refuse(`it is the input ${input}`);
    if ((await find(path))?.isDirectory) throw refuse("it is a folder");
    for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
      const found = await find(folder);
      if (found?.isDirectory) break;
      if (found || paths.includes(folder)) throw refuse(`${folder} is a file, not a folder`);
    }
  }
}
