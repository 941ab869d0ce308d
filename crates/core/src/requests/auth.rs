//! How a source of metrics is told who asks. The doc comments here become the CRD's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Header, SecretKey, SecretSource, spec::check_plain_url};
use crate::fields::{Violations, check_object_name, limits::MAX_LIST};

/// At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes with any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "basic, bearerFrom, oauth2 or clientCertificate")]
pub struct Auth {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basic: Option<BasicAuth>,
    /// A token, without the word Bearer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bearer_from: Option<SecretSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oauth2: Option<OAuth2>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_certificate: Option<ClientCertificate>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "{username: NAME, passwordFrom: {...}}")]
pub struct BasicAuth {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub username: Option<String>,
    /// In place of `username`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub username_from: Option<SecretSource>,
    /// The password.
    pub password_from: SecretSource,
}

/// The client credentials grant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a tokenUrl, a clientId and a clientSecretFrom")]
pub struct OAuth2 {
    pub token_url: String,
    pub client_id: String,
    /// The client's secret.
    pub client_secret_from: SecretSource,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub scopes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "{secretName: NAME}")]
pub struct ClientCertificate {
    /// A Secret with the keys tls.crt and tls.key.
    pub secret_name: String,
}

impl ClientCertificate {
    /// The certificate and its key.
    pub fn parts(&self) -> [SecretSource; 2] {
        ["tls.crt", "tls.key"].map(|key| SecretSource::new(&self.secret_name, key))
    }
}

impl SecretSource {
    pub fn new(name: &str, key: &str) -> Self {
        Self { secret_key_ref: SecretKey { name: name.to_owned(), key: key.to_owned() } }
    }
}

impl Auth {
    /// `headers` are the request's own.
    pub(super) fn validate(&self, path: &str, headers: &[Header], found: &mut Violations) {
        let Self { basic, bearer_from, oauth2, client_certificate } = self;
        match [basic.is_some(), bearer_from.is_some(), oauth2.is_some()].into_iter().filter(|given| *given).count() {
            0 if client_certificate.is_none() => {
                found.add(path, "needs one of: basic, bearerFrom, oauth2, clientCertificate");
            }
            1 if headers.iter().any(|header| header.name.eq_ignore_ascii_case("authorization")) => {
                found.add(path, "sets the header Authorization, which `headers` has too");
            }
            0 | 1 => {}
            _ => found.add(path, "takes only one of: basic, bearerFrom, oauth2"),
        }
        if let Some(basic) = basic {
            basic.validate(&format!("{path}.basic"), found);
        }
        if let Some(token) = bearer_from {
            token.validate(&format!("{path}.bearerFrom"), found);
        }
        if let Some(oauth2) = oauth2 {
            oauth2.validate(&format!("{path}.oauth2"), found);
        }
        if let Some(ClientCertificate { secret_name }) = client_certificate {
            found.check(check_object_name(&format!("{path}.clientCertificate.secretName"), secret_name));
        }
    }
}

impl BasicAuth {
    fn validate(&self, path: &str, found: &mut Violations) {
        found.one_of(path, &[("username", self.username.is_some()), ("usernameFrom", self.username_from.is_some())]);
        if self.username.as_ref().is_some_and(|name| name.contains(':')) {
            found.add(format!("{path}.username"), "cannot have a colon, which would end it");
        }
        if let Some(name) = &self.username_from {
            name.validate(&format!("{path}.usernameFrom"), found);
        }
        self.password_from.validate(&format!("{path}.passwordFrom"), found);
    }
}

impl OAuth2 {
    fn validate(&self, path: &str, found: &mut Violations) {
        if self.token_url.contains("${") {
            found.add(format!("{path}.tokenUrl"), "takes no variables");
        } else {
            check_plain_url(&format!("{path}.tokenUrl"), &self.token_url, "clientSecretFrom", found);
        }
        if self.client_id.is_empty() {
            found.add(format!("{path}.clientId"), "is required");
        }
        self.client_secret_from.validate(&format!("{path}.clientSecretFrom"), found);
        found.list(&format!("{path}.scopes"), self.scopes.len());
    }
}
