//! What a client trusts, and how it proves who it is.

use std::{io, path::Path, sync::Arc};

use http::{HeaderValue, Request, Response, header::AUTHORIZATION};
use kube::client::ConfigExt;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::watch,
};
use tokio_rustls::{
    TlsConnector,
    client::TlsStream,
    rustls::{ClientConfig, client::ResolvesClientCert, pki_types::ServerName},
};
use tonic::Status;
use tower::{BoxError, Layer, ServiceExt, service_fn, util::BoxCloneSyncService};

use super::keys::{provider, roots};

/// kube refreshes tokens only inside a layer, so this is that layer around a service that hands the header back.
type Tokens = BoxCloneSyncService<Request<String>, Response<Option<HeaderValue>>, BoxError>;

/// The default trusts nobody, and suits only links without TLS.
#[derive(Clone, Default)]
pub struct Credentials {
    authority: Option<watch::Receiver<String>>,
    tokens: Option<Tokens>,
    certificate: Option<Arc<dyn ResolvesClientCert>>,
}

impl Credentials {
    /// Those of a kubeconfig: a token, an exec plugin or a client certificate. `authority` is PEM.
    pub fn of(config: &kube::Config, authority: watch::Receiver<String>) -> Result<Self, kube::Error> {
        let echo = service_fn(|request: Request<String>| {
            std::future::ready(Ok::<_, BoxError>(Response::new(request.headers().get(AUTHORIZATION).cloned())))
        });
        Ok(Self {
            authority: Some(authority),
            tokens: config.auth_layer()?.map(|layer| BoxCloneSyncService::new(layer.layer(echo))),
            certificate: Some(config.rustls_client_config()?.client_auth_cert_resolver),
        })
    }

    /// A token in a file, which is read again as the kubelet renews it.
    pub fn from_token_file(path: &Path, authority: watch::Receiver<String>) -> Result<Self, kube::Error> {
        let mut config = kube::Config::new(http::Uri::from_static("https://localhost"));
        config.root_cert = Some(Vec::new());
        match std::fs::read_to_string(path) {
            // A person saved it. kube would send the line break or the byte order mark too.
            Ok(text) if text.contains(['\n', '\u{feff}']) => {
                config.auth_info.token = Some(text.trim_start_matches('\u{feff}').trim().into());
            }
            _ => config.auth_info.token_file = Some(path.to_string_lossy().into_owned()),
        }
        Self::of(&config, authority)
    }

    pub(crate) async fn token(self) -> Result<Option<HeaderValue>, Status> {
        let Some(tokens) = self.tokens else { return Ok(None) };
        let response = tokens.oneshot(Request::default()).await;
        response
            .map(Response::into_body)
            .map_err(|error| Status::unauthenticated(format!("cannot get a token: {error}")))
    }

    pub(crate) async fn secure<S: AsyncRead + AsyncWrite + Unpin>(
        self,
        host: &str,
        socket: S,
    ) -> io::Result<TlsStream<S>> {
        let authority = self.authority.map(|authority| authority.borrow().clone()).unwrap_or_default();
        if authority.is_empty() {
            return Err(io::Error::other("the installation's CA is not known"));
        }
        let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
        let mut config =
            builder.map_err(io::Error::other)?.with_root_certificates(roots(&authority)).with_no_client_auth();
        config.client_auth_cert_resolver = self.certificate.unwrap_or(config.client_auth_cert_resolver);
        config.alpn_protocols = vec![b"h2".to_vec()];
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        TlsConnector::from(Arc::new(config)).connect(name, socket).await
    }
}
