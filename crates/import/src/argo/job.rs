//! A metric with the `job` provider as a `pod` gate.

use tranche_core::{
    checks::{EnvFrom, ObjectRef},
    gates::PodGateSpec,
};

use super::{analysis::Timing, arguments::Arguments};
use crate::{
    input::Field,
    output::{plan::unsupported, pod},
};

pub(super) fn convert(metric: &Field, job: &Field, timing: Timing, arguments: &Arguments) -> Option<PodGateSpec> {
    let spec = job.get("spec");
    let (template, pod) = (spec.get("template"), spec.get("template").get("spec"));
    let containers = pod.get("containers").items();
    let [container] = containers.as_slice() else {
        return unsupported(&pod.get("containers"), "a pod gate has exactly one container");
    };
    for key in ["initContainers", "volumes"] {
        if pod.get(key).has_content() {
            return unsupported(&pod.get(key), "a pod gate cannot have its own");
        }
    }
    let (command, args) = (container.get("command").items(), container.get("args").items());
    if command.is_empty() && !args.is_empty() {
        return unsupported(&container.get("args"), "a pod gate needs `command` to pass arguments");
    }
    let account = pod.get("serviceAccountName");
    let word = |field: &Field| if field.is_set() { arguments.text(field) } else { field.fail("must be text") };
    let gate = PodGateSpec {
        image: Some(arguments.text(container.get("image").required()?)?),
        command: command.iter().chain(&args).map(word).collect::<Option<_>>()?,
        env: pod::env(&container.get("env"), |value| arguments.with_variables(value))?,
        env_from: container.get("envFrom").items().iter().map(|source| env_from(source, arguments)).collect(),
        labels: template.get("metadata").get("labels").text_map(),
        // Left out, the gate would get the application's account.
        service_account_name: Some(arguments.text(&account).unwrap_or_else(|| "default".to_owned())),
        timeout: arguments.period(&spec.get("activeDeadlineSeconds")),
        ..PodGateSpec::default()
    };
    container.skip(&["name"]);
    pod.skip(&["restartPolicy"]);
    spec.skip(&["ttlSecondsAfterFinished"]);
    job.note("becomes a pod gate, which also gets the env and resources of the workload's first container");
    account_for_repeats(metric, &spec.get("backoffLimit"), timing, arguments);
    Some(gate)
}

/// A pod gate runs once, and its failure is final.
fn account_for_repeats(metric: &Field, retries: &Field, timing: Timing, arguments: &Arguments) {
    let (count, interval, tolerated) = (metric.get("count"), metric.get("interval"), metric.get("failureLimit"));
    let repeats = interval.has_content();
    interval.take();
    match arguments.count(&count) {
        Some(times) if times.0 > 1 => count.lose("a pod gate runs once"),
        None if repeats => interval.lose("a pod gate runs once"),
        _ => {}
    }
    if arguments.count(&tolerated).is_some_and(|limit| limit.0 > 0) {
        tolerated.lose("a pod gate's first failure stops the rollout");
    }
    match retries.count() {
        Some(0) => {}
        Some(_) => retries.lose("a failed pod is not run again; `onFailure: Retry` does that until the gate's timeout"),
        None => retries.note("is not set, but unlike a Job's, a gate's failed pod is not run again"),
    }
    if timing == Timing::Background {
        metric.approximate("only a metric can run in the background, so this job becomes a gate after its first batch");
    }
}

fn env_from(source: &Field, arguments: &Arguments) -> EnvFrom {
    let reference = |key: &str| {
        let field = source.get(key);
        Some(ObjectRef { name: arguments.text(&field.get("name"))?, optional: field.get("optional").flag() })
    };
    let prefix = source.get("prefix").text().map(str::to_owned);
    EnvFrom { prefix, secret_ref: reference("secretRef"), config_map_ref: reference("configMapRef") }
}
