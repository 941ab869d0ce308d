//! The chart, applied to a sandbox. Its pods are simulated there, so the harness runs the binaries, with the chart's rights.

use std::{
    fs,
    path::{Path, PathBuf},
};

use k8s_openapi::api::core::v1::{ConfigMap, ServiceAccount};
use kube::{Api, Client};
use serde_json::{Value, json};
use tokio::process::Command;
use tranche_sandbox::{Program, locate};

use super::{Ran, eventually, free_address};

pub(crate) const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../charts/tranche");
pub(crate) const SYSTEM: &str = "tranche-system";

/// kubectl or Helm, with their caches out of the user's home.
pub(crate) async fn tool(program: Program, kubeconfig: &Path) -> Command {
    let mut command = Command::new(tokio::task::spawn_blocking(move || locate(program).unwrap()).await.unwrap());
    command.env("HOME", kubeconfig.with_file_name("home")).env("KUBECONFIG", kubeconfig);
    command
}

/// Runs it with no input.
pub(crate) async fn run_tool(program: Program, kubeconfig: &Path, args: &[&str]) -> Ran {
    let mut command = tool(program, kubeconfig).await;
    command.args(args);
    Ran::of(command, "").await
}

pub(super) struct Chart<'a> {
    pub(super) kubeconfig: &'a Path,
    pub(super) client: &'a Client,
}

impl Chart<'_> {
    async fn run(&self, program: Program, args: &[&str]) -> Ran {
        run_tool(program, self.kubeconfig, &[&["-n", SYSTEM], args].concat()).await
    }

    /// Installs it, and returns the executor's extra flags.
    pub(super) async fn install(&self, values: &Value) -> Vec<String> {
        for namespace in values["namespaces"].as_array().into_iter().flatten() {
            self.run(Program::Kubectl, &["create", "namespace", namespace.as_str().unwrap()]).await.ok();
        }
        let args = [
            "install",
            "tranche",
            CHART,
            "--create-namespace",
            "--take-ownership",
            "--force-conflicts",
            "--set-json",
            &values.to_string(),
        ];
        self.run(Program::Helm, &args).await.ok();
        let mut flags =
            Vec::from_iter(values["tls"]["lifetime"].as_str().map(|it| format!("--certificate-lifetime={it}")));
        flags.extend((values["config"]["secrets"] == true).then(|| "--watch-secrets".to_owned()));
        if values["hold"] == "webhook" {
            let address = free_address();
            let redirect = |(index, path)| json!({"op": "replace", "path": format!("/webhooks/{index}/clientConfig"), "value": {"url": format!("https://{address}/{path}")}});
            let patch =
                json!([(0, "hold"), (1, "pairs"), (2, "traffic"), (3, "traffic"), (4, "traffic")].map(redirect));
            let args = ["patch", "mutatingwebhookconfiguration/tranche-hold", "--type=json", "-p", &patch.to_string()];
            self.run(Program::Kubectl, &args).await.ok();
            flags.push(format!("--webhook={address}"));
        }
        flags
    }

    /// A kubeconfig for one of its service accounts.
    pub(super) async fn kubeconfig_of(&self, account: &str) -> PathBuf {
        let accounts = Api::<ServiceAccount>::namespaced(self.client.clone(), SYSTEM);
        let issued = accounts.create_token_request(account, &Default::default(), &Default::default()).await.unwrap();
        with_user(self.kubeconfig, account, json!({"token": issued.status.unwrap().token}))
    }

    pub(super) async fn authority(&self) -> String {
        let maps = Api::<ConfigMap>::namespaced(self.client.clone(), SYSTEM);
        eventually("a CA", async || {
            let mut data = maps.get("tranche-ca").await.unwrap().data.unwrap_or_default();
            data.remove("ca.crt").filter(|pem| !pem.is_empty()).ok_or(String::new())
        })
        .await
    }
}

/// A copy of a kubeconfig, beside it, with other credentials.
pub(crate) fn with_user(kubeconfig: &Path, name: &str, user: Value) -> PathBuf {
    let mut config: Value = serde_saphyr::from_str(&fs::read_to_string(kubeconfig).unwrap()).unwrap();
    config["users"][0]["user"] = user;
    let path = kubeconfig.with_file_name(format!("{name}.kubeconfig"));
    fs::write(&path, config.to_string()).unwrap();
    path
}
