// One plan: what it waits for, and the steps, people and changes of its newest rollout or of an earlier one.

import { keyOf } from "./api.js";
import { h } from "./dom.js";
import { badge, capitalized, counted, podBar, shareBar, span, standing, tone } from "./parts.js";
import { log, timeline } from "./steps.js";

/** @import {Change, Comparison, Finding, Pods, Rollout, Running, Status, Traffic} from "./api.js" */
/** @import {Commands} from "./commands.js" */
/** @import {Child} from "./dom.js" */
/** @import {Resource} from "./resource.js" */

const NO_LOG = "(it logged nothing, or its log could not be read)";
/** For these reasons, the next step is a button. */
const HAVE_BUTTONS = ["AwaitingApproval", "Reverted", "RevisionBarred", "RestoredFromBackup", "FailureHeld"];

/**
 * It asks for what it shows, as it is drawn.
 * @param {Status} plan
 * @param {{chosen: string, commands: Commands, history: Resource<Rollout[]>, comparison: Resource<Comparison>,
 *   findings: Resource<Finding[]>}} view
 * @param {boolean} isStale
 * @returns {Element[]}
 */
export function planView(plan, { chosen, commands, history, comparison, findings }, isStale) {
  const key = keyOf(plan);
  history.want(`plans/${key}/history`, `${plan.rollout?.uid} ${plan.rollout?.phase} ${isStale}`);
  const isPast = chosen !== "" && chosen !== plan.rollout?.name;
  const rollout = isPast ? history.value?.find(({ name }) => name === chosen) : plan.rollout;
  if (rollout) comparison.want(`changes/${plan.namespace}/${rollout.name}?uid=${rollout.uid}`, String(isStale));
  const name = h("a", { href: `#/${key}` }, h("span", { class: "dim" }, plan.namespace, "/"), plan.name);
  const title = h("h1", {}, name, " ", badge(standing(plan)));
  if (isPast && !rollout) {
    return [title, card(chosen, ...loaded(history, "history", () => [note("It is no longer on record.")]))];
  }
  const entries = (/** @type {Rollout[]} */ all) => all.map((it) => entry(key, it, it.uid === rollout?.uid));
  return [
    title,
    h(
      "section",
      { id: "now", tabindex: -1, class: `card now ${tone(isPast ? (rollout?.phase ?? "") : standing(plan))}` },
      h("div", {}, isPast && rollout ? pastSummary(rollout) : summary(plan)),
      commands.view(plan, isPast ? (rollout ?? undefined) : undefined, isStale),
    ),
    h(
      "div",
      { class: "columns" },
      h("div", {}, rollout && story(rollout)),
      h(
        "div",
        {},
        plan.freeze && card("Frozen", h("p", {}, capitalized(plan.freeze.summary))),
        plan.warnings.length > 0 && !isPast && card("Warnings", ...plan.warnings.map((it) => h("p", {}, it.message))),
        plan.targets.length > 0 && !isPast && card("Pods", ...members(plan)),
        plan.traffic.length > 0 && !isPast && card("Traffic", ...plan.traffic.flatMap(requests)),
        plan.resolution && !isPast && card("Rules", ...rules(plan.resolution, plan.planned)),
        rollout && card("What changed", ...loaded(comparison, "comparison", differences)),
        card("History", ...loaded(history, "history", (all) => [h("ol", { class: "history" }, entries(all))])),
        !isPast && doctor(findings),
      ),
    ),
  ];
}

/** @type {(title: string, ...content: Child[]) => Element} */
const card = (title, ...content) => h("section", { id: `card-${title}`, class: "card" }, h("h2", {}, title), content);

/** @type {(text: string) => Element} */
const note = (text) => h("p", { class: "dim" }, text);

/** @type {(text: string) => Element} */
const lead = (text) => h("p", { class: "lead", role: "status" }, text);

/**
 * Those of the workloads that it changes, or of all if it changes none.
 * @param {Rollout} rollout
 * @returns {string}
 */
function images({ targets }) {
  const changed = targets.filter(({ idle }) => !idle);
  return [...new Set((changed.length ? changed : targets).flatMap((it) => Object.values(it.images)))].join(", ");
}

/** @type {(parts: unknown[]) => string} */
const joined = (parts) => parts.filter(Boolean).join(" · ");

/** @type {(rollout: Rollout) => string} */
const credit = ({ requested, commit }) =>
  joined([requested?.user && `by ${requested.user}`, requested?.reason, commit && `commit ${commit}`]);

/**
 * @template T
 * @param {Resource<T>} resource
 * @param {string} action What asks for it again.
 * @param {(value: T) => Element[]} show
 * @returns {Element[]}
 */
function loaded({ value, error }, action, show) {
  const again = h("button", { id: `again-${action}`, "data-action": action }, "Try again");
  if (error) return [h("p", { class: "error" }, `This could not be loaded: ${error}`), again];
  return value ? show(value) : [note("Loading…")];
}

/**
 * @param {Status} plan
 * @returns {Element[]}
 */
function summary({ waiting, rollout, next }) {
  const facts = joined([
    rollout && `${rollout.name}: ${images(rollout)}`,
    rollout && !waiting && rollout.message,
    rollout && !rollout.outcome && rollout.milestones.at(-1)?.warning && rollout.milestones.at(-1)?.message,
    waiting?.until && `${span(waiting.until)} left`,
    rollout?.deadline && `fails in ${span(rollout.deadline)} without progress`,
    waiting && !HAVE_BUTTONS.includes(waiting.reason) && next && `next: ${next}`,
  ]);
  const text = waiting?.message ?? "the workload runs its template, and nothing is left to do";
  // It may begin with a rollout's name.
  return [lead(text.replace(/^[a-z]+ /, capitalized)), note(facts), note(rollout ? credit(rollout) : "")];
}

/** @type {(rollout: Rollout) => Element[]} */
const pastSummary = (rollout) => [
  lead(`${rollout.name}, ${span(rollout.createTime)} ago: ${rollout.message ?? rollout.phase}`),
  note(images(rollout)),
  note(credit(rollout)),
];

/**
 * @param {Rollout} rollout
 * @returns {Child[]}
 */
function story(rollout) {
  const [steps, { crash, milestones }] = [timeline(rollout), rollout];
  const lines = milestones.map(({ time, message }) => `${new Date(time).toLocaleString()}  ${message}`);
  return [
    card(
      "Steps",
      steps.length ? h("ol", { class: "steps" }, steps) : note("This rollout has no batches or gates."),
      lines.length > 0 && log("All that happened", lines.join("\n"), false),
    ),
    crash && card("Crash", log(`Log of ${crash.container} in ${crash.pod}`, crash.logTail || NO_LOG, true)),
  ];
}

/**
 * @param {Status} plan
 * @returns {Child[]}
 */
function members({ targets, running: versions }) {
  const hasSeveral = targets.length > 1;
  return targets.flatMap(({ workload, pods }) => [
    hasSeveral && h("h3", {}, workload.name),
    pods && podBar(pods),
    pods && legend(pods),
    ...versions.filter((it) => !hasSeveral || it.workload.name === workload.name).map(running),
  ]);
}

/** @type {(pods: Pods) => Element} */
const legend = (pods) =>
  h(
    "p",
    { class: "legend" },
    h("span", { class: "new" }, `New: ${Math.min(pods.upgradedReady, pods.upgraded)} of ${pods.upgraded} ready`),
    h("span", { class: "old" }, `Old: ${Math.min(pods.oldReady, pods.old)} of ${pods.old} ready`),
  );

/**
 * @param {Traffic} traffic
 * @returns {Child[]}
 */
function requests({ previewService, previewHash, shift, switched, summary }) {
  const share = switched ? 100 : shift.percent;
  return [
    share > 0 && shareBar({ new: share, old: 100 - share }, 100, `${share}% of requests go to the new pods`),
    h("p", {}, capitalized(summary)),
    previewHash && note(`Service ${previewService} reaches the new pods alone.`),
  ];
}

/**
 * @param {{summaries: string[], windows: string[]}} resolution
 * @param {string[]} planned
 * @returns {Child[]}
 */
function rules({ summaries, windows }, planned) {
  return [
    ...summaries.map((policy) => h("p", {}, `Policy ${policy}`)),
    ...windows.map((times) => note(`Windows: ${times}`)),
    planned.length > 0 && log("The next release", planned.map((line) => line.trim()).join("\n"), true),
  ];
}

/** @type {(running: Running) => Element} */
const running = ({ workload, images, rollout, pods }) =>
  note(
    images
      ? `${Object.values(images).join(", ")} on ${counted(pods, "pod")}, from ${rollout}`
      : `${counted(pods, "pod")} of ${workload.name}, which no rollout records`,
  );

/**
 * @param {Comparison} comparison
 * @returns {Element[]}
 */
function differences({ comparedWith, noComparison, changes }) {
  const again = h("button", { id: "again-comparison", "data-action": "comparison" }, "Look again");
  if (noComparison) return [note(`There is nothing to compare it with: ${noComparison}.`), again];
  if (!changes.length) return [note(`Its pod template is the same as that of ${comparedWith}.`)];
  return [note(`Since ${comparedWith}`), h("dl", {}, changes.flatMap(change))];
}

/** @type {(change: Change) => Element[]} */
const change = ({ workload, path, before, after }) => [
  h("dt", {}, workload ? `${workload}: ${path}` : path),
  h("dd", {}, before !== null && h("del", {}, "− ", before), after !== null && h("ins", {}, "+ ", after)),
];

/** @type {(key: string, rollout: Rollout, isShown: boolean) => Element} */
const entry = (key, rollout, isShown) =>
  h(
    "li",
    { id: rollout.uid },
    h(
      "div",
      {},
      h(
        "a",
        { id: `to-${rollout.uid}`, href: `#/${key}/${rollout.name}`, "aria-current": isShown && "true" },
        rollout.name,
      ),
      h("span", { class: `badge ${tone(rollout.phase)}` }, rollout.outcome ?? rollout.phase),
      h("span", { class: "dim count" }, `${span(rollout.createTime)} ago`),
    ),
    note(joined([images(rollout), credit(rollout)])),
  );

/**
 * It sends queries and opens connections, so it runs only when it is asked to.
 * @param {Resource<Finding[]>} findings
 * @returns {Element}
 */
function doctor(findings) {
  /** @type {(finding: Finding) => Element} */
  const item = ({ severity, message, advice }) =>
    h("div", { class: "finding" }, badge(severity), " ", message, note(advice));
  const found = findings.isAsked
    ? loaded(findings, "findings", (all) =>
        all.length ? all.map(item) : [note("It found nothing that would stop a release.")],
      )
    : [];
  const check = h("button", { id: "check", "data-action": "findings" }, "Check this plan");
  return card("Doctor", ...found, !findings.error && check);
}
