/**
 * Keeps the decoders from crashing lavapipe on arm64.
 *
 * Each WebAssembly memory reserves 2 to 4 GiB of addresses, beneath all that is mapped so far. lavapipe 22.3 maps the code
 * and the data of a shader apart, each in the highest gap that fits. If such reservations lie between the two, a
 * multisampled shader cannot reach its data, and the process dies. So a gap is left above the reservations: too small for
 * one of them, and large enough for what the driver maps.
 */

const GAP_BYTES = 1900 * 2 ** 20;
/** Too large for any gap that is there already. */
const POST_BYTES = 256 * 2 ** 20;

/** Stays mapped beneath the gap, and so keeps it open. It holds addresses, and no memory. */
let post: ArrayBuffer | undefined;

/** Call this before anything that may start a WebAssembly module. */
export function leaveAddressRoom(): void {
  if (post || !("Deno" in globalThis) || Deno.build.target !== "aarch64-unknown-linux-gnu") return;
  const gap = new ArrayBuffer(0, { maxByteLength: GAP_BYTES });
  post = new ArrayBuffer(0, { maxByteLength: POST_BYTES });
  gap.transferToFixedLength(0);
}
