//! Streams statuses to the page.
//!
//! It is a WebSocket, since a browser keeps only six plain connections to a host, and six open tabs would take them all.

use std::{sync::Arc, time::Duration};

use axum::{
    extract::{
        State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    response::Response,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;
use tranche_proto::v1;

use super::guard::{Guard, NO_TOKEN};
use crate::{client::Client, output::data};

const GREETING_PATIENCE: Duration = Duration::from_secs(10);
const MAX_GREETING_BYTES: usize = 4096;

/// The page's only message. A browser cannot put the token in a header of a WebSocket.
#[derive(Deserialize)]
struct Greeting {
    token: String,
    /// Left out for the list of all plans.
    plan: Option<(String, String)>,
}

pub(super) async fn open(
    State((guard, client)): State<(Arc<Guard>, Arc<Client>)>,
    upgrade: WebSocketUpgrade,
) -> Response {
    upgrade.max_message_size(MAX_GREETING_BYTES).on_upgrade(async move |mut socket| {
        if let Err(cause) = serve(&guard, &client, &mut socket).await {
            send(&mut socket, json!({"error": cause})).await;
        }
    })
}

/// The page connects again when this ends.
async fn serve(guard: &Guard, client: &Client, socket: &mut WebSocket) -> Result<(), String> {
    let Ok(Some(Ok(Message::Text(text)))) = timeout(GREETING_PATIENCE, socket.recv()).await else { return Ok(()) };
    let greeting = serde_json::from_str::<Greeting>(&text).ok().filter(|greeting| guard.is_token(&greeting.token));
    let request = match greeting.ok_or(NO_TOKEN)?.plan {
        Some((namespace, plan)) => v1::WatchStatusesRequest { namespace, plan, ..Default::default() },
        None => v1::WatchStatusesRequest { namespace: client.namespace.clone(), brief: true, ..Default::default() },
    };
    let explain = |status: tonic::Status| client.status.explain(&status).to_string();
    let mut stream = client.status.stub().watch_statuses(request).await.map_err(explain)?.into_inner();
    loop {
        let message = tokio::select! {
            message = stream.message() => message.map_err(explain)?,
            _closed = socket.recv() => None,
        };
        let Some(message) = message else { return Ok(()) };
        let removed: Value =
            message.removed.iter().map(|it| json!({"namespace": it.namespace, "name": it.name})).collect();
        let statuses: Value = message.statuses.iter().map(data::status).collect();
        send(socket, json!({"statuses": statuses, "removed": removed, "synced": message.synced})).await;
    }
}

/// If the page has gone, the next read says so.
async fn send(socket: &mut WebSocket, message: Value) {
    socket.send(Message::text(message.to_string())).await.ok();
}
