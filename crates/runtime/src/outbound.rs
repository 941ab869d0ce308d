//! HTTP requests that plans ask for: to permitted addresses only, with no redirects, and with secrets kept out of errors.

use std::{error::Error, io, net::SocketAddr, sync::Arc};

use http::{HeaderName, HeaderValue};
use k8s_openapi::api::core::v1::Secret;
use kube::{Api, ResourceExt};
use reqwest::{
    Certificate, RequestBuilder,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect::Policy,
};
use tokio::sync::OnceCell;
use tranche_core::{
    checks::{Destination, Reach, Request, Url},
    plan::{SecretSource, url_fault},
    rollout::clipped,
};
use tranche_resources::names::SECRET_LABEL;

use crate::api_message;

const MAX_BODY_BYTES: usize = 1 << 20;
const FORBIDDEN: &str = "its address is not one that this installation may call";

#[derive(Clone, Debug, Default, clap::Args)]
pub struct OutboundArgs {
    /// A network, host or *.domain that gates and notifications may call. With none: any but link-local ones
    #[arg(long, env = "TRANCHE_ALLOW_ADDRESS", value_name = "ADDRESS", value_delimiter = ',')]
    allow_address: Vec<Destination>,
}

#[derive(Debug)]
pub enum OutboundError {
    /// Trying again would not help.
    Refused(String),
    Unanswered(String),
}

pub struct Outbound {
    cluster: kube::Client,
    guard: Guard,
    /// For requests with no CA of their own. It is made on first use, since it holds the system's certificates.
    shared: OnceCell<reqwest::Client>,
}

/// One request, with its secrets read.
pub struct Exchange {
    client: reqwest::Client,
    url: reqwest::Url,
    headers: http::HeaderMap,
    timeout: std::time::Duration,
    secrets: Vec<String>,
}

impl Outbound {
    pub fn new(cluster: kube::Client, args: &OutboundArgs) -> Self {
        Self { cluster, guard: Guard(Arc::new(Reach(args.allow_address.clone()))), shared: OnceCell::new() }
    }

    pub async fn prepare(&self, namespace: &str, request: &Request) -> Result<Exchange, OutboundError> {
        let refused = |cause: &str| OutboundError::Refused(format!("the request cannot be made: {cause}"));
        let mut secrets = Vec::new();
        let text = match &request.url {
            Url::Plain(url) => url.clone(),
            Url::Secret(source) => secrets.push_mut(self.secret(namespace, source).await?).clone(),
        };
        let url = url_fault(&text).map_or(reqwest::Url::parse(&text).ok(), |_| None);
        let url = url.ok_or_else(|| refused("its URL is not an http:// or https:// one"))?;
        let host = url.host_str().unwrap_or_default();
        if !secrets.is_empty() {
            let parts =
                [host, url.username(), url.password().unwrap_or_default(), url.path(), url.query().unwrap_or_default()];
            secrets.extend(parts.into_iter().filter(|part| part.len() > 1).map(String::from));
        }
        // An address in the URL is never resolved, so the guard would not see it.
        if host.trim_matches(['[', ']']).parse().is_ok_and(|address| !self.guard.0.permits("", address)) {
            return Err(refused(FORBIDDEN));
        }
        let mut headers = http::HeaderMap::new();
        for header in &request.headers {
            let text = match &header.value_from {
                Some(source) => {
                    let value = self.secret(namespace, source).await?;
                    // A server may quote a token without its scheme.
                    secrets.extend([value.clone(), value.rsplit(' ').next().unwrap_or_default().to_owned()]);
                    value
                }
                None => header.value.clone().unwrap_or_default(),
            };
            let pair = HeaderName::try_from(&header.name).ok().zip(HeaderValue::try_from(text).ok());
            let (name, mut value) =
                pair.ok_or_else(|| refused(&format!("header {} is not one line of text", header.name)))?;
            value.set_sensitive(true);
            headers.append(name, value);
        }
        let client = match &request.ca {
            None => self.shared.get_or_try_init(async || self.client(None)).await?.clone(),
            Some(source) => {
                let roots = Certificate::from_pem_bundle(self.secret(namespace, source).await?.as_bytes()).ok();
                self.client(Some(roots.filter(|roots| !roots.is_empty()).ok_or_else(|| refused("its CA is not PEM"))?))?
            }
        };
        Ok(Exchange { client, url, headers, timeout: request.timeout, secrets })
    }

    fn client(&self, roots: Option<Vec<Certificate>>) -> Result<reqwest::Client, OutboundError> {
        // A proxy would resolve names out of the guard's sight.
        let builder = || {
            let builder =
                reqwest::Client::builder().redirect(Policy::none()).no_proxy().dns_resolver(self.guard.clone());
            builder.user_agent(concat!("tranche/", env!("CARGO_PKG_VERSION")))
        };
        let built = match roots {
            Some(roots) => builder().tls_certs_only(roots).build(),
            // An image may have no certificates at all, and plain HTTP needs none.
            None => builder().build().or_else(|_| builder().tls_certs_only([]).build()),
        };
        built.map_err(|error| OutboundError::Refused(format!("TLS cannot be set up: {}", root_cause(&error))))
    }

    /// A Secret that is missing and one that is not labelled read the same, so that a plan cannot probe for others.
    async fn secret(&self, namespace: &str, source: &SecretSource) -> Result<String, OutboundError> {
        let (name, key) = (&source.secret_key_ref.name, &source.secret_key_ref.key);
        let secret = Api::<Secret>::namespaced(self.cluster.clone(), namespace).get_opt(name).await;
        let secret = secret.map_err(|error| format!("cannot read Secret {name}: {}", api_message(&error)));
        let value = secret.and_then(|secret| {
            let secret = secret.filter(|secret| secret.labels().contains_key(SECRET_LABEL));
            let secret = secret.ok_or_else(|| format!("there is no Secret {name} with the label {SECRET_LABEL}"))?;
            let bytes = secret.data.unwrap_or_default().remove(key).map(|bytes| bytes.0);
            let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
            text.ok_or_else(|| format!("Secret {name} has no text under the key {key}"))
        });
        // A file that a Secret is made from usually ends in a newline.
        value.map(|text| text.trim().to_owned()).map_err(OutboundError::Unanswered)
    }
}

impl Exchange {
    /// Gives the status. The body is not read, so its size costs nothing.
    pub async fn post_json(&self, body: String, idempotency_key: &str) -> Result<u16, OutboundError> {
        let request = self.post(self.url.clone()).header("content-type", "application/json");
        let response = request.header("idempotency-key", idempotency_key).body(body).send().await;
        Ok(response.map_err(|error| self.explain(&error))?.status().as_u16())
    }

    /// Posts to a path under the URL, and gives the status and the body.
    pub async fn post_form(&self, path: &str, form: &[(&str, &str)]) -> Result<(u16, Vec<u8>), OutboundError> {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{path}", self.url.path().trim_end_matches('/')));
        let mut response = self.post(url).form(form).send().await.map_err(|error| self.explain(&error))?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.explain(&error))? {
            if body.len() + chunk.len() > MAX_BODY_BYTES {
                return Err(OutboundError::Unanswered("the answer is larger than the limit of 1 MiB".to_owned()));
            }
            body.extend_from_slice(&chunk);
        }
        Ok((response.status().as_u16(), body))
    }

    /// Text from the other side, made fit for a status.
    pub fn redact(&self, text: &str) -> String {
        let secrets = self.secrets.iter().filter(|secret| !secret.is_empty());
        clipped(secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]")))
    }

    fn post(&self, url: reqwest::Url) -> RequestBuilder {
        self.client.post(url).headers(self.headers.clone()).timeout(self.timeout)
    }

    fn explain(&self, error: &reqwest::Error) -> OutboundError {
        match root_cause(error) {
            cause if cause == FORBIDDEN => OutboundError::Refused(format!("the request cannot be made: {cause}")),
            _ if error.is_timeout() => OutboundError::Unanswered(format!("no answer in {:?}", self.timeout)),
            cause => OutboundError::Unanswered(
                self.redact(&format!("no answer from {}: {cause}", self.url.host_str().unwrap_or_default())),
            ),
        }
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}

/// Checks the very addresses that are then connected to, so a name cannot change its answer in between.
#[derive(Clone)]
struct Guard(Arc<Reach>);

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let reach = self.0.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let permitted: Vec<SocketAddr> = found.filter(|it| reach.permits(name.as_str(), it.ip())).collect();
            if permitted.is_empty() {
                return Err(io::Error::other(FORBIDDEN).into());
            }
            Ok(Box::new(permitted.into_iter()) as Addrs)
        })
    }
}
