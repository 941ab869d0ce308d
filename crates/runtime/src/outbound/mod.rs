//! HTTP requests that plans ask for: to permitted addresses only, with no redirects, and with secrets kept out of errors.

mod auth;
mod exchange;
mod guard;
mod own_services;
mod rollouts;
mod secrets;
mod sources;

use std::sync::OnceLock;

use http::{HeaderName, HeaderValue};
use reqwest::{Certificate, Identity, Proxy, redirect::Policy};
use tokio::{net::TcpStream, time::timeout};
use tranche_core::requests::{Destination, Reach, Request, SecretSource, Url, url_fault};
use tranche_resources::names::DEFAULT_LEASE_NAMESPACE;

pub use self::exchange::{Answer, Exchange, OutboundError};
use self::{
    auth::{Grant, Token},
    exchange::root_cause,
    guard::{FORBIDDEN, Guard},
    own_services::OwnServices,
    secrets::Secrets,
};
use crate::{collections::cache::Cache, environment::Environment, proxy, tasks::Tasks};

const SHORTEST_TOKEN: usize = 6;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct OutboundArgs {
    /// A network, host or *.domain that gates and notifications may call. With none: any but link-local ones,
    /// and in an installation, loopback and Tranche's own services
    #[arg(long, env = "TRANCHE_ALLOW_ADDRESS", value_name = "ADDRESS", value_delimiter = ',')]
    allow_address: Vec<Destination>,
    /// The proxy for gates and notifications. They ignore $HTTPS_PROXY, which may not be meant for their secrets
    #[arg(long, env = "TRANCHE_PROXY", hide_env_values = true, value_name = "URL")]
    proxy: Option<reqwest::Url>,
    /// With --proxy, a network, host or .domain that is called directly
    #[arg(long, requires = "proxy", value_name = "ADDRESS", value_delimiter = ',')]
    no_proxy: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    Http,
    Grpc,
}

pub struct Outbound {
    secrets: Secrets,
    tokens: Cache<Grant, Token>,
    /// Where policies' Secrets are.
    own_namespace: String,
    guard: Guard,
    args: OutboundArgs,
    /// These two are for requests with no CA or certificate of their own. Each is made on first use, since it holds the system's certificates.
    direct: OnceLock<reqwest::Client>,
    proxied: OnceLock<reqwest::Client>,
}

impl Outbound {
    pub fn start(environment: &Environment, args: &OutboundArgs, tasks: &mut Tasks) -> Self {
        let client = &environment.client;
        let own = environment.installation.as_ref().map(|it| OwnServices::follow(client, &it.namespace, tasks));
        let guard = Guard::new(Reach(args.allow_address.clone()), own);
        Self {
            secrets: Secrets::new(client.clone()),
            tokens: auth::tokens(),
            own_namespace: environment
                .installation
                .as_ref()
                .map_or(DEFAULT_LEASE_NAMESPACE, |it| &it.namespace)
                .to_owned(),
            guard,
            args: args.clone(),
            direct: OnceLock::new(),
            proxied: OnceLock::new(),
        }
    }

    /// `namespace` is the plan's.
    pub async fn prepare(&self, namespace: &str, request: &Request) -> Result<Exchange, OutboundError> {
        self.prepare_for(Protocol::Http, namespace, request).await
    }

    fn home_of<'a>(&'a self, namespace: &'a str, request: &Request) -> &'a str {
        if request.is_for_policy { &self.own_namespace } else { namespace }
    }

    async fn prepare_for(
        &self,
        protocol: Protocol,
        namespace: &str,
        request: &Request,
    ) -> Result<Exchange, OutboundError> {
        let namespace = self.home_of(namespace, request);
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
            // A server may quote a token without the rest of the path or the query.
            let pieces =
                [url.path(), url.query().unwrap_or_default()].into_iter().flat_map(|it| it.split(['/', '&', '=']));
            secrets.extend(pieces.filter(|piece| piece.len() >= SHORTEST_TOKEN).map(String::from));
        }
        // An address in the URL is never resolved, so the guard would not see it.
        if host.trim_matches(['[', ']']).parse().is_ok_and(|address| !self.guard.permits("", address)) {
            return Err(refused(FORBIDDEN));
        }
        let proxy = self.proxy_for(&url);
        if proxy.is_some() && !self.guard.permits_through_proxy(host).await {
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
        let identity = self.identity(namespace, request).await?;
        let client = match &request.ca {
            None if protocol == Protocol::Http && identity.is_none() => self.shared_client(proxy)?,
            None => self.client(protocol, None, identity, proxy)?,
            Some(source) => {
                let roots = Certificate::from_pem_bundle(self.secret(namespace, source).await?.as_bytes()).ok();
                let roots = roots.filter(|roots| !roots.is_empty()).ok_or_else(|| refused("its CA is not PEM"))?;
                self.client(protocol, Some(roots), identity, proxy)?
            }
        };
        Ok(Exchange { client, url, headers, timeout: request.timeout, secrets })
    }

    /// Connects, and sends nothing. Behind a proxy there is nothing to connect to without asking for something.
    pub async fn probe(&self, namespace: &str, request: &Request) -> Result<(), OutboundError> {
        let exchange = self.prepare(namespace, request).await?;
        let (url, host) = (&exchange.url, exchange.url.host_str().unwrap_or_default().trim_matches(['[', ']']));
        let connect = async {
            let addresses = self.guard.addresses(host, url.port_or_known_default().unwrap_or_default()).await?;
            TcpStream::connect(addresses.as_slice()).await
        };
        match self.proxy_for(url) {
            Some(_) => Ok(()),
            None => match timeout(request.timeout, connect).await {
                Ok(connected) => connected.map(drop).map_err(|error| exchange.explain(&error, false)),
                Err(error) => Err(exchange.explain(&error, true)),
            },
        }
    }

    fn proxy_for(&self, url: &reqwest::Url) -> Option<&reqwest::Url> {
        let target = format!("{}://{}:{}", url.scheme(), url.host_str()?, url.port_or_known_default()?).parse().ok()?;
        let is_exempt = proxy::is_exempt(&target, self.args.no_proxy.iter().map(String::as_str));
        self.args.proxy.as_ref().filter(|_| !is_exempt)
    }

    fn shared_client(&self, proxy: Option<&reqwest::Url>) -> Result<reqwest::Client, OutboundError> {
        let shared = if proxy.is_some() { &self.proxied } else { &self.direct };
        if let Some(client) = shared.get() {
            return Ok(client.clone());
        }
        let client = self.client(Protocol::Http, None, None, proxy)?;
        Ok(shared.get_or_init(|| client).clone())
    }

    fn client(
        &self,
        protocol: Protocol,
        roots: Option<Vec<Certificate>>,
        identity: Option<Identity>,
        proxy: Option<&reqwest::Url>,
    ) -> Result<reqwest::Client, OutboundError> {
        let proxy = proxy.cloned().map(Proxy::all).transpose();
        let proxy = proxy.map_err(|_| OutboundError::Refused("the proxy's URL cannot be used".to_owned()))?;
        let builder = || {
            let builder = reqwest::Client::builder().redirect(Policy::none());
            let builder = builder.user_agent(concat!("tranche/", env!("CARGO_PKG_VERSION")));
            let builder =
                if protocol == Protocol::Grpc { builder.http2_prior_knowledge() } else { builder.http1_only() };
            let builder = identity.clone().into_iter().fold(builder, reqwest::ClientBuilder::identity);
            match &proxy {
                // The only name that this client resolves is the proxy's, which is no plan's choice.
                Some(proxy) => builder.proxy(proxy.clone()),
                None => builder.no_proxy().dns_resolver(self.guard.clone()),
            }
        };
        let built = match roots {
            Some(roots) => builder().tls_certs_only(roots).build(),
            // An image may have no certificates at all, and plain HTTP needs none.
            None => builder().build().or_else(|_| builder().tls_certs_only([]).build()),
        };
        built.map_err(|error| OutboundError::Refused(format!("TLS cannot be set up: {}", root_cause(&error))))
    }

    async fn secret(&self, namespace: &str, source: &SecretSource) -> Result<String, OutboundError> {
        self.secrets.text(namespace, source).await.map_err(OutboundError::SecretMissing)
    }
}
