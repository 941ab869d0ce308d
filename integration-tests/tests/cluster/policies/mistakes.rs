//! Malformed policies, by kubectl and by `tranche preview`.

use serde_json::{Value, json};
use tranche_sandbox::Program;

use super::{govern, manifest};
use crate::{
    harness::{App, Ran, in_namespace},
    in_place::adopt,
    installation::plan,
};

#[test]
fn each_is_refused_with_its_field_and_its_cause() {
    let windows = |rest: &str| format!("windows: {{timeZone: UTC, {rest}}}");
    let deny = |start: &str, end: &str| windows(&format!("deny: [{{start: '{start}', end: '{end}'}}]"));
    let follows = |gate: &str| format!("require: {{before: [{{follows: {gate}}}]}}");
    let table = [
        (
            "windows: {timeZone: Europe/Berln, allow: [{}]}".to_owned(),
            "spec.windows.timeZone",
            "must be an IANA time zone",
        ),
        ("windows: {timeZone: '+01:00', allow: [{}]}".to_owned(), "spec.windows.timeZone", "must be an IANA time zone"),
        ("windows: {timeZone: europe/berlin, allow: [{}]}".to_owned(), "spec.windows.timeZone", "an IANA time zone"),
        (windows("allow: [{days: []}]"), "spec.windows.allow[0].days", ""),
        ("windows: {allow: [{}]}".to_owned(), "timeZone", ""),
        (windows(""), "spec.windows", "needs `allow` or `deny`"),
        (windows("allow: [{days: [Monday]}]"), "spec.windows.allow[0].days[0]", "Mon"),
        (windows("allow: [{from: '9:00'}]"), "spec.windows.allow[0].from", "9:00"),
        (windows("allow: [{to: '25:00'}]"), "spec.windows.allow[0].to", "25:00"),
        (windows("allow: [{from: '09:00', to: '09:00'}]"), "spec.windows.allow[0].to", "must differ from `from`"),
        (deny("2027-01-04T00:00", "2026-12-20T00:00"), "spec.windows.deny[0].end", "must be later than `start`"),
        (deny("2027-02-30T00:00", "2027-03-20T00:00"), "spec.windows.deny[0]", ""),
        (deny("2026-12-20T00:00Z", "2027-01-04T00:00"), "spec.windows.deny[0].start", "2026-12-20T00:00Z"),
        ("maxConcurrent: 0".to_owned(), "spec.maxConcurrent", "1"),
        ("{enforce: true, planSelector: {}}".to_owned(), "spec.planSelector", "cannot be enforced"),
        (
            "planSelector: {matchExpressions: [{key: a, operator: In}]}".to_owned(),
            "spec.planSelector.matchExpressions[0]",
            "need values",
        ),
        ("defaults: {batches: [{to: 3}, {to: 2}]}".to_owned(), "spec.defaults.batches", "cannot fall"),
        ("defaults: {paused: true}".to_owned(), "spec.defaults.paused", "unknown field"),
        ("require: {before: [{approval: {count: 11}}]}".to_owned(), "spec.require.before[0].approval.count", "10"),
        (
            "require: {after: [{follows: {plan: web}}]}".to_owned(),
            "spec.require",
            "applies only in the top-level `before`",
        ),
        (follows("{}"), "spec.require.before[0].follows", "would follow itself"),
        (
            follows("{server: 'http://a', tokenFrom: {secretKeyRef: {name: a, key: b}}}"),
            "spec.require.before[0].follows.server",
            "https://",
        ),
    ];
    in_namespace(async |scope| {
        for (spec, field, cause) in table {
            let manifest = manifest("malformed", &serde_saphyr::from_str::<Value>(&spec).unwrap());
            let by_kubectl = scope.run(Program::Kubectl, &["create", "--dry-run=server", "-f-"], &manifest).await;
            for ran in [by_kubectl, Ran::of(scope.tranche_command(&["preview", "-f-"]), &manifest).await] {
                assert!(ran.code == 1 && ran.stderr.contains(field) && ran.stderr.contains(cause), "{spec}: {ran:?}");
            }
        }
    });
}

#[test]
fn preview_warns_of_windows_that_never_meet() {
    in_namespace(async |scope| {
        let on = |day: &str| json!({"timeZone": "UTC", "allow": [{"days": [day]}]});
        for (day, warns) in [("Sat", true), ("Thu", false)] {
            let own = plan(&scope, json!({"workload": {"name": "web"}, "windows": on(day)}));
            let files = format!("{}\n---\n{own}", manifest("org", &json!({"windows": on("Thu")})));
            let ran = Ran::of(scope.tranche_command(&["preview", "-f-"]), &files).await;
            assert_eq!((ran.code, ran.stderr.contains("never all open")), (0, warns), "{ran:?}");
        }
    });
}

#[test]
fn one_that_only_tranche_can_fault_stops_what_it_covers_and_says_why() {
    in_namespace(async |scope| {
        let app = App::new("web", 1);
        adopt(&scope, &app, "{}").await;
        govern(&scope, "require: {before: [{webhook: {url: 'ci.example'}}]}").await;
        let cause = "cannot be read: spec.require.before[0].webhook.url: must be a URL";
        scope.until_shown("web", &["Warning:", cause]).await;
        assert!(scope.tranche(&["list"]).await.ok().ends_with("InvalidPolicy\n"));
        assert!(scope.tranche(&["doctor", "web"]).await.stdout.contains(cause));
        scope.apply(&app.version("v2").0).await;
        assert!(scope.until_waiting("web", "InvalidPolicy").await.contains(cause));
        govern(&scope, "enforce: true").await;
        scope.until_ready("web-2").await;
        if scope.world.authority.is_empty() {
            scope.until_shown("web", &["is not enforced by admission"]).await;
        }
    });
}
