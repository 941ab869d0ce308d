//! A Canary's metrics as gates: Flagger's two built-in ones, and those of MetricTemplates.

use tranche_core::{
    fields::{Count, Number, Period},
    gates::{GateSpec, MetricSpec},
    requests::{Auth, BasicAuth, Header},
    sources::DatadogSpec,
};

use super::{
    Canary,
    analysis::Patience,
    query::{Language, Model},
};
use crate::{
    input::Field,
    output::{
        datadog,
        plan::{self, unsupported},
    },
};

const SUCCESS_RATE: &str = "request-success-rate";
const DURATION: &str = "request-duration";
const DEFAULT_WINDOW: Period = Period::from_secs(60);

pub(super) fn gates(canary: &Canary, analysis: &Field, patience: Patience) -> Vec<GateSpec> {
    let gate = |metric: &Field| {
        let name = metric.get("name").required().and_then(Field::text).unwrap_or("metric");
        let Some(spec) = convert(canary, metric, name, patience) else {
            metric.take();
            return plan::approval_for(name);
        };
        GateSpec { metric: Some(spec.into()), ..plan::named(name) }
    };
    analysis.get("metrics").items().iter().map(gate).collect()
}

fn convert(
    canary: &Canary,
    metric: &Field,
    name: &str,
    Patience { interval, threshold }: Patience,
) -> Option<MetricSpec> {
    let window = metric.get("interval").period().unwrap_or(DEFAULT_WINDOW);
    let model = Model { canary, window, variables: metric.get("templateVariables").text_map() };
    let (reference, own) = (metric.get("templateRef"), metric.get("query"));
    let source = if reference.is_set() {
        from_template(&reference, &model)?
    } else {
        let query = if own.is_set() { model.fill_in(&own, Language::Promql) } else { built_in(metric, name, &model) };
        MetricSpec { query: Some(query?), address: Some(metrics_server(canary)?), ..MetricSpec::default() }
    };
    let (range, limit) = (metric.get("thresholdRange"), number(&metric.get("threshold")).unwrap_or(Number(0.0)));
    let (min, max) = match (range.is_set(), name) {
        (true, _) => (number(&range.get("min")), number(&range.get("max"))),
        (false, SUCCESS_RATE) if !reference.is_set() => (Some(limit), None),
        (false, _) => (None, Some(limit)),
    };
    Some(MetricSpec {
        min,
        max,
        every: Some(interval),
        failure_limit: (threshold > 1).then(|| Count(threshold - 1)),
        // A round with no data is a failed one there.
        no_data_timeout: metric.check(interval.get().saturating_mul(threshold).try_into()),
        ..source
    })
}

fn number(field: &Field) -> Option<Number> {
    let text = field.scalar()?;
    field.check(text.parse().map(Number).map_err(|_| format!("{text:?} is not a number")))
}

/// Flagger's own flag gives it, where the Canary does not.
fn metrics_server(canary: &Canary) -> Option<String> {
    let field = canary.spec.get("metricsServer");
    let cause = "is missing; give Flagger's -metrics-server with -p metricsServer=URL";
    field.text().or(canary.inputs.flags.parameter("metricsServer")).map(plan::literal).or_else(|| field.fail(cause))
}

/// The same counters that Flagger reads, of the new pods alone. A rate is in percent, and a duration in milliseconds.
fn built_in(metric: &Field, name: &str, model: &Model) -> Option<String> {
    if ![SUCCESS_RATE, DURATION].contains(&name) {
        return metric.fail(format!("needs a `templateRef`, since only {SUCCESS_RATE} and {DURATION} are built in"));
    }
    let (requests, succeeded, buckets, unit, scope, pod_label) = match model.canary.provider {
        "istio" => (
            "istio_requests_total",
            r#"response_code!~"5.*""#,
            "istio_request_duration_milliseconds_bucket",
            "",
            r#"reporter="destination",destination_workload_namespace="${namespace}""#,
            "pod",
        ),
        "linkerd" => (
            "response_total",
            r#"classification!="failure""#,
            "response_latency_ms_bucket",
            "",
            r#"direction="inbound",namespace="${namespace}""#,
            "pod",
        ),
        "kubernetes" | "gatewayapi" => (
            "http_request_duration_seconds_count",
            r#"status!~"5.*""#,
            "http_request_duration_seconds_bucket",
            " * 1000",
            r#"kubernetes_namespace="${namespace}""#,
            "kubernetes_pod_name",
        ),
        other => {
            return unsupported(metric, &format!("it reads {other}'s counts for a backend that only Flagger makes"));
        }
    };
    let new_pods = model.new_pods(metric, pod_label);
    let rate = |counter: &str, more: &str| format!("rate({counter}{{{scope},{new_pods}{more}}}[{}])", model.window);
    Some(match name {
        SUCCESS_RATE => {
            format!("100 * sum({}) / sum({})", rate(requests, &format!(",{succeeded}")), rate(requests, ""))
        }
        _ => format!("histogram_quantile(0.99, sum by (le) ({})){unit}", rate(buckets, "")),
    })
}

fn from_template(reference: &Field, model: &Model) -> Option<MetricSpec> {
    reference.skip(&["apiVersion", "kind"]);
    let (name, inputs) = (reference.get("name").required()?.text()?, model.canary.inputs);
    let namespace = reference.get("namespace").text().or(reference.source.namespace());
    let Some(source) = inputs.find_in(namespace, "MetricTemplate", name) else {
        return reference.fail(format!("MetricTemplate {name} is not in the files; add it with another -f FILE"));
    };
    inputs.expand_by(source.value.to_string().len(), reference)?;
    let template = source.open();
    template.skip(&["metadata"]);
    let (provider, query) = (template.get("spec").get("provider"), template.get("spec").get("query"));
    provider.get("insecureSkipVerify").lose_if_used("certificates are always verified; add `caFrom` to the gate");
    let converted = match provider.get("type").text().unwrap_or("prometheus") {
        "prometheus" => prometheus(&provider, &query, model),
        "datadog" => datadog(&provider, &query, model),
        other => unsupported(&provider, &format!("only prometheus and datadog carry over, and not {other}")),
    };
    converted.or_else(|| {
        template.take();
        None
    })
}

fn prometheus(provider: &Field, query: &Field, model: &Model) -> Option<MetricSpec> {
    let header = |(name, values): (&str, Field)| {
        let header =
            |value: &String| Header { name: name.to_owned(), value: Some(plan::literal(value)), value_from: None };
        Vec::from_iter(values.texts().iter().map(header))
    };
    Some(MetricSpec {
        query: Some(model.fill_in(query.required()?, Language::Promql)?),
        address: Some(plan::literal(provider.get("address").required()?.text()?)),
        headers: provider.get("headers").entries().into_iter().flat_map(header).collect(),
        auth: auth(&provider.get("secretRef"), model).map(Into::into),
        ..MetricSpec::default()
    })
}

/// Flagger goes by the keys that the Secret has.
fn auth(reference: &Field, model: &Model) -> Option<Auth> {
    let name = reference.get("name").text()?;
    let key = |key: &str| plan::secret(reference, name, key);
    let secret = model.canary.inputs.find("Secret", name, reference.source);
    if secret.is_some_and(|secret| ["data", "stringData"].iter().any(|map| secret.value[map]["token"].is_string())) {
        return Some(Auth { bearer_from: Some(key("token")), ..Auth::default() });
    }
    if secret.is_none() {
        reference
            .note("is taken to have a username and a password; if it has a token, give the gate `auth.bearerFrom`");
    }
    let basic = BasicAuth { username: None, username_from: Some(key("username")), password_from: key("password") };
    Some(Auth { basic: Some(basic), ..Auth::default() })
}

fn datadog(provider: &Field, query: &Field, model: &Model) -> Option<MetricSpec> {
    let text = model.fill_in(query.required()?, Language::Datadog)?;
    let (queries, formula) = datadog::split(&text).or_else(|| query.fail("names no metric, as in avg:a.b{*}"))?;
    let reference = provider.get("secretRef");
    let secret = reference.required()?.get("name").required()?.text()?;
    query.note(
        "is averaged over the metric's `interval`, a minute back, where Flagger took one point from ten intervals back",
    );
    let source = DatadogSpec {
        api_key_from: plan::secret(&reference, secret, "datadog_api_key"),
        application_key_from: plan::secret(&reference, secret, "datadog_application_key"),
        queries,
        formula,
        window: Some(model.window),
        ..DatadogSpec::default()
    };
    let address = plan::literal(provider.get("address").text().unwrap_or(datadog::ADDRESS));
    Some(MetricSpec { address: Some(address), datadog: Some(source), ..MetricSpec::default() })
}
