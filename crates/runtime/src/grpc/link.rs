//! Calling another service.

use std::{
    io,
    str::FromStr,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures::{FutureExt, future::BoxFuture};
use http::{Uri, header::AUTHORIZATION};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
};
use tonic::{
    Response, Status, Streaming,
    body::Body,
    transport::{Channel, Endpoint},
};
use tower::{Service, ServiceExt, service_fn};

use crate::{collections::queue::backoff, tls::Credentials};

const MAX_RECONNECT_BACKOFF: Duration = Duration::from_secs(1);

pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

type Tunnel = Arc<dyn Fn() -> BoxFuture<'static, io::Result<Box<dyn Socket>>> + Send + Sync>;

/// A service's address: `https://HOST:PORT`, `http://HOST:PORT`, or just `HOST:PORT` for the latter.
#[derive(Clone)]
pub struct Link {
    uri: Uri,
    tunnel: Option<Tunnel>,
}

impl FromStr for Link {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = if text.contains("://") { text.to_owned() } else { format!("http://{text}") };
        let uri = url.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        uri.map(|uri| Self { uri, tunnel: None })
            .ok_or_else(|| "expected an address such as http://127.0.0.1:7470".to_owned())
    }
}

impl Link {
    /// Reaches the service by other means than its name, which its certificate must still have.
    pub fn through<F, S>(self, open: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<S>> + Send + 'static,
        S: Socket + 'static,
    {
        let tunnel = move || open().map(|socket| Ok(Box::new(socket?) as Box<dyn Socket>)).boxed();
        Self { tunnel: Some(Arc::new(tunnel)), ..self }
    }

    pub fn is_tls(&self) -> bool {
        self.uri.scheme_str() == Some("https")
    }

    pub fn url(&self) -> String {
        self.uri.to_string().trim_end_matches('/').to_owned()
    }

    /// Connects on first use, and again whenever the connection is lost. Without TLS, no credentials are sent.
    pub fn connect(&self, credentials: &Credentials) -> Connection {
        let credentials = self.is_tls().then(|| credentials.clone());
        let (link, for_tls) = (self.clone(), credentials.clone());
        let connector = service_fn(move |_: Uri| link.clone().dial(for_tls.clone()));
        // The connector does the TLS, so tonic is not told of it.
        let mut parts = self.uri.clone().into_parts();
        parts.scheme = Some(http::uri::Scheme::HTTP);
        let channel = Endpoint::from(Uri::from_parts(parts).unwrap_or_default())
            .connect_timeout(Duration::from_secs(10))
            .http2_keep_alive_interval(Duration::from_secs(5))
            .keep_alive_timeout(Duration::from_secs(10))
            .connect_with_connector_lazy(connector);
        Connection { channel, credentials }
    }

    async fn dial(self, credentials: Option<Credentials>) -> io::Result<TokioIo<Box<dyn Socket>>> {
        let host = self.uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let socket: Box<dyn Socket> = match &self.tunnel {
            Some(open) => open().await?,
            None => {
                Box::new(dial_tcp((host, self.uri.port_u16().unwrap_or(if self.is_tls() { 443 } else { 80 }))).await?)
            }
        };
        Ok(TokioIo::new(match credentials {
            Some(credentials) => Box::new(credentials.secure(host, socket).await?),
            None => socket,
        }))
    }
}

pub async fn dial_tcp(address: impl tokio::net::ToSocketAddrs) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// A channel that adds the caller's token to each call.
#[derive(Clone)]
pub struct Connection {
    channel: Channel,
    credentials: Option<Credentials>,
}

impl Service<http::Request<Body>> for Connection {
    type Response = http::Response<Body>;
    type Error = Status;
    type Future = BoxFuture<'static, Result<Self::Response, Status>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Status>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: http::Request<Body>) -> Self::Future {
        let Self { channel, credentials } = self.clone();
        Box::pin(async move {
            request.headers_mut().remove(AUTHORIZATION);
            if let Some(credentials) = credentials
                && let Some(token) = credentials.token().await?
            {
                request.headers_mut().insert(AUTHORIZATION, token);
            }
            channel.oneshot(request).await.map_err(|error| Status::from_error(error.into()))
        })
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
