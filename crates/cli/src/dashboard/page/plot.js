// A check's last readings: a metric's against its bounds, or a comparison's two sides.

import { h } from "./dom.js";

/** @import {Gate, Reading} from "./api.js" */
/** @typedef {(value: number) => number} Scale */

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

/** @type {(share: number) => string} */
const percent = (share) => `${Number((share * 100).toPrecision(2))}%`;

/**
 * The scale spans the readings and the bounds, and need not include zero.
 * @param {Gate} gate
 * @returns {Element}
 */
export function plot({ kind, readings, min, max }) {
  const hasSides = kind === "compare";
  /** @type {(value: number | null) => string} */
  const show = (value) => (value === null ? "no data" : hasSides ? percent(value) : short(value));
  const bounds = Object.entries({ min, max }).flatMap(([name, value]) => (value == null ? [] : [{ name, value }]));
  const [values, stable] = [readings.map(({ value }) => value), readings.map(({ stable }) => stable)];
  const range = [...values, ...stable, ...bounds.map(({ value }) => value), hasSides ? 0 : null];
  const numbers = range.flatMap((value) => value ?? []);
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  /** @type {Scale} */
  const x = (index) => LEFT + INSET + (index * (RIGHT - LEFT - 2 * INSET)) / Math.max(readings.length - 1, 1);
  /** @type {Scale} */
  const y = (value) => BOTTOM - INSET - (high > low ? (value - low) / (high - low) : 0.5) * (BOTTOM - INSET - TOP);

  const limits = bounds.flatMap(({ name, value }) => [
    h("line", { class: "bound", x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
    h("text", { class: "end", x: RIGHT, y: y(value) - 5 }, `${name} ${value}`),
  ]);
  const dots = readings.flatMap(({ time, value, stable, good }, index) => {
    if (value === null) return [];
    const beside = stable === null ? "" : `, and stable ${show(stable)},`;
    const title = h("title", {}, `${show(value)}${beside} at ${clock(time)}`);
    return [h("circle", { class: good ? "good" : "bad", cx: x(index), cy: y(value), r: 3.5 }, title)];
  });
  const sides = hasSides ? [...lines(stable, "stable", x, y), ...legend()] : [];
  const others = hasSides ? `. Stable: ${stable.map(show).join(", ")}` : "";
  const label = `Readings: ${values.map(show).join(", ")}${others}`;
  const frame = { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label };
  const ticks = [...new Set([low, high])].map((tick) => ({ text: show(tick), at: y(tick) }));
  return h("svg", frame, gaps(readings, x), sides, lines(values, "new", x, y), axes(readings, ticks), limits, dots);
}

/** @type {(time: string) => string} */
const clock = (time) => new Date(time).toLocaleTimeString();

/**
 * The values, split wherever data begins or ends.
 * @param {(number | null)[]} values
 * @returns {{index: number, value: number | null}[][]}
 */
function runs(values) {
  /** @type {{index: number, value: number | null}[][]} */
  const all = [];
  values.forEach((value, index) => {
    if (index === 0 || (value === null) !== (values[index - 1] === null)) all.push([]);
    all.at(-1)?.push({ index, value });
  });
  return all;
}

/** @type {(values: (number | null)[], side: string, x: Scale, y: Scale) => Element[]} */
const lines = (values, side, x, y) =>
  runs(values)
    .filter((run) => run[0].value !== null)
    .map((run) => run.map(({ index, value }) => `${x(index)},${y(value ?? 0)}`).join(" "))
    .map((points) => h("polyline", { class: `${side}-side`, points }));

/**
 * A comparison's reading with no requests has no value either, and is no gap.
 * @param {Reading[]} readings
 * @param {Scale} x
 * @returns {Element[]}
 */
function gaps(readings, x) {
  const blind = runs(readings.map(({ value, good }) => (good ? 0 : value))).filter((run) => run[0].value === null);
  return blind.flatMap((run) => {
    const [from, to] = [Math.max(x(run[0].index - 0.5), LEFT), Math.min(x(run[0].index + run.length - 0.5), RIGHT)];
    return [
      h("rect", { class: "gap", x: from, width: to - from, y: TOP, height: BOTTOM - TOP }),
      h("text", { class: "middle", x: (from + to) / 2, y: (TOP + BOTTOM) / 2 }, "no data"),
    ];
  });
}

/** @type {() => Element[]} */
const legend = () =>
  ["new", "stable"].flatMap((side, index) => {
    const at = RIGHT - 130 + index * 64;
    return [
      h("line", { class: `${side}-side`, x1: at, x2: at + 20, y1: 6, y2: 6 }),
      h("text", { x: at + 25, y: 10 }, side),
    ];
  });

/**
 * @param {Reading[]} readings
 * @param {{text: string, at: number}[]} ticks
 * @returns {Element[]}
 */
function axes(readings, ticks) {
  const last = readings.length > 1 ? readings.slice(-1) : [];
  return [
    h("path", { class: "axis", d: `M${LEFT} ${TOP - 6}V${BOTTOM}H${RIGHT}` }),
    ...ticks.map(({ text, at }) => h("text", { class: "tick end", x: LEFT - 6, y: at + 4 }, text)),
    h("text", { x: LEFT, y: HEIGHT - 8 }, clock(readings[0].time)),
    ...last.map(({ time }) => h("text", { class: "end", x: RIGHT, y: HEIGHT - 8 }, clock(time))),
  ];
}
