use serde_json::{Value, json};

use crate::harness::{imported, object, plan, refused, yaml};

const SHOP: &str = include_str!("fixtures/template.yaml");
const FLAGS: &str = "-p TOKEN=t --image app=shop:1";

#[test]
fn a_template_is_processed_and_its_objects_follow_the_deployment() {
    let imported = imported(&[SHOP], &format!("{FLAGS} -p NAME=till"));
    let kinds: Vec<&Value> = imported.objects.iter().map(|object| &object["kind"]).collect();
    assert_eq!(kinds, ["Deployment", "RolloutPlan", "HorizontalPodAutoscaler", "Route"]);
    assert!(imported.objects.iter().all(|object| object["metadata"]["labels"]["template"] == "shop"));
    assert_eq!(object(&imported, "Deployment")["spec"]["replicas"], 3);
    assert_eq!(plan(&imported)["strategy"]["recreate"]["between"][0]["pod"]["command"][2], "cd ${HOME} && ./migrate");
    let target = &object(&imported, "HorizontalPodAutoscaler")["spec"]["scaleTargetRef"];
    assert_eq!(*target, yaml("{apiVersion: apps/v1, kind: Deployment, name: till}"));
    assert_eq!(object(&imported, "Route")["apiVersion"], "route.openshift.io/v1");
}

#[test]
fn a_parameter_is_text_unless_its_braces_are_doubled() {
    for (written, given, expected) in [
        ("${TOKEN}", "7", json!("7")),
        ("${{TOKEN}}", "7", json!(7)),
        ("${{TOKEN}}", "word", json!("word")),
        ("'a${TOKEN}${NAME}${OTHER}${'", "${NAME}", json!("a${NAME}shop${OTHER}${")),
    ] {
        let imported = imported(&[&SHOP.replace("${TOKEN}", written)], &format!("{FLAGS} -p TOKEN={given}"));
        let container = &object(&imported, "Deployment")["spec"]["template"]["spec"]["containers"][0];
        assert_eq!(container["env"][0]["value"], expected, "{written}");
    }
}

#[test]
fn what_is_missing_is_named_with_its_flag() {
    let required = SHOP.replace("value: shop", "required: true");
    for (text, flags, expected) in [
        (SHOP, "", "parameters[2]: OpenShift generates TOKEN; give the value in use with -p TOKEN=VALUE"),
        (&required, FLAGS, "parameters[0]: the parameter NAME is required; give it with -p NAME=VALUE"),
        (SHOP, "-p TOKEN=t", "containers[0].image: the container has no image; give one with --image app=IMAGE"),
        (SHOP, &format!("{FLAGS} -p REPLICA=2"), "-p REPLICA: nothing in the files takes this parameter"),
    ] {
        refused(&[text], flags, expected);
    }
}

#[test]
fn parameters_cannot_fill_memory() {
    let flags = format!("-p TOKEN={}", "x".repeat(100_000));
    refused(&[SHOP.replace("${TOKEN}", &"${TOKEN}".repeat(10_000))], &flags, "more than the limit of 16 MiB");
}
