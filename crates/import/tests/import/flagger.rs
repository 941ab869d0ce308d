use serde_json::{Value, json};

use crate::harness::{imported, lines, lossy, object, plan, refused, yaml};

const DEPLOYMENT: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 0, \
    selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web, \
    ports: [{name: http, containerPort: 8080}, {containerPort: 9090}]}]}}}}";
const STEPS: &str = "stepWeight: 20, maxWeight: 50";

fn canary(provider: &str, service: &str, analysis: &str) -> String {
    format!(
        "{{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {{name: web, namespace: shop}}, spec: {{provider: '{provider}', \
         metricsServer: 'http://prom', targetRef: {{apiVersion: apps/v1, kind: Deployment, name: web}}, \
         service: {{port: 80, {service}}}, analysis: {{interval: 30s, {analysis}}}}}}}"
    )
}

fn on_linkerd(analysis: &str) -> String {
    canary("linkerd", "", analysis)
}

fn template(provider: &str, query: &str) -> String {
    let spec = json!({"provider": yaml(provider), "query": query});
    let metadata = json!({"name": "errors", "namespace": "ops"});
    json!({"apiVersion": "flagger.app/v1beta1", "kind": "MetricTemplate", "metadata": metadata, "spec": spec})
        .to_string()
}

fn with_template() -> String {
    let metric = "{name: m, templateRef: {name: errors, namespace: ops}, templateVariables: {code: '5..'}, thresholdRange: {max: 1}}";
    on_linkerd(&format!("{STEPS}, metrics: [{metric}]"))
}

/// One field of each batch.
fn of_batches(plan: &Value, pointer: &str) -> Value {
    plan["batches"]
        .as_array()
        .unwrap()
        .iter()
        .map(|batch| batch.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

#[test]
fn steps_go_on_until_they_have_reached_the_greatest_weight() {
    for (analysis, weights) in [
        (STEPS, "[20%, 40%, 60%]"),
        ("stepWeight: 25, maxWeight: 50", "[25%, 50%]"),
        ("stepWeight: 40", "[40%, 80%, 100%]"),
        ("stepWeights: [1, 10, 80], maxWeight: 20", "[1%, 10%, 80%]"),
    ] {
        let plan = plan(&imported(&[&on_linkerd(analysis), DEPLOYMENT], ""));
        assert_eq!([of_batches(&plan, "/traffic/weight"), of_batches(&plan, "/to")], [yaml(weights), yaml(weights)]);
        assert_eq!(plan["batches"][0]["after"], yaml("[{wait: 30s}]"));
    }
    refused(&[&on_linkerd("threshold: 1"), DEPLOYMENT], "", "needs one of: stepWeight, stepWeights, iterations");
    refused(&[&on_linkerd("stepWeight: 1"), DEPLOYMENT], "", "has 100 batches, and the limit is 50");
}

#[test]
fn the_services_and_the_route_that_flagger_made_are_written_out() {
    let service = "targetPort: http, portDiscovery: true, gatewayRefs: [{name: public, namespace: edge}], hosts: [shop.example], \
        match: [{uri: {prefix: /api}}], rewrite: {uri: /, type: ReplacePrefixMatch}, timeout: 90s, \
        headers: {request: {set: {x-team: shop}}}, apex: {labels: {team: shop}}";
    let made = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-primary, ownerReferences: [{kind: Canary, name: web}]}}";
    let imported = imported(&[&canary("gatewayapi:v1", service, STEPS), DEPLOYMENT, made], "");
    let names = imported.objects.iter().map(|it| format!("{} {}", it["kind"], it["metadata"]["name"]).replace('"', ""));
    assert_eq!(
        Vec::from_iter(names),
        ["Deployment web", "Service web", "Service web-canary", "HTTPRoute web", "RolloutPlan web"]
    );
    assert!(imported.objects.iter().all(|object| object["metadata"]["namespace"] == "shop"));
    assert_eq!(object(&imported, "Deployment")["spec"]["replicas"], Value::Null);
    let ports = "[{name: http, port: 80, targetPort: http}, {name: tcp-web-1, port: 9090, targetPort: 9090}]";
    assert_eq!(object(&imported, "Service")["spec"], yaml(&format!("{{selector: {{app: web}}, ports: {ports}}}")));
    assert_eq!(object(&imported, "Service")["metadata"]["labels"], yaml("{team: shop}"));
    let route = "{parentRefs: [{name: public, namespace: edge}], hostnames: [shop.example], rules: [{
        matches: [{path: {type: PathPrefix, value: /api}}], timeouts: {request: 1m30s}, backendRefs: [{name: web, port: 80}],
        filters: [{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /}}},
            {type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: x-team, value: shop}]}}]}]}";
    assert_eq!(object(&imported, "HTTPRoute")["spec"], yaml(route));
    assert_eq!(plan(&imported)["traffic"], yaml("{service: web, previewService: web-canary, routes: [{name: web}]}"));
}

#[test]
fn a_gateway_of_istios_own_is_lost_unless_another_is_named() {
    let canary = canary("istio", "gateways: [edge/public, mesh], trafficPolicy: {tls: {mode: DISABLE}}", STEPS);
    let without = lossy(&[&canary, DEPLOYMENT], "spec.service.gateways[0]");
    assert_eq!(
        object(&without, "HTTPRoute")["spec"]["parentRefs"],
        yaml("[{group: '', kind: Service, name: web, port: 80}]")
    );
    let with = imported(&[&canary, DEPLOYMENT], "-p edge/public=edge/gateway");
    assert_eq!(object(&with, "HTTPRoute")["spec"]["parentRefs"], yaml("[{namespace: edge, name: gateway}]"));
    assert_eq!(plan(&with)["traffic"]["routes"], yaml("[{name: web}, {name: web-mesh}]"));
    assert_eq!(object(&with, "DestinationRule")["spec"], yaml("{host: web, trafficPolicy: {tls: {mode: DISABLE}}}"));
}

#[test]
fn iterations_are_a_blue_green_or_go_by_headers() {
    let blue_green = plan(&imported(&[&canary("kubernetes", "", "iterations: 2"), DEPLOYMENT], ""));
    assert_eq!(
        (&blue_green["strategy"], of_batches(&blue_green, "/to")),
        (&yaml("{blueGreen: {}}"), yaml("[100%, 100%]"))
    );
    let matches = "match: [{headers: {x-user: {prefix: a.b}, x-test: {exact: 'yes'}}}]";
    let by_headers = plan(&imported(&[&on_linkerd(&format!("iterations: 1, {matches}")), DEPLOYMENT], ""));
    let headers = r"[[{name: x-test, value: 'yes'}, {name: x-user, value: 'a\.b.*', type: RegularExpression}]]";
    assert_eq!(of_batches(&by_headers, "/traffic/headers"), yaml(headers));
    let two = on_linkerd("iterations: 1, match: [{headers: {a: {exact: b}}}, {headers: {c: {exact: d}}}]");
    lossy(&[&two, DEPLOYMENT], "spec.analysis.match[1]");
    let by_pods = plan(&lossy(&[&canary("nginx", "", STEPS), DEPLOYMENT], "spec.provider"));
    assert_eq!((&by_pods["traffic"], of_batches(&by_pods, "/to")), (&Value::Null, yaml("[20%, 40%, 60%]")));
}

#[test]
fn each_hook_runs_where_flagger_ran_it() {
    let kinds = ["confirm-promotion", "rollout", "confirm-traffic-increase", "pre-rollout", "confirm-rollout"];
    let hooks = json!(
        kinds
            .map(|kind| json!({"name": kind, "type": kind, "url": "http://tester/", "metadata": {"cmd": "echo ${A}"}}))
    );
    let plan = plan(&imported(
        &[&on_linkerd(&format!("stepWeights: [10, 30], threshold: 3, webhooks: {hooks}")), DEPLOYMENT],
        "",
    ));
    assert_eq!(of_batches(&plan, "/traffic/weight"), yaml("[0%, 10%, 30%]"));
    assert_eq!(of_batches(&plan, "/before/0/name"), yaml("[null, confirm-traffic-increase, confirm-traffic-increase]"));
    assert_eq!(of_batches(&plan, "/after/0/name"), yaml("[pre-rollout, rollout, rollout]"));
    assert_eq!(of_batches(&plan, "/after/2/name"), yaml("[null, null, confirm-promotion]"));
    let common = "url: 'http://tester/', metadata: {cmd: 'echo $${A}'}, timeout: 10s";
    let polled = format!("{{{common}, expectedStatus: [200, 201, 202], poll: {{every: 30s, deadline: 720h}}}}");
    assert_eq!(plan["before"][0]["webhook"], yaml(&polled));
    assert_eq!(plan["batches"][0]["after"][0]["webhook"], yaml(&format!("{{{common}, retries: 2}}")));
    for kind in ["post-rollout", "event", "rollback"] {
        let canary = on_linkerd(&format!("{STEPS}, webhooks: [{{name: a, type: {kind}, url: 'http://a'}}]"));
        lossy(&[&canary, DEPLOYMENT], "spec.analysis.webhooks[0]");
    }
}

#[test]
fn the_built_in_metrics_read_the_new_pods_alone() {
    let metrics = "metrics: [{name: request-success-rate, threshold: 99}, {name: request-duration, threshold: 500, interval: 90s}]";
    let canary = canary("kubernetes", "", &format!("iterations: 1, threshold: 4, {metrics}"));
    let gates = plan(&imported(&[&canary, DEPLOYMENT], "-p podLabel=pod"))["batches"][0]["after"].take();
    let labels = r#"kubernetes_namespace="${namespace}",pod=~"${newPods}""#;
    let rate = |more: &str| format!("sum(rate(http_request_duration_seconds_count{{{labels}{more}}}[1m]))");
    let mut expected =
        yaml("{address: 'http://prom', min: 99.0, initialDelay: 30s, every: 30s, failureLimit: 3, noDataTimeout: 2m}");
    expected["query"] = json!(format!("100 * {} / {}", rate(r#",status!~"5.*""#), rate("")));
    assert_eq!(gates[0]["metric"], expected);
    let duration = format!(
        "histogram_quantile(0.99, sum by (le) (rate(http_request_duration_seconds_bucket{{{labels}}}[1m30s]))) * 1000"
    );
    assert_eq!((&gates[1]["metric"]["query"], &gates[1]["metric"]["max"]), (&json!(duration), &json!(500.0)));
}

#[test]
fn the_target_in_a_query_is_narrowed_to_the_new_pods_or_refused() {
    let source = |query: &str| template("{type: prometheus, address: 'http://prom'}", query);
    for (query, expected) in [
        (r#"e{pod=~"{{ target }}-[0-9a-z]+(-[0-9a-z]+)"}[{{interval}}]"#, r#"e{pod=~"${newPods}"}[1m]"#),
        (r#"e{pod_name=~"web-.*",ns="{{ namespace }}"}"#, r#"e{pod_name=~"${newPods}",ns="shop"}"#),
        (
            r#"e{deployment=~"{{ target }}",c=~"{{ variables.code }}"}"#,
            r#"e{deployment="web",pod=~"${newPods}",c=~"5.."}"#,
        ),
        (r#"e{destination_workload="web"}"#, r#"e{destination_workload="web",pod=~"${newPods}"}"#),
        (r#"e{backend="{{ target }}-canary"}"#, r#"e{backend="web-canary"}"#),
    ] {
        let imported = imported(&[&with_template(), DEPLOYMENT, &source(query)], "");
        assert_eq!(plan(&imported)["batches"][0]["after"][0]["metric"]["query"], expected);
        assert!(imported.objects.iter().all(|object| object["kind"] != "MetricTemplate"));
    }
    for query in [
        r#"e{job="{{ target }}"}"#,
        r#"e{deployment="{{ target }}-primary"}"#,
        r#"e{pod=~"web-primary-.*"}"#,
        r#"e{reporter="source",destination_workload="web"}"#,
        r#"e{pod=~"{{ target }}-.*"} / all{deployment=~"web.*"}"#,
        "{{ if x }}",
    ] {
        let imported = lossy(&[&with_template(), DEPLOYMENT, &source(query)], "spec.query");
        assert_eq!(plan(&imported)["batches"][0]["after"][1], yaml("{name: m, approval: {}}"), "{query}");
    }
}

#[test]
fn a_templates_credentials_stay_in_their_secret() {
    let metric = |texts: &[&str]| plan(&imported(texts, ""))["batches"][0]["after"][0]["metric"].take();
    let prometheus = template("{address: 'http://prom', secretRef: {name: s}}", "up");
    let basic = "{basic: {usernameFrom: {secretKeyRef: {name: s, key: username}}, passwordFrom: {secretKeyRef: {name: s, key: password}}}}";
    assert_eq!(metric(&[&with_template(), DEPLOYMENT, &prometheus])["auth"], yaml(basic));
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: ops}, data: {token: eA==}}";
    let bearer = yaml("{bearerFrom: {secretKeyRef: {name: s, key: token}}}");
    assert_eq!(metric(&[&with_template(), DEPLOYMENT, &prometheus, secret])["auth"], bearer);
    let query = "100 - sum:ok{\n kube_deployment:{{ target }}\n}.as_count()";
    let datadog = template("{type: datadog, secretRef: {name: s}}", query);
    let source = metric(&[&with_template(), DEPLOYMENT, &datadog])["datadog"].take();
    assert_eq!(source["queries"], json!({"query1": "sum:ok{ kube_replica_set:${workload}-${newHash} }.as_count()"}));
    assert_eq!([&source["formula"], &source["apiKeyFrom"]["secretKeyRef"]["key"]], ["100 - query1", "datadog_api_key"]);
    let notes = lines(&imported(&[&with_template(), DEPLOYMENT, &datadog], "").warnings);
    assert!(notes.contains("Secret s only in the plan's namespace"), "{notes}");
}

#[test]
fn what_is_missing_is_named_with_the_way_to_give_it() {
    let built_in = on_linkerd(&format!("{STEPS}, metrics: [{{name: request-duration, threshold: 1}}]"));
    refused(&[&built_in], "", "spec.targetRef: Deployment web is not in the files");
    refused(&[&built_in.replace("metricsServer: 'http://prom',", ""), DEPLOYMENT], "", "-p metricsServer=URL");
    refused(&[&canary("", "", STEPS), DEPLOYMENT], "", "-p provider=NAME");
    let own = plan(&imported(&[&built_in, DEPLOYMENT], "-p provider=kubernetes -p metricsServer=http://other"));
    assert_eq!(
        [&own["strategy"], &own["batches"][0]["after"][0]["metric"]["address"]],
        [&Value::Null, &json!("http://prom")]
    );
    refused(&[&with_template(), DEPLOYMENT], "", "MetricTemplate errors is not in the files");
    refused(
        &[&on_linkerd(STEPS).replace("v1beta1", "v1alpha3")],
        "",
        "a Canary of flagger.app/v1alpha3 cannot be imported",
    );
}

#[test]
fn a_changed_config_map_still_starts_a_release() {
    let uses_one = DEPLOYMENT.replace("image: web,", "image: web, envFrom: [{configMapRef: {name: settings}}],");
    assert_eq!(plan(&imported(&[&on_linkerd(STEPS), &uses_one], ""))["config"], yaml("{configMaps: Versioned}"));
    assert_eq!(plan(&imported(&[&on_linkerd(STEPS), DEPLOYMENT], ""))["config"], Value::Null);
}
