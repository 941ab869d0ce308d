// A metric's last readings, against its bounds.

import { h } from "./dom.js";

/** @import {Gate} from "./api.js" */

const [WIDTH, HEIGHT, MARGIN, LABELS] = [420, 84, 10, 84];

/**
 * @param {Gate} gate
 * @returns {Element}
 */
export function plot({ readings, min, max }) {
  const bounds = Object.entries({ min, max }).flatMap(([name, value]) => (value == null ? [] : [{ name, value }]));
  const values = readings.flatMap(({ value }) => (value === null ? [] : [value]));
  const range = [0, ...values, ...bounds.map(({ value }) => value)];
  const [low, high] = [Math.min(...range), Math.max(...range)];
  /** @type {(index: number) => number} */
  const x = (index) => MARGIN + (index * (WIDTH - LABELS - 2 * MARGIN)) / Math.max(readings.length - 1, 1);
  /** @type {(value: number) => number} */
  const y = (value) => HEIGHT - MARGIN - ((value - low) / (high - low || 1)) * (HEIGHT - 2 * MARGIN);

  const limits = bounds.flatMap(({ name, value }) => [
    h("line", { class: "bound", x1: 0, x2: WIDTH - LABELS, y1: y(value), y2: y(value) }),
    h("text", { x: WIDTH - LABELS + 6, y: y(value) + 4 }, `${name} ${value}`),
  ]);
  const points = readings.flatMap(({ value }, index) => (value === null ? [] : [`${x(index)},${y(value)}`]));
  const dots = readings.map(({ time, value, good }, index) => {
    const kind = value === null ? "idle" : good ? "good" : "bad";
    const title = h("title", {}, `${value ?? "no data"} at ${new Date(time).toLocaleTimeString()}`);
    return h("circle", { class: kind, cx: x(index), cy: y(value ?? low), r: 3.5 }, title);
  });
  const label = `Readings: ${readings.map(({ value }) => value ?? "no data").join(", ")}`;
  const frame = { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label };
  return h("svg", frame, limits, h("polyline", { points: points.join(" ") }), dots);
}
