//! The certificates, keys and token of one sandbox.

use std::path::PathBuf;

use k8s_openapi::ByteString;
use rand::distr::{Alphanumeric, SampleString};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use serde_json::json;

use crate::{Error, scratch::Scratch};

pub(crate) struct Credentials {
    authority: String,
    token: String,
}

impl Credentials {
    /// Writes the files that the control plane's flags name.
    pub(crate) fn generate(scratch: &Scratch) -> Result<Self, Error> {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "tranche-sandbox-ca");
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

        // rustls refuses an authority's certificate as a server's own.
        let key = KeyPair::generate()?;
        let leaf = CertificateParams::new(["127.0.0.1".to_owned(), "localhost".to_owned()])?;
        scratch.write("tls.crt", &leaf.signed_by(&key, &authority)?.pem())?;
        scratch.write("tls.key", &key.serialize_pem())?;

        let signing_key = KeyPair::generate()?;
        scratch.write("service-accounts.key", &signing_key.serialize_pem())?;
        scratch.write("service-accounts.pub", &signing_key.public_key_pem())?;

        let token = Alphanumeric.sample_string(&mut rand::rng(), 32);
        scratch.write("tokens.csv", &format!("{token},admin,admin,system:masters\n"))?;
        Ok(Self { authority: authority.pem(), token })
    }

    pub(crate) fn write_kubeconfig(&self, scratch: &Scratch, port: u16) -> Result<PathBuf, Error> {
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "sandbox",
            "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "admin"}}],
            "users": [{"name": "admin", "user": {"token": self.token}}],
            "clusters": [{"name": "sandbox", "cluster": {
                "server": format!("https://127.0.0.1:{port}"),
                "certificate-authority-data": ByteString(self.authority.clone().into_bytes()),
            }}],
        });
        scratch.write("kubeconfig", &format!("{kubeconfig:#}\n"))
    }
}
