/**
 * The poses of a scene's deformable objects. A pose is worked out again only after one of its joints has moved or a
 * weight has changed, so a character that stands still costs nothing.
 */

import type { Box, PoseInputs, Rig } from "./rig.ts";
import type { Transforms } from "./transforms.ts";

/** An object that poses may follow: a joint, or a skinned object itself. */
export interface Followed {
  readonly slot: number;
  followers: Set<Pose> | undefined;
}

const NO_WEIGHTS: readonly number[] = /* @__PURE__ */ Object.freeze([]);

/** One object's pose, and what it follows from. */
export class Pose implements PoseInputs {
  readonly slot: number;
  /** The objects whose transforms it follows. */
  followed: readonly Followed[] = [];
  jointSlots: Int32Array = new Int32Array();
  inverseBindMatrices: Float32Array = new Float32Array();
  morphWeights: readonly number[] = NO_WEIGHTS;
  /** What the mesh's shader reads. */
  numbers: Float32Array = new Float32Array();
  /** The scene's revision in which `numbers` were written. */
  revision = 0;
  isStale = false;

  constructor(slot: number) {
    this.slot = slot;
  }
}

/** Scratch. */
const bounds: Box = { min: [0, 0, 0], max: [0, 0, 0] };

/** Knows which poses are out of date. */
export class Poses {
  /** The latest revision of any. */
  revision = 0;
  #stale: Pose[] = [];

  get hasStale(): boolean {
    return this.#stale.length > 0;
  }

  markStale(pose: Pose): void {
    if (pose.isStale) return;
    pose.isStale = true;
    this.#stale.push(pose);
  }

  /** Has a pose follow some joints, and the object that it belongs to. With no joints, it follows nothing. */
  follow(pose: Pose, own: Followed, joints: readonly Followed[]): void {
    for (const { followers } of pose.followed) followers?.delete(pose);
    pose.followed = joints.length ? [own, ...joints] : [];
    pose.jointSlots = Int32Array.from(joints, ({ slot }) => slot);
    for (const followed of pose.followed) {
      followed.followers ??= new Set();
      followed.followers.add(pose);
    }
    this.markStale(pose);
  }

  /** Notes that a joint has left the scene, where another object may take its slot. */
  forget({ slot, followers }: Followed): void {
    for (const pose of followers ?? []) {
      pose.jointSlots = pose.jointSlots.map((each) => each === slot ? -1 : each);
      this.markStale(pose);
    }
  }

  /** Gives the poses that are out of date, and takes them to be dealt with. */
  takeStale(): readonly Pose[] {
    const stale = this.#stale;
    this.#stale = [];
    for (let i = 0; i < stale.length; i++) stale[i].isStale = false;
    return stale;
  }

  /** Works out a pose from clean transforms, and gives its object the bounds of that. */
  update(pose: Pose, rig: Rig, transforms: Transforms, revision: number): void {
    if (pose.numbers.length !== 4 * rig.poseRows) pose.numbers = new Float32Array(4 * rig.poseRows);
    rig.pose(pose, transforms, pose.numbers, bounds);
    transforms.setBounds(pose.slot, bounds);
    pose.revision = revision;
    this.revision = revision;
  }
}
