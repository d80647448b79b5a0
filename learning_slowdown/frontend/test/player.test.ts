import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Player } from "../src/explorer/player.ts";

const LAST_STEP = 5;

function createPlayer({
  trains = false,
  waits = false,
  failingIndex = -1,
  keepsStep = false,
  refusesPrefetch = false,
  frameTimeMs = 2,
} = {}) {
  const log = {
    requests: [],
    fetchedSteps: [],
    pendingCounts: [],
    shown: [],
    errors: [],
    marks: [],
  };
  const source = {
    async getFrame([index], requestedStep, _signal, isPrefetch) {
      log.pendingCounts.push(log.requests.push(index) - log.fetchedSteps.length);
      await sleep(frameTimeMs);
      log.fetchedSteps.push(requestedStep);
      if (isPrefetch && refusesPrefetch) throw new Error("Python has not started");
      if (index === failingIndex) throw new Error("division by zero");
      const step = trains ? (requestedStep ?? LAST_STEP) : 0;
      const marks = [step ? null : "points", `curve ${step}`];
      return step > LAST_STEP ? null : { step, marks, notes: [], sentence: `${index}/${step}` };
    },
  };
  const listener = {
    onFrame(frame) {
      log.shown.push(frame.sentence);
      log.marks = frame.marks;
    },
    onError: (error) => log.errors.push(error.message),
    onStatusChange() {},
  };
  const controls = [{ options: Array(10).fill(""), keeps_step: keepsStep }];
  const layout = { trains, waits, controls, step_interval_ms: 28 };
  const player = new Player(layout, source, listener, new AbortController().signal);
  async function waitUntilIdle() {
    do await sleep(10);
    while (player.isWaiting || player.isPlaying);
  }
  return { player, log, waitUntilIdle };
}

test("a fast drag requests only the first and the last frame", async () => {
  const { player, log, waitUntilIdle } = createPlayer();
  for (let index = 0; index < 10; index++) player.select([index]);
  await waitUntilIdle();
  assert.deepEqual(log.requests, [0, 9]);
  assert.deepEqual(log.shown, ["0/0", "9/0"]);
});

test("a prefetched frame is shown synchronously, and a late one does not replace it", async () => {
  const { player, log, waitUntilIdle } = createPlayer();
  player.select([4]);
  await waitUntilIdle();
  player.prefetch(0, -1);
  while (log.fetchedSteps.length < 3) await sleep(1);
  assert.equal(log.requests[1], 3);
  player.select([9]);
  player.select([3]);
  assert.equal(log.shown.at(-1), "3/0");
  await sleep(50);
  assert.deepEqual(log.shown, ["4/0", "3/0"]);
});

test("prefetched settings are shown synchronously, but none is trained ahead", async () => {
  for (const trains of [false, true]) {
    const { player, log, waitUntilIdle } = createPlayer({ trains });
    player.seek([4], 0);
    await waitUntilIdle();
    player.prefetchSettings([[7], [4], [2]]);
    await sleep(60);
    while (log.fetchedSteps.length < (trains ? 1 : 3)) await sleep(1);
    assert.deepEqual(log.requests, trains ? [4] : [4, 7, 2]);
    player.seek([2], 0);
    assert.equal(log.shown.at(-1), trains ? "4/0" : "2/0");
  }
});

test("prefetches are batched, but slow frames are requested one at a time", async () => {
  for (const frameTimeMs of [0, 120]) {
    const { player, log, waitUntilIdle } = createPlayer({ frameTimeMs });
    player.select([0]);
    await waitUntilIdle();
    player.prefetch(0);
    while (log.fetchedSteps.length < 10) await sleep(1);
    assert.equal(Math.max(...log.pendingCounts.slice(3)) > 1, frameTimeMs === 0);
  }
});

test("a move shares a pending prefetch, and repeats one that is refused", async () => {
  for (const refusesPrefetch of [false, true]) {
    const { player, log, waitUntilIdle } = createPlayer({ refusesPrefetch, frameTimeMs: 30 });
    player.select([0]);
    await waitUntilIdle();
    player.prefetchSettings([[5]]);
    while (!log.requests.includes(5)) await sleep(1);
    player.select([5]);
    await waitUntilIdle();
    assert.deepEqual(log.requests, refusesPrefetch ? [0, 5, 5] : [0, 5]);
    assert.deepEqual([log.shown, log.errors], [["0/0", "5/0"], []]);
  }
});

test("an error is reported only for the selected frame, and the player recovers", async () => {
  const { player, log, waitUntilIdle } = createPlayer({ failingIndex: 1 });
  player.select([1]);
  player.select([2]);
  await waitUntilIdle();
  assert.deepEqual(log.errors, []);
  player.select([1]);
  await waitUntilIdle();
  player.select([3]);
  await waitUntilIdle();
  assert.deepEqual([log.errors, log.shown], [["division by zero"], ["2/0", "3/0"]]);
});

test("a run plays every step, with unchanged marks taken from the first", async () => {
  const { player, log, waitUntilIdle } = createPlayer({ trains: true });
  player.select([7]);
  await waitUntilIdle();
  assert.deepEqual([...new Set(log.shown)], ["7/0", "7/1", "7/2", "7/3", "7/4", "7/5"]);
  assert.deepEqual(log.marks, ["points", "curve 5"]);
  assert.equal(player.step, null);
});

test("two quick steps advance by two, and a step at the end does nothing", async () => {
  const { player, log, waitUntilIdle } = createPlayer({ trains: true, waits: true });
  player.select([0]);
  player.advance();
  player.advance();
  await waitUntilIdle();
  assert.equal(log.shown.at(-1), "0/2");
  for (let count = 0; count < 6; count++) {
    player.advance();
    await waitUntilIdle();
    assert.equal(log.shown.at(-1), `0/${Math.min(3 + count, LAST_STEP)}`);
  }
});

test("pause keeps the step, and play goes on from the next", async () => {
  const { player, log, waitUntilIdle } = createPlayer({ trains: true, waits: true });
  player.select([0]);
  player.play();
  while (!log.shown.includes("0/2")) await sleep(1);
  player.pause();
  await waitUntilIdle();
  const pausedStep = player.step;
  assert.equal(log.shown.splice(0).at(-1), `0/${pausedStep}`);
  player.play();
  await waitUntilIdle();
  assert.equal(log.shown[0], `0/${pausedStep + 1}`);
});

test("a control that keeps the step does so, and the next step is fetched ahead", async () => {
  const { player, log, waitUntilIdle } = createPlayer({
    trains: true,
    waits: true,
    keepsStep: true,
  });
  player.seek([0], 2);
  await waitUntilIdle();
  player.select([1]);
  await waitUntilIdle();
  assert.equal(log.shown.at(-1), "1/2");
  player.seek([1], null);
  await waitUntilIdle();
  player.rewind();
  await waitUntilIdle();
  assert.equal(log.shown.at(-1), `1/${LAST_STEP - 1}`);
  while (!log.fetchedSteps.includes(LAST_STEP)) await sleep(1);
  log.requests.length = 0;
  player.advance();
  await Promise.resolve().then(() => {});
  assert.equal(log.shown.at(-1), `1/${LAST_STEP}`);
  assert.deepEqual(log.requests, []);
});
