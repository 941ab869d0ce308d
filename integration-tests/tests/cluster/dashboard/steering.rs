//! The dashboard's buttons, under a mouse, a keyboard and many tabs.

use serde_json::json;
use tranche_proto::v1::{GateState, Outcome};

use super::{Browser, Dashboard, open_plan};
use crate::{
    harness::{App, eventually, in_namespace, same},
    in_place::{CANARY, GATE, hold_at_gate},
};

/// Pauses and resumes by keyboard, so that whatever an earlier click sent has been dealt with.
async fn let_clicks_land(browser: &Browser) {
    browser.choose("Pause").await;
    browser.choose("Resume").await;
    browser.until_text("needs approval").await;
}

#[test]
#[ignore = "needs Chromium: scripts/test runs it"]
fn a_double_click_is_worth_one_and_each_command_can_be_given() {
    in_namespace(async |scope| {
        let plan = "batches: [{to: 1, after: [{approval: {}}, {name: second, approval: {}}]}]";
        hold_at_gate(&scope, &App::new("web", 3), plan).await;
        let (_dashboard, browser) = open_plan(&scope, "web").await;
        // The second click comes at the worst time: once the page has put the next button up.
        browser.click("Approve", 1).await;
        browser.until_text("(second) needs approval").await;
        browser.click("Approve", 2).await;
        browser.click("Abort", 1).await;
        browser.click("Confirm abort", 2).await;
        browser.click("Cancel", 1).await;
        browser.click("Pause", 1).await;
        browser.click("Resume", 2).await;
        browser.click("Resume", 1).await;
        let_clicks_land(&browser).await;
        let rollout = scope.rollout("web-2").await;
        assert_eq!((rollout.gates[1].state(), rollout.aborted), (GateState::Waiting, None));
        assert_eq!(rollout.milestones.iter().filter(|it| it.reason == "Resumed").count(), 2);
        assert_eq!(browser.eval("return document.activeElement.closest('#now') !== null").await, true);

        let confirm = async |label: &str| {
            browser.click(label, 1).await;
            browser.eval("document.querySelector('#reason').focus()").await;
            browser.press(label).await;
            browser.click(&format!("Confirm {}", label.to_lowercase()), 1).await;
        };
        confirm("Abort").await;
        assert_eq!(scope.until_settled("web-2").await.aborted.unwrap().reason, "Abort");
        confirm("Retry").await;
        scope.until_gate("web-3", GATE).await;
        confirm("Promote").await;
        assert_eq!(scope.until_ready("web-3").await.promoted.unwrap().reason, "Promote");
        confirm("Undo").await;
        assert_eq!(scope.until_ready("web-4").await.outcome(), Outcome::RolledBack);
        browser.until_text("the workload is back on an earlier revision").await;
        confirm("Restart").await;
        assert_eq!(scope.until_ready("web-5").await.requested.unwrap().reason, "Restart");
        browser.close().await;
    });
}

#[test]
#[ignore = "needs Chromium: scripts/test runs it"]
fn tabs_the_back_button_a_failed_command_and_a_lost_server_go_as_expected() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 3), CANARY).await;
        let (dashboard, browser) = (Dashboard::start(&scope, &["-n", &scope.namespace]).await, Browser::start().await);
        browser.open(&dashboard.link).await;
        browser.until_text("needs approval").await;
        browser.press("/we").await;
        browser.choose("web").await;
        browser.until_text("What changed".to_uppercase().as_str()).await;
        let link = browser.eval("return location.href").await;
        browser.eval("history.back()").await;
        let back = "return [document.querySelector('#filter')?.value, document.activeElement.innerText]";
        let wanted = json!(["we", format!("{}/web", scope.namespace)]);
        eventually("the list", async || same(&browser.eval(back).await, &wanted)).await;

        for _ in 0..7 {
            browser.open_tab(link.as_str().unwrap()).await;
            browser.until_text("needs approval").await;
        }
        browser.devtools("Network.enable", json!({})).await;
        browser.devtools("Network.setBlockedURLs", json!({"urls": ["*/approve"]})).await;
        browser.click("Approve", 1).await;
        browser.until_text("Could not approve: `tranche dashboard` does not answer").await;
        browser.click("Dismiss", 1).await;
        assert_eq!(browser.eval("return document.querySelector('#notice').innerText").await, "");
        let_clicks_land(&browser).await;

        browser.resize(390, 400).await;
        drop(dashboard);
        browser.until_text("This may be out of date").await;
        let state = "scrollTo(0, 9999); return [scrollY > 0, document.querySelector('#stale').getBoundingClientRect().top, \
            document.querySelectorAll('#buttons button:not([aria-disabled])').length]";
        assert_eq!(browser.eval(state).await, json!([true, 0, 0]));
        browser.close().await;
    });
}
