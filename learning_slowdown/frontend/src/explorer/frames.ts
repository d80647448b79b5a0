// Frames, where they come from, and the one cache in front of every source.

import type { OptionIndices } from "./layout.ts";

export interface Frame {
  step: number;
  /** Each mark's encoded data. A mark with a style for each item has several entries. */
  marks: string[];
  /** The lines of the HTML under the picture. */
  notes: string[];
  sentence: string;
  is_met: boolean;
  svg?: string;
}

/** From `FrameServer.get_frame`. After step 0, null stands for an entry equal to step 0's. */
export type DeltaFrame = Omit<Frame, "marks" | "notes"> & {
  marks: (string | null)[];
  notes: (string | null)[];
};

/** A step of training, or null for the last. An explorer that does not train has only step 0. */
export type Step = number | null;

export interface FrameSource {
  /**
   * Resolves to null past the last step. Once `signal` aborts, the frame is no longer needed and
   * the source may reject. It may also reject a prefetch, which the reader is not waiting for.
   */
  getFrame(
    optionIndices: OptionIndices,
    step: Step,
    signal: AbortSignal,
    isPrefetch: boolean,
  ): Promise<DeltaFrame | null>;
}

/** The source cannot make frames at all. The message tells the reader what to do. */
export class SourceUnavailableError extends Error {}

const MAX_FRAME_COUNT = 1000;

interface PendingRequest {
  frame: Promise<Frame | null>;
  signal: AbortSignal;
  isPrefetch: boolean;
}

export class FrameCache {
  #source: FrameSource;
  #frames = new Map<string, Frame | null>();
  #requests = new Map<string, PendingRequest>();

  constructor(source: FrameSource) {
    this.#source = source;
  }

  /** Returns undefined if the frame has not been fetched. */
  peek(optionIndices: OptionIndices, step: Step): Frame | null | undefined {
    return this.#frames.get(`${optionIndices}/${step}`);
  }

  async fetch(optionIndices: OptionIndices, step: Step, signal: AbortSignal, isPrefetch = false) {
    const key = `${optionIndices}/${step}`;
    const cached = this.#frames.get(key);
    if (cached !== undefined) return cached;
    const pending = this.#requests.get(key);
    if (pending && !pending.signal.aborted) {
      try {
        return await pending.frame;
      } catch (error) {
        if (isPrefetch || !pending.isPrefetch) throw error; // a source may refuse only a prefetch
      }
    }

    const pendingFrame = this.#request(optionIndices, step, signal, isPrefetch);
    const request = { frame: pendingFrame, signal, isPrefetch };
    this.#requests.set(key, request);
    try {
      const frame = await request.frame;
      this.#frames.set(key, frame);
      if (this.#frames.size > MAX_FRAME_COUNT) this.#frames.delete([...this.#frames.keys()][0]);
      return frame;
    } finally {
      if (this.#requests.get(key) === request) this.#requests.delete(key);
    }
  }

  async #request(
    optionIndices: OptionIndices,
    step: Step,
    signal: AbortSignal,
    isPrefetch: boolean,
  ): Promise<Frame | null> {
    const [first, frame] = await Promise.all([
      step === 0 ? null : this.fetch(optionIndices, 0, signal, isPrefetch),
      this.#source.getFrame(optionIndices, step, signal, isPrefetch),
    ]);
    if (!frame || frame.step === 0) return frame as Frame | null;
    return {
      ...frame,
      marks: frame.marks.map((mark, index) => mark ?? first?.marks[index] ?? ""),
      notes: frame.notes.map((line, index) => line ?? first?.notes[index] ?? ""),
    };
  }
}
