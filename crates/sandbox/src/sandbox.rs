use std::{
    io,
    path::{Path, PathBuf},
};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::{
    Client, Config,
    config::{KubeConfigOptions, Kubeconfig},
};
use tokio::sync::Mutex;

use crate::{
    control_plane::{AUDIT_LOG, ControlPlane, ETCD_SOCKET, free_port},
    credentials::Credentials,
    error::{Error, IoContext},
    kubelet::Kubelet,
    process::Process,
    readiness,
    scratch::Scratch,
};

const PORT_RETRIES: usize = 5;

/// A running cluster. Its processes and directory go when it is dropped, or when this process
/// ends in any way.
///
/// The kubelet and [`Sandbox::client`] work for as long as the runtime that started it runs.
pub struct Sandbox {
    kubeconfig: PathBuf,
    config: Config,
    client: Client,
    // Dropped in this order: the directory waits for the processes that write to it.
    _kubelet: Kubelet,
    /// etcd, the API server, the controller manager, and whatever was added to those.
    processes: Mutex<Vec<Process>>,
    control_plane: ControlPlane,
    port: u16,
    scratch: Scratch,
}

impl Sandbox {
    /// Starts a cluster, installing programs if it must, and returns when Deployments work.
    pub async fn start() -> Result<Self, Error> {
        Self::start_with(&[]).await
    }

    /// Like [`Sandbox::start`], with `crds` installed before the garbage collector starts. It
    /// takes up to 30 seconds to notice any that are installed later.
    pub async fn start_with(crds: &[CustomResourceDefinition]) -> Result<Self, Error> {
        let control_plane = tokio::task::spawn_blocking(ControlPlane::locate)
            .await
            .map_err(io::Error::from)
            .trying_to("locate the control plane's programs")??;
        Self::start_on(&control_plane, crds, free_port()?).await
    }

    /// The administrator's kubeconfig file.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// The administrator's client configuration.
    pub fn config(&self) -> Config {
        self.config.clone()
    }

    /// A client that acts as the administrator.
    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// Where state and logs are kept.
    pub fn directory(&self) -> &Path {
        self.scratch.path()
    }

    /// The API server's log of what service accounts have asked, in JSON lines.
    pub fn audit_log(&self) -> PathBuf {
        self.directory().join(AUDIT_LOG)
    }

    /// Those of etcd, the API server and the controller manager.
    pub async fn pids(&self) -> [u32; 3] {
        let processes = self.processes.lock().await;
        [0, 1, 2].map(|index| processes[index].id())
    }

    /// Adds the real scheduler. It places the pods whose `schedulerName` is [`crate::REAL_SCHEDULER`], on nodes that
    /// the caller makes.
    pub async fn start_scheduler(&self) -> Result<(), Error> {
        self.processes.lock().await.push(self.control_plane.start_scheduler(&self.scratch)?);
        Ok(())
    }

    /// Adds the controller of HorizontalPodAutoscalers, which looks once a second. The caller provides the metrics.
    pub async fn start_autoscaler(&self) -> Result<(), Error> {
        self.processes.lock().await.push(self.control_plane.start_autoscaler(&self.scratch)?);
        Ok(())
    }

    /// Adds the controller that gives Services their EndpointSlices.
    pub async fn start_endpoints(&self) -> Result<(), Error> {
        self.processes.lock().await.push(self.control_plane.start_endpoints(&self.scratch)?);
        Ok(())
    }

    /// Kills the API server, and returns once another serves on its port.
    pub async fn restart_api_server(&self) -> Result<(), Error> {
        let mut processes = self.processes.lock().await;
        drop(processes.remove(1));
        processes.insert(1, self.control_plane.start_api_server(&self.scratch, self.port)?);
        readiness::api_server(&mut processes, &self.client).await
    }

    /// Starts on `port`, or on another if it turns out to be taken.
    async fn start_on(
        control_plane: &ControlPlane,
        crds: &[CustomResourceDefinition],
        mut port: u16,
    ) -> Result<Self, Error> {
        for _ in 0..PORT_RETRIES {
            match Self::launch(control_plane, crds, port).await {
                Err(Error::Exited { log, .. }) if log.contains("address already in use") => {
                    port = free_port()?;
                }
                outcome => return outcome,
            }
        }
        Self::launch(control_plane, crds, port).await
    }

    async fn launch(control_plane: &ControlPlane, crds: &[CustomResourceDefinition], port: u16) -> Result<Self, Error> {
        let scratch = Scratch::create()?;
        let kubeconfig = Credentials::generate(&scratch)?.write_kubeconfig(&scratch, port)?;
        let config = load_config(&kubeconfig).await?;
        let client = Client::try_from(config.clone())?;

        let mut processes = vec![control_plane.start_etcd(&scratch)?];
        readiness::etcd(&mut processes, &scratch.path().join(ETCD_SOCKET)).await?;
        processes.push(control_plane.start_api_server(&scratch, port)?);
        readiness::api_server(&mut processes, &client).await?;
        readiness::custom_resources(&mut processes, &client, crds).await?;
        processes.push(control_plane.start_controller_manager(&scratch)?);
        let kubelet = Kubelet::start(client.clone()).await?;
        readiness::deployment_controller(&mut processes, &client).await?;

        Ok(Self {
            kubeconfig,
            config,
            client,
            _kubelet: kubelet,
            processes: processes.into(),
            control_plane: control_plane.clone(),
            port,
            scratch,
        })
    }
}

async fn load_config(path: &Path) -> Result<Config, Error> {
    let kubeconfig = Kubeconfig::read_from(path)?;
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
    // kube would send even loopback requests through HTTPS_PROXY.
    config.proxy_url = None;
    Ok(config)
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn moves_to_another_port_when_its_own_is_taken() {
        let control_plane = ControlPlane::locate().unwrap();
        let squatter = TcpListener::bind("127.0.0.1:0").unwrap();
        let taken = squatter.local_addr().unwrap().port();

        let sandbox = Sandbox::start_on(&control_plane, &[], taken).await.unwrap();
        sandbox.client().apiserver_version().await.unwrap();
    }
}
