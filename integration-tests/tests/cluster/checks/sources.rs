//! Metrics from JSON and from Datadog, and the ways to say who asks.

use std::fs;

use serde_json::{Value, json};

use super::{
    all_output, release, secret,
    vendors::{KEY, Mood, Vendors},
    web,
};
use crate::{
    cli::assert_exit,
    docs::ROOT,
    harness::{Answer, Ran, Scope, Server, eventually, in_namespace},
    in_place::adopt,
};

fn from(name: &str, key: &str) -> Value {
    json!({"secretKeyRef": {"name": name, "key": key}})
}

fn plan_of(metric: &Value) -> String {
    json!({"before": [{"metric": metric}]}).to_string()
}

/// What `tranche doctor` makes of a metric.
async fn try_out(scope: &Scope<'_>, metric: &Value) -> Ran {
    scope.plan("web", &plan_of(metric)).await;
    let ran = scope.tranche(&["doctor", "web"]).await;
    assert!(!format!("{ran:?}").contains("hunter2"), "{ran:?}");
    ran
}

/// Gives what was asked, for the example of this name.
async fn only_a_whole_answer_passes(scope: &Scope<'_>, example: &str, path: &str, key: (&str, &str)) -> Value {
    let vendors = Vendors::start(&[Mood::Gives(0.005)]).await;
    let plan: Value =
        serde_saphyr::from_str(&fs::read_to_string(format!("{ROOT}/examples/{example}.yaml")).unwrap()).unwrap();
    let mut metric = plan["spec"]["batches"][0]["after"][0]["metric"].clone();
    (metric["address"], metric["initialDelay"], metric["every"]) =
        (json!(vendors.url.clone() + path), json!("0s"), json!("1s"));
    secret(scope, example, true, json!({key.0: "wrong", "app-key": "app"})).await;
    adopt(scope, &web(), "{}").await;
    assert_exit(&try_out(scope, &metric).await, 3, key.1);
    secret(scope, example, true, json!({key.0: KEY, "app-key": "app"})).await;
    let is_read = async || Some(try_out(scope, &metric).await).filter(|ran| ran.code == 0).ok_or("refused".to_owned());
    assert_exit(&eventually("the new key", is_read).await, 0, "read: gate before-1 gives 0.005, and must be at most");

    vendors.feel(&[Mood::NoData, Mood::Partial, Mood::Limited, Mood::Gives(0.005)]);
    scope.apply(&web().version("v2").0).await;
    let readings = scope.until_ready("web-2").await.gates.remove(0).readings;
    assert_eq!(Vec::from_iter(readings.iter().map(|reading| reading.value)), [None, None, None, Some(0.005)]);
    let mut asked = vendors.asked();
    assert!(asked[3].0.duration_since(asked[2].0).as_secs() >= 3, "{asked:?}");
    assert!(!all_output(scope).await.contains("hunter2"));
    let (time, mut request) = asked.remove(3);
    request["at"] = time.as_millisecond().into();
    request
}

#[test]
fn datadog_is_read_a_minute_back_and_left_alone_when_it_says_so() {
    in_namespace(async |scope| {
        let asked = only_a_whole_answer_passes(&scope, "datadog", "", ("api-key", "status 403: Forbidden")).await;
        let [from, to, at] = ["from", "to", "at"].map(|time| asked[time].as_i64().unwrap());
        assert!(to - from == 300_000 && at - to >= 60_000, "{asked}");
        assert!(asked["queries"][0]["query"].as_str().unwrap().starts_with("sum:web.errors{kube_replica_set:web-"));
        assert_eq!(asked["formulas"], json!([{"formula": "errors / requests"}]));
    });
}

#[test]
fn new_relic_is_read_as_json() {
    in_namespace(async |scope| {
        let asked =
            only_a_whole_answer_passes(&scope, "new-relic", "/graphql", ("user-key", "authentication required")).await;
        let window = regex::Regex::new(r"RLIKE 'web-.+' SINCE (\d{13}) UNTIL (\d{13})$").unwrap();
        let (_, ends) = window.captures(asked["q"].as_str().unwrap()).unwrap().extract();
        let [since, until] = ends.map(|time| time.parse::<i64>().unwrap());
        assert_eq!(until - since, 300_000);
    });
}

#[test]
fn a_json_source_gets_its_window_in_its_url_and_its_login_in_a_header() {
    in_namespace(async |scope| {
        let echo = json!({"errors": [{"message": "bWU6aHVudGVyMg== is hunter2"}]}).to_string();
        let server =
            Server::start(&[Answer::Body(401, echo), Answer::Body(200, r#"{"rates": [{"n": "0.5"}]}"#.into())]).await;
        secret(&scope, "stats", true, json!({"password": "hunter2\n"})).await;
        let metric = json!({
            "address": format!("{}/rates/?from=${{start}}&to=${{endSeconds}}", server.url), "max": 1, "every": "1s",
            "json": {"path": "$.rates[0].n"}, "auth": {"basic": {"username": "me", "passwordFrom": from("stats", "password")}},
        });
        adopt(&scope, &web(), "{}").await;
        assert_exit(&try_out(&scope, &metric).await, 3, "status 401: [secret] is [secret]");
        scope.apply(&web().version("v2").0).await;
        assert_eq!(scope.until_ready("web-2").await.gates[0].readings[0].value, Some(0.5));
        let line = regex::Regex::new(r"^GET /rates/\?from=\d{4}-\d\d-\d\dT\d\d%3A\d\d%3A\d\dZ&to=\d{10} ").unwrap();
        let head = server.received().remove(1).head;
        assert!(line.is_match(&head) && head.contains("authorization: Basic bWU6aHVudGVyMg==\r\n"), "{head}");
    });
}

#[test]
fn a_token_of_oauth2_is_kept_until_it_is_refused() {
    in_namespace(async |scope| {
        let vendors = Vendors::start(&[Mood::NoData]).await;
        secret(&scope, "id", true, json!({"right": "hunter2+/", "wrong": "hunter2"})).await;
        let metric = |key: &str, token_url: &str| {
            let oauth2 = json!({"tokenUrl": token_url, "clientId": "tranche", "clientSecretFrom": from("id", key), "scopes": ["read", "list"]});
            json!({"address": vendors.url, "query": "up", "max": 1, "every": "1s", "count": 3, "auth": {"oauth2": oauth2}})
        };
        let token_url = format!("{}/token", vendors.url);
        release(&scope, &plan_of(&metric("right", &token_url))).await;
        scope.until_ready("web-2").await;
        assert_eq!(vendors.revoke(), 1);
        assert_exit(&try_out(&scope, &metric("right", &token_url)).await, 3, "[secret]");
        assert_exit(&try_out(&scope, &metric("right", &token_url)).await, 0, "gives 0.25");
        assert_exit(
            &try_out(&scope, &metric("wrong", &token_url)).await,
            3,
            "no token, with status 401: invalid_client",
        );
        assert_exit(&try_out(&scope, &metric("none", &token_url)).await, 3, "SecretMissing");
    });
}

#[test]
fn a_client_certificate_is_shown_beside_a_token() {
    in_namespace(async |scope| {
        let [client, stranger] =
            ["client", "stranger"].map(|name| rcgen::generate_simple_self_signed([name.to_owned()]).unwrap());
        let (server, authority) = Server::start_mutual_tls(&[Answer::series(&["0.25"])], &client.cert).await;
        secret(
            &scope,
            "prom",
            true,
            json!({"ca": authority, "token": "hunter2", "tls.crt": "a", "tls.key": "hunter2"}),
        )
        .await;
        for (name, made) in [("client", &client), ("stranger", &stranger)] {
            secret(
                &scope,
                name,
                true,
                json!({"tls.crt": made.cert.pem(), "tls.key": made.signing_key.serialize_pem()}),
            )
            .await;
        }
        adopt(&scope, &web(), "{}").await;
        for (name, code, said) in
            [("client", 0, "gives 0.25"), ("stranger", 3, "QueryFailed"), ("prom", 3, "does not hold a certificate")]
        {
            let auth = json!({"clientCertificate": {"secretName": name}, "bearerFrom": from("prom", "token")});
            let metric =
                json!({"address": server.url, "caFrom": from("prom", "ca"), "query": "up", "max": 1, "auth": auth});
            assert_exit(&try_out(&scope, &metric).await, code, said);
        }
        let [only] = &server.received()[..] else { panic!("{:?}", server.received()) };
        assert!(only.head.contains("authorization: Bearer hunter2\r\n"), "{only:?}");
    });
}
