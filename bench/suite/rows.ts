// The table as data: which job gives each figure, and what our figures are held to.
import type { Job, Line } from "./jobs.ts";

/** The columns of figures, with their headings. */
export const COLUMNS = {
  ours: "passgraph",
  raw: "bare WebGPU",
  three: "three.js",
  threeInstanced: "three.js, instanced",
  babylon: "Babylon.js",
  babylonInstanced: "Babylon.js, instanced",
  babylonBundles: "Babylon.js, with bundles",
  playcanvas: "PlayCanvas",
};

/** The name of a column. */
export type Column = keyof typeof COLUMNS;

/** A number that is read from each run of a job. The table shows the median. */
export interface Figure {
  job: Job;
  read(lines: Line[]): number;
}

/** A bound on our figure. */
export interface Target {
  /** The bound applies to the ratio of our figure to the least of these. Without them, to our figure itself. */
  against?: { name: string; figures: Figure[] };
  limit: number;
  /** Whether reaching the limit exactly is a miss. */
  strict?: boolean;
}

/** One line of the table. */
export interface Row {
  measure: string;
  unit: string;
  cells: Partial<Record<Column, Figure>>;
  must?: Target;
  aim?: Target;
}

/** What the command line sets. */
export interface Settings {
  repeat: number;
  /** The most frames that a job may time, and warm up with. */
  frames: number;
  /** The folder of sample skies. */
  skies: string;
  /** The folder of path-traced cases. */
  truth: string;
}

/** A field of the job's last line. */
export function field(job: Job, name: string): Figure {
  return { job, read: (lines) => lines.at(-1)![name] as number };
}

/** The same field from each column's job. */
export function fields(jobs: Partial<Record<Column, Job>>, name: string): Row["cells"] {
  return Object.fromEntries(Object.entries(jobs).map(([column, job]) => [column, field(job, name)]));
}

/** At most `limit` times the least of the figures. */
export function atMost(limit: number, name: string, ...figures: Figure[]): Target {
  return { limit, against: { name, figures } };
}

/** Below `limit` times the least of the figures. */
export function below(limit: number, name: string, ...figures: Figure[]): Target {
  return { ...atMost(limit, name, ...figures), strict: true };
}

/** The arguments for so many timed and warm-up frames, within the settings. */
export function frameArgs(settings: Settings, frames: number, warm: number): string[] {
  return [`frames=${Math.min(frames, settings.frames)}`, `warm=${Math.min(warm, settings.frames)}`];
}

/** Every job that the rows need, once each. */
export function jobsOf(rows: Row[]): Job[] {
  const figures = rows.flatMap(({ cells, must, aim }) => [
    ...Object.values(cells),
    ...must?.against?.figures ?? [],
    ...aim?.against?.figures ?? [],
  ]);
  return [...new Set(figures.map(({ job }) => job))];
}

/** The middle value, or the mean of the two middle ones. */
export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
