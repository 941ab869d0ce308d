//! Accepts TLS connections. Handshakes run side by side, so a silent client holds up no other.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch::Receiver,
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_rustls::{TlsAcceptor, rustls::ServerConfig, server::TlsStream};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// After a failure to accept, such as having too many open files.
const PAUSE: Duration = Duration::from_millis(100);

pub(crate) struct TlsListener {
    socket: TcpListener,
    config: Receiver<Option<Arc<ServerConfig>>>,
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl TlsListener {
    pub(crate) fn new(socket: TcpListener, config: Receiver<Option<Arc<ServerConfig>>>) -> Self {
        Self { socket, config, handshakes: JoinSet::new() }
    }
}

impl axum::serve::Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            tokio::select! {
                accepted = self.socket.accept() => {
                    let Ok((stream, peer)) = accepted else { sleep(PAUSE).await; continue };
                    let handshake = timeout(HANDSHAKE_TIMEOUT, shake_hands(stream, self.config.clone()));
                    self.handshakes.spawn(async move { Some((handshake.await.ok()??, peer)) });
                }
                Some(done) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = done {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }
}

async fn shake_hands(
    stream: TcpStream,
    mut config: Receiver<Option<Arc<ServerConfig>>>,
) -> Option<TlsStream<TcpStream>> {
    stream.set_nodelay(true).ok()?;
    let config = config.wait_for(Option::is_some).await.ok()?.clone()?;
    TlsAcceptor::from(config)
        .accept(stream)
        .await
        .inspect_err(|error| tracing::debug!(%error, "a TLS handshake failed"))
        .ok()
}
