// A rollout's batches and gates, with their plots and logs.

import { h } from "./dom.js";
import { capitalized, counted, tone } from "./parts.js";
import { plot, short } from "./plot.js";

/** @import {Batch, Gate, PodRun, Rollout} from "./api.js" */

/**
 * @param {Rollout} rollout
 * @returns {Element[]}
 */
export function timeline({ batches, gates, deployer, outcome, switches }) {
  /** @type {(isWanted: (gate: Gate) => boolean) => Element[]} */
  const gateSteps = (isWanted) => gates.filter(isWanted).map((gate) => gateStep(gate, outcome !== null));
  /** @type {(done: number, isLate?: boolean) => Element[]} */
  const gatesAfter = (done, isLate = false) =>
    gateSteps(({ batchesBefore, afterSwitch }) => batchesBefore === done && afterSwitch === isLate);
  /** @type {(batch: Batch) => Element[]} */
  const batchSteps = ({ state, number, wave, numberInWave, goal, traffic }) => [
    step(
      capitalized(state),
      wave ? `Wave ${wave}, batch ${numberInWave}` : `Batch ${number}`,
      counted(goal, "new pod") + (traffic ? ` on top, for ${traffic.summary}` : ""),
    ),
    ...gatesAfter(number),
    ...switches
      .filter(({ batchesBefore }) => batchesBefore === number)
      .map((change) => step(capitalized(change.state), "Switch", `Service ${change.service} to the new pods`)),
    ...gatesAfter(number, true),
  ];
  const deployers = deployer
    ? [step(deployer.phase, "Deployer", deployer.message ?? deployer.name, podLog(deployer))]
    : [];
  return [...gatesAfter(0), ...deployers, ...batches.flatMap(batchSteps)];
}

/**
 * @param {Gate} gate
 * @param {boolean} hasEnded
 * @returns {Element}
 */
function gateStep(gate, hasEnded) {
  const kind = gate.during ? `${gate.kind}, all along` : [gate.kind, gate.wait].filter(Boolean).join(" ");
  const last = gate.readings.at(-1)?.value;
  const isListed = gate.state === "Passed" && gate.approvals.length > 0;
  const facts = [
    !gate.message && kind,
    gate.when === "ImageChanged" && gate.state === "Pending" && "if an image changed",
    gate.policy && `${gate.required ? "required by" : "from"} policy ${gate.policy}`,
    ...gate.approvals.map(({ user, reason }) => `approved by ${user}${reason ? `: ${reason}` : ""}`),
    !isListed && gate.user && `${gate.state === "Skipped" ? "promoted past" : "approved"} by ${gate.user}`,
    !isListed && gate.reason,
    gate.message ?? gate.answer ?? (last != null && `last read ${short(last)}`),
  ];
  /** @type {Record<string, string>} */
  const states = hasEnded
    ? { Waiting: "Stopped", Pending: "Not run" }
    : { Waiting: ["metric", "compare"].includes(gate.kind) ? "Reading" : "Waiting" };
  const detail = gate.readings.length ? plot(gate) : gate.pod && podLog(gate.pod);
  return step(states[gate.state] ?? gate.state, gate.name ?? gate.id, facts.filter(Boolean).join(" · "), detail);
}

/** @type {(state: string, title: string, facts: string, detail?: Element | null) => Element} */
const step = (state, title, facts, detail) =>
  h(
    "li",
    { class: tone(state) },
    h("div", {}, h("b", {}, title), h("span", { class: "dim" }, facts), h("span", { class: "state" }, state)),
    detail,
  );

/** @type {(pod: PodRun) => Element | null} */
const podLog = ({ name, phase, logTail }) => (logTail ? log(`Log of ${name}`, logTail, phase === "Failed") : null);

/** @type {(title: string, text: string, open: boolean) => Element} */
export const log = (title, text, open) => h("details", { open }, h("summary", {}, title), h("pre", {}, text));
