//! A Canary's routing as HTTPRoutes.

use serde_json::{Map, Value, json};

use super::Canary;
use crate::input::Field;

/// In Istio's list of gateways, it stands for the mesh's own clients.
const MESH: &str = "mesh";

/// None, for a provider that has no Gateway API. `port` is the Service's.
pub(super) fn routes(canary: &Canary, port: u32) -> Option<Vec<Value>> {
    let settings = canary.spec.get("service");
    let (gateways, has_mesh) = match canary.provider {
        "gatewayapi" => {
            (settings.get("gatewayRefs").required()?.items().iter().map(|it| it.take().clone()).collect(), false)
        }
        "istio" => {
            let names = settings.get("gateways").items();
            let (mesh, others): (Vec<&Field>, Vec<&Field>) = names.iter().partition(|name| name.text() == Some(MESH));
            (
                others.into_iter().filter_map(|name| gateway(canary, name)).collect(),
                names.is_empty() || !mesh.is_empty(),
            )
        }
        "linkerd" => (Vec::new(), true),
        _ => return Some(Vec::new()),
    };
    let (hosts, rules) = (settings.get("hosts").texts(), rules(canary, port));
    let route = |name: &str, spec: Value| {
        let metadata = canary.metadata_for(name, Some(&settings.get("apex")));
        json!({"apiVersion": "gateway.networking.k8s.io/v1", "kind": "HTTPRoute", "metadata": metadata, "spec": spec})
    };
    let mut routes = Vec::new();
    if !gateways.is_empty() {
        let mut spec = json!({"parentRefs": gateways, "rules": rules});
        if !hosts.is_empty() && !hosts.iter().any(|host| host == "*") {
            spec["hostnames"] = json!(hosts);
        }
        routes.push(route(canary.service, spec));
    }
    if has_mesh {
        if !hosts.is_empty() {
            settings
                .get("hosts")
                .note(format!("within the mesh, only requests for Service {} are routed", canary.service));
        }
        let parent = json!({"group": "", "kind": "Service", "name": canary.service, "port": port});
        routes.push(route(&format!("{}-mesh", canary.service), json!({"parentRefs": [parent], "rules": rules})));
    }
    Some(routes)
}

/// An HTTPRoute cannot attach to a Gateway of Istio's own API, so a flag has to name the one that takes its place.
fn gateway(canary: &Canary, field: &Field) -> Option<Value> {
    let name = field.text()?;
    let Some(instead) = canary.inputs.flags.parameter(name) else {
        field.lose(format!(
            "no route comes from this gateway, since Tranche steers no VirtualService. Name a Gateway API Gateway to take \
             its place with -p {name}=NAMESPACE/NAME"
        ));
        return None;
    };
    Some(
        instead
            .split_once('/')
            .map_or(json!({"name": instead}), |(namespace, name)| json!({"namespace": namespace, "name": name})),
    )
}

/// One for each match, since a prefix can be rewritten only in a rule that has no other.
fn rules(canary: &Canary, port: u32) -> Vec<Value> {
    let settings = canary.spec.get("service");
    let mut matches = Vec::from_iter(settings.get("match").items().iter().map(route_match));
    if matches.is_empty() {
        matches.push(json!({"path": {"type": "PathPrefix", "value": "/"}}));
    }
    let limits = [("request", "timeout"), ("backendRequest", "backendTimeout")].into_iter();
    let timeouts =
        Map::from_iter(limits.filter_map(|(key, old)| Some((key.to_owned(), json!(settings.get(old).period()?)))));
    let rule = |found: Value| {
        let mut filters = Vec::from_iter(rewrite(canary, &found));
        filters.extend([("request", "Request"), ("response", "Response")].into_iter().filter_map(|(key, kind)| {
            let changes = header_changes(&settings.get("headers").get(key))?;
            Some(json!({"type": format!("{kind}HeaderModifier"), format!("{key}HeaderModifier"): changes}))
        }));
        let mirror = |target: &Field| json!({"type": "RequestMirror", "requestMirror": target.take()});
        filters.extend(settings.get("mirror").items().iter().map(mirror));
        let backends = json!([{"name": canary.service, "port": port}]);
        without_empty(json!({"matches": [found], "filters": filters, "timeouts": timeouts, "backendRefs": backends}))
    };
    matches.into_iter().map(rule).collect()
}

fn route_match(field: &Field) -> Value {
    field.skip(&["name"]);
    let kinds = [("exact", "Exact"), ("prefix", "PathPrefix"), ("regex", "RegularExpression")];
    let path =
        kinds.iter().find_map(|(key, kind)| Some(json!({"type": kind, "value": field.get("uri").get(key).text()?})));
    let [headers, parameters] = ["headers", "queryParams"].map(|key| {
        let named = |(name, test): (&str, Field)| {
            let (is_regex, value) = string_match(&test)?;
            Some(json!({"name": name, "type": if is_regex { "RegularExpression" } else { "Exact" }, "value": value}))
        };
        Vec::from_iter(field.get(key).entries().into_iter().filter_map(named))
    });
    let (path, method) =
        (path.unwrap_or(json!({"type": "PathPrefix", "value": "/"})), field.get("method").get("exact").text());
    without_empty(json!({"path": path, "method": method, "headers": headers, "queryParams": parameters}))
}

/// Whether it is a regular expression, and its text.
pub(super) fn string_match(test: &Field) -> Option<(bool, String)> {
    let text = |key: &str| test.get(key).scalar();
    let exact = text("exact").map(|value| (false, value));
    let prefix = || text("prefix").map(|prefix| format!("{}.*", regex::escape(&prefix)));
    let suffix = || text("suffix").map(|suffix| format!(".*{}", regex::escape(&suffix)));
    let found = exact.or_else(|| Some((true, text("regex").or_else(prefix).or_else(suffix)?)));
    found.or_else(|| test.fail("needs one of: exact, prefix, suffix, regex"))
}

/// Istio replaces the prefix that matched. Flagger's routes for the Gateway API replace the whole path, unless told.
fn rewrite(canary: &Canary, found: &Value) -> Option<Value> {
    let settings = canary.spec.get("service").get("rewrite");
    let by_prefix = settings.get("type").text() == Some("ReplacePrefixMatch") || canary.provider == "istio";
    let path = settings.get("uri").text().and_then(|uri| match by_prefix && found["path"]["type"] == "PathPrefix" {
        true if found["path"]["value"] == uri => None,
        true => Some(json!({"type": "ReplacePrefixMatch", "replacePrefixMatch": uri})),
        false => Some(json!({"type": "ReplaceFullPath", "replaceFullPath": uri})),
    });
    let changes = without_empty(json!({"hostname": settings.get("authority").text(), "path": path}));
    (changes != json!({})).then(|| json!({"type": "URLRewrite", "urlRewrite": changes}))
}

fn header_changes(settings: &Field) -> Option<Value> {
    let pairs = |key: &str| {
        Vec::from_iter(
            settings.get(key).text_map().into_iter().map(|(name, value)| json!({"name": name, "value": value})),
        )
    };
    let changes =
        without_empty(json!({"set": pairs("set"), "add": pairs("add"), "remove": settings.get("remove").texts()}));
    (changes != json!({})).then_some(changes)
}

fn without_empty(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| ![Value::Null, json!([]), json!({})].contains(value));
    }
    object
}
