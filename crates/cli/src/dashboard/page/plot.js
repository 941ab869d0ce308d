// A metric's last readings, against its bounds.

import { h } from "./dom.js";

/** @import {Gate, Reading} from "./api.js" */

const [WIDTH, HEIGHT] = [400, 132];
/** The area of the readings. The axes' labels are outside it. */
const [LEFT, RIGHT, TOP, BOTTOM] = [62, 392, 16, 108];
/** Keeps the first and the last reading off the edges. */
const INSET = 10;

/**
 * @param {number} value
 * @returns {string}
 */
export function short(value) {
  return String(Number(value.toPrecision(6)));
}

/**
 * The scale spans the readings and the bounds, and need not include zero.
 * @param {Gate} gate
 * @returns {Element}
 */
export function plot({ readings, min, max }) {
  const bounds = Object.entries({ min, max }).flatMap(([name, value]) => (value == null ? [] : [{ name, value }]));
  const range = [...readings, ...bounds].flatMap(({ value }) => value ?? []);
  const [low, high] = [Math.min(...range), Math.max(...range)];
  /** @type {(index: number) => number} */
  const x = (index) => LEFT + INSET + (index * (RIGHT - LEFT - 2 * INSET)) / Math.max(readings.length - 1, 1);
  /** @type {(value: number) => number} */
  const y = (value) => BOTTOM - INSET - (high > low ? (value - low) / (high - low) : 0.5) * (BOTTOM - INSET - TOP);

  const limits = bounds.flatMap(({ name, value }) => [
    h("line", { class: "bound", x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
    h("text", { class: "end", x: RIGHT, y: y(value) - 5 }, `${name} ${value}`),
  ]);
  const stretches = runs(readings).flatMap((run) => {
    if (run[0].value !== null) {
      return [h("polyline", { points: run.map(({ index, value }) => `${x(index)},${y(value ?? 0)}`).join(" ") })];
    }
    const [from, to] = [Math.max(x(run[0].index - 0.5), LEFT), Math.min(x(run[0].index + run.length - 0.5), RIGHT)];
    return [
      h("rect", { class: "gap", x: from, width: to - from, y: TOP, height: BOTTOM - TOP }),
      h("text", { class: "middle", x: (from + to) / 2, y: (TOP + BOTTOM) / 2 }, "no data"),
    ];
  });
  const dots = readings.flatMap(({ time, value, good }, index) => {
    if (value === null) return [];
    const title = h("title", {}, `${short(value)} at ${clock(time)}`);
    return [h("circle", { class: good ? "good" : "bad", cx: x(index), cy: y(value), r: 3.5 }, title)];
  });
  const label = `Readings: ${readings.map(({ value }) => (value === null ? "no data" : short(value))).join(", ")}`;
  const frame = { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label };
  return h("svg", frame, stretches, axes(readings, [...new Set([low, high])], y), limits, dots);
}

/** @type {(time: string) => string} */
const clock = (time) => new Date(time).toLocaleTimeString();

/**
 * The readings, split wherever data begins or ends.
 * @param {Reading[]} readings
 * @returns {{index: number, value: number | null}[][]}
 */
function runs(readings) {
  /** @type {{index: number, value: number | null}[][]} */
  const all = [];
  readings.forEach(({ value }, index) => {
    if (index === 0 || (value === null) !== (readings[index - 1].value === null)) all.push([]);
    all.at(-1)?.push({ index, value });
  });
  return all;
}

/**
 * @param {Reading[]} readings
 * @param {number[]} ticks
 * @param {(value: number) => number} y
 * @returns {Element[]}
 */
function axes(readings, ticks, y) {
  const last = readings.length > 1 ? readings.slice(-1) : [];
  return [
    h("path", { class: "axis", d: `M${LEFT} ${TOP - 6}V${BOTTOM}H${RIGHT}` }),
    ...ticks.map((tick) => h("text", { class: "tick end", x: LEFT - 6, y: y(tick) + 4 }, short(tick))),
    h("text", { x: LEFT, y: HEIGHT - 8 }, clock(readings[0].time)),
    ...last.map(({ time }) => h("text", { class: "end", x: RIGHT, y: HEIGHT - 8 }, clock(time))),
  ];
}
