// An explorer's controls, picture and challenge, for JupyterLab, the projector and the site alike.

import { appendButton, appendElement, setText } from "../dom.ts";
import { readWork, type WorkStore, writeWork } from "../work.ts";
import {
  addApproachListener,
  appendFoldButton,
  type Controls,
  createControls,
} from "./controls.ts";
import { appendPoint, getDrawing, isDrawingFull, withDrawing } from "./drawing.ts";
import { type Frame, type FrameSource, SourceUnavailableError, type Step } from "./frames.ts";
import type { ExplorerLayout, OptionIndices, PadLayout } from "./layout.ts";
import { createPad } from "./pad.ts";
import { createPicture } from "./picture.ts";
import { Player } from "./player.ts";
import { areSettingsEqual, toChangedSettings, toOptionIndices, toSettings } from "./settings.ts";
import type { TargetListener } from "./targets.ts";
import { createTransport } from "./transport.ts";

const IDLE_DELAY_MS = 300; // without a change for this long, the reader has stopped
const STALE_DELAY_MS = 500; // a frame that takes longer dims the picture
const SLOW_FRAME_DELAY_MS = 1000;
const DRAGGING_NOTICE = "Let go of the slider to train with this setting.";
const FULL_DRAWING_NOTICE = "The drawing has no room for more. Press Clear to start another.";

export interface ExplorerState {
  optionIndices: OptionIndices;
  step: Step;
}

export interface ExplorerOptions {
  layout: ExplorerLayout;
  /** The settings that the cell's code gives. */
  initialIndices: OptionIndices;
  /** Opens here, as a link asks, and not at the stored settings. */
  requestedState?: ExplorerState;
  source: FrameSource;
  store: WorkStore;
  itemId: string;
  signal: AbortSignal;
  /** Shown over the picture when a frame takes more than a second. */
  slowFrameNotice?: string;
  /** Called whenever the settings change. */
  onSelect?: (optionIndices: OptionIndices) => void;
  /** Called once the picture has stopped changing. `hasWork` is false for an untouched explorer. */
  onIdle?: (state: ExplorerState, isSolved: boolean, hasWork: boolean) => void;
}

export class ExplorerView {
  readonly element: HTMLElement;
  /** The row of preset buttons, to which a host may add its own. */
  readonly toolbar: HTMLElement;

  #options: ExplorerOptions;
  #player: Player;
  #controls: Controls;
  #picture: ReturnType<typeof createPicture>;
  #showDrawing?: ReturnType<typeof createPad>;
  #showTransport?: () => void;
  /** The options that the picture offers, by control index and then by mark. */
  #targetOptions = new Map<number, number[][]>();
  #notice: HTMLElement;
  #sentence: HTMLElement;
  #challenge: HTMLElement;
  #challengeStatus: HTMLElement;
  #notes: HTMLElement;
  #notesHtml = "";
  #frame?: Frame;
  #isSolved = false;
  #hasWork = false;
  #isDragging = false;
  #isAwaitingRelease = false;
  #isMainOnly = false;
  #idleTimer = 0;
  #storeTimer = 0;
  #waitTimer = 0;

  constructor(parent: Element, options: ExplorerOptions) {
    const { layout, source, store, itemId, signal } = options;
    this.#options = options;
    const listener = {
      onFrame: (frame: Frame) => this.#showFrame(frame),
      onError: (error: Error) => this.#showError(error),
      onStatusChange: () => this.#showStatus(),
    };
    this.#player = new Player(layout, source, listener, signal);

    this.element = appendElement(parent, "div", { className: "nnlib-widget nnlib-explorer" });
    this.element.dataset.name = layout.name;
    const body = appendElement(this.element, "div", { className: "nnlib-body" });
    const append = (tag: "div" | "p", className: string, role?: string) =>
      appendElement(body, tag, { className }, role ? { role } : {});
    this.toolbar = append("div", "nnlib-buttons nnlib-presets");
    const presets = [...layout.presets, ["Reset", layout.default_indices] as const];
    for (const [name, optionIndices] of presets) {
      appendButton(this.toolbar, name, () => this.#onReaderSelect(optionIndices));
    }
    addApproachListener(this.toolbar, () =>
      this.#player.prefetchSettings(presets.map(([, optionIndices]) => optionIndices)),
    );
    this.#controls = createControls(body, layout.controls, {
      onInput: (control, option, isDragging) => this.#onInput(control, option, isDragging),
      onApproach: (control) => this.#player.prefetch(control),
    });
    const actions = append("div", "nnlib-buttons nnlib-transport");
    if (layout.waits) {
      this.#showTransport = createTransport(actions, this.#player, layout.step_label, () =>
        this.#scheduleStore(),
      );
    }
    if (layout.controls.some((control) => control.is_folded)) {
      appendFoldButton(actions, this.element);
    }
    const screen = append("div", "nnlib-screen");
    this.#notice = appendElement(screen, "p", { className: "nnlib-notice" }, { role: "alert" });
    this.#picture = createPicture(screen, layout, (name) => this.#createTargetListener(name));
    if (layout.pad) this.#createPad(layout.pad, actions);
    if (!actions.hasChildNodes()) actions.remove();
    this.#sentence = append("p", "nnlib-sentence", "status");
    this.#challenge = append("p", "nnlib-challenge");
    this.#challenge.hidden = !layout.challenge;
    this.#challengeStatus = appendElement(this.#challenge, "b", {}, { "aria-live": "polite" });
    this.#challenge.append(" ", layout.challenge);
    this.#notes = append("div", "nnlib-notes");

    store.subscribe?.(itemId, () => this.#showChallenge(), signal);
    signal.addEventListener("abort", () => {
      clearTimeout(this.#idleTimer);
      this.#flushWork(); // the view that replaces this one reads the store
    });
    // A page that is closed or left runs no more timers. A phone may discard one that is hidden.
    window.addEventListener("pagehide", () => this.#flushWork(), { signal });
    document.addEventListener("visibilitychange", () => this.#flushWork(), { signal });
    this.#showChallenge();
    const storedState = this.#readStoredState();
    this.#hasWork = Boolean(storedState) || this.#isSolved;
    const initialState = { optionIndices: options.initialIndices, step: layout.initial_step };
    this.setState(options.requestedState ?? storedState ?? initialState);
  }

  get state(): ExplorerState {
    const { optionIndices, step } = this.#player;
    return { optionIndices, step: this.#options.layout.waits ? step : null };
  }

  setState({ optionIndices, step }: ExplorerState): void {
    this.#showControls(optionIndices);
    this.#player.seek(optionIndices, step);
    this.#options.onSelect?.(optionIndices);
  }

  /** Moves the controls, as the reader would. */
  select(optionIndices: OptionIndices): void {
    this.#showControls(optionIndices);
    this.#player.select(optionIndices);
    this.#options.onSelect?.(optionIndices);
  }

  pause(): void {
    if (this.#options.layout.waits) this.#player.pause();
  }

  /** With `isMainOnly`, the source has frames only for the presets and the main controls. */
  setSource(source: FrameSource, isMainOnly = false): void {
    this.#isMainOnly = isMainOnly;
    this.#showControls(this.#player.optionIndices);
    this.#player.setSource(source);
  }

  #showControls(optionIndices: OptionIndices): void {
    this.#controls.show(optionIndices, this.#isMainOnly);
    this.#showDrawing?.(getDrawing(this.#options.layout, optionIndices), !this.#isMainOnly);
  }

  /** Choosing the same target again goes back to the menu's first option. */
  #createTargetListener(controlName: string): TargetListener {
    const index = this.#options.layout.controls.findIndex(({ name }) => name === controlName);
    const optionsByMark = this.#targetOptions.get(index) ?? [];
    this.#targetOptions.set(index, optionsByMark);
    const markIndex = optionsByMark.push([]) - 1;
    return {
      onChoose: (option) => {
        if (this.#isMainOnly && !this.#options.layout.controls[index].is_main) return;
        this.#onInput(index, option === this.#player.optionIndices[index] ? 0 : option, false);
      },
      onChange: (options) => {
        optionsByMark[markIndex] = options;
        this.#controls.limitOptions(index, optionsByMark.flat());
      },
    };
  }

  #createPad(pad: PadLayout, actions: Element): void {
    const { layout } = this.#options;
    const selectDrawing = (drawing: number[]) =>
      this.#onReaderSelect(withDrawing(layout, this.#player.optionIndices, drawing));
    appendButton(actions, "Clear", () => selectDrawing([]));
    const surface = this.#picture.surfaces[pad.panel_index];
    this.#showDrawing = createPad(surface, pad, (point, isStart) => {
      const drawing = getDrawing(layout, this.#player.optionIndices);
      const extended = appendPoint(pad, drawing, point, isStart);
      if (extended !== drawing) selectDrawing(extended);
      else if (isDrawingFull(pad, drawing)) setText(this.#notice, FULL_DRAWING_NOTICE);
    });
  }

  #onInput(controlIndex: number, optionIndex: number, isDragging: boolean): void {
    const { layout } = this.#options;
    const [control, current] = [layout.controls[controlIndex], this.#player.optionIndices];
    const optionIndices = current.with(controlIndex, optionIndex);
    const change = Math.sign(optionIndex - current[controlIndex]);
    this.#isDragging = isDragging;
    this.#isAwaitingRelease = isDragging && layout.trains && !control.keeps_step;
    if (layout.trains) setText(this.#notice, this.#isAwaitingRelease ? DRAGGING_NOTICE : "");
    if (change === 0 || this.#isAwaitingRelease) {
      this.#showControls(optionIndices);
      this.#scheduleIdle();
      return;
    }
    const clearsDrawing = control.name === layout.pad?.cleared_by;
    this.#onReaderSelect(clearsDrawing ? withDrawing(layout, optionIndices, []) : optionIndices);
    this.#player.prefetch(controlIndex, change);
  }

  #onReaderSelect(optionIndices: OptionIndices): void {
    this.#scheduleStore();
    this.select(optionIndices);
  }

  /** Storing is slower than drawing, so it waits. It does not depend on a frame arriving. */
  #scheduleStore(): void {
    this.#hasWork = true;
    clearTimeout(this.#storeTimer);
    this.#storeTimer = window.setTimeout(() => this.#flushWork(), IDLE_DELAY_MS);
  }

  /** Stores a change that is waiting for its timer, if there is one. */
  #flushWork(): void {
    if (!this.#storeTimer) return;
    clearTimeout(this.#storeTimer);
    this.#storeTimer = 0;
    this.#storeWork();
  }

  #showFrame(frame: Frame): void {
    this.#frame = frame;
    this.#picture.showFrame(frame);
    setText(this.#sentence, frame.sentence);
    this.#sentence.classList.remove("nnlib-failed");
    if (!this.#isAwaitingRelease) setText(this.#notice, "");
    // A run that passes the goal has met it. A slider that passes the answer has not.
    if (this.#player.isPlaying && frame.is_met && !this.#isSolved) this.#markSolved();
    this.#showChallenge();
    const html = frame.notes.join("\n");
    if (html !== this.#notesHtml && (!this.#player.isPlaying || frame.step === 0)) {
      this.#notes.innerHTML = this.#notesHtml = html;
    }
    this.#stopWaitTimer();
    this.#scheduleIdle();
  }

  #showError(error: Error): void {
    this.#frame = undefined;
    if (error instanceof SourceUnavailableError) {
      setText(this.#notice, error.message);
      return;
    }
    this.#picture.showFrame();
    setText(this.#notice, "");
    setText(this.#sentence, `This explorer failed. ${error.message}`);
    this.#sentence.classList.add("nnlib-failed");
  }

  #showStatus(): void {
    const { isPlaying, isWaiting } = this.#player;
    this.element.setAttribute("aria-busy", `${isWaiting || isPlaying}`);
    this.element.classList.toggle("nnlib-playing", isPlaying);
    this.#showTransport?.();
    if (isWaiting) this.#startWaitTimer();
    else this.#stopWaitTimer();
  }

  /** A delayed CSS transition would give the picture a new layer, and rasterise it, on each move. */
  #startWaitTimer(): void {
    const showNotice = () => setText(this.#notice, this.#options.slowFrameNotice ?? "");
    this.#waitTimer ||= window.setTimeout(() => {
      this.#picture.element.classList.add("nnlib-stale");
      this.#waitTimer = window.setTimeout(showNotice, SLOW_FRAME_DELAY_MS - STALE_DELAY_MS);
    }, STALE_DELAY_MS);
  }

  #stopWaitTimer(): void {
    clearTimeout(this.#waitTimer);
    this.#waitTimer = 0;
    this.#picture.element.classList.toggle("nnlib-stale", false);
  }

  #showChallenge(): void {
    const { store, itemId } = this.#options;
    this.#isSolved ||= readWork(store, itemId, "explorer")?.solved ?? false;
    const isMet = this.#isSolved && Boolean(this.#frame?.is_met);
    this.#challenge.classList.toggle("nnlib-met", isMet);
    const unmetStatus = this.#isSolved ? "✓ Solved earlier." : "Challenge.";
    setText(this.#challengeStatus, isMet ? "✓ Solved." : unmetStatus);
  }

  #scheduleIdle(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = window.setTimeout(() => {
      if (!this.#frame || this.#isDragging || this.#player.isWaiting || this.#player.isPlaying)
        return;
      if (this.#frame.is_met && !this.#isSolved) this.#markSolved();
      if (this.#hasWork) this.#storeWork();
      this.#options.onIdle?.(this.state, this.#isSolved, this.#hasWork);
    }, IDLE_DELAY_MS);
  }

  #markSolved(): void {
    this.#isSolved = this.#hasWork = true;
    this.#storeWork();
    this.#showChallenge();
  }

  #readStoredState(): ExplorerState | undefined {
    const { layout, initialIndices, store, itemId } = this.#options;
    const work = readWork(store, itemId, "explorer");
    const initialSettings = toChangedSettings(layout, initialIndices);
    if (!work || !areSettingsEqual(work.initial_settings, initialSettings)) return undefined;
    const optionIndices = toOptionIndices(layout, work.settings, initialIndices);
    return { optionIndices, step: layout.waits ? work.step : null };
  }

  #storeWork(): void {
    const { layout, initialIndices, store, itemId } = this.#options;
    const { optionIndices, step } = this.state;
    const [stored, storedState] = [readWork(store, itemId, "explorer"), this.#readStoredState()];
    const solved = this.#isSolved || Boolean(stored?.solved);
    const isUnchanged = JSON.stringify(storedState) === JSON.stringify({ optionIndices, step });
    if (isUnchanged && stored?.solved === solved) return;
    const settings = toSettings(layout, optionIndices);
    const initial_settings = toChangedSettings(layout, initialIndices);
    writeWork(store, itemId, { kind: "explorer", settings, initial_settings, step, solved });
  }
}
