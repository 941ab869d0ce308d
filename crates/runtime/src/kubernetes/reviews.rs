//! Token and access reviews, cached briefly.

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
    sync::Arc,
    time::Duration,
};

use k8s_openapi::api::{authentication::v1::TokenReview, authorization::v1::SubjectAccessReview};
use kube::{Api, Client, Resource, api::PostParams};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::{sync::Semaphore, time::sleep};
use tranche_resources::names::AUDIENCE;

use super::errors::api_message;
use crate::collections::cache::Cache;

/// How long a revoked token or right may go on working.
const LIFETIME: Duration = Duration::from_secs(10);
const MAX_ENTRIES: usize = 10_000;
/// Half of the budget for token reviews.
const UNKNOWN_AT_ONCE: usize = 8;
/// With the above, it keeps bad tokens to 160 a second, so that they do not wear out the API server either.
const REST_AFTER_REFUSAL: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct User {
    pub(crate) username: String,
    pub(crate) uid: String,
    pub(crate) groups: Vec<String>,
    pub(crate) extra: BTreeMap<String, Vec<String>>,
}

/// An RBAC verb on a resource. An empty namespace or name means all.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Right {
    pub verb: &'static str,
    pub group: &'static str,
    pub resource: &'static str,
    pub namespace: String,
    pub name: String,
}

impl Right {
    pub fn on_plan(verb: &'static str, namespace: &str, name: &str) -> Self {
        Self {
            verb,
            group: "tranche.dev",
            resource: "rolloutplans",
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }
    }
}

impl fmt::Display for Right {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.name.is_empty() { String::new() } else { format!("/{}", self.name) };
        let place = if self.namespace.is_empty() {
            "every namespace".to_owned()
        } else {
            format!("namespace {}", self.namespace)
        };
        write!(f, "{} {}{name} in {place}", self.verb, self.resource)
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReviewError {
    #[error(transparent)]
    Malformed(#[from] serde_json::Error),
    #[error("cannot check access: {}", api_message(.0))]
    Unanswered(#[from] kube::Error),
}

type TokenDigest = [u8; 32];

pub(crate) struct Reviewer {
    client: Client,
    /// The installation's.
    pub(crate) namespace: String,
    users: Cache<TokenDigest, Option<Arc<User>>>,
    rights: Cache<(Arc<User>, Right), bool>,
    /// The tokens whose last review passed. They do not wait behind unknown ones, which anyone can send.
    known: Mutex<HashSet<TokenDigest>>,
    unknown_turns: Semaphore,
}

impl Reviewer {
    pub(crate) fn new(client: Client, namespace: &str) -> Self {
        Self {
            client,
            namespace: namespace.to_owned(),
            users: Cache::new(LIFETIME, MAX_ENTRIES),
            rights: Cache::new(LIFETIME, MAX_ENTRIES),
            known: Mutex::default(),
            unknown_turns: Semaphore::new(UNKNOWN_AT_ONCE),
        }
    }

    pub(crate) async fn user_of(&self, token: &str) -> Result<Option<Arc<User>>, ReviewError> {
        let digest: TokenDigest = Sha256::digest(token).into();
        let review = async {
            let is_known = self.known.lock().contains(&digest);
            let _turn = if is_known { None } else { self.unknown_turns.acquire().await.ok() };
            let user = self.review_token(token).await?;
            self.remember(digest, user.is_some());
            if user.is_none() {
                sleep(REST_AFTER_REFUSAL).await;
            }
            Ok(user)
        };
        self.users.get_or(digest, review).await
    }

    async fn review_token(&self, token: &str) -> Result<Option<Arc<User>>, ReviewError> {
        // A person's token is meant for the API server. Those of our own pods are for us alone.
        for audiences in [json!(null), json!([AUDIENCE])] {
            let status = self.ask::<TokenReview>(json!({"token": token, "audiences": audiences})).await?;
            if status["authenticated"] == true && (audiences.is_null() || status["audiences"] == audiences) {
                return Ok(User::deserialize(&status["user"]).ok().map(Arc::new));
            }
        }
        Ok(None)
    }

    fn remember(&self, digest: TokenDigest, has_passed: bool) {
        let mut known = self.known.lock();
        known.remove(&digest);
        if has_passed {
            if known.len() >= MAX_ENTRIES {
                known.clear();
            }
            known.insert(digest);
        }
    }

    pub(crate) async fn allows(&self, user: &Arc<User>, right: &Right) -> Result<bool, ReviewError> {
        let review = async {
            let User { username, uid, groups, extra } = user.as_ref();
            let spec =
                json!({"user": username, "uid": uid, "groups": groups, "extra": extra, "resourceAttributes": right});
            Ok(self.ask::<SubjectAccessReview>(spec).await?["allowed"] == true)
        };
        self.rights.get_or((user.clone(), right.clone()), review).await
    }

    async fn ask<R>(&self, spec: Value) -> Result<Value, ReviewError>
    where
        R: Resource<DynamicType = ()> + Clone + Serialize + DeserializeOwned + fmt::Debug,
    {
        let review: R = serde_json::from_value(json!({"spec": spec}))?;
        let answer = Api::all(self.client.clone()).create(&PostParams::default(), &review).await?;
        Ok(json!(answer)["status"].take())
    }
}
