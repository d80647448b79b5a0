// An explorer's sliders and menus.

import { appendButton, appendElement } from "../dom.ts";
import type { ControlLayout, OptionIndices } from "./layout.ts";
import { findTypedOption } from "./typed-value.ts";

const PLAYER_INTERVAL_MS = 80;
const PAGE_SIZE = 5;

export interface ControlListener {
  /** `isDragging` says that the reader has not yet released the slider. */
  onInput(controlIndex: number, optionIndex: number, isDragging: boolean): void;
  /** The reader is about to use this control. */
  onApproach(controlIndex: number): void;
}

type Select = (optionIndex: number, isDragging?: boolean) => void;
type ShowOption = (optionIndex: number, isEnabled: boolean) => void;

function createMenu(
  row: Element,
  control: ControlLayout,
  name: string,
  select: Select,
): ShowOption {
  const menu = appendElement(row, "select", {}, { "aria-label": name });
  menu.append(...control.options.map((option) => new Option(option)));
  menu.onchange = () => select(menu.selectedIndex);
  return (selectedIndex, isEnabled) => Object.assign(menu, { selectedIndex, disabled: !isEnabled });
}

/** A button that moves the slider through its options. */
function createPlayButton(row: Element, slider: HTMLInputElement, select: Select) {
  let timer = 0;
  const isAtEnd = () => slider.value === slider.max;
  const button = appendButton(row, "▶", () => {
    if (timer) return stop();
    if (isAtEnd()) select(0);
    button.textContent = "❚❚";
    timer = window.setInterval(advance, PLAYER_INTERVAL_MS);
  });
  button.className = "nnlib-play";
  button.setAttribute("aria-label", "Play or pause");

  function stop() {
    clearInterval(timer);
    timer = 0;
    button.textContent = "▶";
  }

  function advance() {
    if (isAtEnd() || slider.disabled || !slider.isConnected) stop();
    else select(slider.valueAsNumber + 1);
  }

  return button;
}

function createSlider(row: Element, control: ControlLayout, name: string, select: Select) {
  const { options } = control;
  const max = `${options.length - 1}`;
  const slider = appendElement(row, "input", { type: "range", max }, { "aria-label": name });
  let isPointerDown = false;
  slider.onpointerdown = () => {
    isPointerDown = true;
    const released = new AbortController();
    for (const type of ["pointerup", "touchend", "blur"]) {
      const release = () => {
        released.abort();
        isPointerDown = false;
        select(slider.valueAsNumber);
      };
      window.addEventListener(type, release, { signal: released.signal });
    }
  };
  slider.onkeydown = (event) => {
    const direction = { PageUp: 1, PageDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault(); // browsers disagree on how far these keys move a slider
    slider.valueAsNumber += direction * PAGE_SIZE;
    select(slider.valueAsNumber);
  };
  slider.oninput = () => select(slider.valueAsNumber, isPointerDown);

  const readout = appendElement(
    row,
    "input",
    { className: "nnlib-readout", tabIndex: -1, autocomplete: "off" },
    { "aria-label": `Type a value for ${name}` },
  );
  readout.style.width = `${Math.max(4, ...options.map((option) => option.length)) + 0.5}ch`;
  readout.onfocus = () => readout.select();
  readout.onblur = () => {
    const isEdited = readout.value !== options[slider.valueAsNumber];
    const index = isEdited ? findTypedOption(control, readout.value) : null;
    if (index !== null) select(index);
    readout.value = options[slider.valueAsNumber];
  };
  readout.onkeydown = (event) => {
    if (event.key === "Escape") readout.value = "";
    if (event.key === "Enter" || event.key === "Escape") slider.focus();
  };

  const inputs: (HTMLInputElement | HTMLButtonElement)[] = [slider, readout];
  if (control.kind === "player") inputs.push(createPlayButton(row, slider, select));
  if (control.button) {
    const advance = () => select(Math.min(slider.valueAsNumber + 1, options.length - 1));
    inputs.push(appendButton(row, control.button, advance));
  }
  let shownIndex = -1;
  const showOption: ShowOption = (index, isEnabled) => {
    for (const input of inputs) input.disabled = !isEnabled;
    if (index === shownIndex) return;
    shownIndex = index;
    slider.valueAsNumber = index;
    slider.setAttribute("aria-valuetext", options[index]);
    readout.value = options[index];
  };
  return showOption;
}

export interface Controls {
  /** Shows every control's option. With `isMainOnly`, the others are disabled. */
  show(optionIndices: OptionIndices, isMainOnly: boolean): void;
  /** Lists only these options in a menu, and its first. */
  limitOptions(controlIndex: number, optionIndices: number[]): void;
}

/** Calls `listener` when the pointer or the keyboard focus enters `element`. */
export function addApproachListener(element: Element, listener: () => void): void {
  for (const type of ["focusin", "pointerenter"]) element.addEventListener(type, listener);
}

export function appendFoldButton(parent: Element, explorer: Element): void {
  const button = appendButton(parent, "More controls", () => {
    button.setAttribute("aria-expanded", `${explorer.classList.toggle("nnlib-unfolded")}`);
  });
  button.className = "nnlib-fold";
  button.setAttribute("aria-expanded", "false");
}

export function createControls(
  parent: HTMLElement,
  controls: ControlLayout[],
  listener: ControlListener,
): Controls {
  const container = appendElement(parent, "div", { className: "nnlib-controls" });
  const groups = new Map([["", container]]);
  const rows: Element[] = [];
  let mainCount = 0;
  const showOptions = controls.map((control, controlIndex) => {
    let group = groups.get(control.group);
    if (!group) {
      group = appendElement(container, "div", { className: "nnlib-group" });
      appendElement(group, "b", { textContent: control.group });
      groups.set(control.group, group);
    }
    const row = appendElement(group, "div", { className: "nnlib-control" });
    rows.push(row);
    row.classList.toggle("nnlib-folded", control.is_folded);
    if (control.is_main && !control.group) {
      row.classList.add("nnlib-main-control"); // the site keeps these in view on a phone
      row.style.setProperty("--main-index", `${mainCount++}`);
    }
    addApproachListener(row, () => listener.onApproach(controlIndex));
    appendElement(row, "span", { textContent: control.label }, { "aria-hidden": "true" });
    const name = control.group ? `${control.group}: ${control.label}` : control.label;
    const select: Select = (index, isDragging = false) =>
      listener.onInput(controlIndex, index, isDragging);
    return (control.kind === "menu" ? createMenu : createSlider)(row, control, name, select);
  });
  parent.style.setProperty("--main-index", `${mainCount}`); // the row of buttons comes after them
  return {
    show(optionIndices, isMainOnly) {
      for (const [index, showOption] of showOptions.entries()) {
        showOption(optionIndices[index], !isMainOnly || controls[index].is_main);
      }
    },
    limitOptions(controlIndex, optionIndices) {
      const available = new Set([0, ...optionIndices]);
      for (const [index, option] of [...rows[controlIndex].querySelectorAll("option")].entries()) {
        option.hidden = option.disabled = !available.has(index); // Safari ignores `hidden`
      }
    },
  };
}
