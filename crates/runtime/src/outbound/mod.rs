//! HTTP requests that plans ask for: to permitted addresses only, with no redirects, and with secrets kept out of errors.

mod guard;
mod own_services;
mod secrets;

use std::error::Error;

use http::{HeaderName, HeaderValue};
use reqwest::{Certificate, RequestBuilder, redirect::Policy};
use tokio::sync::OnceCell;
use tranche_core::{
    milestones::clipped,
    requests::{Destination, Reach, Request, SecretSource, Url, url_fault},
};

use self::{
    guard::{FORBIDDEN, Guard},
    own_services::OwnServices,
    secrets::Secrets,
};
use crate::{environment::Environment, tasks::Tasks};

const MAX_BODY_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct OutboundArgs {
    /// A network, host or *.domain that gates and notifications may call. With none: any but link-local ones,
    /// and in an installation, loopback and Tranche's own services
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
    secrets: Secrets,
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
    pub fn start(environment: &Environment, args: &OutboundArgs, tasks: &mut Tasks) -> Self {
        let client = &environment.client;
        let own = environment.installation.as_ref().map(|it| OwnServices::follow(client, &it.namespace, tasks));
        let guard = Guard::new(Reach(args.allow_address.clone()), own);
        Self { secrets: Secrets::new(client.clone()), guard, shared: OnceCell::new() }
    }

    pub async fn prepare(&self, namespace: &str, request: &Request) -> Result<Exchange, OutboundError> {
        let refused = |cause: &str| OutboundError::Refused(format!("the request cannot be made: {cause}"));
        self.guard.until_ready().await.map_err(OutboundError::Unanswered)?;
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
        if host.trim_matches(['[', ']']).parse().is_ok_and(|address| !self.guard.permits("", address)) {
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

    async fn secret(&self, namespace: &str, source: &SecretSource) -> Result<String, OutboundError> {
        self.secrets.text(namespace, source).await.map_err(OutboundError::Unanswered)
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
