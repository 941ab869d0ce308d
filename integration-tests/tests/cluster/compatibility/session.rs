//! A user's session with the programs, which meets every exit code and every form of `-o json`.
//!
//! Baselines refer to its cases by name, so add cases, and change none.

use std::{collections::BTreeMap, sync::LazyLock};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::process::Command;
use tranche_proto::v1;

use super::{Build, build::PROGRAMS};
use crate::{
    checks::{FAILS, SUCCEEDS},
    cli::Running,
    harness::{Answer, App, PATIENCE, Ran, Scope, Server, in_namespace},
    in_place::{GATE, adopt},
    policies::govern,
    traffic::{APPROVAL, ROUTED, hold_routed},
};

/// The fields of a rollout that depend on how far it has got.
const PROGRESS: [&str; 10] =
    ["batches", "deadline", "deployer", "finishTime", "gates", "message", "milestones", "outcome", "paused", "targets"];

pub(super) struct Session {
    pub(super) cases: BTreeMap<String, Case>,
}

pub(super) struct Case {
    /// The word after the program's name.
    pub(super) command: String,
    /// `None` for a command that does not end by itself.
    pub(super) code: Option<i32>,
    pub(super) printed: Option<Value>,
}

impl Session {
    pub(super) fn today() -> &'static Self {
        static TODAY: LazyLock<Session> = LazyLock::new(|| {
            let mut session = None;
            in_namespace(async |scope| session = Some(Session::play(&Build::today(), &scope).await));
            session.unwrap()
        });
        &TODAY
    }

    /// Plays it with a build's programs, against the services of the scope's cluster.
    pub(super) async fn play(build: &Build, scope: &Scope<'_>) -> Self {
        let cases = Mutex::default();
        let user = async |part: &str| {
            let scope = Scope::create(scope.world, &format!("{}-{part}", scope.namespace)).await;
            User { build, scope, cases: &cases }
        };
        tokio::join!(
            async { files_and_mistakes(user("files").await).await },
            async { good_release(user("good").await).await },
            async { bad_releases(user("bad").await).await },
            async { deployer(user("deployer").await).await },
            async { traffic(user("traffic").await).await },
            async { policies(user("policies").await).await },
        );
        Self { cases: cases.into_inner() }
    }
}

struct User<'a> {
    build: &'a Build,
    scope: Scope<'a>,
    cases: &'a Mutex<BTreeMap<String, Case>>,
}

impl User<'_> {
    fn command(&self, line: &str) -> Command {
        let (world, mut command) = (self.scope.world, Command::from(self.build.command(line.split(' '))));
        command.env("KUBECONFIG", &world.kubeconfig).env("TRANCHE_NAMESPACE", &self.scope.namespace);
        command.env("TRANCHE_SERVER", world.scheduler.lock().url());
        command.env("TRANCHE_STATUS_SERVER", world.status.lock().url());
        command.env("TRANCHE_SCHEDULER", world.scheduler.lock().url());
        command.env("TRANCHE_EXECUTOR", world.executor.lock().url());
        command
    }

    fn note(&self, name: &str, line: &str, code: Option<i32>, printed: &str) {
        let command = line.split(' ').nth(1).unwrap_or_default().to_owned();
        let case = Case { command, code, printed: serde_json::from_str(printed).ok() };
        assert!(self.cases.lock().insert(name.to_owned(), case).is_none(), "two cases are named {name}");
    }

    async fn pipe(&self, name: &str, line: &str, input: &str) {
        let ran = tokio::time::timeout(PATIENCE, Ran::of(self.command(line), input)).await.expect(name);
        // Shown if a test fails, since a refusal here is why a later step is never reached.
        println!("{name}: exit {} {}", ran.code, ran.stderr.lines().next().unwrap_or_default());
        self.note(name, line, Some(ran.code), &ran.stdout);
    }

    async fn run(&self, name: &str, line: &str) {
        self.pipe(name, line, "").await;
    }

    /// For a command that prints a rollout which is moving. Of its progress, only the fields' names are kept.
    async fn set_off(&self, name: &str, line: &str) {
        self.run(name, line).await;
        let mut cases = self.cases.lock();
        let fields = cases.get_mut(name).unwrap().printed.iter_mut().filter_map(Value::as_object_mut).flatten();
        fields.filter(|(field, _)| PROGRESS.contains(&field.as_str())).for_each(|(_, value)| *value = Value::Null);
    }
}

fn manifest(spec: &str) -> String {
    format!(
        "apiVersion: tranche.dev/v1\nkind: RolloutPlan\nmetadata: {{name: web, labels: {{team: shop}}}}\nspec: {{workload: {{name: web}}, {spec}}}"
    )
}

async fn policies(user: User<'_>) {
    let windows = "windows: {timeZone: UTC, allow: [{days: [Mon]}]}";
    govern(
        &user.scope,
        &format!(
            "{{defaults: {{batches: [{{to: 1}}]}}, require: {{after: [{{wait: 1m}}]}}, maxConcurrent: 5, {windows}}}"
        ),
    )
    .await;
    let policy = user.scope.kubectl(&["get", "clusterrolloutpolicy", &user.scope.namespace, "-oyaml"]).await;
    user.pipe("preview of a policy", "tranche preview -f - -o json", &policy).await;
    adopt(&user.scope, &App::new("web", 2), "{}").await;
    user.run("freeze", "tranche freeze --reason incident -o json").await;
    user.run("freeze with no reason", "tranche freeze").await;
    user.scope.until_status("web", "frozen under a policy", |it| it.freeze.is_some() && it.resolution.is_some()).await;
    user.run("status, frozen under a policy", "tranche status web -o json").await;
    user.run("unfreeze", "tranche unfreeze -o json").await;
}

async fn files_and_mistakes(user: User<'_>) {
    let plan = manifest("batches: [{to: 1, after: [{name: soak, wait: 1m}, {approval: {}}]}]");
    user.pipe("preview", "tranche preview -f - -o json", &plan).await;
    user.pipe("preview of a bad plan", "tranche preview -f -", &manifest("batches: [{to: 3}, {to: 2}]")).await;
    user.pipe("apply, as a dry run", "tranche apply -f - --dry-run -o json", &plan).await;
    user.pipe("apply of a bad plan", "tranche apply -f -", &manifest("unknown: 1")).await;
    user.run("apply of a missing file", "tranche apply -f /nonexistent").await;

    let steps = json!([{"setWeight": 25}, {"pause": {"duration": "1m"}}, {"setWeight": 50}, {"pause": {}}]);
    let argo = App::new("web", 4).with(&["apiVersion"], "argoproj.io/v1alpha1").with(&["kind"], "Rollout");
    let argo = argo.with(&["spec", "strategy"], json!({"canary": {"steps": steps}}));
    user.pipe("import", "tranche import -f - -o json", &argo.0.to_string()).await;
    user.pipe("import of a bad file", "tranche import -f -", "{").await;

    user.scope.deploy(&App::new("web", 4)).await;
    user.run("init", "tranche init deploy/web -o json").await;
    user.run("init of a missing workload", "tranche init sts/web").await;
    user.run("list of no plans", "tranche list -o json").await;
    for command in ["status", "history", "wait", "logs", "pause", "approve", "abort", "undo", "delete"] {
        user.run(&format!("{command} of a missing plan"), &format!("tranche {command} web")).await;
    }
    user.run("wait for a missing plan, with a timeout", "tranche wait web --timeout 1s").await;
    user.run("check", "tranche check").await;
    let other = Server::start(&[Answer::Status(404)]).await;
    user.run("check of a server that is not Tranche", &format!("tranche check --server {}", other.url)).await;
    user.run("schema", "tranche schema -o yaml").await;
    user.run("completion", "tranche completion bash").await;

    user.scope.plan("absent", "{}").await;
    user.run("doctor, with a problem", "tranche doctor absent -o json").await;

    user.run("no command", "tranche").await;
    user.run("a missing argument", "tranche start web").await;
    user.run("a duration with no unit", "tranche wait web --timeout 5").await;
    user.run("-o where there is no data", "tranche check -o json").await;
    user.run("-A where it does not apply", "tranche status web -A").await;
    for program in PROGRAMS {
        user.run(&format!("{program} --version"), &format!("{program} --version")).await;
        user.run(&format!("{program} with an unknown flag"), &format!("{program} --unknown")).await;
    }
    for service in ["tranche serve", "tranche-scheduler", "tranche-executor", "tranche-status"] {
        let line = format!("{service} --listen 127.0.0.1:0 --kubeconfig /nonexistent");
        user.run(&format!("{service} with a missing kubeconfig"), &line).await;
    }
}

async fn good_release(user: User<'_>) {
    let (scope, server) = (&user.scope, Server::start(&[Answer::series(&["0.5"])]).await);
    let plan = manifest(&format!(
        "before: [{{pod: {{{SUCCEEDS}}}}}, {{webhook: {{url: '{0}'}}}}, {{metric: {{address: '{0}', query: up, min: 0, max: 1}}}}], \
         batches: [{{to: 1, after: [{{name: qa, approval: {{}}}}, {{wait: 1h}}]}}]",
        server.url
    ));
    scope.deploy(&App::new("web", 2)).await;
    user.pipe("apply", "tranche apply -f - -o json", &plan).await;
    scope.until_ready("web-1").await;

    scope.new_pods_of("v2", "unready").await;
    user.set_off("start", "tranche start web --image app=localhost/app:v2 -o json").await;
    scope.until_replicas(&[("v1", 2), ("v2", 1)]).await;
    let has_deadline = |status: &v1::PlanStatus| status.rollout.iter().any(|it| it.deadline.is_some());
    scope.until_status("web", "in a batch", has_deadline).await;
    user.run("status in a batch", "tranche status web -o json").await;
    scope.new_pods_of("v2", "ready").await;

    scope.until_gate("web-2", GATE).await;
    user.run("list", "tranche list -o json").await;
    let line = "tranche status web --watch -o json";
    let first = Running::start(user.command(line)).next_line().await;
    user.note("status --watch", line, None, &first.unwrap_or_default());
    user.run("logs", "tranche logs web before-1").await;
    user.run("wait, timed out", "tranche wait web --timeout 1s -o json").await;
    user.run("approve of an unknown gate", "tranche approve web --gate unknown").await;
    user.run("delete between two versions", "tranche delete web").await;
    user.run("pause", "tranche pause web -o json").await;
    user.set_off("resume", "tranche resume web -o json").await;
    scope.until_waiting("web", "AwaitingApproval").await;
    user.set_off("approve", "tranche approve web --gate qa -o json").await;

    scope.until_gate("web-2", "batch-1-after-2").await;
    user.run("status in a wait", "tranche status web -o json").await;
    user.set_off("promote", "tranche promote web --reason hotfix -o json").await;
    user.run("wait, completed", "tranche wait web -o json").await;
    scope.until_ready("web-2").await;
    user.run("status when ready", "tranche status web -o json").await;
    user.run("abort of a finished rollout", "tranche abort web").await;
    user.run("undo --wait", "tranche undo web --wait -o json").await;
    scope.until_ready("web-3").await;
    user.run("history", "tranche history web -o json").await;
    user.set_off("undo", "tranche undo web --to 2 -o json").await;
    scope.until_ready("web-4").await;
    user.run("diff", "tranche diff web -o json").await;
    user.run("status of an earlier rollout", "tranche status web --rollout 2 -o json").await;
    user.run("doctor", "tranche doctor web -o json").await;
    user.run("restart --wait", "tranche restart web --reason rotated --wait -o json").await;
    scope.until_ready("web-5").await;
    user.run("delete --reap", "tranche delete web --reap -o json").await;
}

async fn bad_releases(user: User<'_>) {
    let (scope, app) = (&user.scope, App::new("web", 2));
    adopt(scope, &app, &format!("batches: [{{to: 1, after: [{{approval: {{}}}}, {{pod: {{{FAILS}}}}}]}}]")).await;
    user.run("undo with nothing to return to", "tranche undo web").await;
    user.run("start of an unknown container", "tranche start web --image other=localhost/app:v2").await;
    user.run("start --wait, timed out", "tranche start web --image app=localhost/app:v2 --wait --timeout 1s").await;
    scope.until_gate("web-2", GATE).await;

    let line = "tranche start web --image app=localhost/app:v3 --wait";
    let mut waiting = Running::start(user.command(line));
    waiting.until_line("web-3").await;
    user.run("wait, superseded", "tranche wait web --rollout web-2 -o json").await;
    scope.until_gate("web-3", GATE).await;
    user.set_off("abort", "tranche abort web -o json").await;
    user.note("start --wait, aborted", line, waiting.finish().await.0, "");
    scope.until_settled("web-3").await;
    user.run("wait, aborted", "tranche wait web -o json").await;
    user.run("start of images that failed", "tranche start web --image app=localhost/app:v3").await;

    user.set_off("retry", "tranche retry web -o json").await;
    scope.pass("web-4", GATE).await;
    scope.until_settled("web-4").await;
    user.run("wait, failed at a gate", "tranche wait web -o json").await;
    user.run("status after a failure", "tranche status web -o json").await;
    user.run("delete --keep", "tranche delete web --keep stable -o json").await;
}

async fn deployer(user: User<'_>) {
    let (scope, app) = (&user.scope, App::new("web", 2));
    adopt(scope, &app, "deployer: {image: 'localhost/tool:job'}").await;
    scope.apply(&app.version("v2").0).await;
    scope.until("Rollout", "web-2", |rollout| rollout["status"]["deployer"]["phase"] == "Running").await;
    user.set_off("deploy", "tranche deploy --rollout web-2 --until 1 -o json").await;
    scope.set_pod_state("web-2-deploy", "exit-0").await;
    scope.until_ready("web-2").await;
    user.run("wait, after a deployer", "tranche wait web -o json").await;
    user.run("deploy of a finished rollout", "tranche deploy --rollout web-2").await;
}

async fn traffic(user: User<'_>) {
    let shift = "traffic: {weight: 10%, headers: [{name: X-Canary, value: 'yes'}]}";
    let plan = format!("{ROUTED}, batches: [{{to: 100%, {shift}, {APPROVAL}}}]");
    user.pipe("preview, with traffic", "tranche preview -f - -o json", &manifest(&plan)).await;
    // Release 0.1.0 has no traffic.
    if user.cases.lock()["preview, with traffic"].code == Some(0) {
        hold_routed(&user.scope, &App::new("web", 2), &format!("{{{plan}}}")).await;
        user.run("status, with traffic", "tranche status web -o json").await;
    }
}
