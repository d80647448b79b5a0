// The anywidget module. `nnlib/explorers/widgets.py` is its other half.

import type { AnyModel, AnyWidget } from "@anywidget/types";
import type { OptionIndices } from "../explorer/layout.ts";
import { ExplorerView } from "../explorer/view.ts";
import { renderPrediction } from "../prediction.ts";
import { type Attempt, recordAttempt } from "../work.ts";
import { createWorkStore, getWidgetManager } from "./host.ts";
import { KernelFrameSource, SLOW_KERNEL_NOTICE } from "./kernel-source.ts";
import "../widget.css";

// Drawing the still picture blocks the kernel for up to 0.3 s, so it is debounced. The delay is
// longer than the usual interval between two steps, strokes or controls.
const STILL_DELAY_MS = 1200;
const STROKE_PAUSE_MS = 600; // the kernel's traits need not follow every point of a drawing

function renderExplorer(model: AnyModel, el: HTMLElement, signal: AbortSignal): void {
  const manager = getWidgetManager(model);
  const getKernelIndices = (): OptionIndices => model.get("_option_indices");
  const initialIndices: OptionIndices = model.get("_initial_indices");
  const layout = model.get("_layout");
  const hasMoved = `${getKernelIndices()}` !== `${initialIndices}`; // by code, or in another view
  const requestedState = { optionIndices: getKernelIndices(), step: layout.initial_step };
  let syncTimer = 0;
  let stillTimer = 0;
  const syncIndices = (optionIndices: OptionIndices) => {
    if (`${optionIndices}` === `${getKernelIndices()}`) return;
    model.set("_option_indices", optionIndices);
    model.save_changes();
  };
  const view = new ExplorerView(el, {
    layout,
    initialIndices,
    requestedState: hasMoved ? requestedState : undefined,
    source: new KernelFrameSource(model),
    store: createWorkStore(manager),
    itemId: model.get("_item_id"),
    signal,
    slowFrameNotice: SLOW_KERNEL_NOTICE,
    onSelect(optionIndices) {
      clearTimeout(syncTimer);
      if (layout.pad) syncTimer = window.setTimeout(syncIndices, STROKE_PAUSE_MS, optionIndices);
      else queueMicrotask(() => syncIndices(optionIndices)); // after the request for its frame
    },
    onIdle({ optionIndices, step }, is_solved, hasWork) {
      const sendIfUnchanged = () => {
        const { state } = view;
        if (signal.aborted || `${state.optionIndices}/${state.step}` !== `${optionIndices}/${step}`)
          return;
        model.send({ type: "idle", option_indices: optionIndices, step, is_solved });
      };
      clearTimeout(stillTimer);
      if (hasWork) stillTimer = window.setTimeout(sendIfUnchanged, STILL_DELAY_MS);
    },
  });
  model.on("change:_option_indices", () => {
    if (`${getKernelIndices()}` !== `${view.state.optionIndices}`) view.select(getKernelIndices());
  });

  // An interrupt stops only what Python is doing at that instant, which between steps is nothing.
  const { kernel } = manager;
  if (kernel && layout.waits) {
    const interrupt = kernel.interrupt.bind(kernel);
    kernel.interrupt = () => {
      if (!signal.aborted) view.pause();
      return interrupt();
    };
  }
}

function renderPredictionWidget(model: AnyModel, el: HTMLElement, signal: AbortSignal): void {
  renderPrediction(el, {
    layout: model.get("_layout"),
    store: createWorkStore(getWidgetManager(model)),
    itemId: model.get("_item_id"),
    signal,
    onShow(index) {
      model.set("chosen_index", index);
      model.save_changes();
    },
  });
}

const widget: AnyWidget = {
  // The attempt log has no view: it only copies each verdict into the notebook's metadata.
  initialize({ model }) {
    if (model.get("_kind") !== "attempts") return;
    const storeAttempts = () => {
      const store = createWorkStore(getWidgetManager(model));
      for (const [cellId, attempt] of model.get("_attempts") as [string, Attempt][]) {
        recordAttempt(store, cellId, attempt);
      }
    };
    model.on("change:_attempts", storeAttempts);
    storeAttempts();
  },

  render({ model, el }) {
    const lifetime = new AbortController();
    el.classList.add("nnlib-host");
    // JupyterLab would take the arrow keys, and the digits typed into a readout, as shortcuts.
    el.addEventListener("keydown", (event) => {
      const isControl = (event.target as Element).matches("input, select, button");
      const isShortcut =
        event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
      if (isControl && !isShortcut) event.stopPropagation();
    });
    const render = model.get("_kind") === "explorer" ? renderExplorer : renderPredictionWidget;
    render(model, el, lifetime.signal);
    return () => lifetime.abort();
  },
};

export default widget;
