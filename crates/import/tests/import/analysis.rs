use serde_json::Value;

use crate::{
    argo::canary,
    harness::{imported, lossy, plan, refused, yaml},
};

const PROMETHEUS: &str = "provider: {prometheus: {address: 'http://prom', query: up}}";
const WEB: &str = "provider: {web: {url: 'http://stats', jsonPath: '{.data}'}}";
const SECRET: &str = "{name: a, valueFrom: {secretKeyRef: {name: s, key: k}}}";
const USE: &str = "templates: [{templateName: check}]";

fn template(metric: &str) -> String {
    format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, metadata: {{name: check}}, \
         spec: {{args: [{{name: a}}, {{name: b, value: default}}], metrics: [{{name: m, {metric}}}]}}}}"
    )
}

fn step(args: &str) -> String {
    canary(&format!("steps: [{{analysis: {{{USE}, args: [{args}]}}}}]"))
}

fn job(fields: &str) -> String {
    let pod =
        "{restartPolicy: Never, containers: [{name: c, image: curl, command: [curl], args: ['{{args.b}}', '{{.x}}']}]}";
    template(&format!("{fields} provider: {{job: {{spec: {{backoffLimit: 0, template: {{spec: {pod}}}}}}}}}"))
}

#[test]
fn conditions_become_bounds() {
    for (condition, min, max) in [
        ("successCondition: 'result[0] >= 0.95'", Some(0.95), None),
        ("successCondition: 'result < 1'", None, Some(0.999999999)),
        ("successCondition: '0 < asFloat(result)'", Some(1e-12), None),
        ("successCondition: 'len(result) > 0 && (result[0] >= 1) and result[0] <= 2'", Some(1.0), Some(2.0)),
        ("successCondition: 'result == 1'", Some(1.0), Some(1.0)),
        ("failureCondition: 'result[0] > 5 || result[0] < -5'", Some(-5.0), Some(5.0)),
        ("successCondition: 'result >= 3', failureCondition: 'result < 3'", Some(3.0), None),
    ] {
        let imported = imported(&[&step(""), &template(&format!("{condition}, {PROMETHEUS}"))], "");
        let metric = &plan(&imported)["before"][0]["metric"];
        assert_eq!((metric["min"].as_f64(), metric["max"].as_f64()), (min, max), "{condition}");
        assert_eq!(imported.objects.len(), 2);
    }
}

#[test]
fn arguments_are_filled_in() {
    let metric = "successCondition: result >= 1, \
        provider: {prometheus: {address: 'http://prom', query: '{{args.a}}/{{ args.b }}/${1}'}}";
    for (args, flags, expected) in [
        ("{name: a, value: '${x}'}", "", "$${x}/default/$${1}"),
        ("{name: a, value: ''}, {name: b, value: mine}", "", "/mine/$${1}"),
        ("", "-p a=flag", "flag/default/$${1}"),
        ("{name: a, valueFrom: {podTemplateHashValue: Latest}}", "", "${newHash}/default/$${1}"),
        ("{name: a, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}", "", "${namespace}/default/$${1}"),
    ] {
        assert_eq!(plan(&imported(&[&step(args), &template(metric)], flags))["before"][0]["metric"]["query"], expected);
    }
    refused(&[step(""), template(metric)], "", "the argument a has no value; give it with -p a=VALUE");
}

#[test]
fn a_secret_stays_a_reference() {
    let metric = "successCondition: result >= 1, \
        provider: {prometheus: {address: 'http://prom', query: up, headers: [{key: X-Key, value: '{{args.a}}'}]}}";
    let imported = imported(&[&step(SECRET), &template(metric)], "");
    let expected = yaml("[{name: X-Key, valueFrom: {secretKeyRef: {name: s, key: k}}}]");
    assert_eq!(plan(&imported)["before"][0]["metric"]["headers"], expected);
}

#[test]
fn background_analysis_runs_during_the_rollout() {
    let metric = template(&format!("successCondition: result >= 1, interval: 1m, failureLimit: 2, {PROMETHEUS}"));
    for (starting_step, from_batch) in [(0, "null"), (1, "null"), (2, "2"), (9, "3")] {
        let steps = "steps: [{setWeight: 10}, {pause: {}}, {setWeight: 50}]";
        let rollout = canary(&format!("analysis: {{{USE}, startingStep: {starting_step}}}, {steps}"));
        let metric = &plan(&imported(&[&rollout, &metric], ""))["during"][0]["metric"];
        assert_eq!([&metric["every"], &metric["failureLimit"]], [&yaml("1m"), &yaml("2")]);
        assert_eq!(metric["fromBatch"], yaml(from_batch));
    }
}

#[test]
fn a_job_becomes_a_pod_gate() {
    let expected =
        yaml("[{name: m, pod: {image: curl, command: [curl, default, '{{.x}}'], serviceAccountName: default}}]");
    assert_eq!(plan(&imported(&[&step(""), &job("")], ""))["before"], expected);
    assert_eq!(plan(&lossy(&[&step(""), &job("count: 3,")], "spec.metrics[0].count"))["before"], expected);
}

#[test]
fn a_check_that_cannot_be_made_becomes_an_approval() {
    for (metric, path, is_approval) in [
        ("provider: {newRelic: {query: q}}".to_owned(), ".provider.newRelic", true),
        (format!("successCondition: result.ok && result.rate > 1, {WEB}"), ".successCondition", true),
        (format!("successCondition: 'default(result, 0) < 1', {PROMETHEUS}"), ".successCondition", false),
        (PROMETHEUS.to_owned(), "", true),
        (format!("successCondition: 'result < 1 || result > 5', {PROMETHEUS}"), ".successCondition", true),
        (format!("successCondition: 'all(result, # > 1)', {PROMETHEUS}"), ".successCondition", true),
        (format!("successCondition: 'isNaN(result) || result > 5', {PROMETHEUS}"), ".successCondition", false),
        (
            format!("successCondition: result > 5, failureCondition: result < 1, {PROMETHEUS}"),
            ".failureCondition",
            false,
        ),
        (format!("successCondition: result > 5, inconclusiveLimit: 2, {PROMETHEUS}"), ".inconclusiveLimit", false),
    ] {
        let imported = lossy(&[&step(""), &template(&metric)], &format!("spec.metrics[0]{path}"));
        assert_eq!(plan(&imported)["before"][0]["approval"] != Value::Null, is_approval, "{metric}");
    }
}

#[test]
fn a_missing_template_is_named() {
    refused(&[step("")], "", "templates[0]: AnalysisTemplate check is not in the files; add it with another -f FILE");
    let wants_cluster = step("").replace("check", "check, clusterScope: true");
    refused(&[wants_cluster, job("")], "", "ClusterAnalysisTemplate check is not in the files");
    refused(&[job("")], "", "found only AnalysisTemplate");
}

#[test]
fn a_web_metric_reads_the_field_that_its_conditions_name() {
    for (condition, expected) in [
        ("successCondition: result >= 0.9", "{json: {path: $.data}, min: 0.9}"),
        ("successCondition: result == true", "{json: {path: $.data}, min: 1.0}"),
        ("failureCondition: '!result.ok'", "{json: {path: $.data.ok}, min: 1.0}"),
        (
            "successCondition: 'result[0].n >= 1 && result[0].n <= 2'",
            "{json: {path: '$.data[0].n'}, min: 1.0, max: 2.0}",
        ),
    ] {
        let mut expected = yaml(expected);
        expected["address"] = "http://stats".into();
        let imported = imported(&[&step(""), &template(&format!("{condition}, {WEB}"))], "");
        assert_eq!(plan(&imported)["before"][0]["metric"], expected, "{condition}");
    }
}

#[test]
fn a_web_metric_keeps_its_body_and_its_token() {
    let metric = r#"successCondition: result >= 1, provider: {web: {url: 'http://stats', method: PUT, timeoutSeconds: 20,
        jsonBody: {of: ['{{args.b}}', 1]},
        headers: [{key: Authorization, value: 'Bearer {{args.a}}'}, {key: Content-Type, value: application/json}]}}"#;
    let args = format!(r#"{SECRET}, {{name: b, value: 'say "${{x}}"'}}"#);
    let expected = r#"{address: 'http://stats', auth: {bearerFrom: {secretKeyRef: {name: s, key: k}}}, min: 1.0, timeout: 20s,
        json: {path: $, method: PUT, body: '{"of":["say \"$${x}\"",1]}'}}"#;
    assert_eq!(plan(&imported(&[&step(&args), &template(metric)], ""))["before"][0]["metric"], yaml(expected));
}

#[test]
fn credentials_carry_over_only_from_a_secret() {
    let from = "{secretKeyRef: {name: s, key: k}}";
    for (given, expected) in [
        (
            "basicAuth: {username: me, password: '{{args.a}}'}",
            format!("{{basic: {{username: me, passwordFrom: {from}}}}}"),
        ),
        (
            "oauth2: {tokenUrl: 'https://id/token', clientId: me, clientSecret: '{{args.a}}', scopes: [read]}",
            format!(
                "{{oauth2: {{tokenUrl: 'https://id/token', clientId: me, clientSecretFrom: {from}, scopes: [read]}}}}"
            ),
        ),
    ] {
        let provider =
            format!("provider: {{prometheus: {{address: 'http://prom', query: up, authentication: {{{given}}}}}}}");
        let metric = template(&format!("successCondition: result >= 1, {provider}"));
        assert_eq!(plan(&imported(&[&step(SECRET), &metric], ""))["before"][0]["metric"]["auth"], yaml(&expected));
        refused(&[step("{name: a, value: hunter2}"), metric], "", "a plan holds no password");
    }
}

#[test]
fn a_datadog_query_has_its_arithmetic_moved_to_a_formula() {
    let hash = "{name: a, valueFrom: {podTemplateHashValue: Latest}}";
    for (given, expected) in [
        (
            "query: 'avg:lag{rollouts_pod_template_hash:{{args.a}}}'",
            "queries: {query1: 'avg:lag{pod_template_hash:${newHash}}'}, aggregator: last",
        ),
        (
            "interval: 1m, query: '100 * sum:bad{rs:{{args.a}}}.as_count() / sum:all{*}.rollup(sum, 60)'",
            "queries: {query1: 'sum:bad{rs:${newHash}}.as_count()', query2: 'sum:all{*}.rollup(sum, 60)'}, \
             formula: 100 * query1 / query2, aggregator: last, window: 1m",
        ),
        (
            "apiVersion: v2, aggregator: sum, queries: {a: 'sum:bad{*}', b: 'sum:all{*}'}, formula: a / b",
            "queries: {a: 'sum:bad{*}', b: 'sum:all{*}'}, formula: a / b, aggregator: sum",
        ),
    ] {
        let metric =
            template(&format!("successCondition: 'default(result, 9) <= 1', provider: {{datadog: {{{given}}}}}"));
        let imported = imported(&[&step(hash), &metric], "-p datadogAddress=https://api.datadoghq.eu");
        let keys = "apiKeyFrom: {secretKeyRef: {name: datadog, key: api-key}}, \
            applicationKeyFrom: {secretKeyRef: {name: datadog, key: app-key}}, lag: 0s";
        let expected = format!("{{address: 'https://api.datadoghq.eu', max: 1.0, datadog: {{{keys}, {expected}}}}}");
        assert_eq!(plan(&imported)["before"][0]["metric"], yaml(&expected), "{given}");
    }
}

#[test]
fn cluster_templates_and_nested_ones_carry_over_once_each() {
    let metric = format!("successCondition: result >= 1, {PROMETHEUS}");
    let names_shared =
        |text: String| text.replace("metrics:", "templates: [{templateName: shared, clusterScope: true}], metrics:");
    let shared = template(&metric)
        .replace("kind: ", "kind: Cluster")
        .replace("check", "shared")
        .replace("name: m,", "name: other,");
    let imported = imported(&[&step(""), &names_shared(template(&metric)), &names_shared(shared)], "");
    let names = Vec::from_iter(plan(&imported)["before"].as_array().unwrap().iter().map(|gate| gate["name"].clone()));
    assert_eq!((names, imported.objects.len()), (vec!["m".into(), "other".into()], 2));
}
