//! Token and access reviews, cached briefly.

use std::{
    collections::{BTreeMap, HashMap},
    hash::Hash,
    sync::Arc,
    time::Duration,
};

use k8s_openapi::api::{authentication::v1::TokenReview, authorization::v1::SubjectAccessReview};
use kube::{Api, Client, Resource, api::PostParams};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::time::Instant;
use tonic::Status;
use tranche_resources::names::AUDIENCE;

use super::Right;
use crate::api_message;

/// How long a revoked token or right may go on working.
const LIFETIME: Duration = Duration::from_secs(10);
const MAX_ENTRIES: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct User {
    pub(super) username: String,
    pub(super) uid: String,
    pub(super) groups: Vec<String>,
    pub(super) extra: BTreeMap<String, Vec<String>>,
}

struct Cache<K, V>(Mutex<HashMap<K, (Instant, V)>>);

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    async fn get_or(&self, key: K, fetch: impl Future<Output = Result<V, Status>>) -> Result<V, Status> {
        let known = self.0.lock().get(&key).filter(|(since, _)| since.elapsed() < LIFETIME).cloned();
        if let Some((_, value)) = known {
            return Ok(value);
        }
        let (since, value) = (Instant::now(), fetch.await?);
        let mut entries = self.0.lock();
        if entries.len() >= MAX_ENTRIES {
            entries.clear();
        }
        entries.insert(key, (since, value.clone()));
        Ok(value)
    }
}

pub(crate) struct Reviewer {
    client: Client,
    /// The installation's.
    pub(super) namespace: String,
    /// By the token's digest.
    users: Cache<[u8; 32], Option<Arc<User>>>,
    rights: Cache<(Arc<User>, Right), bool>,
}

impl Reviewer {
    pub(crate) fn new(client: Client, namespace: &str) -> Self {
        Self {
            client,
            namespace: namespace.to_owned(),
            users: Cache(Mutex::default()),
            rights: Cache(Mutex::default()),
        }
    }

    pub(super) async fn user_of(&self, token: &str) -> Result<Option<Arc<User>>, Status> {
        let review = async {
            // A person's token is meant for the API server. Those of our own pods are for us alone.
            for audiences in [json!(null), json!([AUDIENCE])] {
                let status = self.ask::<TokenReview>(json!({"token": token, "audiences": audiences})).await?;
                if status["authenticated"] == true && (audiences.is_null() || status["audiences"] == audiences) {
                    return Ok(User::deserialize(&status["user"]).ok().map(Arc::new));
                }
            }
            Ok(None)
        };
        self.users.get_or(Sha256::digest(token).into(), review).await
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
