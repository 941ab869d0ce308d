//! One test's namespace, and what a user would do in it.

use std::{collections::BTreeMap, process::Stdio};

use k8s_openapi::api::core::v1::Namespace;
use kube::{
    Api,
    api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams},
};
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, process::Command, time::timeout};
use tonic::Status;
use tranche_proto::v1;
use tranche_sandbox::Program;

use super::{
    App, PodLog, World, binary, eventually, same, tool,
    waits::{Miss, PATIENCE, wait_for},
};

pub(crate) struct Scope<'a> {
    pub(crate) world: &'a World,
    pub(crate) namespace: String,
}

/// How a program ended.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    pub(crate) async fn of(mut command: Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).await.ok();
        let ended = timeout(3 * PATIENCE, child.wait_with_output()).await;
        let output = ended.unwrap_or_else(|_| panic!("{command:?} did not end")).unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Its standard output, given that it succeeded.
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }
}

/// Kubernetes objects, as JSON.
impl<'a> Scope<'a> {
    pub(crate) async fn create(world: &'a World, namespace: &str) -> Self {
        let object = serde_json::from_value(json!({"metadata": {"name": namespace}})).unwrap();
        Api::<Namespace>::all(world.client.clone()).create(&Default::default(), &object).await.unwrap();
        Self { world, namespace: namespace.to_owned() }
    }

    pub(crate) fn api(&self, kind: &str) -> Api<DynamicObject> {
        let (group, version) = match kind {
            "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet" | "ControllerRevision" => ("apps", "v1"),
            "RolloutPlan" | "Rollout" => ("tranche.dev", "v1"),
            "HorizontalPodAutoscaler" => ("autoscaling", "v2"),
            "Role" | "RoleBinding" => ("rbac.authorization.k8s.io", "v1"),
            "PodDisruptionBudget" => ("policy", "v1"),
            "HTTPRoute" | "GRPCRoute" => ("gateway.networking.k8s.io", "v1"),
            "EndpointSlice" => ("discovery.k8s.io", "v1"),
            _ => ("", "v1"),
        };
        Api::namespaced_with(
            self.world.client.clone(),
            &self.namespace,
            &ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind)),
        )
    }

    /// A server-side apply that forces nothing, so that it fails on any conflict with Tranche.
    pub(crate) async fn apply(&self, object: &Value) -> Value {
        let (api, name) = (self.api(object["kind"].as_str().unwrap()), object["metadata"]["name"].as_str().unwrap());
        json!(api.patch(name, &PatchParams::apply("manifest"), &Patch::Apply(object)).await.unwrap())
    }

    /// A merge patch.
    pub(crate) async fn patch(&self, kind: &str, name: &str, patch: Value) -> Value {
        json!(self.api(kind).patch(name, &PatchParams::default(), &Patch::Merge(patch)).await.unwrap())
    }

    /// Tells the simulated kubelet what a pod is to do, such as `unready` or `exit-0`.
    pub(crate) async fn set_pod_state(&self, pod: &str, state: &str) {
        self.patch("Pod", pod, json!({"metadata": {"annotations": {"sandbox.tranche.dev/state": state}}})).await;
    }

    /// Null if it does not exist.
    pub(crate) async fn get(&self, kind: &str, name: &str) -> Value {
        json!(self.api(kind).get_opt(name).await.unwrap())
    }

    pub(crate) async fn list(&self, kind: &str) -> Vec<Value> {
        self.api(kind).list(&Default::default()).await.unwrap().iter().map(|object| json!(object)).collect()
    }

    pub(crate) async fn delete(&self, kind: &str, name: &str) {
        self.api(kind).delete(name, &Default::default()).await.unwrap();
    }

    /// Waits until `holds` is true of an object, which is null while it does not exist.
    pub(crate) async fn until(&self, kind: &str, name: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("a state of {kind} {name}"), async || {
            let mut object = self.get(kind, name).await;
            if holds(&object) {
                return Ok(object);
            }
            object.pointer_mut("/metadata/managedFields").map(Value::take);
            Err(object.to_string())
        })
        .await
    }

    /// Applies a Deployment, and waits until all its pods are available.
    pub(crate) async fn deploy(&self, app: &App) {
        let applied = self.apply(&app.0).await;
        self.until("Deployment", applied["metadata"]["name"].as_str().unwrap(), |seen| {
            seen["status"]["observedGeneration"] == seen["metadata"]["generation"]
                && seen["status"]["availableReplicas"].as_u64().unwrap_or(0) == seen["spec"]["replicas"]
        })
        .await;
    }

    /// The replicas that ReplicaSets ask for, by image tag. Empty sets are left out.
    pub(crate) async fn replicas(&self) -> BTreeMap<String, u32> {
        let mut by_tag = BTreeMap::new();
        for set in self.list("ReplicaSet").await.iter().filter(|set| set["spec"]["replicas"] != 0) {
            let tag =
                set["spec"]["template"]["spec"]["containers"][0]["image"].as_str().unwrap().rsplit(':').next().unwrap();
            *by_tag.entry(tag.to_owned()).or_default() +=
                u32::try_from(set["spec"]["replicas"].as_u64().unwrap()).unwrap();
        }
        by_tag
    }

    pub(crate) async fn until_replicas(&self, wanted: &[(&str, u32)]) {
        let wanted: BTreeMap<_, _> = wanted.iter().map(|(tag, count)| (tag.to_string(), *count)).collect();
        eventually("replicas", async || same(&self.replicas().await, &wanted)).await;
    }

    /// Sets what becomes of pods of a version that are not ready yet: `ready`, `unready`, `crashing` or `unpullable`.
    pub(crate) async fn new_pods_of(&self, tag: &str, state: &str) {
        let map =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "sandbox"}, "data": {tag: state}});
        self.api("ConfigMap").patch("sandbox", &PatchParams::apply(tag), &Patch::Apply(map)).await.unwrap();
    }

    pub(crate) async fn log_pods(&self) -> PodLog {
        PodLog::start(Api::namespaced(self.world.client.clone(), &self.namespace)).await
    }

    /// Waits for an event with this reason whose message contains `text`.
    pub(crate) async fn until_event(&self, reason: &str, text: &str) -> Value {
        eventually(&format!("a {reason} event with {text:?}"), async || {
            let events = self.list("Event").await;
            let found = events
                .iter()
                .find(|event| event["reason"] == reason && event["message"].as_str().unwrap().contains(text));
            found.cloned().ok_or_else(|| {
                events.iter().map(|event| format!("\n{} {}", event["reason"], event["message"])).collect()
            })
        })
        .await
    }
}

/// Tranche, by gRPC.
impl Scope<'_> {
    /// Applies a plan whose `spec` is this YAML. Its workload defaults to its own name.
    pub(crate) async fn plan(&self, name: &str, spec: &str) {
        let mut spec: Value = serde_saphyr::from_str(spec).unwrap();
        if spec["workload"].is_null() && spec["workloads"].is_null() {
            spec["workload"] = json!({"name": name});
        }
        self.apply(
            &json!({"apiVersion": "tranche.dev/v1", "kind": "RolloutPlan", "metadata": {"name": name}, "spec": spec}),
        )
        .await;
    }

    pub(crate) async fn status(&self, plan: &str) -> Result<v1::PlanStatus, Status> {
        let request = v1::GetStatusRequest { namespace: self.namespace.clone(), plan: plan.to_owned() };
        Ok(self.world.statuses().get_status(request).await?.into_inner().status.unwrap())
    }

    pub(crate) async fn until_status(
        &self,
        plan: &str,
        goal: &str,
        holds: impl Fn(&v1::PlanStatus) -> bool,
    ) -> v1::PlanStatus {
        self.until_status_unless(plan, goal, holds, |_| false).await
    }

    /// `rules_out` says of the plan's newest rollout whether it is too late for the goal.
    async fn until_status_unless(
        &self,
        plan: &str,
        goal: &str,
        holds: impl Fn(&v1::PlanStatus) -> bool,
        rules_out: impl Fn(&v1::Rollout) -> bool,
    ) -> v1::PlanStatus {
        wait_for(&format!("plan {plan} to be {goal}"), async || {
            let status = self.status(plan).await.map_err(|status| Miss::NotYet(status.to_string()))?;
            if holds(&status) {
                return Ok(status);
            }
            let rollout = status.rollout.as_ref().map(|it| (&it.name, it.phase(), it.outcome(), &it.message));
            let seen = format!("{rollout:?}, {:?}, {:?}", status.waiting, status.targets);
            Err(if status.rollout.as_ref().is_some_and(&rules_out) { Miss::DeadEnd(seen) } else { Miss::NotYet(seen) })
        })
        .await
    }

    /// Waits until `holds` with `rollout` as the plan's newest, unless it ends in one of `dead_ends` or is overtaken.
    async fn until_newest(
        &self,
        rollout: &str,
        goal: &str,
        holds: impl Fn(&v1::PlanStatus) -> bool,
        dead_ends: &[v1::Phase],
    ) -> v1::PlanStatus {
        let (plan, number) = rollout.rsplit_once('-').unwrap();
        let holds =
            |status: &v1::PlanStatus| status.rollout.as_ref().is_some_and(|it| it.name == rollout) && holds(status);
        let rules_out = |newest: &v1::Rollout| {
            newest.number > number.parse().unwrap() || newest.name == rollout && dead_ends.contains(&newest.phase())
        };
        self.until_status_unless(plan, &format!("{goal} {rollout}"), holds, rules_out).await
    }

    /// Waits until the plan waits for this reason, and returns the message.
    pub(crate) async fn until_waiting(&self, plan: &str, reason: &str) -> String {
        let is_it = |status: &v1::PlanStatus| status.waiting.as_ref().is_some_and(|waiting| waiting.reason == reason);
        self.until_status(plan, reason, is_it).await.waiting.unwrap().message
    }

    /// Waits until `rollout`, such as `web-2`, is the plan's newest and waits at this gate.
    pub(crate) async fn until_gate(&self, rollout: &str, gate: &str) -> v1::PlanStatus {
        let is_there = |status: &v1::PlanStatus| status.waiting.as_ref().is_some_and(|waiting| waiting.gate == gate);
        self.until_newest(rollout, &format!("at gate {gate} of"), is_there, &[v1::Phase::Complete, v1::Phase::Failed])
            .await
    }

    /// Waits until the plan is ready, with `rollout` as its newest.
    pub(crate) async fn until_ready(&self, rollout: &str) -> v1::Rollout {
        let is_ready = |status: &v1::PlanStatus| status.state() == v1::PlanState::Ready;
        self.until_newest(rollout, "ready after", is_ready, &[v1::Phase::Failed]).await.rollout.unwrap()
    }

    /// Waits until `rollout` has ended, and its pods have stopped moving.
    pub(crate) async fn until_settled(&self, rollout: &str) -> v1::Rollout {
        let is_settled = |status: &v1::PlanStatus| status.rollout.as_ref().unwrap().settled;
        self.until_newest(rollout, "settled after", is_settled, &[]).await.rollout.unwrap()
    }

    pub(crate) async fn rollout(&self, rollout: &str) -> v1::Rollout {
        let request = v1::GetRolloutRequest {
            namespace: self.namespace.clone(),
            rollout: rollout.to_owned(),
            ..Default::default()
        };
        self.world.commands().get_rollout(request).await.unwrap().into_inner().rollout.unwrap()
    }

    pub(crate) async fn approve(&self, rollout: &str, gate: &str) -> Result<(), Status> {
        let request = v1::ApproveGateRequest {
            namespace: self.namespace.clone(),
            rollout: rollout.to_owned(),
            gate: gate.to_owned(),
            ..Default::default()
        };
        self.world.commands().approve_gate(request).await.map(drop)
    }

    /// Waits for a gate, and approves it.
    pub(crate) async fn pass(&self, rollout: &str, gate: &str) {
        self.until_gate(rollout, gate).await;
        self.approve(rollout, gate).await.unwrap();
    }

    pub(crate) async fn promote(&self, rollout: &str) -> Result<(), Status> {
        let request = v1::PromoteRolloutRequest {
            namespace: self.namespace.clone(),
            rollout: rollout.to_owned(),
            reason: "a hotfix".to_owned(),
            ..Default::default()
        };
        self.world.commands().promote_rollout(request).await.map(drop)
    }

    /// `to` is a rollout's number, or 0 for the previous one.
    pub(crate) async fn undo(&self, plan: &str, to: u32) -> Result<v1::UndoRolloutResponse, Status> {
        let request = v1::UndoRolloutRequest {
            namespace: self.namespace.clone(),
            plan: plan.to_owned(),
            to,
            ..Default::default()
        };
        Ok(self.world.commands().undo_rollout(request).await?.into_inner())
    }

    /// Deletes a plan. The namespace and name in `request` are filled in.
    pub(crate) async fn delete_plan(
        &self,
        plan: &str,
        request: v1::DeletePlanRequest,
    ) -> Result<v1::DeletePlanResponse, Status> {
        let request = v1::DeletePlanRequest { namespace: self.namespace.clone(), plan: plan.to_owned(), ..request };
        Ok(self.world.commands().delete_plan(request).await?.into_inner())
    }
}

macro_rules! commands {
    ($($name:ident: $method:ident($request:ident)),*) => {
        impl Scope<'_> {$(
            pub(crate) async fn $name(&self, rollout: &str) -> Result<(), Status> {
                let (namespace, rollout) = (self.namespace.clone(), rollout.to_owned());
                let request = v1::$request { namespace, rollout, ..Default::default() };
                self.world.commands().$method(request).await.map(drop)
            }
        )*}
    };
}

commands!(
    pause: pause_rollout(PauseRolloutRequest),
    resume: resume_rollout(ResumeRolloutRequest),
    abort: abort_rollout(AbortRolloutRequest),
    retry: retry_rollout(RetryRolloutRequest)
);

/// Programs, pointed at this cluster and namespace.
impl Scope<'_> {
    pub(crate) fn tranche_command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary("tranche"));
        command
            .env("TRANCHE_SERVER", self.world.scheduler.lock().url())
            .env("TRANCHE_STATUS_SERVER", self.world.status.lock().url());
        command.env("KUBECONFIG", &self.world.kubeconfig).args(["-n", &self.namespace]).args(args);
        command
    }

    pub(crate) async fn tranche(&self, args: &[&str]) -> Ran {
        Ran::of(self.tranche_command(args), "").await
    }

    /// Runs kubectl or Helm.
    pub(crate) async fn run(&self, program: Program, args: &[&str], input: &str) -> Ran {
        let mut command = tool(program, &self.world.kubeconfig).await;
        command.args(["-n", &self.namespace]).args(args);
        Ran::of(command, input).await
    }

    /// Waits until `tranche status` says all of this, and returns what it printed.
    pub(crate) async fn until_shown(&self, plan: &str, texts: &[&str]) -> String {
        eventually(&format!("a status with {texts:?}"), async || {
            let ran = self.tranche(&["status", plan]).await;
            if ran.code == 0 && texts.iter().all(|text| ran.stdout.contains(text)) {
                Ok(ran.stdout)
            } else {
                Err(format!("{ran:?}"))
            }
        })
        .await
    }

    pub(crate) async fn kubectl_apply(&self, manifest: &str) {
        self.run(Program::Kubectl, &["apply", "-f", "-"], manifest).await.ok();
    }

    pub(crate) async fn kubectl(&self, args: &[&str]) -> String {
        self.run(Program::Kubectl, args, "").await.ok()
    }
}
