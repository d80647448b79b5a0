// The entry point of every page of the site. It is a classic script, so that it runs from disk.

import { appendButton, appendElement, setText } from "../dom.ts";
import { CellView } from "./cell.ts";
import { createPageContext, type PageContext } from "./context.ts";
import { createNotebook, type SavedOutputs, saveNotebook } from "./download.ts";
import type { PageExplorer } from "./explorer.ts";
import { setUpHomework } from "./homework.ts";
import type { LessonData } from "./lesson.ts";
import { cacheLoad, loadChunk, resolveUrl, SITE_ROOT_URL } from "./loader.ts";
import { fitWideContent } from "./maths.ts";
import { migrateVersion1 } from "./migration.ts";
import { cachePage, OfflineControl } from "./offline.ts";
import { appendProgressPanel } from "./progress.ts";
import { prefetchRuntime } from "./runtime.ts";
import { configureSearch } from "./search.ts";
import "../widget.css";
import "./site.css";

const WITHOUT_PYTHON_NOTICE =
  "Only the main sliders and the presets work, and code is kept but not run.";
const STORAGE_NOTICE =
  "This browser will not store your work, so download the lesson before you leave.";
const OUTPUTS_TIMEOUT_MS = 5000;

function findCellElement(cellId: string): HTMLElement | null {
  return document.querySelector(`.cell[data-cell-id="${CSS.escape(cellId)}"]`);
}

function setUpStorage({ store, lesson }: PageContext): void {
  try {
    migrateVersion1(localStorage, store, lesson);
  } catch {
    // Storage is blocked. The reader is told once there is something to lose.
  }
  store.onWriteError = (itemId) => {
    const element = findCellElement(itemId.split("/")[0]);
    if (!element || element.querySelector(".unstored")) return;
    const properties = { className: "notice unstored", textContent: STORAGE_NOTICE };
    appendElement(element, "p", properties, { role: "alert" });
  };
}

/** The notice is part of the page's flow, so that it covers nothing. */
function setUpPythonNotice(note: Element, { python, warmUp }: PageContext): void {
  const notice = appendElement(note, "div", { className: "notice python" }, { role: "status" });
  const text = appendElement(notice, "p");
  const retryButton = appendButton(notice, "Try again", () => {
    python.clearFailure();
    warmUp();
  });
  const showAvailability = () => {
    notice.hidden = !python.unavailableReason;
    retryButton.hidden = !python.canRetry;
    setText(text, notice.hidden ? "" : `${python.unavailableReason} ${WITHOUT_PYTHON_NOTICE}`);
  };
  python.addEventListener("availability", showAvailability);
  showAvailability();
}

/** If the saved outputs cannot be loaded, as when offline, the notebook goes without them. */
function setUpDownload({ lesson, store }: PageContext, loadOutputs: () => Promise<SavedOutputs>) {
  const button = document.querySelector<HTMLButtonElement>("button.download");
  if (!button) return;
  button.hidden = false;
  button.onclick = async () => {
    const timeout = new Promise<SavedOutputs>((resolve) =>
      setTimeout(resolve, OUTPUTS_TIMEOUT_MS, {}),
    );
    const outputs = await Promise.race([loadOutputs().catch(() => ({})), timeout]);
    saveNotebook(
      createNotebook(lesson, store.readAll(), outputs),
      `${lesson.file_stem}_mine.ipynb`,
    );
  };
}

function setUpCodeToggle(): void {
  const checkbox = document.querySelector<HTMLInputElement>("input.with-code");
  if (!checkbox?.parentElement) return;
  checkbox.parentElement.hidden = false;
  checkbox.onchange = () => document.body.classList.toggle("without-code", !checkbox.checked);
}

/** A tab in the background only fills the cache, so that ten open lessons start no ten Pythons. */
function fetchAhead({ lesson, python, warmUp }: PageContext): void {
  if (python.unavailableReason || lesson.cells.length === 0) return;
  for (const name of ["editor.js", "chart.js"] as const) {
    const href = resolveUrl(lesson.script_paths[name]);
    appendElement(document.head, "link", { rel: "prefetch", href });
  }
  if (document.hidden) {
    prefetchRuntime(lesson.runtime, SITE_ROOT_URL).catch(() => {}); // starting Python tries again
    document.addEventListener("visibilitychange", warmUp, { once: true });
  } else {
    warmUp();
  }
}

function setUpLesson(lesson: LessonData, pageLoad: Promise<unknown>) {
  const context = createPageContext(lesson);
  const loadOutputs = cacheLoad(() => loadChunk<SavedOutputs>(lesson.outputs_path));
  setUpStorage(context);
  setUpDownload(context, loadOutputs);
  setUpCodeToggle();
  const note = document.querySelector(".site-note") ?? document.body;
  const toolbar =
    note.querySelector(".tools") ?? appendElement(note, "div", { className: "tools" });
  new OfflineControl(toolbar, note);
  if (lesson.course) appendProgressPanel(toolbar, context.courseStore, lesson.course);
  if (lesson.homework) setUpHomework(context, lesson.homework);
  setUpPythonNotice(note, context);
  const explorers = lesson.cells.flatMap((cell) => {
    const element = findCellElement(cell.id);
    if (!element || cell.is_read_only) return [];
    if (cell.widget?.kind === "explorer") {
      element.id = `explorer-${context.getLinkName(cell)}`;
    }
    return [new CellView(element, context, cell).explorer];
  });
  const { connection } = navigator as { connection?: { saveData?: boolean } };
  if (!connection?.saveData) {
    void Promise.allSettled([pageLoad, ...explorers]).then(() => {
      loadOutputs().catch(() => {}); // a download tries again
      fetchAhead(context);
      cachePage(lesson).catch(() => {}); // an origin that is not secure has no service workers
    });
  }
  return explorers;
}

/** Typesetting and the explorers change the page's height, so the browser's own jump falls short. */
async function finishLayout(
  pageLoad: Promise<unknown>,
  explorers: Promise<PageExplorer | undefined>[],
) {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  let hasReaderMoved = navigation?.type !== "navigate";
  const recordMove = () => {
    hasReaderMoved = true;
  };
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    window.addEventListener(type, recordMove, { once: true });
  }
  // An explorer whose layout does not load stays a still picture.
  const loadedExplorers = await Promise.all(explorers.map((each) => each.catch(() => undefined)));
  await pageLoad;
  await window.MathJax?.startup?.promise;
  fitWideContent(); // this lays the maths out, which is what fetches its fonts
  await document.fonts.ready;
  fitWideContent();
  const target =
    document.querySelector(":target") ??
    document.getElementById(location.hash.slice(1)) ??
    loadedExplorers.find((explorer) => explorer?.isLinked)?.element;
  if (!hasReaderMoved) target?.scrollIntoView({ behavior: "instant" });
  document.body.classList.add("ready");
}

const pageLoad = new Promise((resolve) => window.addEventListener("load", resolve));
const lessonJson = document.querySelector("script#lesson")?.textContent;
void finishLayout(pageLoad, lessonJson ? setUpLesson(JSON.parse(lessonJson), pageLoad) : []);
configureSearch();

let fittedWidth = window.innerWidth;
window.addEventListener("resize", () => {
  if (fittedWidth !== window.innerWidth) fitWideContent();
  fittedWidth = window.innerWidth;
});
window.addEventListener(
  "toggle",
  ({ target }) => target instanceof HTMLDetailsElement && target.open && fitWideContent(target),
  true,
);
