//! Calling another service.

use std::{str::FromStr, time::Duration};

use tonic::{
    Response, Status, Streaming,
    transport::{Channel, Endpoint},
};

use crate::queue::backoff;

const MAX_RECONNECT_BACKOFF: Duration = Duration::from_secs(1);

/// A service's address: `http://HOST:PORT`, or just `HOST:PORT`.
#[derive(Clone, Debug)]
pub struct Link(Endpoint);

impl FromStr for Link {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = if text.contains("://") { text.to_owned() } else { format!("http://{text}") };
        let endpoint = Endpoint::from_shared(url).ok().filter(|endpoint| endpoint.uri().scheme_str() == Some("http"));
        endpoint.map(Self).ok_or_else(|| "expected an address such as http://127.0.0.1:7470".to_owned())
    }
}

impl Link {
    /// Connects on first use, and again whenever the connection is lost.
    pub fn channel(&self) -> Channel {
        let endpoint = self.0.clone().connect_timeout(Duration::from_secs(5));
        endpoint
            .http2_keep_alive_interval(Duration::from_secs(10))
            .keep_alive_timeout(Duration::from_secs(20))
            .connect_lazy()
    }

    pub fn url(&self) -> String {
        self.0.uri().to_string().trim_end_matches('/').to_owned()
    }
}

/// Follows a stream for ever. `None` says that it broke, and is followed by a fresh snapshot.
pub async fn follow<M, F>(peer: &'static str, open: impl Fn() -> F, mut handle: impl FnMut(Option<M>))
where
    F: Future<Output = Result<Response<Streaming<M>>, Status>>,
{
    let mut failures = 0;
    loop {
        let ended = async {
            let mut stream = open().await?.into_inner();
            while let Some(message) = stream.message().await? {
                failures = 0;
                handle(Some(message));
            }
            Ok::<(), Status>(())
        };
        let cause = ended.await.err().map(|status| status.message().to_owned());
        handle(None);
        failures += 1;
        // The first second is left out, since services that start together find each other a moment late.
        if failures == 8 {
            tracing::warn!(peer, cause, "cannot reach a service; still trying");
        }
        tokio::time::sleep(backoff(failures).min(MAX_RECONNECT_BACKOFF)).await;
    }
}
