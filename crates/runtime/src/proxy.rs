//! Which proxy a request goes through, by the rules of kubectl and other Go programs.

use std::{env, net::IpAddr};

use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;

/// The proxy that the environment names for a URL.
pub(crate) fn from_environment(target: &Uri) -> Option<String> {
    choose(target, |name| env::var(name).ok())
}

fn choose(target: &Uri, read: impl Fn(&str) -> Option<String>) -> Option<String> {
    let given = |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&read).find(|it| !it.is_empty());
    let proxy = given(if target.scheme_str() == Some("https") { "HTTPS_PROXY" } else { "HTTP_PROXY" })?;
    let host = target.host()?.trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    let is_direct = is_local || is_exempt(target, given("NO_PROXY").unwrap_or_default().split(','));
    (!is_direct).then(|| if proxy.contains("://") { proxy } else { format!("http://{proxy}") })
}

/// Whether a list in the form of `NO_PROXY` has the URL.
pub(crate) fn is_exempt<'a>(target: &Uri, entries: impl Iterator<Item = &'a str>) -> bool {
    let port = target.port_u16().unwrap_or(if target.scheme_str() == Some("https") { 443 } else { 80 });
    // The matcher knows neither ports nor `*.domain`.
    let for_matcher = |entry: &'a str| match entry.parse::<http::uri::Authority>().ok().and_then(|it| it.port_u16()) {
        Some(only) => entry.rsplit_once(':').filter(|_| only == port).map(|(host, _)| host.trim_matches(['[', ']'])),
        None => Some(entry),
    };
    let hosts: Vec<&str> = entries.map(str::trim).filter(|entry| !entry.is_empty()).filter_map(for_matcher).collect();
    let matcher = Matcher::builder().all("http://proxy").no(hosts.join(",").replace("*.", ".")).build();
    hosts.contains(&"*") || matcher.intercept(target).is_none()
}

#[test]
fn the_environment_is_read_as_kubectl_reads_it() {
    let proxy = Some("http://proxy:3128");
    for (target, no_proxy, expected) in [
        ("https://api.example.com:6443", "", proxy),
        ("http://api.example.com", "", None),
        ("https://localhost:6443", "", None),
        ("https://127.0.0.2:6443", "", None),
        ("https://[::1]:6443", "", None),
        ("https://api.example.com", "example.com", None),
        ("https://api.example.com", ", other.org, .example.com,", None),
        ("https://api.example.com", "*.example.com", None),
        ("https://api.badexample.com", "example.com", proxy),
        ("https://api.example.com", "example.com:443", None),
        ("https://api.example.com:6443", "example.com:443", proxy),
        ("https://10.1.2.3:6443", "10.0.0.0/8", None),
        ("https://10.1.2.3:6443", "*", None),
        ("https://11.1.2.3:6443", "10.0.0.0/8", proxy),
    ] {
        let read = |name: &str| match name {
            "HTTPS_PROXY" => Some("proxy:3128".to_owned()),
            "https_proxy" => Some("http://overruled".to_owned()),
            "no_proxy" => Some(no_proxy.to_owned()),
            _ => None,
        };
        assert_eq!(choose(&target.parse().unwrap(), read).as_deref(), expected, "{target} with {no_proxy:?}");
    }
}
