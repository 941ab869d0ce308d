//! `tranche dashboard`, in a real browser.

mod browser;
mod reading;
mod steering;

use serde_json::json;

pub(crate) use self::browser::Browser;
use crate::{
    cli::{Running, make_again},
    harness::{Answer, App, Scope, Server, in_installation, in_namespace, with_user},
    in_place::{CANARY, adopt, hold_at_gate},
};

const MARKUP: &str = "<img src=x onerror=alert(1)>";

pub(crate) fn http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

/// What the page sends when a button of the plan `web` is pressed.
pub(crate) fn order(
    base: &str,
    scope: &Scope<'_>,
    command: &str,
    shown: &serde_json::Value,
) -> reqwest::RequestBuilder {
    let request = http().post(format!("{base}api/plans/{}/web/{command}", scope.namespace));
    request.header("content-type", "application/json").body(shown.to_string())
}

pub(crate) struct Dashboard {
    pub(crate) link: String,
    _process: Running,
}

impl Dashboard {
    pub(crate) async fn start(scope: &Scope<'_>, flags: &[&str]) -> Self {
        let mut command = tokio::process::Command::new(crate::harness::binary("tranche"));
        command.envs(scope.tranche_command(&[]).as_std().get_envs().map(|(name, value)| (name, value.unwrap())));
        command.args(["dashboard", "--no-open"]).args(flags);
        let mut process = Running::start(command);
        Self { link: process.next_line().await.unwrap().rsplit(' ').next().unwrap().to_owned(), _process: process }
    }
}

/// The page of a plan in the test's namespace.
async fn open_plan(scope: &Scope<'_>, plan: &str) -> (Dashboard, Browser) {
    let (dashboard, browser) = (Dashboard::start(scope, &["-n", &scope.namespace]).await, Browser::start().await);
    browser.open(&dashboard.link).await;
    browser.choose(plan).await;
    (dashboard, browser)
}

#[test]
#[ignore = "needs Chromium: scripts/test runs it"]
fn a_release_is_watched_approved_and_seen_to_finish() {
    in_namespace(async |scope| {
        let scope = Scope::create(scope.world, "shop").await;
        let values =
            ["0.002", "0.004", "0.003", "0.006", "0.004", "0.002", "0.003"].map(|value| Answer::series(&[value]));
        let metrics = Server::start(&values).await;
        for (name, state) in [("api", "ready"), ("cart", "crashing"), ("search", "unpullable")] {
            let app = App::new(name, 4);
            scope.deploy(&app).await;
            scope.plan(name, if name == "cart" { "failEarly: {after: 1s}" } else { "{}" }).await;
            scope.until_ready(&format!("{name}-1")).await;
            scope.apply(&app.version("v2").pods("state", state).0).await;
        }
        let app = App::new("web", 10);
        let plan = json!({
            "batches": [{"to": 1, "after": [{"name": "soak", "wait": "1s"}]}, {"to": "30%", "after": [{"name": "qa", "approval": {}}]}, {"to": "60%"}],
            "during": [{"name": "error rate", "metric": {"address": metrics.url, "query": "errors", "max": 0.01, "every": "1s"}}],
        });
        adopt(&scope, &app, &plan.to_string()).await;
        let (dashboard, browser) = (Dashboard::start(&scope, &["-n", "shop"]).await, Browser::start().await);
        browser.open(&dashboard.link).await;
        browser.until_text("cannot pull localhost/app:v2").await;
        let env = json!([{"name": "CACHE", "value": "on"}]);
        scope.apply(&app.version("v2").with(&["spec", "template", "spec", "containers", "0", "env"], env).0).await;
        browser.until_text("needs approval").await;
        browser.until_text("it was taken back").await;
        let order = browser.eval("return [...document.querySelectorAll('tbody a')].map(it => it.innerText)").await;
        assert_eq!(order, json!(["shop/cart", "shop/web", "shop/search", "shop/api"]));
        let mut backgrounds = Vec::new();
        for scheme in ["dark", "light"] {
            browser.prefer(scheme).await;
            backgrounds.push(browser.eval("return getComputedStyle(document.body).backgroundColor").await);
            browser.screenshot(&format!("fleet-{scheme}")).await;
        }
        assert_ne!(backgrounds[0], backgrounds[1]);

        browser.choose("web").await;
        metrics.until_received(values.len() + 1).await;
        for text in ["New: 3 of 3 ready", "spec.containers[app].image", "+ localhost/app:v2", "Adopted", "max 0.01"] {
            browser.until_text(text).await;
        }
        browser.screenshot("plan-light").await;
        browser.choose("Pause").await;
        browser.choose("Resume").await;
        browser.choose("Approve").await;
        browser.until_text("New: 10 of 10 ready").await;
        browser.until_text("Released").await;
        let origins =
            "return performance.getEntriesByType('resource').every(it => it.name.startsWith(location.origin))";
        assert_eq!(browser.eval(origins).await, true);

        scope.apply(&app.version("v3").0).await;
        browser.choose("Abort").await;
        browser.choose("Confirm abort").await;
        browser.until_text("it was taken back").await;
        browser.close().await;
    });
}

#[test]
#[ignore = "needs Chromium: scripts/test runs it"]
fn markup_in_a_gates_name_and_a_pods_log_shows_as_text() {
    in_namespace(async |scope| {
        let pod = json!({"image": "localhost/tool:job", "labels": {"sandbox.tranche.dev/state": "exit-1"}});
        adopt(&scope, &App::new("web", 2), &json!({"before": [{"name": MARKUP, "pod": pod}]}).to_string()).await;
        scope.apply(&App::new("web", 2).version("v2").0).await;
        scope.until_settled("web-2").await;
        // No container runs here, so the tail is put where the scheduler records it.
        let patch =
            json!([{"op": "add", "path": "/status/gates/0/pod/logTail", "value": format!("log: </pre>{MARKUP}")}]);
        scope
            .kubectl(&["patch", "rollouts/web-2", "--subresource=status", "--type=json", "-p", &patch.to_string()])
            .await;

        let (_dashboard, browser) = open_plan(&scope, "web").await;
        browser.until_text(&format!("log: </pre>{MARKUP}")).await;
        browser.prefer("dark").await;
        browser.screenshot("failure-dark").await;
        let found = browser.eval("return [document.images.length, document.querySelector('.steps b').innerText]").await;
        assert_eq!(found, json!([0, MARKUP]));
        browser.close().await;
    });
}

#[test]
#[ignore = "needs Chromium: scripts/test runs it"]
fn a_button_from_before_the_plan_was_made_again_is_refused() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 3), CANARY).await;
        let (_dashboard, browser) = open_plan(&scope, "web").await;
        browser.until_text("Approve").await;
        browser.eval("window.stale = document.querySelector('[id^=approve]').cloneNode(true)").await;
        make_again(&scope).await;
        browser.eval("document.querySelector('main').append(window.stale); window.stale.click()").await;
        browser.until_text("another UID").await;
        browser.close().await;
    });
}

#[test]
fn only_its_own_page_can_use_it_and_only_with_the_users_rights() {
    in_installation(async |scope| {
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        let token = crate::installation::account(&scope, "operator", &["tranche-operator"]).await;
        let kubeconfig = with_user(&scope.world.kubeconfig, "operator", json!({"token": token}));
        let dashboard = Dashboard::start(&scope, &["--kubeconfig", kubeconfig.to_str().unwrap()]).await;
        let (base, token) = dashboard.link.split_once("#token=").unwrap();
        let own = ("x-tranche-token", token);
        for (command, headers, code, text) in [
            ("pause", vec![], 401, "Open the link"),
            ("pause", vec![("x-tranche-token", "0")], 401, "Open the link"),
            ("pause", vec![own, ("origin", "http://other.example")], 403, "only itself"),
            ("pause", vec![own, ("host", "other.example")], 403, "only itself"),
            ("approve", vec![own], 403, "may not approve"),
            ("pause", vec![own], 204, ""),
        ] {
            assert!(scope.rollout("web-2").await.paused.is_none());
            let request = order(base, &scope, command, &json!({"rollout": "web-2", "gate": "batch-1-after-1"}));
            let response = headers
                .iter()
                .fold(request, |request, (name, value)| request.header(*name, *value))
                .send()
                .await
                .unwrap();
            assert_eq!(response.status(), code, "{command} {headers:?}");
            assert!(response.text().await.unwrap().contains(text));
        }
        assert!(scope.rollout("web-2").await.paused.unwrap().user.ends_with(":operator"));
        let page = http().get(base).send().await.unwrap();
        assert!(page.headers()["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));
    });
}
