//! The status service joins the scheduler's progress with the executor's observations, and says what they mean.

mod api;
mod board;
mod counts;
mod events;
mod notify;
mod publish;
mod series;
mod since;
mod stored;
mod view;

use std::sync::Arc;

use tranche_proto::v1::status_service_server::{SERVICE_NAME, StatusServiceServer};
use tranche_runtime::{
    Endpoint, Environment, Link, MAX_REQUEST_BYTES, Outbound, OutboundArgs, Tasks, metrics::register_collector,
};

use crate::{api::Api, board::Board, series::PlanSeries};

pub fn start(
    environment: &Environment,
    scheduler: &Link,
    executor: &Link,
    outbound: &OutboundArgs,
    has_plan_metrics: bool,
    tasks: &mut Tasks,
) -> Endpoint {
    let board = Arc::new(Board::new(environment.clone()));
    tasks.spawn("progress stream", board.clone().follow_scheduler(scheduler.connect(&environment.credentials)));
    tasks.spawn("workload stream", board.clone().follow_executor(executor.connect(&environment.credentials)));
    tasks.spawn("plan watch", board.clone().follow_plans());
    tasks.spawn("publisher", board.clone().publish());
    let outbound = Outbound::start(environment, outbound, tasks);
    tasks.spawn("notifications", board.clone().notify(outbound));
    if has_plan_metrics {
        register_collector(PlanSeries(board.clone()));
    }
    let ready = board.ready.subscribe();
    let server = StatusServiceServer::new(Api { board, stopping: tasks.stopping() })
        .max_decoding_message_size(MAX_REQUEST_BYTES);
    Endpoint { name: SERVICE_NAME, add_to: Box::new(|routes| routes.add_service(server)), ready }
}
