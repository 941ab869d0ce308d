// One plan: what it waits for, its steps, what changed, and its history.

import { h } from "./dom.js";
import { badge, podBar, podsOf, span, standing, tone } from "./parts.js";
import { plot } from "./plot.js";

/** @import {Batch, Change, Gate, PodRun, Pods, Rollout, Status} from "./api.js" */

/**
 * @param {Status} plan
 * @param {{history: Rollout[], changes: Change[], confirming: string}} extra
 * @returns {Element[]}
 */
export function planView(plan, { history, changes, confirming }) {
  const { rollout } = plan;
  const pods = podsOf(plan);
  const steps = rollout ? timeline(rollout) : [];
  return [
    h("h1", {}, h("span", { class: "dim" }, plan.namespace, "/"), plan.name, " ", badge(standing(plan))),
    h(
      "section",
      { id: "now", class: `card now ${tone(standing(plan))}` },
      h("div", {}, h("p", { class: "lead", role: "status" }, headline(plan)), h("p", { class: "dim" }, subline(plan))),
      h("div", { class: "actions" }, rollout && actions(plan, rollout, confirming)),
    ),
    h(
      "div",
      { class: "columns" },
      card("Steps", steps.length ? h("ol", { class: "steps" }, steps) : note("This rollout has no batches or gates.")),
      h(
        "div",
        {},
        pods && card("Pods", podBar(pods), legend(pods)),
        card(
          "What changed",
          changes.length ? h("dl", {}, changes.flatMap(change)) : note("No earlier template differs."),
        ),
        card("History", h("table", {}, h("tbody", {}, history.map(past)))),
      ),
    ),
  ];
}

/** @type {(title: string, ...content: Element[]) => Element} */
const card = (title, ...content) => h("section", { class: "card" }, h("h2", {}, title), content);

/** @type {(text: string) => Element} */
const note = (text) => h("p", { class: "dim" }, text);

/** @type {(rollout: Rollout) => string} */
const images = (rollout) => rollout.targets.flatMap((target) => Object.values(target.images)).join(", ");

/**
 * @param {Status} plan
 * @returns {string}
 */
function headline({ waiting }) {
  const text = waiting?.message ?? "the workload runs its template, and nothing is left to do";
  // It may begin with a rollout's name.
  return text.replace(/^[a-z]+ /, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}

/**
 * @param {Status} plan
 * @returns {string}
 */
function subline({ waiting, rollout, next }) {
  const parts = [
    rollout && `${rollout.name}: ${images(rollout)}`,
    rollout && !rollout.outcome && rollout.milestones.at(-1)?.warning && rollout.milestones.at(-1)?.message,
    waiting?.until && `${span(waiting.until)} left`,
    rollout?.deadline && `fails in ${span(rollout.deadline)} without progress`,
    waiting?.reason !== "AwaitingApproval" && next && `next: ${next}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/**
 * Each names the rollout and the gate on the screen, so that it cannot act on a later one.
 * @param {Status} plan
 * @param {Rollout} rollout
 * @param {string} confirming The UID of the rollout whose abort awaits a second press.
 * @returns {Element[]}
 */
function actions({ waiting }, rollout, confirming) {
  /** @type {(action: string, label: string, kind?: string, gate?: string) => Element} */
  const button = (action, label, kind = "", gate = "") => {
    const data = { "data-action": action, "data-rollout": rollout.name, "data-uid": rollout.uid, "data-gate": gate };
    return h("button", { id: `${action}-${rollout.uid}-${gate}`, class: kind, ...data }, label);
  };
  const isLive = rollout.batches.length > 0 && !rollout.outcome && !rollout.aborted;
  const canAbort = isLive || waiting?.reason === "FailureHeld";
  return [
    waiting?.reason === "AwaitingApproval" && button("approve", "Approve", "primary", waiting.gate ?? ""),
    isLive && (rollout.paused ? button("resume", "Resume", "primary") : button("pause", "Pause")),
    canAbort && button("abort", confirming === rollout.uid ? "Confirm abort" : "Abort", "danger"),
  ].filter((button) => button !== false);
}

/**
 * @param {Rollout} rollout
 * @returns {Element[]}
 */
function timeline({ batches, gates, deployer, deadline, outcome }) {
  const current = deadline && batches.find(({ done }) => !done);
  /** @type {(done: number) => Element[]} */
  const gatesAfter = (done) =>
    gates
      .filter(({ batchesBefore }) => batchesBefore === done)
      .map((gate) => gateStep(outcome && gate.state === "Waiting" ? { ...gate, state: "Stopped" } : gate));
  /** @type {(batch: Batch) => Element[]} */
  const batchSteps = (batch) => {
    const state = batch.done ? "Done" : batch === current ? "Running" : "Pending";
    return [
      step(state, `Batch ${batch.number}`, `${batch.goal} new pod${batch.goal === 1 ? "" : "s"}`),
      ...gatesAfter(batch.number),
    ];
  };
  const deployers = deployer
    ? [step(deployer.phase, "Deployer", deployer.message ?? deployer.name, log(deployer))]
    : [];
  return [...gatesAfter(0), ...deployers, ...batches.flatMap(batchSteps)];
}

/**
 * @param {Gate} gate
 * @returns {Element}
 */
function gateStep(gate) {
  const kind = gate.during ? `${gate.kind}, all along` : [gate.kind, gate.wait].filter(Boolean).join(" ");
  const last = gate.readings.at(-1)?.value;
  const facts = [
    !gate.message && kind,
    gate.user && `by ${gate.user}`,
    gate.message ?? (last != null && `last read ${Number(last.toPrecision(4))}`),
  ];
  const detail = gate.readings.length ? plot(gate) : gate.pod && log(gate.pod);
  const isReading = gate.state === "Waiting" && gate.kind === "metric";
  return step(isReading ? "Reading" : gate.state, gate.name ?? gate.id, facts.filter(Boolean).join(" · "), detail);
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
const log = ({ name, phase, logTail }) =>
  logTail
    ? h("details", { open: phase === "Failed" }, h("summary", {}, `Log of ${name}`), h("pre", {}, logTail))
    : null;

/** @type {(pods: Pods) => Element} */
const legend = (pods) =>
  h(
    "p",
    { class: "legend" },
    h("span", { class: "new" }, `New: ${pods.upgradedReady} of ${pods.upgraded} ready`),
    h("span", { class: "old" }, `Old: ${pods.oldReady} of ${pods.old} ready`),
  );

/** @type {(change: Change) => Element[]} */
const change = ({ path, before, after }) => [
  h("dt", {}, path),
  h("dd", {}, before !== null && h("del", {}, "− ", before), after !== null && h("ins", {}, "+ ", after)),
];

/** @type {(rollout: Rollout) => Element} */
const past = (rollout) =>
  h(
    "tr",
    {},
    h("th", { scope: "row" }, rollout.name),
    h(
      "td",
      { title: rollout.message },
      h("span", { class: `badge ${tone(rollout.phase)}` }, rollout.outcome ?? rollout.phase),
    ),
    h("td", {}, images(rollout)),
    h("td", { class: "dim count" }, `${span(rollout.createTime)} ago`),
  );
