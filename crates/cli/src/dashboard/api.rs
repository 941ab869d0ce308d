//! What the page calls. The JSON is that of `-o json`.

use std::{convert::Infallible, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::{Path, Query, State},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures::{StreamExt, future::ready};
use serde::Deserialize;
use serde_json::{Value, json};
use tonic::{Code, Status};
use tranche_proto::v1;

use crate::{client::Client, output::data};

/// More than a plan's history can hold.
const WHOLE_HISTORY: i32 = 500;

type Services = State<Arc<Client>>;

struct Refusal(Status);

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let code = match self.0.code() {
            Code::PermissionDenied | Code::Unauthenticated => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::InvalidArgument | Code::FailedPrecondition => StatusCode::CONFLICT,
            _ => StatusCode::BAD_GATEWAY,
        };
        (code, self.0.message().to_owned()).into_response()
    }
}

pub(super) fn routes(client: Client) -> Router {
    Router::new()
        .route("/fleet", get(fleet))
        .route("/plans/{namespace}/{plan}", get(plan))
        .route("/plans/{namespace}/{plan}/history", get(history))
        .route("/changes/{namespace}/{rollout}", get(changes))
        .route("/rollouts/{namespace}/{rollout}/{command}", post(steer))
        .with_state(Arc::new(client))
}

async fn fleet(State(client): Services) -> Result<Response, Refusal> {
    watch(&client, v1::WatchStatusesRequest { namespace: client.namespace.clone(), brief: true, ..Default::default() })
        .await
}

async fn plan(State(client): Services, Path((namespace, plan)): Path<(String, String)>) -> Result<Response, Refusal> {
    watch(&client, v1::WatchStatusesRequest { namespace, plan, ..Default::default() }).await
}

/// One line of JSON for each message. The page connects again when it ends.
async fn watch(client: &Client, request: v1::WatchStatusesRequest) -> Result<Response, Refusal> {
    let messages = client.status.stub().watch_statuses(request).await?.into_inner();
    let lines = messages.scan((), |(), message| ready(message.ok())).map(|message| {
        let removed: Value =
            message.removed.iter().map(|plan| json!({"namespace": plan.namespace, "name": plan.name})).collect();
        let statuses: Value = message.statuses.iter().map(data::status).collect();
        Ok::<_, Infallible>(format!(
            "{}\n",
            json!({"statuses": statuses, "removed": removed, "synced": message.synced})
        ))
    });
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response())
}

async fn history(
    State(client): Services,
    Path((namespace, plan)): Path<(String, String)>,
) -> Result<Json<Value>, Refusal> {
    let request = v1::ListRolloutsRequest { namespace, plan, page_size: WHOLE_HISTORY, page_token: String::new() };
    Ok(Json(
        client.scheduler.stub().list_rollouts(request).await?.into_inner().rollouts.iter().map(data::rollout).collect(),
    ))
}

async fn changes(
    State(client): Services,
    Path((namespace, rollout)): Path<(String, String)>,
    Query(Shown { uid: rollout_uid, .. }): Query<Shown>,
) -> Result<Json<Value>, Refusal> {
    let request = v1::GetRolloutRequest { namespace, rollout, rollout_uid };
    let changes = client.scheduler.stub().get_rollout(request).await?.into_inner().changes;
    Ok(Json(changes.iter().map(|it| json!({"path": it.path, "before": it.before, "after": it.after})).collect()))
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Command {
    Approve,
    Pause,
    Resume,
    Abort,
}

/// What the page had on the screen.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Shown {
    uid: String,
    gate: String,
}

async fn steer(
    State(client): Services,
    Path((namespace, rollout, command)): Path<(String, String, Command)>,
    Query(Shown { uid: rollout_uid, gate }): Query<Shown>,
) -> Result<StatusCode, Refusal> {
    let mut scheduler = client.scheduler.stub();
    match command {
        Command::Approve => {
            drop(scheduler.approve_gate(v1::ApproveGateRequest { namespace, rollout, rollout_uid, gate }).await?)
        }
        Command::Pause => {
            drop(scheduler.pause_rollout(v1::PauseRolloutRequest { namespace, rollout, rollout_uid }).await?)
        }
        Command::Resume => {
            drop(scheduler.resume_rollout(v1::ResumeRolloutRequest { namespace, rollout, rollout_uid }).await?)
        }
        Command::Abort => {
            drop(scheduler.abort_rollout(v1::AbortRolloutRequest { namespace, rollout, rollout_uid }).await?)
        }
    }
    Ok(StatusCode::NO_CONTENT)
}
