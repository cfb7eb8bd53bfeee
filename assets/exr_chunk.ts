import { inflateSync } from "node:zlib";
import type { ExrHeader } from "./exr_header.ts";
import { fieldsOf } from "./pixels.ts";

/**
 * Whether a chunk is safe to give to the library, which takes the lengths inside it on trust, and loops for ever on a
 * Huffman stream that holds more values than it should. One changed bit in a PIZ file is enough for that. It also
 * inflates without limit.
 */
export function isSoundChunk(payload: Uint8Array, compression: ExrHeader["compression"], rawBytes: number): boolean {
  if (payload.length >= rawBytes) return payload.length === rawBytes; // Stored as it is.
  const fields = fieldsOf(payload);
  if (compression.startsWith("ZIP")) return inflatedLength(payload, rawBytes) === rawBytes;
  if (compression === "PXR24") return inflatedLength(payload, rawBytes) >= 0;
  if (compression === "PIZ") {
    const at = 8 + Math.max(0, fields.getUint16(2, true) - fields.getUint16(0, true) + 1);
    return countHuffman(payload.subarray(at, at + fields.getUint32(at - 4, true))) === rawBytes / 2;
  }
  if (compression.startsWith("DWA")) {
    const [, , otherBytes, acBytes, dcBytes, runBytes, , , acCount, , deflated] = Array.from(
      { length: 11 },
      (_, i) => Number(fields.getBigUint64(i * 8, true)),
    );
    const at = 88 + fields.getUint16(88, true);
    // The rules for channels, which end at `at`, are each a name and two bytes.
    const rules = /^([^\0\x80-\xff]*\0..)*$/s.test(String.fromCharCode(...payload.subarray(90, at)));
    if (!rules || otherBytes || at + acBytes + dcBytes + runBytes > payload.length || deflated > 1) return false;
    // A chunk of one pixel is still a block of 64.
    const dc = at + acBytes, runs = dc + dcBytes, most = Math.min(rawBytes * 128, rawBytes * 16 + 2 ** 16);
    const zipped = [[at, deflated ? dc : at], [dc, runs], [runs, runs + runBytes]];
    if (zipped.some(([from, to]) => to > from && inflatedLength(payload.subarray(from, to), most) < 0)) return false;
    return !acBytes || deflated === 1 ||
      (acCount <= rawBytes * 64 && countHuffman(payload.subarray(at, at + acBytes)) === acCount);
  }
  return compression !== "NONE";
}

/** What a zlib stream expands to, or -1 if it is damaged or that is more than `most`. */
function inflatedLength(stream: Uint8Array, most: number): number {
  try {
    return inflateSync(stream, { maxOutputLength: most }).length;
  } catch {
    return -1;
  }
}

const MAX_LENGTH = 58;

/** How many values an EXR Huffman stream holds, or -1 if it is damaged. */
function countHuffman(stream: Uint8Array): number {
  const [first, last, , bits] = [0, 4, 8, 12].map((at) => fieldsOf(stream).getUint32(at, true));
  if (last > 65536 || bits > stream.length * 8) return -1;
  let at = 160;
  const take = (count: number) => {
    let value = 0;
    for (; count > 0; count--, at++) value = value << 1 | stream[at >>> 3] >> (~at & 7) & 1;
    return value;
  };

  // The table gives each symbol's code length; lengths past the longest skip symbols. The last symbol means "repeat".
  const counts = new Int32Array(MAX_LENGTH + 1), starts = new Int32Array(MAX_LENGTH + 1);
  let repeatLength = 0;
  for (let symbol = first; symbol <= last; symbol++) {
    const length = repeatLength = take(6);
    if (length <= MAX_LENGTH) counts[length]++;
    else symbol += length === 63 ? take(8) + 5 : length - MAX_LENGTH;
  }
  // Codes are canonical, the longest first, and fill the whole tree.
  for (let length = MAX_LENGTH; length > 0; length--) {
    const nodes = starts[length] + counts[length];
    if (nodes % 2) return -1;
    starts[length - 1] = nodes / 2;
  }
  if (starts[0] !== 1) return -1;

  at = Math.ceil(at / 8) * 8;
  const end = at + bits, repeatCode = starts[repeatLength] + counts[repeatLength] - 1;
  if (end > stream.length * 8) return -1;
  let values = 0;
  while (at < end) {
    let code = 0, length = 0;
    for (; code < starts[length]; length++, at++) code = code << 1 | stream[at >>> 3] >> (~at & 7) & 1;
    values += length === repeatLength && code === repeatCode ? take(8) : 1;
  }
  return at === end ? values : -1;
}
