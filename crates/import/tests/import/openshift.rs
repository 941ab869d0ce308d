use serde_json::{Value, json};

use crate::harness::{imported, lines, lossy, object, plan, refused, yaml};

/// A DeploymentConfig, with these fields set in its spec.
fn config(fields: &str) -> String {
    let mut spec = yaml(
        "{replicas: 2, template: {metadata: {labels: {app: web}}, \
         spec: {volumes: [{name: data}], containers: [{name: app, image: 'shop/web:1'}]}}}",
    );
    spec.as_object_mut().unwrap().extend(yaml(&format!("{{{fields}}}")).as_object().unwrap().clone());
    json!({"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentConfig", "metadata": {"name": "web"}, "spec": spec})
        .to_string()
}

fn deployment(fields: &str, flags: &str) -> Value {
    object(&imported(&[&config(fields)], flags), "Deployment")
}

#[test]
fn hooks_become_gates_in_order() {
    let hook = |policy: &str| format!("{{failurePolicy: {policy}, execNewPod: {{command: [./{policy}]}}}}");
    let (pre, mid, post) = (hook("Abort"), hook("Retry"), hook("Ignore"));
    let strategy = format!("strategy: {{type: Recreate, recreateParams: {{pre: {pre}, mid: {mid}, post: {post}}}}}");
    let imported = imported(&[&config(&strategy)], "");
    for (list, name, command, on_failure) in [
        ("/before", "pre", "./Abort", Value::Null),
        ("/strategy/recreate/between", "mid", "./Retry", json!("Retry")),
        ("/after", "post", "./Ignore", json!("Ignore")),
    ] {
        let gate = plan(&imported).pointer(list).unwrap()[0].clone();
        assert_eq!([&gate["name"], &gate["pod"]["container"], &gate["pod"]["command"][0]], [name, "app", command]);
        assert_eq!(gate["pod"]["onFailure"], on_failure);
    }
    assert_eq!(object(&imported, "Deployment")["metadata"]["labels"], json!({"tranche.dev/plan": "web"}));
}

#[test]
fn a_hook_keeps_its_env_and_volumes() {
    let strategy = "strategy: {labels: {role: hook}, annotations: {a: b}, rollingParams: {pre: {execNewPod: {command: [env], volumes: [data], \
        env: [{name: A, value: '${HOME} $${x}'}, {name: B, valueFrom: {secretKeyRef: {name: db, key: url}}}]}}}}";
    let expected = "{container: app, command: [env], volumes: [data], annotations: {a: b}, \
        labels: {role: hook, openshift.io/deployer-pod.type: hook-pre}, env: [\
        {name: A, value: '$${HOME} $$${x}'}, {name: B, valueFrom: {secretKeyRef: {name: db, key: url}}}, \
        {name: OPENSHIFT_DEPLOYMENT_NAME, value: '${rollout}'}, \
        {name: OPENSHIFT_DEPLOYMENT_NAMESPACE, value: '${namespace}'}]}";
    assert_eq!(plan(&imported(&[&config(strategy)], ""))["before"][0]["pod"], yaml(expected));
}

#[test]
fn hooks_of_the_other_strategy_stay_off() {
    for (kind, unused) in [("Recreate", "rollingParams"), ("Rolling", "recreateParams")] {
        let strategy = format!("strategy: {{type: {kind}, {unused}: {{pre: {{execNewPod: {{command: [x]}}}}}}}}");
        let imported = imported(&[&config(&strategy)], "");
        assert_eq!(plan(&imported)["before"], Value::Null);
        assert!(lines(&imported.warnings).contains(&format!("spec.strategy.{unused}: is left out")));
    }
}

#[test]
fn settings_reach_the_plan() {
    for (fields, expected) in [
        ("", "{}"),
        ("test: true, paused: true, revisionHistoryLimit: 500", "{test: true, paused: true, historyLimit: 100}"),
        ("test: false, strategy: {resources: {}, activeDeadlineSeconds: 21600, rollingParams: null}", "{}"),
        ("strategy: {rollingParams: {timeoutSeconds: 90, intervalSeconds: 1}}", "{progressDeadline: 1m30s}"),
    ] {
        assert_eq!(plan(&imported(&[&config(fields)], "")), yaml(expected), "{fields}");
    }
}

#[test]
fn the_budget_keeps_openshifts_defaults() {
    for (given, expected) in [
        ("{}", "null"),
        ("{maxSurge: 200%}", "{maxSurge: 200%, maxUnavailable: 0}"),
        ("{maxUnavailable: '1'}", "{maxSurge: 0, maxUnavailable: 1}"),
        ("{maxUnavailable: 0}", "{maxUnavailable: 0}"),
    ] {
        let deployment = deployment(&format!("strategy: {{rollingParams: {given}}}"), "");
        assert_eq!(deployment["spec"]["strategy"]["rollingUpdate"], yaml(expected), "{given}");
    }
}

#[test]
fn pods_keep_the_injected_label() {
    for (selector, expected) in [
        ("", "{app: web, deploymentconfig: web}"),
        ("selector: {app: web}", "{app: web, deploymentconfig: web}"),
        ("selector: {matchLabels: {app: web}}", "{app: web, deploymentconfig: web}"),
        ("selector: {deploymentconfig: web}", "{deploymentconfig: web}"),
    ] {
        let spec = &deployment(selector, "")["spec"];
        assert_eq!(spec["selector"]["matchLabels"], yaml(expected), "{selector}");
        assert_eq!(spec["template"]["metadata"]["labels"], yaml("{app: web, deploymentconfig: web}"));
    }
}

#[test]
fn custom_params_become_a_deployer() {
    for (command, expected) in [
        ("[/usr/bin/openshift-deploy]", "[tranche, deploy]"),
        ("[sh, -c, 'openshift-deploy --until=50%; sleep 9']", "[sh, -c, 'tranche deploy --until=50%; sleep 9']"),
    ] {
        let fields = format!("strategy: {{resources: {{limits: {{cpu: 0.5}}}}, customParams: {{command: {command}}}}}");
        let deployer = &plan(&imported(&[&config(&fields)], ""))["deployer"];
        assert_eq!(deployer["command"], yaml(expected));
        assert_eq!(deployer["resources"], yaml("{limits: {cpu: '0.5'}}"));
    }
}

#[test]
fn an_image_comes_from_the_flag_the_file_or_the_trigger() {
    let with = |image: &str, last: &str| {
        format!(
            "template: {{spec: {{containers: [{{name: app, image: '{image}'}}]}}}}, triggers: [{{type: ImageChange, \
             imageChangeParams: {{containerNames: [app], from: {{name: 'web:prod'}}, lastTriggeredImage: '{last}'}}}}]"
        )
    };
    for (image, last, flags, expected) in [
        (" ", "", "--image app=a:1", "a:1"),
        ("b:1", "", "--image web/app=a:1", "a:1"),
        ("b:1", "c:1", "", "b:1"),
        ("", "c:1", "", "c:1"),
    ] {
        let deployment = deployment(&with(image, last), &format!("{flags} --allow-lossy"));
        assert_eq!(deployment["spec"]["template"]["spec"]["containers"][0]["image"], expected);
    }
    for placeholder in ["", " ", "web"] {
        refused(&[config(&with(placeholder, ""))], "", "from web:prod; give one with --image app=IMAGE");
    }
    refused(&[config("")], "--image ap=a:1", "--image ap: no converted workload has this container");
}

#[test]
fn losses_are_named_by_path() {
    for (fields, path) in [
        ("triggers: [{type: ConfigChange}, {type: ImageChange}]", "spec.triggers[1]"),
        ("triggers: []", "spec.triggers"),
        ("replcas: 3", "spec.replcas"),
        ("template: {spec: {containers: [{name: a, image: a, mode: x}]}}", "spec.template.spec.containers[0].mode"),
        ("template: {spec: {mode: x, containers: [{name: a, image: a}]}}", "spec.template.spec.mode"),
        ("strategy: {activeDeadlineSeconds: 60}", "spec.strategy.activeDeadlineSeconds"),
        ("strategy: {rollingParams: {updatePeriodSeconds: 9}}", "spec.strategy.rollingParams.updatePeriodSeconds"),
        ("strategy: {rollingParams: {post: {tagImages: [{}]}}}", "spec.strategy.rollingParams.post.tagImages"),
        ("strategy: {rollingParams: {mid: {failurePolicy: Abort}}}", "spec.strategy.rollingParams.mid"),
        ("strategy: {type: Custom, customParams: {image: mine}}", "spec.strategy.customParams.image"),
        ("strategy: {customParams: {command: [openshift-deploy, --until=pre]}}", "spec.strategy.customParams.command"),
    ] {
        assert!(!lossy(&[&config(fields)], path).to_yaml().contains("mode"));
    }
    let pinned = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {deployment: web-7}}}";
    let imported = lossy(&[&config(""), pinned], "spec.selector.deployment");
    assert_eq!(object(&imported, "Service")["spec"]["selector"], yaml("{deploymentconfig: web}"));
}

#[test]
fn mistakes_are_refused() {
    for (fields, expected) in [
        ("replicas: many", "0.yaml: DeploymentConfig/web: spec.replicas: \"many\" is not a whole number"),
        ("template: null", "spec.template: is missing"),
        ("template: {spec: []}", "spec.template.spec: must be a map"),
        ("selector: {app: api}", "selects app=api"),
        ("strategy: {type: BlueGreen}", "is not Rolling, Recreate or Custom"),
        ("strategy: {rollingParams: {pre: {execNewPod: {containerName: db, command: [x]}}}}", "no container \"db\""),
        ("strategy: {rollingParams: {pre: {failurePolicy: Abort}}}", "pre.execNewPod: is missing"),
        ("strategy: {rollingParams: {timeoutSeconds: 0}}", "spec.progressDeadline: must be at least 1s"),
    ] {
        refused(&[config(fields)], "", expected);
    }
    refused(&[config(""), config("")], "", "two Deployments named web");
}

#[test]
fn an_export_loses_only_what_the_server_sets() {
    let mut export = yaml(&config(""));
    export["status"] = json!({"latestVersion": 4});
    export["metadata"] = yaml(
        "{name: web.v2, namespace: shop, uid: u, resourceVersion: '7', creationTimestamp: null, \
         annotations: {team: a, kubectl.kubernetes.io/last-applied-configuration: '{}'}}",
    );
    let imported = imported(&[&export.to_string()], "");
    assert_eq!(
        object(&imported, "Deployment")["metadata"],
        yaml("{name: web.v2, namespace: shop, annotations: {team: a}}")
    );
    assert_eq!(object(&imported, "RolloutPlan")["metadata"], yaml("{name: web-v2, namespace: shop}"));
}

#[test]
fn empty_resources_where_openshift_has_none_are_no_loss() {
    assert_eq!(lines(&imported(&[&config("strategy: {rollingParams: {resources: {}}}")], "").warnings), "");
}

#[test]
fn every_repeated_key_is_reported_at_once() {
    for repeat in ["line 2: duplicate key `kind`", "line 4: duplicate key `items`"] {
        refused(&["kind: List\nkind: List\nitems: []\nitems: []\n"], "", repeat);
    }
}
