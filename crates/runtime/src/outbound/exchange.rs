//! One request that is ready to be made, and its answer.

use std::{cmp::Reverse, error::Error, time::Duration};

use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use tokio::time::timeout;
use tranche_core::{
    milestones::{clipped, one_line},
    sources::{Body, Method, Question},
};

use super::guard::FORBIDDEN;

const MAX_BODY_BYTES: usize = 1 << 20;
/// How much of a webhook's answer is read, and for how long. Its status has decided by then.
const MAX_ANSWER_BYTES: usize = 16 << 10;
const ANSWER_PATIENCE: Duration = Duration::from_secs(2);
const MAX_ANSWER_CHARACTERS: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum OutboundError {
    /// Trying again would not help.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Unanswered(String),
    /// A Secret that the request needs cannot be had. Someone may yet mend that.
    #[error("{0}")]
    SecretMissing(String),
    /// The other side wants fewer requests, and none for this long.
    #[error("{0}")]
    Throttled(String, Duration),
}

/// One request, with its secrets read.
pub struct Exchange {
    pub(super) client: reqwest::Client,
    pub(super) url: reqwest::Url,
    pub(super) headers: http::HeaderMap,
    pub(super) timeout: Duration,
    pub(super) secrets: Vec<String>,
}

/// An answer that has been read to its end.
pub(super) struct Whole {
    pub(super) status: u16,
    pub(super) headers: http::HeaderMap,
    pub(super) body: Vec<u8>,
}

/// An answer whose body has not been read.
pub struct Answer(Response);

impl Answer {
    pub fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    /// What it says to people, in one short line. It is empty if it says nothing.
    pub async fn text(mut self, exchange: &Exchange) -> String {
        let mut body = Vec::new();
        let read = async {
            while let Ok(Some(chunk)) = self.0.chunk().await
                && body.len() < MAX_ANSWER_BYTES
            {
                body.extend_from_slice(&chunk);
            }
        };
        timeout(ANSWER_PATIENCE, read).await.ok();
        let text = exchange.redact(words_in(&String::from_utf8_lossy(&body)).trim());
        one_line(&text, MAX_ANSWER_CHARACTERS)
    }
}

/// Plain text, or the `message` of a JSON object. Any other document was meant for a program or a browser.
fn words_in(body: &str) -> String {
    match serde_json::from_str::<Value>(body) {
        Ok(Value::String(text)) => text,
        Ok(document) => document["message"].as_str().unwrap_or_default().to_owned(),
        Err(_) if body.trim_start().starts_with(['<', '{', '[']) || body.contains('\u{fffd}') => String::new(),
        Err(_) => body.to_owned(),
    }
}

impl Exchange {
    pub async fn post_json(&self, body: String, idempotency_key: &str) -> Result<Answer, OutboundError> {
        let request = self.post(self.url.clone()).header("content-type", "application/json");
        let response = request.header("idempotency-key", idempotency_key).body(body).send().await;
        response.map(Answer).map_err(|error| self.explain(&error, error.is_timeout()))
    }

    pub(super) async fn ask(&self, Question { method, path, body }: Question<'_>) -> Result<Whole, OutboundError> {
        let mut url = self.url.clone();
        if let Some(path) = path {
            url.set_path(&format!("{}{path}", self.url.path().trim_end_matches('/')));
        }
        let request = match method {
            Method::Get => self.request(http::Method::GET, url),
            Method::Post => self.post(url),
            Method::Put => self.request(http::Method::PUT, url),
        };
        let request = match body {
            None => request,
            Some(Body::Form(fields)) => request.form(&fields),
            Some(Body::Json(text)) => request.header("content-type", "application/json").body(text.to_owned()),
        };
        let mut response = request.send().await.map_err(|error| self.explain(&error, error.is_timeout()))?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.explain(&error, error.is_timeout()))? {
            if body.len() + chunk.len() > MAX_BODY_BYTES {
                return Err(OutboundError::Unanswered("the answer is larger than the limit of 1 MiB".to_owned()));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Whole { status: response.status().as_u16(), headers: std::mem::take(response.headers_mut()), body })
    }

    /// Text from the other side, made fit for a status.
    pub(crate) fn redact(&self, text: &str) -> String {
        let mut secrets = Vec::from_iter(self.secrets.iter().filter(|secret| !secret.is_empty()));
        // One may be a part of another, whose rest would then show.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        clipped(secrets.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]")))
    }

    pub(super) fn post(&self, url: reqwest::Url) -> RequestBuilder {
        self.request(http::Method::POST, url)
    }

    fn request(&self, method: http::Method, url: reqwest::Url) -> RequestBuilder {
        self.client.request(method, url).headers(self.headers.clone()).timeout(self.timeout)
    }

    pub(super) fn explain(&self, error: &(dyn Error + 'static), is_timeout: bool) -> OutboundError {
        match root_cause(error) {
            cause if cause == FORBIDDEN => OutboundError::Refused(format!("the request cannot be made: {cause}")),
            _ if is_timeout => OutboundError::Unanswered(format!("no answer in {:?}", self.timeout)),
            cause => OutboundError::Unanswered(
                self.redact(&format!("no answer from {}: {cause}", self.url.host_str().unwrap_or_default())),
            ),
        }
    }
}

pub(super) fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}

#[test]
fn only_words_are_taken_from_an_answer() {
    for (body, words) in [
        ("CHG-7 is not approved", "CHG-7 is not approved"),
        (r#"{"message": "not yet", "token": "t"}"#, "not yet"),
        (r#"{"token": "t"}"#, ""),
        (r#"{"token": "cut sho"#, ""),
        ("<html>Bad gateway</html>", ""),
    ] {
        assert_eq!(words_in(body), words);
    }
}
