//! A client that keeps calling a Service, and never tries a request twice.

use std::{collections::BTreeSet, io, net::SocketAddr, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    task::JoinHandle,
    time::{MissedTickBehavior, interval, timeout},
};

use super::PORT;
use crate::harness::{Scope, eventually, same};

const INTERVAL: Duration = Duration::from_millis(20);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REQUESTS: usize = 30_000;
const MAX_DURATION: Duration = Duration::from_secs(600);
/// A pod that gets a fifth of the requests misses this many in a row less than once in a billion.
const RECENT: usize = 100;

/// The tag of the image that answered, or why none did.
type Answer = Result<String, String>;

pub(super) struct Client {
    answers: Arc<Mutex<Vec<Answer>>>,
    calls: JoinHandle<()>,
}

impl Client {
    /// Puts a Service before the namespace's servers, and calls it from its first answer on.
    pub(super) async fn start(scope: &Scope<'_>) -> Self {
        let spec = json!({"selector": {"role": "server"}, "ports": [{"port": PORT}]});
        let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec});
        let host = scope.apply(&service).await["spec"]["clusterIP"].as_str().unwrap().parse().unwrap();
        let address = SocketAddr::new(host, PORT);
        eventually("the Service to answer", async || call(address).await).await;

        let answers = Arc::new(Mutex::new(Vec::new()));
        let shared = answers.clone();
        let calls = async move {
            let mut pace = interval(INTERVAL);
            pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
            for _ in 0..MAX_REQUESTS {
                pace.tick().await;
                let answer = call(address).await;
                shared.lock().push(answer);
            }
        };
        Self { answers, calls: tokio::spawn(async { timeout(MAX_DURATION, calls).await.unwrap_or(()) }) }
    }

    /// Waits until new requests are answered by each of these versions, and by no other.
    pub(super) async fn until_served_by(&self, tags: &[&str]) {
        let start = self.requests();
        eventually("answers", async || {
            let answers = self.answers.lock();
            let recent = answers[start..].last_chunk::<RECENT>().ok_or("too few")?;
            same(recent.iter().flatten().map(String::as_str).collect::<BTreeSet<_>>(), tags.iter().copied().collect())
        })
        .await;
    }

    pub(super) fn requests(&self) -> usize {
        self.answers.lock().len()
    }

    /// What became of each request that got no proper answer.
    pub(super) fn losses(&self) -> Vec<String> {
        assert!(!self.calls.is_finished(), "the client ran out of requests or time before the test ended");
        self.answers.lock().iter().filter_map(|answer| answer.clone().err()).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.calls.abort();
    }
}

/// Each call has its own connection, so the Service picks a pod afresh.
async fn call(address: SocketAddr) -> Answer {
    let exchange = async {
        let mut stream = TcpStream::connect(address).await?;
        stream.write_all(b"GET / HTTP/1.0\r\n\r\n").await?;
        let mut response = String::new();
        stream.read_to_string(&mut response).await?;
        io::Result::Ok(response)
    };
    let response = timeout(REQUEST_TIMEOUT, exchange).await.map_err(|_| "no answer")?.map_err(|e| e.to_string())?;
    let body = response.split_once("\r\n\r\n").filter(|(head, _)| head.split(' ').nth(1) == Some("200"));
    let tag = body.and_then(|(_, image)| Some(image.trim().rsplit_once(':')?.1.to_owned()));
    tag.ok_or(response)
}
