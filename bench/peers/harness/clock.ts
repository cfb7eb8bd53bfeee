/** Milliseconds since the runtime started. */
export const now = (): number => performance.now();

/** Rounds to two decimals. */
export const round = (value: number): number => +value.toFixed(2);

/** The value that this fraction of the values lies below, rounded. */
export function quantile(values: number[], fraction: number): number {
  return round(values.toSorted((a, b) => a - b)[Math.floor(values.length * fraction)]);
}

/** The middle value, rounded. */
export const median = (values: number[]): number => quantile(values, 0.5);

const CLOCK_PROCESS_CPUTIME_ID = 2;
const CLOCK_THREAD_CPUTIME_ID = 3;
const libc = Deno.dlopen("libc.so.6", { clock_gettime: { parameters: ["i32", "buffer"], result: "i32" } });
const timespec = new BigInt64Array(2);

function readClock(id: number): number {
  libc.symbols.clock_gettime(id, timespec);
  return Number(timespec[0]) * 1e3 + Number(timespec[1]) / 1e6;
}

/** CPU time of this thread alone, which leaves out the threads of a software adapter. */
export const threadMs = (): number => readClock(CLOCK_THREAD_CPUTIME_ID);

/** CPU time of all threads, those of a software adapter too. Other load on the machine changes it little. */
export const processMs = (): number => readClock(CLOCK_PROCESS_CPUTIME_ID);
