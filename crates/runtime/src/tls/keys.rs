//! Follows the installation's certificate in its Secret, so that a renewal needs no restart.

use std::sync::Arc;

use k8s_openapi::{
    ByteString,
    api::core::v1::{ConfigMap, Secret},
};
use kube::{
    Api, Client,
    api::{ApiResource, DynamicObject},
};
use serde::Deserialize;
use tokio::sync::watch::{Receiver, Sender};
use tokio_rustls::rustls::{
    RootCertStore, ServerConfig,
    crypto::{CryptoProvider, aws_lc_rs},
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use tranche_resources::names::TLS_SECRET;

use crate::{
    kubernetes::watch::{Event, watch_named},
    tasks::{Fault, Tasks},
};

#[derive(Clone)]
pub(crate) struct Keys {
    /// The installation's CA as PEM. Empty until it is known.
    pub(crate) authority: Receiver<String>,
    /// For gRPC. It takes a certificate from the cluster's client CA, if the caller has one.
    pub(crate) grpc: Receiver<Option<Arc<ServerConfig>>>,
    /// For the webhook, probes and metrics.
    pub(crate) http: Receiver<Option<Arc<ServerConfig>>>,
}

#[derive(Default)]
struct Pems {
    chain: String,
    key: String,
    client_authority: String,
}

impl Keys {
    pub(crate) fn follow(client: &Client, namespace: &str, tasks: &mut Tasks) -> Self {
        let (authority, grpc, http) = (Sender::default(), Sender::default(), Sender::default());
        let keys = Self { authority: authority.subscribe(), grpc: grpc.subscribe(), http: http.subscribe() };
        let secrets = Api::namespaced_with(client.clone(), namespace, &ApiResource::erase::<Secret>(&()));
        let maps = Api::namespaced_with(client.clone(), "kube-system", &ApiResource::erase::<ConfigMap>(&()));
        tasks.spawn("certificate watch", async move {
            let pems = parking_lot::Mutex::new(Pems::default());
            // A Secret that is emptied or broken leaves the last good certificate in use.
            let update = |edit: &dyn Fn(&mut Pems)| {
                let mut pems = pems.lock();
                edit(&mut pems);
                match server(&pems, &pems.client_authority, "h2")
                    .and_then(|it| Ok((it, server(&pems, "", "http/1.1")?)))
                {
                    Ok((for_grpc, for_http)) => {
                        drop((grpc.send_replace(Some(for_grpc)), http.send_replace(Some(for_http))))
                    }
                    Err(_) if pems.chain.is_empty() => {}
                    Err(fault) => tracing::warn!(%fault, "the certificate in Secret {TLS_SECRET} cannot be used"),
                }
            };
            tokio::join!(
                follow_named(secrets, TLS_SECRET, |secret| {
                    let [ca, chain, key] = ["ca.crt", "tls.crt", "tls.key"].map(|key| secret_text(secret, key));
                    if !chain.is_empty() {
                        authority.send_replace(ca);
                        update(&|pems| (pems.chain, pems.key) = (chain.clone(), key.clone()));
                    }
                }),
                follow_named(maps, "extension-apiserver-authentication", |map| {
                    let pem = map.data["data"]["client-ca-file"].as_str().unwrap_or_default();
                    update(&|pems| pem.clone_into(&mut pems.client_authority));
                }),
            );
        });
        keys
    }
}

async fn follow_named(api: Api<DynamicObject>, name: &str, handle: impl Fn(&DynamicObject)) {
    watch_named(api, name, |event| {
        if let Ok(Event::Apply(object) | Event::InitApply(object)) = event {
            handle(&object);
        }
    })
    .await;
}

/// Empty if the Secret has no text under that key.
pub fn secret_text(secret: &DynamicObject, key: &str) -> String {
    let bytes = ByteString::deserialize(&secret.data["data"][key]).unwrap_or_default();
    String::from_utf8(bytes.0).unwrap_or_default()
}

pub(super) fn provider() -> Arc<CryptoProvider> {
    Arc::new(aws_lc_rs::default_provider())
}

pub(super) fn roots(pem: &str) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem.as_bytes()).flatten());
    roots
}

fn server(pems: &Pems, client_authority: &str, protocol: &str) -> Result<Arc<ServerConfig>, Fault> {
    let clients = WebPkiClientVerifier::builder_with_provider(roots(client_authority).into(), provider())
        .allow_unauthenticated()
        .build();
    let builder = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(clients.unwrap_or_else(|_| WebPkiClientVerifier::no_client_auth()));
    let chain = CertificateDer::pem_slice_iter(pems.chain.as_bytes()).collect::<Result<_, _>>()?;
    let mut config = builder.with_single_cert(chain, PrivateKeyDer::from_pem_slice(pems.key.as_bytes())?)?;
    config.alpn_protocols = vec![protocol.into()];
    Ok(Arc::new(config))
}
