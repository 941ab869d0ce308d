// The page's state: which view is open, what the streams have said, and what the keys and buttons do.

import { call, describe, follow } from "./api.js";
import { h, morph } from "./dom.js";
import { fleetView } from "./fleet.js";
import { planView } from "./plan.js";

/** @import {Change, Rollout, Status} from "./api.js" */

const PAGE_ROWS = 100;
/** However fast changes come, the page is drawn at most this often. */
const DRAW_MS = 50;
const CONFIRM_MS = 5000;
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const notice = /** @type {HTMLElement} */ (document.querySelector("#notice"));

/** @param {string} key The plan that is open, or empty for the fleet. */
function freshView(key) {
  return {
    key,
    stream: new AbortController(),
    plans: /** @type {Map<string, Status> | null} */ (null),
    history: /** @type {Rollout[]} */ ([]),
    changes: /** @type {Change[]} */ ([]),
    /** The rollout and phase that those two were loaded at. */
    loadedAt: "",
    filter: "",
    limit: PAGE_ROWS,
    confirming: "",
    broken: "",
    refusal: "",
  };
}

let view = freshView("");
let isDrawDue = false;

function redraw() {
  if (!isDrawDue) setTimeout(draw, DRAW_MS);
  isDrawDue = true;
}

function draw() {
  isDrawDue = false;
  const plans = [...(view.plans?.values() ?? [])];
  const stale = view.broken || plans[0]?.staleReason;
  const lines = [stale && `${view.plans ? "This may be out of date" : "Cannot connect"}: ${stale}`, view.refusal];
  morph(
    notice,
    h(
      "div",
      {},
      lines.map((line) => line && h("p", {}, line)),
    ),
  );
  const focused = document.activeElement?.id;
  morph(main, h("main", {}, content(plans)));
  // A row that moves loses its focus.
  if (focused && document.activeElement?.id !== focused) document.getElementById(focused)?.focus();
}

/**
 * @param {Status[]} plans
 * @returns {Element[]}
 */
function content(plans) {
  if (!view.plans) return view.broken ? [] : [h("p", { class: "dim" }, "Loading…")];
  if (!view.key) return fleetView(plans, view.filter, view.limit);
  return plans[0] ? planView(plans[0], view) : [h("p", { class: "card" }, `There is no plan ${view.key}.`)];
}

/** Shows the view that the address names. */
function route() {
  const token = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (token) {
    sessionStorage.setItem("token", token);
    history.replaceState(null, "", "#/");
  }
  view.stream.abort();
  const opened = (view = freshView(/^#\/([a-z0-9-]+\/[a-z0-9-]+)$/.exec(location.hash)?.[1] ?? ""));
  document.title = opened.key ? `${opened.key} · Tranche` : "Tranche";
  main.focus({ preventScroll: true });
  /** @param {Map<string, Status>} plans */
  const onChange = (plans) => {
    Object.assign(opened, { plans, broken: "" });
    // Without the scheduler there is no history, and the stream says why. The next change tries again.
    loadDetails(opened).catch(() => (opened.loadedAt = ""));
    redraw();
  };
  follow(opened.key ? `plans/${opened.key}` : "fleet", opened.stream.signal, onChange, (cause) => {
    opened.broken = cause;
    redraw();
  });
  draw();
}

/** @param {ReturnType<typeof freshView>} opened */
async function loadDetails(opened) {
  const plan = opened.plans?.get(opened.key);
  const stage = `${plan?.rollout?.uid} ${plan?.rollout?.phase}`;
  if (!plan?.rollout || stage === opened.loadedAt) return;
  opened.loadedAt = stage;
  const { name, uid } = plan.rollout;
  const paths = [`plans/${opened.key}/history`, `changes/${plan.namespace}/${name}?uid=${uid}`];
  const [history, changes] = await Promise.all(paths.map(async (path) => (await call(path)).json()));
  if (opened.loadedAt === stage) Object.assign(opened, { history, changes });
  redraw();
}

/** @param {DOMStringMap} button */
async function act({ action, rollout = "", uid = "", gate = "" }) {
  const opened = view;
  if (action === "more") {
    opened.limit += PAGE_ROWS;
  } else if (action === "abort" && opened.confirming !== uid) {
    opened.confirming = uid;
    setTimeout(() => (opened.confirming = ""), CONFIRM_MS);
  } else {
    const path = `rollouts/${opened.key.split("/")[0]}/${rollout}/${action}?${new URLSearchParams({ uid, gate })}`;
    opened.refusal = await call(path, { method: "POST" }).then(() => "", describe);
  }
  redraw();
}

main.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) act(target.dataset);
});
main.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement) view.filter = target.value;
  redraw();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && view.key) location.hash = "#/";
  if (event.key === "/" && !view.key && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    document.getElementById("filter")?.focus();
  }
});
window.addEventListener("hashchange", route);
// A plan's times count down between changes.
setInterval(() => view.key && redraw(), 1000);
route();
