//! Tells a source of metrics who asks.

use std::time::Duration;

use http::header::AUTHORIZATION;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Identity, RequestBuilder};
use serde_json::Value;
use tokio::time::Instant;
use tranche_core::{
    requests::{Auth, OAuth2, Request, Url},
    sources::{Body, Method, Question},
};

use super::{Exchange, Outbound, OutboundError};
use crate::collections::cache::Cache;

const LONGEST_KEPT: Duration = Duration::from_secs(600);
const MAX_KEPT: usize = 256;
/// RFC 6749 has a client's id and secret encoded as in a form, before they go into the header.
const FORM_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// All that a token was given for. Only someone who has the client's secret can be handed it again.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Grant {
    namespace: String,
    url: String,
    client_id: String,
    client_secret: String,
    scope: String,
}

#[derive(Clone)]
pub(super) struct Token {
    text: String,
    renew_at: Instant,
}

pub(super) fn tokens() -> Cache<Grant, Token> {
    Cache::new(LONGEST_KEPT, MAX_KEPT)
}

impl Outbound {
    /// Gives the grant, if it has used a token of OAuth2.
    pub(super) async fn authorize(
        &self,
        exchange: &mut Exchange,
        namespace: &str,
        request: &Request,
    ) -> Result<Option<Grant>, OutboundError> {
        let home = self.home_of(namespace, request);
        match request.auth.as_deref() {
            Some(Auth { basic: Some(basic), .. }) => {
                let name = match &basic.username_from {
                    Some(source) => exchange.secrets.push_mut(self.secret(home, source).await?).clone(),
                    None => basic.username.clone().unwrap_or_default(),
                };
                let password = self.secret(home, &basic.password_from).await?;
                exchange.log_in(&password, |request| request.basic_auth(name, Some(&password)))?;
            }
            Some(Auth { bearer_from: Some(source), .. }) => exchange.bear(&self.secret(home, source).await?)?,
            Some(Auth { oauth2: Some(oauth2), .. }) => {
                let grant = self.grant(home, oauth2).await?;
                let get =
                    async || self.tokens.get_or(grant.clone(), self.fetch_token(&grant, namespace, request)).await;
                let mut token = get().await?;
                if token.renew_at <= Instant::now() {
                    self.tokens.forget(&grant);
                    token = get().await?;
                }
                exchange.bear(&token.text)?;
                return Ok(Some(grant));
            }
            _ => {}
        }
        Ok(None)
    }

    /// `home` is where the request's Secrets are.
    pub(super) async fn identity(&self, home: &str, request: &Request) -> Result<Option<Identity>, OutboundError> {
        let Some(source) = request.auth.as_ref().and_then(|auth| auth.client_certificate.as_ref()) else {
            return Ok(None);
        };
        let [certificate, key] = source.parts();
        let pem = [self.secret(home, &certificate).await?, self.secret(home, &key).await?].join("\n");
        let cause = || format!("Secret {} does not hold a certificate and its key as PEM", source.secret_name);
        Identity::from_pem(pem.as_bytes()).map(Some).map_err(|_| OutboundError::SecretMissing(cause()))
    }

    async fn grant(&self, home: &str, oauth2: &OAuth2) -> Result<Grant, OutboundError> {
        Ok(Grant {
            namespace: home.to_owned(),
            url: oauth2.token_url.clone(),
            client_id: oauth2.client_id.clone(),
            client_secret: self.secret(home, &oauth2.client_secret_from).await?,
            scope: oauth2.scopes.join(" "),
        })
    }

    /// The token's server gets the source's CA and client certificate, and none of its headers.
    async fn fetch_token(&self, grant: &Grant, namespace: &str, request: &Request) -> Result<Token, OutboundError> {
        let request = Request { url: Url::Plain(grant.url.clone()), headers: Vec::new(), ..request.clone() };
        let (mut exchange, asked_at) = (self.prepare(namespace, &request).await?, Instant::now());
        let [id, secret] = [&grant.client_id, &grant.client_secret].map(|it| utf8_percent_encode(it, FORM_ESCAPES));
        exchange.log_in(&grant.client_secret, |request| request.basic_auth(id, Some(secret)))?;
        let scope = Some(("scope", grant.scope.clone())).filter(|(_, scope)| !scope.is_empty());
        let fields = [("grant_type", "client_credentials".to_owned())].into_iter().chain(scope).collect();
        let answer =
            exchange.ask(Question { method: Method::Post, path: None, body: Some(Body::Form(fields)) }).await?;
        let fields: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
        let Some(text) = fields["access_token"].as_str().filter(|_| answer.status == 200) else {
            let error = fields["error"].as_str().map(|error| format!(": {error}")).unwrap_or_default();
            let cause = format!("the OAuth2 server gave no token, with status {}{error}", answer.status);
            return Err(answer.failure(exchange.redact(&cause)));
        };
        // Some servers quote the number.
        let seconds = fields["expires_in"].as_u64().or_else(|| fields["expires_in"].as_str()?.parse().ok());
        let lifetime = seconds.map_or(LONGEST_KEPT, |seconds| (Duration::from_secs(seconds) / 2).min(LONGEST_KEPT));
        Ok(Token { text: text.to_owned(), renew_at: asked_at + lifetime })
    }
}

impl Exchange {
    pub(super) fn bear(&mut self, token: &str) -> Result<(), OutboundError> {
        self.log_in(token, |request| request.bearer_auth(token))
    }

    /// Takes the header that `add` makes. A server may quote the secret either as it is or as it was sent.
    fn log_in(
        &mut self,
        secret: &str,
        add: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<(), OutboundError> {
        let request = add(self.client.get("http://localhost")).build().ok();
        let value = request.and_then(|request| request.headers().get(AUTHORIZATION).cloned());
        let value =
            value.ok_or_else(|| OutboundError::SecretMissing("the token is not one line of text".to_owned()))?;
        let sent = value.to_str().unwrap_or_default().rsplit(' ').next().unwrap_or_default();
        self.secrets.extend([sent, secret].map(String::from));
        self.headers.insert(AUTHORIZATION, value);
        Ok(())
    }
}
