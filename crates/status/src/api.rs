//! `StatusService`.

use std::{collections::BTreeSet, ops::Bound, sync::Arc};

use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};
use tranche_core::fields::{check_namespace, check_plan_name};
use tranche_proto::{
    invalid_field,
    v1::{self, status_service_server::StatusService},
};
use tranche_runtime::{Caller, Feed, Key, Packed, Right, check_scope, page, page_size};

use crate::{board::Board, view::View};

type Reply<T> = Result<Response<T>, Status>;

pub(crate) struct Api {
    pub(crate) board: Arc<Board>,
    pub(crate) stopping: CancellationToken,
}

impl Api {
    async fn visibility(
        &self,
        caller: &Caller,
        scope: &str,
    ) -> Result<Box<dyn Fn(&str) -> bool + Send + Sync>, Status> {
        let is_in_scope = |namespace: &&String| scope.is_empty() || *namespace == scope;
        let namespaces =
            || self.board.feed.read(|all| all.keys().map(|key| &key.namespace).filter(is_in_scope).cloned().collect());
        caller.visibility("list", namespaces).await
    }

    /// To be asked before saying that there is no plan.
    fn check_readable(&self, namespace: &str) -> Result<(), Status> {
        let unavailable = |cause: &str| Status::unavailable(format!("cannot read plans: {cause}"));
        self.board.state.lock().outages.cause(namespace).map(unavailable).map_or(Ok(()), Err)
    }

    fn statuses(&self) -> Result<&Feed<Key, Packed<v1::PlanStatus>>, Status> {
        let is_ready = *self.board.ready.borrow();
        is_ready
            .then_some(&self.board.feed)
            .ok_or_else(|| Status::unavailable("the status service has not heard from the scheduler yet"))
    }
}

#[tonic::async_trait]
impl StatusService for Api {
    type WatchStatusesStream = BoxStream<'static, Result<v1::WatchStatusesResponse, Status>>;

    async fn get_status(&self, request: Request<v1::GetStatusRequest>) -> Reply<v1::GetStatusResponse> {
        let v1::GetStatusRequest { namespace, plan } = request.into_inner();
        check_namespace("namespace", &namespace).and(check_plan_name("plan", &plan)).map_err(invalid_field)?;
        let status = self.statuses()?.get(&Key::new(&namespace, &plan));
        let Some(status) = status else {
            self.check_readable(&namespace)?;
            return Err(Status::not_found(format!("there is no plan {plan} in namespace {namespace}")));
        };
        Ok(Response::new(v1::GetStatusResponse { status: Some(status.get()) }))
    }

    async fn list_statuses(&self, request: Request<v1::ListStatusesRequest>) -> Reply<v1::ListStatusesResponse> {
        let (caller, request) = Caller::with(request)?;
        let (statuses, namespace) = (self.statuses()?, &request.namespace);
        check_scope(namespace)?;
        let size = page_size(request.page_size)?;
        let after = Key::from_page_token(&request.page_token)?.unwrap_or_default().max(Key::new(namespace, ""));
        let (view, is_visible) =
            (View::new(request.filter, request.brief)?, self.visibility(&caller, namespace).await?);
        let (statuses, next_page_token) = statuses.read(|statuses| {
            let rest = statuses.range((Bound::Excluded(after), Bound::Unbounded));
            let within = rest.take_while(|(key, _)| namespace.is_empty() || key.namespace == *namespace);
            page(
                within
                    .filter(|(key, _)| is_visible(&key.namespace))
                    .map(|(key, status)| (key, status.get()))
                    .filter(|(_, status)| view.matches(status))
                    .map(|(key, status)| (key.clone(), view.show(status))),
                size,
            )
        });
        if statuses.is_empty() {
            self.check_readable(namespace)?;
        }
        Ok(Response::new(v1::ListStatusesResponse { statuses, next_page_token }))
    }

    async fn get_summary(&self, request: Request<v1::GetSummaryRequest>) -> Reply<v1::GetSummaryResponse> {
        let (caller, v1::GetSummaryRequest { namespace, filter }) = Caller::with(request)?;
        check_scope(&namespace)?;
        let (view, is_visible) = (View::new(filter, true)?, self.visibility(&caller, &namespace).await?);
        let mut summary = v1::GetSummaryResponse {
            stale: self.board.state.lock().staleness(&namespace).is_some(),
            ..Default::default()
        };
        self.statuses()?.read(|all| {
            let within = all.iter().filter(|(key, _)| namespace.is_empty() || key.namespace == namespace);
            let visible = within.filter(|(key, _)| is_visible(&key.namespace)).map(|(_, status)| status.get());
            for status in visible.filter(|status| view.matches(status)) {
                *match status.state() {
                    v1::PlanState::Ready => &mut summary.ready,
                    v1::PlanState::Progressing | v1::PlanState::Unspecified => &mut summary.progressing,
                    v1::PlanState::Paused => &mut summary.paused,
                    v1::PlanState::Stalled => &mut summary.stalled,
                } += 1;
                summary.awaiting_approval += u32::from(status.needs_approval());
            }
        });
        Ok(Response::new(summary))
    }

    async fn watch_statuses(&self, request: Request<v1::WatchStatusesRequest>) -> Reply<Self::WatchStatusesStream> {
        let (caller, v1::WatchStatusesRequest { namespace, plan, filter, brief }) = Caller::with(request)?;
        check_scope(&namespace)?;
        if !plan.is_empty() {
            check_plan_name("plan", &plan).map_err(invalid_field)?;
        }
        let right = Right::on_plan(if plan.is_empty() { "watch" } else { "get" }, &namespace, &plan);
        if !namespace.is_empty() {
            caller.require(&right).await?;
        }
        let wants = move |key: &Key| {
            (namespace.is_empty() || key.namespace == namespace) && (plan.is_empty() || key.name == plan)
        };
        let (view, mut shown) = (View::new(filter, brief)?, BTreeSet::new());
        let message = move |batch| view.update(batch, &mut shown);
        let stream = self.statuses()?.subscribe(wants).into_stream(self.stopping.clone(), Packed::size, message);
        Ok(Response::new(stream.and_then(move |message| screen(caller.clone(), right.clone(), message)).boxed()))
    }
}

/// Checks each message afresh, so that a right which is taken away also ends a stream that is open.
async fn screen(
    caller: Caller,
    right: Right,
    mut message: v1::WatchStatusesResponse,
) -> Result<v1::WatchStatusesResponse, Status> {
    if !right.namespace.is_empty() {
        return caller.require(&right).await.map(|()| message);
    }
    let namespaces = || {
        let removed = message.removed.iter().map(|plan| plan.namespace.clone());
        message.statuses.iter().map(|status| status.namespace.clone()).chain(removed).collect()
    };
    let is_visible = caller.visibility("watch", namespaces).await?;
    message.statuses.retain(|status| is_visible(&status.namespace));
    message.removed.retain(|plan| is_visible(&plan.namespace));
    Ok(message)
}
