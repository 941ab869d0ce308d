//! Supervision: if one task dies, the process exits.

use std::{error::Error, io, thread, time::Duration};

use futures::FutureExt;
use tokio::{
    runtime,
    signal::unix::{SignalKind, signal},
    sync::oneshot,
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;

pub type Fault = Box<dyn Error + Send + Sync>;

/// How long calls in flight and the Lease get to wind down.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Tasks {
    running: JoinSet<(&'static str, Result<(), Fault>)>,
    stopping: CancellationToken,
}

impl Tasks {
    /// Cancelled when the process begins to shut down.
    pub fn stopping(&self) -> CancellationToken {
        self.stopping.clone()
    }

    /// Runs a task that never ends by itself, and may be dropped at any moment.
    pub fn spawn(&mut self, name: &'static str, task: impl Future<Output = ()> + Send + 'static) {
        let task = self.stopping().run_until_cancelled_owned(task);
        self.spawn_graceful(name, task.map(|_| Ok(())));
    }

    /// Runs a task that watches [`Self::stopping`] and winds itself down.
    pub fn spawn_graceful(
        &mut self,
        name: &'static str,
        task: impl Future<Output = Result<(), Fault>> + Send + 'static,
    ) {
        self.running.spawn(task.map(move |result| (name, result)));
    }

    /// The same on a thread and a runtime of its own, so that no other task can hold it up.
    pub(crate) fn spawn_apart(
        &mut self,
        name: &'static str,
        task: impl Future<Output = Result<(), Fault>> + Send + 'static,
    ) {
        let (sender, ended) = oneshot::channel();
        let run = move || runtime::Builder::new_current_thread().enable_all().build()?.block_on(task);
        let thread = thread::Builder::new().name(name.to_owned()).spawn(move || sender.send(run()));
        self.spawn_graceful(name, async move {
            thread?;
            ended.await.map_err(|_| "its thread panicked")?
        });
    }

    /// Runs until `stop` resolves or a task ends, and then stops the rest.
    pub async fn run_until(mut self, stop: impl Future<Output = ()>) -> Result<(), Fault> {
        let result = tokio::select! {
            () = stop => Ok(()),
            Some(ended) = self.running.join_next() => Err(match ended {
                Ok((name, Ok(()))) => format!("{name}: stopped unexpectedly").into(),
                Ok((name, Err(fault))) => format!("{name}: {fault}").into(),
                Err(panic) => panic.into(),
            }),
        };
        tracing::info!("shutting down");
        self.stopping.cancel();
        let drained = async { while self.running.join_next().await.is_some() {} };
        if tokio::time::timeout(GRACE, drained).await.is_err() {
            tracing::warn!("some work was cut short");
        }
        result
    }
}

/// Resolves on SIGINT or SIGTERM. They are caught from this call on.
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
