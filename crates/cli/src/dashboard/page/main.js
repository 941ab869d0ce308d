// The page's state: which view is open, what the stream has said, and what the keys and buttons do.

import { follow } from "./api.js";
import { Commands } from "./commands.js";
import { h, morph } from "./dom.js";
import { fleetView } from "./fleet.js";
import { planView } from "./plan.js";
import { Resource } from "./resource.js";

/** @import {Comparison, Finding, Rollout, Status} from "./api.js" */

const PAGE_ROWS = 100;
/** However fast changes come, the page is drawn at most this often. */
const DRAW_MS = 50;
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const notice = /** @type {HTMLElement} */ (document.querySelector("#notice"));

/**
 * @param {string} key The plan that is open, or empty for the fleet.
 * @param {string} chosen The rollout that is open, or empty for the newest.
 */
function freshView(key, chosen) {
  return {
    key,
    chosen,
    stream: new AbortController(),
    plans: /** @type {Map<string, Status> | null} */ (null),
    history: /** @type {Resource<Rollout[]>} */ (new Resource(redraw)),
    comparison: /** @type {Resource<Comparison>} */ (new Resource(redraw)),
    findings: /** @type {Resource<Finding[]>} */ (new Resource(redraw)),
    commands: new Commands(key, redraw),
    broken: "",
  };
}

let view = freshView("", "");
/** These outlive the view, for whoever comes back to the list. */
const fleet = { filter: sessionStorage.getItem("filter") ?? "", limit: PAGE_ROWS, lastOpened: "" };
let isDrawDue = false;

function redraw() {
  if (!isDrawDue) setTimeout(draw, DRAW_MS);
  isDrawDue = true;
}

function draw() {
  isDrawDue = false;
  const plans = [...(view.plans?.values() ?? [])];
  const stale = view.broken || plans[0]?.staleReason;
  const focused = document.activeElement?.id;
  morph(notice, h("div", {}, notices(stale)));
  morph(main, h("main", {}, content(plans, Boolean(stale))));
  fill("filter", fleet.filter);
  fill("reason", view.commands.reason);
  // A row that moves loses its focus, and so does a button that has done its work.
  if (focused && document.activeElement?.id !== focused) {
    (document.getElementById(focused) ?? document.getElementById("now") ?? main).focus({ preventScroll: true });
  }
  if (!view.key && view.plans && fleet.lastOpened) {
    document.getElementById(`to-${fleet.lastOpened}`)?.focus();
    fleet.lastOpened = "";
  }
}

/**
 * @param {string} id
 * @param {string} text
 */
function fill(id, text) {
  const input = document.getElementById(id);
  if (input instanceof HTMLInputElement && input.value !== text) input.value = text;
}

/**
 * @param {string | null | undefined} stale
 * @returns {import("./dom.js").Child[]}
 */
function notices(stale) {
  const { refusal } = view.commands;
  return [
    stale && h("p", { id: "stale" }, `${view.plans ? "This may be out of date" : "Cannot connect"}: ${stale}`),
    refusal && h("p", { id: "refusal" }, refusal, h("button", { id: "dismiss", "data-action": "dismiss" }, "Dismiss")),
  ];
}

/**
 * @param {Status[]} plans
 * @param {boolean} isStale
 * @returns {Element[]}
 */
function content(plans, isStale) {
  if (!view.plans) return view.broken ? [] : [h("p", { class: "dim" }, "Loading…")];
  if (!view.key) return fleetView(plans, fleet.filter, fleet.limit);
  return plans[0] ? planView(plans[0], view, isStale) : [h("p", { class: "card" }, `There is no plan ${view.key}.`)];
}

/** Shows the view that the address names. */
function route() {
  const token = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (token) {
    localStorage.setItem("token", token);
    history.replaceState(null, "", "#/");
  }
  const [, key = "", chosen = ""] = /^#\/([a-z0-9-]+\/[a-z0-9-]+)(?:\/([a-z0-9-]+))?$/.exec(location.hash) ?? [];
  view.stream.abort();
  fleet.lastOpened = view.key;
  const opened = (view = freshView(key, chosen));
  document.title = key ? `${key} · Tranche` : "Tranche";
  main.focus({ preventScroll: true });
  if (key) scrollTo(0, 0);
  /** @param {Partial<typeof opened>} news */
  const learn = (news) => {
    Object.assign(opened, news);
    redraw();
  };
  follow(
    key,
    opened.stream.signal,
    (plans) => learn({ plans, broken: "" }),
    (broken) => learn({ broken }),
  );
  draw();
}

/** @type {Record<string, () => void>} */
const ACTIONS = {
  more: () => (fleet.limit += PAGE_ROWS),
  confirm: () => view.commands.confirm(),
  cancel: () => view.commands.cancel(),
  dismiss: () => (view.commands.refusal = ""),
  history: () => view.history.reload(),
  comparison: () => view.comparison.reload(),
  findings: () => view.findings.want(`plans/${view.key}/findings`, String(Date.now())),
};

document.addEventListener("click", ({ target, detail: clicks }) => {
  // The second click of two would land on whatever button the first one brought up.
  if (!(target instanceof HTMLButtonElement) || target.ariaDisabled || clicks > 1) return;
  const { order, action = "" } = target.dataset;
  if (order) view.commands.press(JSON.parse(order));
  else ACTIONS[action]();
  draw();
  if (order) document.getElementById("question")?.focus();
});
main.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  if (target.id === "reason") view.commands.reason = target.value;
  else sessionStorage.setItem("filter", (fleet.filter = target.value));
  redraw();
});
document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement;
  if (event.key === "Escape" && view.commands.cancel()) draw();
  else if (event.key === "Escape" && view.key && !isTyping) location.hash = view.chosen ? `#/${view.key}` : "#/";
  if (event.key === "/" && !view.key && !isTyping) {
    event.preventDefault();
    document.getElementById("filter")?.focus();
  }
});
window.addEventListener("hashchange", route);
// A plan's times count down between changes.
setInterval(() => view.key && redraw(), 1000);
route();
