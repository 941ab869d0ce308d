//! What the page calls. The JSON is that of `-o json`.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{Path, Query, State},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::Value;
use tonic::{Code, Status};
use tranche_proto::v1;

use crate::{client::Client, output::data};

/// Shorter than the page's own, so that it is told why.
const PATIENCE: Duration = Duration::from_secs(10);

type Services = State<Arc<Client>>;

struct Refusal(StatusCode, String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

/// Makes a call to the scheduler, and puts its failure in the words that the command line would use.
async fn call<T>(client: &Client, call: impl Future<Output = Result<T, Status>>) -> Result<T, Refusal> {
    let late = || Status::deadline_exceeded("Tranche did not answer in time, and may still act on it");
    tokio::time::timeout(PATIENCE, call).await.unwrap_or_else(|_| Err(late())).map_err(|status| {
        let code = match status.code() {
            Code::PermissionDenied | Code::Unauthenticated => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::InvalidArgument | Code::FailedPrecondition => StatusCode::CONFLICT,
            _ => StatusCode::BAD_GATEWAY,
        };
        Refusal(code, client.scheduler.explain(&status).to_string())
    })
}

pub(super) fn routes(client: Arc<Client>) -> Router {
    Router::new()
        .route("/plans/{namespace}/{plan}/history", get(history))
        .route("/plans/{namespace}/{plan}/findings", get(findings))
        .route("/plans/{namespace}/{plan}/{command}", post(command))
        .route("/changes/{namespace}/{rollout}", get(changes))
        .with_state(client)
}

async fn history(
    State(client): Services,
    Path((namespace, plan)): Path<(String, String)>,
) -> Result<Json<Value>, Refusal> {
    Ok(Json(call(&client, client.history(&namespace, &plan)).await?.iter().map(data::rollout).collect()))
}

async fn findings(
    State(client): Services,
    Path((namespace, plan)): Path<(String, String)>,
) -> Result<Json<Value>, Refusal> {
    let found = call(&client, client.scheduler.stub().diagnose(v1::DiagnoseRequest { namespace, plan })).await?;
    Ok(Json(found.get_ref().findings.iter().map(data::finding).collect()))
}

async fn changes(
    State(client): Services,
    Path((namespace, rollout)): Path<(String, String)>,
    Query(Shown { uid: rollout_uid, .. }): Query<Shown>,
) -> Result<Json<Value>, Refusal> {
    let request = v1::GetRolloutRequest { namespace, rollout, rollout_uid, ..Default::default() };
    Ok(Json(data::comparison(call(&client, client.scheduler.stub().get_rollout(request)).await?.get_ref())))
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Command {
    Approve,
    Pause,
    Resume,
    Promote,
    Abort,
    Retry,
    Undo,
    Restart,
}

/// What the page had on the screen, and what was typed.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Shown {
    rollout: String,
    uid: String,
    gate: String,
    /// The number of the rollout to undo to, or 0 for the previous one.
    to: u32,
    reason: String,
}

async fn command(
    State(client): Services,
    Path((namespace, plan, command)): Path<(String, String, Command)>,
    Json(Shown { rollout, uid: rollout_uid, gate, to, reason }): Json<Shown>,
) -> Result<StatusCode, Refusal> {
    let mut scheduler = client.scheduler.stub();
    let send = async {
        macro_rules! steer {
            ($method:ident, $request:ident $(, $field:ident)?) => {
                drop(scheduler.$method(v1::$request { namespace, rollout, rollout_uid, reason, $($field)? }).await?)
            };
        }
        match command {
            Command::Approve => steer!(approve_gate, ApproveGateRequest, gate),
            Command::Pause => steer!(pause_rollout, PauseRolloutRequest),
            Command::Resume => steer!(resume_rollout, ResumeRolloutRequest),
            Command::Promote => steer!(promote_rollout, PromoteRolloutRequest),
            Command::Abort => steer!(abort_rollout, AbortRolloutRequest),
            Command::Retry => steer!(retry_rollout, RetryRolloutRequest),
            Command::Undo => drop(
                scheduler
                    .undo_rollout(v1::UndoRolloutRequest { namespace, plan, to, reason, newest_uid: rollout_uid })
                    .await?,
            ),
            Command::Restart => {
                drop(scheduler.restart_rollout(v1::RestartRolloutRequest { namespace, plan, reason }).await?)
            }
        }
        Ok(StatusCode::NO_CONTENT)
    };
    call(&client, send).await
}
