//! The `prometheus`, `web` and `datadog` providers as a `metric` gate's source.

use tranche_core::{
    fields::Period,
    gates::MetricSpec,
    requests::{Auth, BasicAuth, Header, OAuth2},
    sources::{Aggregator, DatadogSpec, JsonSpec},
};

use super::arguments::Arguments;
use crate::{
    input::{Field, Inputs},
    output::{
        datadog,
        plan::{self, unsupported},
    },
};

/// Where Argo looks for Datadog's keys, unless it is told otherwise.
const DATADOG_SECRET: &str = "datadog";

pub(super) fn prometheus(settings: &Field, arguments: &Arguments) -> Option<MetricSpec> {
    if settings.get("rangeQuery").has_content() {
        return unsupported(&settings.get("rangeQuery"), "a metric gate reads one number");
    }
    let (endpoint, query) = (
        endpoint(settings, "address", arguments),
        settings.get("query").required().and_then(|query| arguments.with_variables(query)),
    );
    Some(MetricSpec { query: Some(query?), timeout: arguments.period(&settings.get("timeout")), ..endpoint? })
}

pub(super) fn web(settings: &Field, arguments: &Arguments) -> Option<MetricSpec> {
    let endpoint = endpoint(settings, "url", arguments);
    let (method, text, json) = (settings.get("method"), settings.get("body"), settings.get("jsonBody"));
    let body = match (text.has_content(), json.is_set()) {
        (true, true) => return json.fail("cannot be given beside `body`"),
        (true, false) => Some(arguments.with_variables(&text)?),
        (false, true) => Some(arguments.in_json(&json, json.take())?.to_string()),
        (false, false) => None,
    };
    if body.as_ref().is_some_and(|body| serde_json::from_str::<serde_json::Value>(body).is_err()) {
        return unsupported(&text, "a metric gate sends only JSON");
    }
    let read = |given: &str| method.check(given.parse().map_err(|_| "must be GET, POST or PUT".to_owned()));
    let (method, path) = (method.text().and_then(read), json_path(&settings.get("jsonPath"), arguments)?);
    Some(MetricSpec {
        json: Some(JsonSpec { path, method, body, ..JsonSpec::default() }),
        timeout: arguments.period(&settings.get("timeoutSeconds")).filter(|timeout| !timeout.get().is_zero()),
        ..endpoint?
    })
}

/// kubectl's form has braces, and may leave out the `$`.
fn json_path(field: &Field, arguments: &Arguments) -> Option<String> {
    let written = if field.has_content() { arguments.text(field)? } else { "{$}".to_owned() };
    let inner = written.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map(str::trim);
    match inner.filter(|inner| !inner.contains(['{', '}', '\\'])) {
        Some(inner) => Some(format!("${}", inner.trim_start_matches('$'))),
        None => unsupported(field, "only one path in braces is supported, such as {$.data.rate}"),
    }
}

pub(super) fn datadog(settings: &Field, arguments: &Arguments, inputs: &Inputs) -> Option<MetricSpec> {
    let (query, reference) = (settings.get("query"), settings.get("secretRef"));
    let (queries, formula) = if query.has_content() {
        datadog::split(&arguments.with_variables(&query)?)
            .or_else(|| query.fail("names no metric, as in avg:a.b{*}"))?
    } else {
        let named = |(name, field): (&str, Field)| Some((name.to_owned(), arguments.with_variables(&field)?));
        let queries = settings.get("queries").required()?.entries().into_iter().map(named).collect::<Option<_>>()?;
        (queries, arguments.text(&settings.get("formula")).filter(|formula| !formula.is_empty()))
    };
    // The first version of the API gave points, of which Argo took the last.
    settings.skip(&["apiVersion"]);
    let aggregator = settings.get("aggregator");
    let read = |given: &str| aggregator.check(given.parse().map_err(|_| "is not one of Datadog's".to_owned()));
    reference.skip(&["namespaced"]);
    let secret = reference.get("name").text().unwrap_or(DATADOG_SECRET);
    let address = inputs.flags.parameter("datadogAddress").unwrap_or_else(|| {
        settings.note(format!("asks {}; name another site with -p datadogAddress=URL", datadog::ADDRESS));
        datadog::ADDRESS
    });
    let source = DatadogSpec {
        api_key_from: plan::secret(settings, secret, "api-key"),
        application_key_from: plan::secret(settings, secret, "app-key"),
        queries,
        formula,
        aggregator: aggregator.text().and_then(read).or(Some(Aggregator::Last)),
        window: arguments.period(&settings.get("interval")),
        lag: Some(Period::from_secs(0)),
    };
    let timeout = arguments.period(&settings.get("requestTimeout"));
    Some(MetricSpec { address: Some(plan::literal(address)), datadog: Some(source), timeout, ..MetricSpec::default() })
}

/// `key` is what the provider calls its URL.
fn endpoint(settings: &Field, key: &str, arguments: &Arguments) -> Option<MetricSpec> {
    settings.get("insecure").lose_if_used("certificates are always verified; add `caFrom` to the gate");
    let (address, mut auth) =
        (arguments.text_or_secret(&settings.get(key)), auth(&settings.get("authentication"), arguments)?);
    let mut headers = Vec::new();
    for header in settings.get("headers").items() {
        let (name, value) = (header.get("key").required()?.text()?, header.get("value"));
        if name.eq_ignore_ascii_case("content-type") && value.text()?.starts_with("application/json") {
            continue;
        }
        if let Some(token) =
            arguments.secret_after("Bearer ", &value).filter(|_| name.eq_ignore_ascii_case("authorization"))
        {
            auth.bearer_from = Some(token);
            continue;
        }
        let (value, value_from) = arguments.text_or_secret(&value)?;
        headers.push(Header { name: name.to_owned(), value, value_from });
    }
    let ((address, address_from), auth) = (address?, (auth != Auth::default()).then(|| auth.into()));
    Some(MetricSpec { address, address_from, headers, auth, ..MetricSpec::default() })
}

fn auth(settings: &Field, arguments: &Arguments) -> Option<Auth> {
    if settings.get("sigv4").has_content() {
        return unsupported(
            &settings.get("sigv4"),
            "Tranche does not sign requests for AWS, and needs a proxy that does",
        );
    }
    let secret = |field: Field| {
        let cause = "a plan holds no password; make it an argument with a `secretKeyRef`";
        arguments.secret_after("", field.required()?).or_else(|| field.fail(cause))
    };
    let (mut auth, basic, oauth2) = (Auth::default(), settings.get("basicAuth"), settings.get("oauth2"));
    if basic.has_content() {
        let username_from = arguments.secret_after("", basic.get("username").required()?);
        let username = if username_from.is_none() { Some(arguments.text(&basic.get("username"))?) } else { None };
        auth.basic = Some(BasicAuth { username, username_from, password_from: secret(basic.get("password"))? });
    }
    if oauth2.has_content() {
        auth.oauth2 = Some(OAuth2 {
            token_url: arguments.text(oauth2.get("tokenUrl").required()?)?,
            client_id: arguments.text(oauth2.get("clientId").required()?)?,
            client_secret_from: secret(oauth2.get("clientSecret"))?,
            scopes: oauth2.get("scopes").items().iter().map(|scope| arguments.text(scope)).collect::<Option<_>>()?,
        });
    }
    Some(auth)
}
