// Decides which frame to show, and fetches it. It knows nothing of the page.

import { type Frame, FrameCache, type FrameSource, type Step } from "./frames.ts";
import type { ExplorerLayout, OptionIndices } from "./layout.ts";

const PREFETCH_DELAY_MS = 25; // so that the current frame is painted first
// Prefetches share round trips. A move can wait behind one batch, so a batch is kept this short.
const PREFETCH_BATCH_MS = 50;
const MAX_PREFETCH_BATCH_SIZE = 8;
// Steps are requested two batches ahead, so that Python works while frames travel.
const STEP_BATCH_SIZE = 4; // for an explorer with a Play button. The others have slower steps

type PlayerLayout = Pick<ExplorerLayout, "trains" | "waits" | "controls" | "step_interval_ms">;

type FrameKey = [OptionIndices, Step];

export interface PlayerListener {
  onFrame(frame: Frame): void;
  onError(error: Error): void;
  /** `isPlaying` or `isWaiting` may have changed. */
  onStatusChange(): void;
}

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Player {
  optionIndices: OptionIndices = [];
  /** The step that is shown, or that is being fetched to be shown. */
  step: Step = 0;
  isPlaying = false;
  /** Whether the picture is behind the controls. */
  isWaiting = false;

  #layout: PlayerLayout;
  #listener: PlayerListener;
  #cache: FrameCache;
  #lifetime: AbortSignal;
  #task = new AbortController();
  #shownStep = 0;
  #requestCount = 0;
  #shownRequestNumber = 0;
  #isFetching = false;
  /** Returns the settings that the reader may select next, the most likely first. */
  #getLikelySettings: (() => OptionIndices[]) | null = null;
  #isPrefetching = false;
  #prefetchBatchSize = 2;

  constructor(
    layout: PlayerLayout,
    source: FrameSource,
    listener: PlayerListener,
    lifetime: AbortSignal,
  ) {
    this.#layout = layout;
    this.#listener = listener;
    this.#cache = new FrameCache(source);
    this.#lifetime = lifetime;
    lifetime.addEventListener("abort", () => this.#task.abort());
  }

  /** Replaces the source, and with it every cached frame. */
  setSource(source: FrameSource): void {
    this.#cache = new FrameCache(source);
    this.seek(this.optionIndices, this.isPlaying ? 0 : this.step, this.isPlaying);
  }

  /**
   * Goes to new settings. Unless every changed control keeps the step, a training run starts
   * again, and plays unless it is waiting for Play.
   */
  select(optionIndices: OptionIndices): void {
    const { trains, waits, controls } = this.#layout;
    const changed = controls.filter((_, i) => optionIndices[i] !== this.optionIndices[i]);
    const keepsStep = (changed.length ? changed : controls).every((each) => each.keeps_step);
    const isAtEnd =
      this.step === null || this.#cache.peek(this.optionIndices, this.step + 1) === null;
    const keptStep = isAtEnd ? null : this.step; // other settings may have more steps
    this.seek(optionIndices, keepsStep ? keptStep : 0, waits ? this.isPlaying : trains);
  }

  seek(optionIndices: OptionIndices, step: Step, isPlaying = false): void {
    this.optionIndices = optionIndices;
    this.isPlaying = isPlaying;
    this.step = this.#layout.trains ? step : 0;
    void (this.#layout.trains ? this.#runTraining() : this.#showSettings());
  }

  play(): void {
    this.seek(this.optionIndices, this.step === null ? 0 : this.step + 1, true);
  }

  pause(): void {
    if (this.isPlaying) this.seek(this.optionIndices, this.step);
  }

  /** Does nothing at the last step. */
  advance(): void {
    if (this.step !== null) this.seek(this.optionIndices, this.step + 1);
  }

  /** Does nothing at step 0. */
  rewind(): void {
    this.seek(this.optionIndices, Math.max(0, (this.step ?? this.#shownStep) - 1));
  }

  /** Fetches a control's other frames, nearest first, so that moving it needs no round trip. */
  prefetch(controlIndex: number, direction = 1): void {
    const { kind, keeps_step, options } = this.#layout.controls[controlIndex];
    const isCheap = !this.#layout.trains || (keeps_step && kind !== "menu");
    const listNearestFirst = () => {
      const nextIndex = this.optionIndices[controlIndex] + direction;
      return [...options.keys()]
        .sort((first, second) => Math.abs(first - nextIndex) - Math.abs(second - nextIndex))
        .map((index) => this.optionIndices.with(controlIndex, index));
    };
    this.#getLikelySettings = isCheap ? listNearestFirst : null;
    void this.#runPrefetch();
  }

  /** Fetches the frames of whole settings, such as the presets, unless they need training. */
  prefetchSettings(settings: OptionIndices[]): void {
    this.#getLikelySettings = this.#layout.trains ? null : () => settings;
    void this.#runPrefetch();
  }

  #setWaiting(isWaiting: boolean): void {
    this.isWaiting = isWaiting;
    this.#listener.onStatusChange();
  }

  /** One request is in flight at a time, so a fast drag builds no queue. */
  async #showSettings(): Promise<void> {
    const [requestNumber, cache] = [++this.#requestCount, this.#cache];
    let frame = cache.peek(this.optionIndices, 0);
    if (!frame) {
      this.#setWaiting(true);
      if (this.#isFetching) return;
      this.#isFetching = true;
      try {
        frame = await cache.fetch(this.optionIndices, 0, this.#lifetime);
      } catch (error) {
        if (requestNumber === this.#requestCount) this.#fail(error);
      }
      this.#isFetching = false;
    }
    // An overtaken frame is still shown, unless that would move the picture backwards.
    const isLatest = requestNumber === this.#requestCount;
    if (frame && requestNumber > this.#shownRequestNumber) {
      this.#shownRequestNumber = requestNumber;
      this.isWaiting = !isLatest;
      this.#listener.onFrame(frame);
      this.#listener.onStatusChange();
    }
    if (!isLatest && this.isWaiting) return this.#showSettings();
    return this.#runPrefetch();
  }

  async #runPrefetch(): Promise<void> {
    if (this.#isPrefetching) return;
    this.#isPrefetching = true;
    try {
      await sleep(PREFETCH_DELAY_MS);
      for (let keys = this.#getPrefetchBatch(); keys.length; keys = this.#getPrefetchBatch()) {
        const startTime = performance.now();
        await Promise.all(keys.map((key) => this.#cache.fetch(...key, this.#lifetime, true)));
        const size = (keys.length * PREFETCH_BATCH_MS) / (performance.now() - startTime);
        this.#prefetchBatchSize = Math.min(Math.ceil(size), MAX_PREFETCH_BATCH_SIZE);
      }
    } catch {
      this.#getLikelySettings = null; // the error is shown if the reader selects that frame
    }
    this.#isPrefetching = false;
  }

  #getPrefetchBatch(): FrameKey[] {
    if (this.isWaiting || this.isPlaying || this.#lifetime.aborted) return [];
    const { optionIndices, step } = this;
    const keys: FrameKey[] = [];
    if (this.#layout.waits) {
      if (step !== null) keys.push([optionIndices, step + 1]);
      if (this.#shownStep > 0) keys.push([optionIndices, this.#shownStep - 1]);
    }
    for (const settings of this.#getLikelySettings?.() ?? []) keys.push([settings, step]);
    const missingKeys = keys.filter((key) => this.#cache.peek(...key) === undefined);
    return missingKeys.slice(0, this.#prefetchBatchSize);
  }

  #requestLaterSteps(step: number, signal: AbortSignal): void {
    const batchSize = this.#layout.waits ? STEP_BATCH_SIZE : 1;
    const lastStep = (Math.floor(step / batchSize) + 2) * batchSize;
    for (let later = step + 1; later <= lastStep; later++) {
      // An error is reported when the player reaches that step.
      this.#cache.fetch(this.optionIndices, later, signal).catch(() => {});
    }
  }

  /** Shows `step` and then, while playing, each later one. */
  async #runTraining(): Promise<void> {
    this.#task.abort();
    this.#task = new AbortController();
    const [{ signal }, { optionIndices }] = [this.#task, this];
    let dueTime = performance.now();
    try {
      for (let step = this.step; ; step = this.#shownStep + 1) {
        this.#setWaiting(true);
        const request = this.#cache.fetch(optionIndices, step, signal);
        if (this.isPlaying) this.#requestLaterSteps(step ?? 0, signal);
        const frame = await request;
        if (signal.aborted) return;
        if (!frame) return this.seek(optionIndices, null);
        [this.step, this.#shownStep, this.isWaiting] = [step, step ?? frame.step, false];
        this.#listener.onFrame(frame);
        this.#listener.onStatusChange();
        if (!this.isPlaying) return this.#runPrefetch();
        dueTime = Math.max(dueTime + this.#layout.step_interval_ms, performance.now());
        await sleep(dueTime - performance.now());
        if (signal.aborted) return;
      }
    } catch (error) {
      if (!signal.aborted) this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    this.isPlaying = false;
    this.#setWaiting(false);
    this.#listener.onError(error instanceof Error ? error : new Error(String(error)));
  }
}
