/**
 * The sizes from which a scene is handled in other ways, each of which has a fixed cost that a small scene would not win
 * back. None changes a picture. Tests lower them, to take those ways with few objects.
 */
export const LARGE = {
  /** From so many objects, a scene keeps trees of their bounds. */
  objects: 32_768,
  /** The most objects in a leaf of the culling tree. */
  leaf: 128,
  /** When more than this share of the objects move at once, or are in view, a loop over all is quicker than a tree. */
  share: 0.125,
  /** From so many draws, a pass culls them all in one loop. */
  draws: 256,
  /** It then replays them in chunks of so many. */
  chunk: 512,
  /** The fewest draws in view that are worth a bundle. */
  bundle: 48,
  /** For how many runs of its pass a chunk has to stay the same before it is recorded. */
  stillRuns: 3,
  /** So many meshes with buffers of their own are packed into shared ones. */
  meshes: 16,
  /** From so many indices in all its objects, a scene copies its transforms and materials into textures. */
  texelIndices: 24_000,
  /** From so many, it can win back what occlusion culling costs. */
  occlusionIndices: 150_000,
  /** The most objects in one of its indirect draws. One thread of the GPU lists them. */
  span: 512,
};
