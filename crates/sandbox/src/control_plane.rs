//! How the programs of the control plane are run.

use std::{
    env,
    net::{Ipv4Addr, TcpListener},
    process::Command,
};

use serde_json::json;

use crate::{
    error::{Error, IoContext},
    process::Process,
    programs::{Located, Program, Version},
    scratch::Scratch,
};

const CONTROLLERS: &str = "deployment,replicaset,statefulset,daemonset,garbagecollector,clusterrole-aggregation,\
                           namespace,serviceaccount,resourcequota,disruption";

/// The `schedulerName` of the pods that the real scheduler places. The simulated kubelet binds the others.
pub const REAL_SCHEDULER: &str = "kube-scheduler";

/// Each of these makes objects wait for a controller: for a namespace's default service account,
/// for a new node's taint to be lifted, for a claim's finalizer to be removed.
const DISABLED_ADMISSION: &str = "ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection";

pub(crate) const AUDIT_LOG: &str = "audit.log";
const AUDIT_POLICY: &str = r#"{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
    "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}]}"#;

/// In the sandbox's directory, which keeps out other users. etcd wants the name to end like a host's, with a port.
pub(crate) const ETCD_SOCKET: &str = "etcd:0";

/// A port that is free now. Another process may take it before it is bound.
pub(crate) fn free_port() -> Result<u16, Error> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
    Ok(address.trying_to("find a free loopback port")?.port())
}

#[derive(Clone)]
pub(crate) struct ControlPlane {
    etcd: Located,
    api_server: Located,
    controller_manager: Located,
}

impl ControlPlane {
    /// Blocks while anything missing is installed.
    pub(crate) fn locate() -> Result<Self, Error> {
        Ok(Self {
            etcd: Located::find(Program::Etcd)?,
            api_server: Located::find(Program::ApiServer)?,
            controller_manager: Located::find(Program::ControllerManager)?,
        })
    }

    pub(crate) fn start_etcd(&self, scratch: &Scratch) -> Result<Process, Error> {
        let url = format!("unix://{ETCD_SOCKET}");
        let mut command = server_command(&self.etcd, scratch);
        command.args(["--listen-client-urls", &url, "--advertise-client-urls", &url]).args([
            "--listen-peer-urls=http://127.0.0.1:0",
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            "--backend-batch-interval=2s",
            "--logger=zap",
            "--log-level=warn",
            // A lone member still waits out an election before it serves.
            "--heartbeat-interval=20",
            "--election-timeout=100",
        ]);
        // Without progress reports, a watch that names no version fails on a quiet resource.
        command.arg(if self.etcd.version < Version(3, 6, 0) {
            "--experimental-watch-progress-notify-interval=1s"
        } else {
            "--watch-progress-notify-interval=1s"
        });
        Process::spawn("etcd", command, scratch)
    }

    pub(crate) fn start_api_server(&self, scratch: &Scratch, port: u16) -> Result<Process, Error> {
        scratch.write("audit.yaml", AUDIT_POLICY)?;
        let mut command = server_command(&self.api_server, scratch);
        command
            .args(["--audit-policy-file=audit.yaml", "--audit-log-path", AUDIT_LOG])
            .arg(format!("--etcd-servers=unix://{ETCD_SOCKET}"))
            .arg(format!("--secure-port={port}"))
            .arg(format!("--disable-admission-plugins={DISABLED_ADMISSION}"))
            .args([
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                // The `kubernetes` Service cannot have a loopback endpoint.
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--tls-cert-file=tls.crt",
                "--tls-private-key-file=tls.key",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-account-key-file=service-accounts.pub",
                "--service-account-signing-key-file=service-accounts.key",
                "--enable-priority-and-fairness=false",
                "--profiling=false",
            ]);
        if self.api_server.version < Version(1, 36, 0) {
            command.args([
                "--feature-gates=MutatingAdmissionPolicy=true",
                "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
            ]);
        }
        Process::spawn("kube-apiserver", command, scratch)
    }

    pub(crate) fn start_controller_manager(&self, scratch: &Scratch) -> Result<Process, Error> {
        Process::spawn("kube-controller-manager", self.controllers(CONTROLLERS, scratch), scratch)
    }

    pub(crate) fn start_autoscaler(&self, scratch: &Scratch) -> Result<Process, Error> {
        let mut command = self.controllers("horizontalpodautoscaling", scratch);
        command.arg("--horizontal-pod-autoscaler-sync-period=1s");
        Process::spawn("autoscaler", command, scratch)
    }

    pub(crate) fn start_endpoints(&self, scratch: &Scratch) -> Result<Process, Error> {
        Process::spawn("endpoints", self.controllers("endpointslice", scratch), scratch)
    }

    /// Blocks while the program is looked for.
    pub(crate) fn start_scheduler(&self, scratch: &Scratch) -> Result<Process, Error> {
        let settings = json!({
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": "kubeconfig", "qps": 2000, "burst": 4000},
            "leaderElection": {"leaderElect": false},
            "podMaxBackoffSeconds": 1,
            "profiles": [{"schedulerName": REAL_SCHEDULER}],
        });
        scratch.write("scheduler.yaml", &settings.to_string())?;
        let mut command = server_command(&Located::find(Program::Scheduler)?, scratch);
        command.args(["--config=scheduler.yaml", "--secure-port=0"]);
        Process::spawn("kube-scheduler", command, scratch)
    }

    fn controllers(&self, names: &str, scratch: &Scratch) -> Command {
        let mut command = server_command(&self.controller_manager, scratch);
        command.arg(format!("--controllers={names}")).args([
            "--kubeconfig=kubeconfig",
            "--leader-elect=false",
            "--secure-port=0",
            // The default of 20 requests a second would decide how long every rollout takes.
            "--kube-api-qps=2000",
            "--kube-api-burst=4000",
            // A StatefulSet may ask twice for one pod. The quota counts both until its next recount, by default in 5 minutes.
            "--resource-quota-sync-period=3s",
        ]);
        command
    }
}

fn server_command(program: &Located, scratch: &Scratch) -> Command {
    let mut command = Process::command(&program.path);
    command
        .current_dir(scratch.path())
        // etcd takes settings from ETCD_* variables. A version manager's shim needs these two.
        .env_clear()
        .envs(env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"))
        .envs(env::var_os("SANDBOX_THREADS").map(|threads| ("GOMAXPROCS", threads)))
        // Trades some memory for less time in Go's garbage collector.
        .env("GOGC", env::var_os("GOGC").unwrap_or_else(|| "200".into()));
    command
}
