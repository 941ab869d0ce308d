//! The deployer: a pod that sets a rollout's pace. The spec's doc comments become the CRD's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Container, EnvVar, PodRun, Scope, Subject, TIME_TO_RUN, TIME_TO_START, Terms,
    manifest::{assemble, expand, merge_env, pick},
};
use crate::{
    fields::{Period, Text, Violations, defaults, limits::MAX_LIST},
    workload::ObjectId,
};

pub const DEPLOYER_SUFFIX: &str = "-deploy";
pub const TOKEN_AUDIENCE: &str = "tranche.dev";
const TOKEN_DIRECTORY: &str = "/var/run/secrets/tranche.dev";

/// A pod that sets the pace with `tranche deploy --until`, and whose exit decides the result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a deployer such as {command: [./release]}")]
pub struct DeployerSpec {
    /// The default is the installation's deployer image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// What to run. The default is the image's entrypoint, or `tranche deploy` if no image is given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub command: Vec<String>,
    /// Wins over the installation's defaults. Values may use variables such as ${rollout}.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub env: Vec<EnvVar>,
    /// The container's resources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Resources>,
    /// The pod's labels.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// The pod's annotations.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    /// The default is the installation's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_account_name: Option<String>,
    /// Takes the security contexts of the template and its first container, for a namespace that demands them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inherit_security_context: Option<bool>,
    /// How long the pod has to start. The default is 10m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Period>,
    /// How long the pod may run. The default is 6h.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Period>,
    /// Something else creates the pod, with the expected name and the rollout's UID in an annotation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "requests and limits")]
pub struct Resources {
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub requests: BTreeMap<String, Text>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub limits: BTreeMap<String, Text>,
}

defaults!(DeployerSpec { timeout: Period = TIME_TO_START, deadline: Period = TIME_TO_RUN });

/// What an installation gives every deployer.
#[derive(Clone, Debug, Default)]
pub struct DeployerDefaults {
    pub image: Option<String>,
    pub service_account: Option<String>,
    pub env: Vec<(String, String)>,
    /// The scheduler's address, as a pod reaches it.
    pub server: String,
    /// The installation's CA as PEM. With one, the pod also gets a token that is good only for Tranche.
    pub authority: Option<String>,
}

impl DeployerSpec {
    pub(crate) fn validate(&self, path: &str, found: &mut Violations) {
        let Self { image, command, env, labels, service_account_name, .. } = self;
        let container = Container {
            image: image.as_deref(),
            command,
            env,
            labels,
            service_account: service_account_name.as_deref(),
        };
        container.validate(path, found);
        found.at_least_a_second(&format!("{path}.timeout"), self.timeout);
        found.at_least_a_second(&format!("{path}.deadline"), self.deadline);
    }

    pub(crate) fn pod_name(rollout: &ObjectId) -> String {
        format!("{}{DEPLOYER_SUFFIX}", rollout.name)
    }

    /// Creates its pod, and follows that.
    pub(crate) fn tend(&self, run: &mut PodRun, defaults: &DeployerDefaults, scope: &mut Scope) {
        let subject = scope.subject;
        let manifest = || self.manifest(subject, defaults);
        let terms = Terms {
            manifest: (self.external != Some(true)).then_some(&manifest),
            to_start: self.timeout(),
            to_finish: (self.deadline(), run.started_at.unwrap_or(scope.clock.now)),
            outlives_rollout: false,
        };
        scope.follow(run, &terms);
    }

    fn manifest(&self, subject: Subject, defaults: &DeployerDefaults) -> Result<Value, String> {
        let variables = subject.variables();
        let image = self.image.as_ref().or(defaults.image.as_ref());
        let image = image.ok_or("the deployer names no image, and this installation has no default one")?;
        let is_stock = self.image.is_none() && self.command.is_empty();
        let command = if is_stock { json!(["tranche", "deploy"]) } else { json!(self.command) };
        let ours = [
            ("TRANCHE_PLAN", subject.plan),
            ("TRANCHE_ROLLOUT", &subject.rollout.name),
            ("TRANCHE_ROLLOUT_UID", &subject.rollout.uid),
            ("TRANCHE_NAMESPACE", subject.namespace),
            ("TRANCHE_SERVER", &defaults.server),
        ];
        let token_file = format!("{TOKEN_DIRECTORY}/token");
        let secure = defaults
            .authority
            .iter()
            .flat_map(|pem| [("TRANCHE_CA", pem.as_str()), ("TRANCHE_TOKEN_FILE", &token_file)]);
        let env = (defaults.env.iter().map(|(name, value)| json!({"name": name, "value": value})))
            .chain(expand(&self.env, &variables))
            .chain(ours.into_iter().chain(secure).map(|(name, value)| json!({"name": name, "value": value})));
        let mut container = json!({
            "name": "deployer",
            "image": image,
            "imagePullPolicy": "IfNotPresent",
            "command": command,
            "env": merge_env(env),
            "resources": self.resources.clone().unwrap_or_default(),
        });
        let template = subject.template.to_json();
        let mut own = pick(&template["spec"], &["nodeSelector", "dnsPolicy", "dnsConfig", "imagePullSecrets"]);
        if let Some(account) = self.service_account_name.as_ref().or(defaults.service_account.as_ref()) {
            own["serviceAccountName"] = json!(account);
        }
        if self.inherit_security_context == Some(true) {
            own["securityContext"] = template["spec"]["securityContext"].clone();
            container["securityContext"] = template["spec"]["containers"][0]["securityContext"].clone();
        }
        if defaults.authority.is_some() {
            let token = json!({"serviceAccountToken": {"audience": TOKEN_AUDIENCE, "path": "token"}});
            own["volumes"] = json!([{"name": "tranche", "projected": {"sources": [token]}}]);
            container["volumeMounts"] = json!([{"name": "tranche", "mountPath": TOKEN_DIRECTORY, "readOnly": true}]);
        }
        let metadata =
            json!({"name": Self::pod_name(subject.rollout), "labels": self.labels, "annotations": self.annotations});
        Ok(assemble(subject.rollout, metadata, own, container, self.deadline()))
    }
}
