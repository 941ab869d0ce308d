//! What the dashboard shows of past releases, of differences and of metrics, on a desk and on a phone.

use serde_json::json;

use super::{Browser, MARKUP, open_plan};
use crate::{
    checks::{
        SUCCEEDS,
        compare::{comparison, counts},
    },
    harness::{Answer, App, Server, in_namespace},
    in_place::{GATE, adopt},
    pair::{self, HALFWAY, HALVES},
    policies::govern,
    traffic::{APPROVAL, ROUTED, hold_routed},
};

const LONG_NAME: &str = "payments-ledger-reconciliation-worker-europe-west1";

/// No text is squeezed to a few letters a line, and nothing is off to the side.
async fn assert_readable(browser: &Browser, name: &str) {
    let squeezed = "const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
        while (texts.nextNode()) {
          const range = new Range(), text = texts.currentNode.data;
          range.selectNode(texts.currentNode);
          const lines = new Set([...range.getClientRects()].map(it => it.top)).size;
          if (lines > text.split('\\n').length + text.length / 14) found.push(text);
        }
        return [found, document.documentElement.scrollWidth <= innerWidth]";
    for (width, height) in [(390, 1500), (1200, 860)] {
        browser.resize(width, height).await;
        browser.screenshot(&format!("{name}-{width}")).await;
        assert_eq!(browser.eval(squeezed).await, json!([[], true]), "{name} at {width}");
    }
}

#[test]
#[ignore = "needs Chromium: scripts/test runs it"]
fn a_past_release_opens_with_its_people_and_plot_at_either_width() {
    in_namespace(async |scope| {
        let readings = [&["0.9991"][..], &["0.9995"], &[], &[], &["0.9902"], &["0.9989"]];
        let (metrics, app) = (Server::start(&readings.map(Answer::series)).await, App::new(LONG_NAME, 4));
        let plan = format!(
            "{{failEarly: {{after: 1s}}, before: [{{name: migrate, pod: {{{SUCCEEDS}}}}}], batches: [{{to: 1, after: [\
             {{name: qa, approval: {{}}}}, {{name: success rate, metric: {{address: '{}', query: ok, min: 0.99, every: 1s, count: 4}}}}]}}]}}",
            metrics.url
        );
        let rollout = |number: u32| format!("{LONG_NAME}-{number}");
        scope.deploy(&app).await;
        scope.plan(LONG_NAME, &plan).await;
        scope.until_ready(&rollout(1)).await;
        scope.tranche(&["start", LONG_NAME, "--image=app=localhost/app:v2", "--reason=new cart"]).await.ok();
        scope.until_gate(&rollout(2), GATE).await;
        scope.tranche(&["approve", LONG_NAME, "--reason=tried by hand"]).await.ok();
        let user = scope.until_ready(&rollout(2)).await.requested.unwrap().user;
        scope.new_pods_of("v3", "crashing").await;
        scope.tranche(&["start", LONG_NAME, "--image=app=localhost/app:v3"]).await.ok();
        scope.until_settled(&rollout(3)).await;

        let (_dashboard, browser) = open_plan(&scope, LONG_NAME).await;
        browser.until_text(&format!("localhost/app:v2 on 4 pods, from {}", rollout(2))).await;
        browser.until_text("Log of app in ").await;
        browser.choose("Check this plan").await;
        browser.until_text("It found nothing that would stop a release.").await;
        assert_readable(&browser, "failure").await;

        browser.choose(&rollout(2)).await;
        for text in
            [&format!("by {user} · new cart"), &format!("approved by {user} · tried by hand"), "+ localhost/app:v2"]
        {
            browser.until_text(text).await;
        }
        let plot = "const all = (selector) => [...document.querySelectorAll(`.plot ${selector}`)];
            const heights = all('circle').map(it => it.cy.baseVal.value);
            return [all('polyline').length, heights.length, Math.max(...heights) - Math.min(...heights) > 50,
              all('.gap + text').map(it => it.textContent), all('.tick').map(it => it.textContent)]";
        assert_eq!(browser.eval(plot).await, json!([2, 4, true, ["no data"], ["0.99", "0.9995"]]));
        assert_readable(&browser, "past").await;

        browser.eval("location.hash = '#/'").await;
        browser.until_text("Waiting for").await;
        assert_readable(&browser, "fleet").await;
        browser.close().await;
    });
}

#[test]
#[ignore = "needs Chromium: scripts/test runs it"]
fn a_pair_has_its_true_difference_and_a_failed_request_can_be_tried_again() {
    in_namespace(async |scope| {
        pair::hold_at(&scope, HALVES, HALFWAY).await;
        let (_dashboard, browser) = open_plan(&scope, "web").await;
        browser.until_text("+ localhost/app:v2").await;
        browser.devtools("Network.enable", json!({})).await;
        browser.devtools("Network.setBlockedURLs", json!({"urls": ["*/changes/*"]})).await;
        scope.abort("web-1").await.unwrap();
        scope.until_settled("web-1").await;
        scope.retry("web-1").await.unwrap();
        browser.until_text("This could not be loaded").await;
        assert_eq!(browser.eval("return document.querySelectorAll('ins').length").await, 0);
        browser.devtools("Network.setBlockedURLs", json!({"urls": []})).await;
        browser.choose("Try again").await;
        browser.until_text("+ localhost/app:v2").await;
        browser.close().await;
    });
}

#[test]
#[ignore = "needs Chromium: scripts/test runs it"]
fn a_release_with_traffic_shows_who_gets_the_requests() {
    in_namespace(async |scope| {
        let batch =
            format!("{{to: 100%, traffic: {{weight: 10%, headers: [{{name: X-A, value: '<b>'}}]}}, {APPROVAL}}}");
        hold_routed(&scope, &App::new("web", 3), &format!("{{{ROUTED}, batches: [{batch}], {APPROVAL}}}")).await;
        let (_dashboard, browser) = open_plan(&scope, "web").await;
        browser.until_text("3 new pods on top, for 10% of requests, and those with X-A: <b>").await;
        browser.until_text("Service web-preview reaches the new pods alone").await;
        let share = "return document.querySelector('#card-Traffic svg').ariaLabel";
        assert_eq!(browser.eval(share).await, "10% of requests go to the new pods");
        browser.screenshot("traffic").await;
        browser.click("Approve", 1).await;
        browser.until_text("Gate after-1 needs approval").await;
        assert_eq!(browser.eval(share).await, "100% of requests go to the new pods");
        browser.close().await;
    });
}

#[test]
#[ignore = "needs Chromium: scripts/test runs it"]
fn a_plan_at_rest_shows_its_rules_and_a_freeze() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 4), "{}").await;
        let windows = "windows: {timeZone: UTC, allow: [{days: [Mon]}]}";
        govern(
            &scope,
            &format!("{{defaults: {{batches: [{{to: 1}}]}}, require: {{before: [{{wait: 1m}}]}}, {windows}}}"),
        )
        .await;
        let (_dashboard, browser) = open_plan(&scope, "web").await;
        browser.until_text("Windows: Mon 00:00-24:00 (UTC), from policy").await;
        browser.until_text("wait 1m, required by policy").await;
        scope.tranche(&["freeze", "--reason", MARKUP]).await.ok();
        browser.until_text(&format!("by admin: {MARKUP}")).await;
        browser.screenshot("rules").await;
        browser.close().await;
    });
}

#[test]
#[ignore = "needs Chromium: scripts/test runs it"]
fn a_comparison_plots_both_sides() {
    in_namespace(async |scope| {
        let readings = [counts([5, 1000, 12, 3000]), counts([31, 1000, 12, 3000]), counts([310, 1000, 15, 3000])];
        let (server, app) = (Server::start(&readings).await, App::new("web", 4));
        adopt(&scope, &app, &json!({"batches": [{"to": 1}], "during": [comparison(&server)]}).to_string()).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_settled("web-2").await;
        let (_dashboard, browser) = open_plan(&scope, "web").await;
        browser.until_text("of requests and stable ones 0.4").await;
        let plot = "const all = (selector) => [...document.querySelectorAll(`.plot ${selector}`)];
            const [stable, fresh] = ['stable', 'new'].map(side => all(`polyline.${side}-side`)[0].getBBox());
            return [fresh.y + 50 < stable.y, fresh.width == stable.width, all('.tick, line + text').map(it => it.textContent)]";
        assert_eq!(browser.eval(plot).await, json!([true, true, ["new", "stable", "0%", "31%"]]));
        assert_readable(&browser, "comparison").await;
        browser.close().await;
    });
}
