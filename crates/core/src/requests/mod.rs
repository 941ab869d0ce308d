//! The HTTP requests of gates and notifications.

mod auth;
mod reach;
mod spec;

use std::{sync::Arc, time::Duration};

pub(crate) use self::spec::{DEFAULT_TIMEOUT, Endpoint};
pub use self::{
    auth::{Auth, BasicAuth, ClientCertificate, OAuth2},
    reach::{Destination, Reach},
    spec::{Header, SecretKey, SecretSource, url_fault},
};
use crate::fields::{Quoting, Variables};

/// Where and how to send an HTTP request. Secrets are named, and read only by whoever sends it.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub url: Url,
    pub headers: Vec<Header>,
    pub ca: Option<SecretSource>,
    pub auth: Option<Arc<Auth>>,
    pub timeout: Duration,
    /// A policy gave it, so its Secrets are in Tranche's namespace and not the plan's.
    pub is_for_policy: bool,
}

impl Request {
    pub fn notification(url: SecretSource, timeout: Duration, is_for_policy: bool) -> Self {
        Self { url: Url::Secret(url), headers: Vec::new(), ca: None, auth: None, timeout, is_for_policy }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Url {
    Plain(String),
    Secret(SecretSource),
}

impl Endpoint<'_> {
    pub(crate) fn request(&self, variables: &Variables) -> Request {
        let header = |header: &Header| Header {
            value: header.value.as_ref().map(|value| variables.expand(value, Quoting::Text)),
            ..header.clone()
        };
        let url = match self.url_from {
            Some(secret) => Url::Secret(secret.clone()),
            None => Url::Plain(variables.expand(self.url.unwrap_or_default(), Quoting::Url)),
        };
        let key = |(name, key): &(&str, &SecretSource)| Header {
            name: (*name).to_owned(),
            value: None,
            value_from: Some((*key).clone()),
        };
        let headers = self.headers.iter().map(header).chain(self.keys.iter().map(key)).collect();
        Request {
            url,
            headers,
            ca: self.ca_from.cloned(),
            auth: self.auth.cloned(),
            timeout: self.timeout.get(),
            is_for_policy: false,
        }
    }
}
