//! Token and access reviews, cached briefly.

use std::{
    collections::{BTreeMap, HashSet},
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
use tonic::Status;
use tranche_resources::names::AUDIENCE;

use super::Right;
use crate::{api_message, cache::Cache};

/// How long a revoked token or right may go on working.
const LIFETIME: Duration = Duration::from_secs(10);
const MAX_ENTRIES: usize = 10_000;
/// Half of the budget for token reviews.
const UNKNOWN_AT_ONCE: usize = 8;
/// With the above, it keeps bad tokens to 160 a second, so that they do not wear out the API server either.
const REST_AFTER_REFUSAL: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct User {
    pub(super) username: String,
    pub(super) uid: String,
    pub(super) groups: Vec<String>,
    pub(super) extra: BTreeMap<String, Vec<String>>,
}

type TokenDigest = [u8; 32];

pub(crate) struct Reviewer {
    client: Client,
    /// The installation's.
    pub(super) namespace: String,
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

    pub(super) async fn user_of(&self, token: &str) -> Result<Option<Arc<User>>, Status> {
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

    async fn review_token(&self, token: &str) -> Result<Option<Arc<User>>, Status> {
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

    pub(super) async fn allows(&self, user: &Arc<User>, right: &Right) -> Result<bool, Status> {
        let review = async {
            let User { username, uid, groups, extra } = user.as_ref();
            let spec =
                json!({"user": username, "uid": uid, "groups": groups, "extra": extra, "resourceAttributes": right});
            Ok(self.ask::<SubjectAccessReview>(spec).await?["allowed"] == true)
        };
        self.rights.get_or((user.clone(), right.clone()), review).await
    }

    async fn ask<R>(&self, spec: Value) -> Result<Value, Status>
    where
        R: Resource<DynamicType = ()> + Clone + Serialize + DeserializeOwned + std::fmt::Debug,
    {
        let review: R =
            serde_json::from_value(json!({"spec": spec})).map_err(|error| Status::internal(error.to_string()))?;
        let answer = Api::all(self.client.clone()).create(&PostParams::default(), &review).await;
        let answer =
            answer.map_err(|error| Status::unavailable(format!("cannot check access: {}", api_message(&error))))?;
        Ok(json!(answer)["status"].take())
    }
}
