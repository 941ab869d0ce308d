//! Each time as leader has a scheduler of its own, so nothing is decided from what was known before the Lease was lost.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::{Request, State},
    response::Response,
};
use tokio::sync::{
    mpsc::UnboundedReceiver,
    watch::{Receiver, Sender},
};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tower::ServiceExt;
use tranche_proto::v1::scheduler_service_server::SchedulerServiceServer;
use tranche_runtime::{Environment, Fault, MAX_REQUEST_BYTES};

use crate::{
    api::Api,
    config::{Config, OnLostLease},
    election::{Election, Ending},
    leader::Scheduler,
    store::Launch,
};

#[derive(Clone)]
pub(crate) struct Term {
    server: SchedulerServiceServer<Api>,
    lost: CancellationToken,
}

pub(crate) struct Terms {
    pub(crate) environment: Environment,
    pub(crate) config: Config,
    pub(crate) election: Election,
    pub(crate) current: Sender<Option<Term>>,
    /// True while the current term's scheduler is ready.
    pub(crate) leads: Sender<bool>,
}

impl Terms {
    pub(crate) async fn run(mut self, stopping: CancellationToken) -> Result<(), Fault> {
        loop {
            let (scheduler, launches, lost) = self.begin(&stopping);
            let Ending::Lost(fault) = self.election.lead(&stopping, scheduler.run(launches)).await? else {
                return Ok(());
            };
            lost.cancel();
            scheduler.stopping.cancel();
            self.leads.send_replace(false);
            match self.config.on_lost_lease {
                OnLostLease::Exit => return Err(fault),
                OnLostLease::StartOver => tracing::warn!(%fault, "no longer leading; starting over"),
            }
        }
    }

    fn begin(&self, stopping: &CancellationToken) -> (Arc<Scheduler>, UnboundedReceiver<Launch>, CancellationToken) {
        let (identity, ready) = (self.election.identity(), self.leads.clone());
        let (scheduler, launches) =
            Scheduler::new(&self.environment, &self.config, identity, ready, stopping.child_token());
        let (scheduler, lost) = (Arc::new(scheduler), CancellationToken::new());
        let server = SchedulerServiceServer::new(Api(scheduler.clone())).max_decoding_message_size(MAX_REQUEST_BYTES);
        self.current.send_replace(Some(Term { server, lost: lost.clone() }));
        (scheduler, launches, lost)
    }
}

/// Gives a call to the current term's scheduler. A command does not outlive its term.
pub(crate) async fn answer(State(current): State<Receiver<Option<Term>>>, request: Request) -> Response {
    let term = current.borrow().clone();
    let Some(Term { server, lost }) = term else {
        return Status::unavailable("no scheduler is ready to lead yet").into_http();
    };
    tokio::select! {
        biased;
        () = lost.cancelled() => Status::unavailable("the scheduler has lost its Lease").into_http(),
        Ok(response) = server.oneshot(request) => response.map(Body::new),
    }
}
