//! A TCP relay between two services, which can be broken for a while.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    io::copy_bidirectional,
    net::TcpListener,
    sync::mpsc,
    task::{JoinHandle, JoinSet},
    time::Instant,
};
use tranche_runtime::dial_tcp;

pub(super) struct Relay {
    pub(super) url: String,
    target: Arc<Mutex<String>>,
    breaks: mpsc::UnboundedSender<Duration>,
    task: JoinHandle<()>,
}

impl Relay {
    pub(super) async fn start(target: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, (breaks, mut asked)) =
            (format!("http://{}", listener.local_addr().unwrap()), mpsc::unbounded_channel());
        let target = Arc::new(Mutex::new(target));
        let current = target.clone();
        let task = tokio::spawn(async move {
            let (mut connections, mut mended) = (JoinSet::new(), Instant::now());
            loop {
                tokio::select! {
                    Some(outage) = asked.recv() => (connections, mended) = (JoinSet::new(), Instant::now() + outage),
                    Ok((mut caller, _)) = listener.accept() => if Instant::now() >= mended {
                        let target = current.lock().clone();
                        connections.spawn(async move {
                            caller.set_nodelay(true)?;
                            copy_bidirectional(&mut caller, &mut dial_tcp(target).await?).await
                        });
                    }
                }
            }
        });
        Self { url, target, breaks, task }
    }

    /// Sends new connections elsewhere, as a Service does when a pod goes.
    pub(super) fn point_at(&self, target: &str) {
        target.clone_into(&mut self.target.lock());
    }

    /// Drops every connection, and each new one for this long.
    pub(super) fn break_for(&self, outage: Duration) {
        self.breaks.send(outage).unwrap();
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.task.abort();
    }
}
