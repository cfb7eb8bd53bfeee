import { existsSync } from "node:fs";
import { fromFileUrl, join } from "@std/path";

const FOLDER = fromFileUrl(new URL("../../shared/samples", import.meta.url));

/** Whether the sample files lie beside the checkout. A test that reads one takes `ignore: !hasSamples`. */
export const hasSamples: boolean = existsSync(FOLDER);

/** The absolute path of a sample file, such as `"hdr/spruit_sunrise_1k.hdr"`. */
export function sample(relative: string): string {
  return join(FOLDER, relative);
}
