// Every plan, with what needs attention first.

import { keyOf } from "./api.js";
import { h } from "./dom.js";
import { STANDINGS, badge, podBar, podsOf, standing, tone } from "./parts.js";

/** @import {Status} from "./api.js" */

/**
 * @param {Status[]} plans
 * @param {string} filter
 * @param {number} limit How many rows to draw. Thousands would make every change slow.
 * @returns {Element[]}
 */
export function fleetView(plans, filter, limit) {
  const ranked = plans.map((plan) => ({ plan, key: keyOf(plan), rank: STANDINGS.indexOf(standing(plan)) }));
  const matching = ranked.filter(({ key }) => key.includes(filter.trim().toLowerCase()));
  matching.sort((a, b) => a.rank - b.rank || (a.key < b.key ? -1 : 1));
  const tiles = STANDINGS.map((name, index) => {
    const count = ranked.filter(({ rank }) => rank === index).length;
    return h("li", { class: count ? tone(name) : "idle" }, h("b", {}, count), name);
  });
  const headings = ["Plan", "State", "New pods", "Waiting for"].map((name) => h("th", { scope: "col" }, name));
  const rows = matching.slice(0, limit).map(({ plan }) => row(plan));
  const hidden = matching.length - rows.length;
  const empty = plans.length ? "No plan matches." : "There is no plan yet. `tranche init deploy/NAME` writes one.";
  return [
    h("h1", {}, "Plans"),
    h("ul", { class: "tiles" }, tiles),
    h("input", { id: "filter", type: "search", placeholder: "Filter by name ( / )", "aria-label": "Filter by name" }),
    rows.length
      ? h("table", { class: "card fleet" }, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows))
      : h("p", { class: "card dim" }, empty),
    h("p", {}, hidden > 0 && h("button", { id: "more", "data-action": "more" }, `Show more (${hidden} hidden)`)),
  ];
}

/**
 * @param {Status} plan
 * @returns {Element}
 */
function row(plan) {
  const [key, pods] = [keyOf(plan), podsOf(plan)];
  const link = h(
    "a",
    { id: `to-${key}`, href: `#/${key}` },
    h("span", { class: "dim" }, plan.namespace, "/"),
    plan.name,
  );
  return h(
    "tr",
    { id: key },
    h("th", { scope: "row" }, link),
    h("td", {}, badge(standing(plan))),
    h("td", { class: "count" }, pods && [podBar(pods), `${pods.upgradedReady}/${pods.size}`]),
    h("td", {}, plan.waiting?.message ?? (plan.freeze && `Frozen: ${plan.freeze.summary}`)),
  );
}
