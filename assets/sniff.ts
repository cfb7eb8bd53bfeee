// deno-lint-ignore-file no-control-regex
import { AssetError } from "./error.ts";

/** The kinds of image file that we read. */
export type ImageKind = "radiance" | "exr" | "png" | "jpeg" | "webp" | "ktx2" | "dds";

// Signatures are matched against the first bytes as text of one character a byte.
const KINDS: readonly [ImageKind, RegExp][] = [
  ["radiance", /^(\xef\xbb\xbf)?\s*#\?/],
  ["exr", /^v\/1\x01/],
  ["png", /^\x89PNG/],
  ["jpeg", /^\xff\xd8\xff/],
  ["webp", /^RIFF....WEBP/s],
  ["ktx2", /^\xabKTX 20/],
  ["dds", /^DDS /],
];

const CONVERT = "Convert it to Radiance, EXR, PNG, JPEG, WebP, KTX2 or DDS.";

/** What is often found under an image's name. */
const STRANGERS: readonly [RegExp, string][] = [
  [/^(\xef\xbb\xbf)?version https:\/\/git-lfs/, 'a Git LFS pointer, not the image. Run "git lfs pull".'],
  [/^(\xef\xbb\xbf)?\s*<[!?a-z]/i, "an HTML or XML page, not an image. Download the file itself, by its raw link."],
  [/^(\xef\xbb\xbf)?\s*\{/, "JSON text, not an image. Download the image itself."],
  [/^glTF/, "a glTF model, not an image. Name an image file."],
  [/^(PK\x03\x04|\x1f\x8b|7z\xbc\xaf|Rar!)/, "an archive, not an image. Unpack it first."],
  [/^\0\x05\x16\x07/, 'the "._" companion that macOS makes for a file. Use the file without that prefix.'],
  [/^(\xff\xfe|\xfe\xff)/, "UTF-16 text, as a shell's > or an editor makes of an image. Copy it again as binary."],
  [/^\xabKTX 11/, `KTX 1. ${CONVERT}`],
  [/^(II[*+]\0|MM\0[*+])/, `TIFF. ${CONVERT}`],
  [/^....ftyp/s, `AVIF, HEIC or a video. ${CONVERT}`],
  [/^GIF8/, `GIF. ${CONVERT}`],
  [/^BM....\0\0/s, `BMP. ${CONVERT}`],
  [/^8BPS/, `a Photoshop document. ${CONVERT}`],
];

/** Tells a file's kind from its first bytes, or throws an error that says what it is instead. */
export function sniff(bytes: Uint8Array): ImageKind {
  if (bytes.length === 0) throw new AssetError("corrupt", "it is empty. Download or export it again.");
  const head = String.fromCharCode(...bytes.subarray(0, 64));
  const kind = KINDS.find(([, signature]) => signature.test(head));
  if (kind) return kind[0];
  const what = STRANGERS.find(([signature]) => signature.test(head))?.[1] ?? `not an image of a known kind. ${CONVERT}`;
  throw new AssetError("unsupported", `it is ${what}`);
}

/** What is often found under a model's name. */
const NOT_MODELS: readonly [RegExp, string][] = [
  [/^(\xef\xbb\xbf)?version https:\/\/git-lfs/, 'a Git LFS pointer, not the model. Run "git lfs pull".'],
  [
    /^(\xef\xbb\xbf)?\s*<[!?a-z]/i,
    "an HTML or XML page, not glTF. Download the .glb or .gltf itself, by its raw link.",
  ],
  [/^(PK\x03\x04|\x1f\x8b|7z\xbc\xaf|Rar!)/, "an archive, not a model. Unpack it first."],
  [/^(\xff\xfe|\xfe\xff|\{\0|\0\{)/, "UTF-16 text, and glTF must be UTF-8. Save it as that."],
];

/** Tells the two forms of glTF apart, or throws an error that says what the file is instead. */
export function checkModelKind(bytes: Uint8Array): "glb" | "json" {
  if (bytes.length === 0) throw new AssetError("corrupt", "it is empty. Download or export it again.");
  const head = String.fromCharCode(...bytes.subarray(0, 1024));
  if (head.startsWith("glTF")) return "glb";
  if (/^(\xef\xbb\xbf)?\s*\{(?!\0)/.test(head)) return "json";
  const what = KINDS.some(([, signature]) => signature.test(head))
    ? "an image, not a model. Name a .gltf or .glb file."
    : NOT_MODELS.find(([signature]) => signature.test(head))?.[1] ?? "neither glTF nor GLB. Convert it to one of them.";
  throw new AssetError("unsupported", `it is ${what}`);
}
