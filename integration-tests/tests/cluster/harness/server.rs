//! An HTTP server on loopback, which stands in for a webhook or Prometheus and records what it is sent.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    net::TcpListener,
    task::{JoinHandle, JoinSet},
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        self,
        server::{WebPkiClientVerifier, danger::ClientCertVerifier},
    },
};

use super::eventually;

#[derive(Clone)]
pub(crate) enum Answer {
    Status(u16),
    Body(u16, String),
    Redirect(String),
    /// Keeps the connection open, and says nothing.
    Silence,
    /// A body that never ends.
    Flood,
}

impl Answer {
    /// A Prometheus answer with one series for each value.
    pub(crate) fn series(values: &[&str]) -> Self {
        let result: Vec<Value> = values.iter().map(|value| json!({"metric": {}, "value": [1, value]})).collect();
        Self::Body(200, json!({"status": "success", "data": {"resultType": "vector", "result": result}}).to_string())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Received {
    /// The request line and the headers.
    pub(crate) head: String,
    pub(crate) body: String,
}

impl Received {
    /// A field of its form.
    pub(crate) fn field(&self, name: &str) -> Option<String> {
        let form = reqwest::Url::parse(&format!("http://form/?{}", self.body)).unwrap();
        form.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }
}

#[derive(Default)]
struct State {
    answers: Vec<Answer>,
    received: Vec<Received>,
}

pub(crate) struct Server {
    pub(crate) url: String,
    state: Arc<Mutex<State>>,
    task: JoinHandle<()>,
}

impl Server {
    /// Gives these answers in turn, and then the last one for ever.
    pub(crate) async fn start(answers: &[Answer]) -> Self {
        Self::listen(answers, None).await
    }

    /// The same over TLS. Also returns its certificate.
    pub(crate) async fn start_tls(answers: &[Answer]) -> (Self, String) {
        Self::start_tls_for(answers, WebPkiClientVerifier::no_client_auth()).await
    }

    /// The same, for a client that shows this certificate.
    pub(crate) async fn start_mutual_tls(answers: &[Answer], client: &rcgen::Certificate) -> (Self, String) {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(client.der().clone()).unwrap();
        let provider = rustls::crypto::aws_lc_rs::default_provider().into();
        Self::start_tls_for(
            answers,
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build().unwrap(),
        )
        .await
    }

    async fn start_tls_for(answers: &[Answer], clients: Arc<dyn ClientCertVerifier>) -> (Self, String) {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = made.signing_key.serialize_der().try_into().unwrap();
        let builder = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
        let config = builder
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(clients)
            .with_single_cert(vec![made.cert.der().clone()], key);
        (Self::listen(answers, Some(Arc::new(config.unwrap()).into())).await, made.cert.pem())
    }

    async fn listen(answers: &[Answer], tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { answers: answers.to_vec(), received: Vec::new() }));
        let shared = state.clone();
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let (state, tls) = (shared.clone(), tls.clone());
                connections.spawn(async move {
                    match tls {
                        Some(tls) => answer(tls.accept(stream).await?, &state).await,
                        None => answer(stream, &state).await,
                    }
                });
            }
        });
        Self { url, state, task }
    }

    pub(crate) fn answer(&self, answers: &[Answer]) {
        self.state.lock().answers = answers.to_vec();
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.state.lock().received.clone()
    }

    pub(crate) async fn until_received(&self, count: usize) -> Vec<Received> {
        let enough =
            async || Some(self.received()).filter(|all| all.len() >= count).ok_or(format!("{:?}", self.received()));
        eventually(&format!("{count} requests"), enough).await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn answer(stream: impl AsyncRead + AsyncWrite + Unpin, state: &Mutex<State>) -> std::io::Result<()> {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head).await? > 2 {}
    // A call that is cancelled just after it connects has asked nothing.
    if !head.ends_with("\r\n\r\n") {
        return Ok(());
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    stream.read_exact(&mut body).await?;
    let answer = {
        let mut state = state.lock();
        state.received.push(Received { head, body: String::from_utf8(body).unwrap() });
        if state.answers.len() > 1 { state.answers.remove(0) } else { state.answers[0].clone() }
    };
    let (status, header, body) = match &answer {
        Answer::Status(status) => (*status, String::new(), ""),
        Answer::Body(status, body) => (*status, String::new(), body.as_str()),
        Answer::Redirect(url) => (307, format!("location: {url}\r\n"), ""),
        Answer::Silence => std::future::pending().await,
        Answer::Flood => (200, String::new(), ""),
    };
    stream.write_all(format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{header}\r\n{body}").as_bytes()).await?;
    if matches!(answer, Answer::Flood) {
        tokio::io::copy(&mut tokio::io::repeat(b' '), &mut stream).await?;
    }
    stream.shutdown().await
}
