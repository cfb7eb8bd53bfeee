/** Does some work on each item, in their order. Most jobs keep only one core busy, so two run at a time. */
export async function twoAtOnce<T>(items: Iterable<T>, work: (item: T) => Promise<void>): Promise<void> {
  const waiting = [...items];
  async function takeTurns(): Promise<void> {
    while (waiting.length) await work(waiting.shift()!);
  }
  await Promise.all([takeTurns(), takeTurns()]);
}
