//! `customParams` as a plan's `deployer`.

use tranche_core::{
    checks::{DeployerSpec, Resources},
    fields::{Period, Text},
};

use super::hooks;
use crate::input::Field;

const PROGRAM: &str = "openshift-deploy";
const PROGRAM_PATH: &str = "/usr/bin/openshift-deploy";

pub(super) fn convert(strategy: &Field, deadline: Option<Period>) -> Option<DeployerSpec> {
    let custom = strategy.get("customParams");
    let image = custom.get("image").text();
    if image.is_some() {
        custom
            .get("image")
            .lose("was written to scale ReplicationControllers; it must now have and run `tranche deploy`");
    }
    Some(DeployerSpec {
        image: image.map(str::to_owned),
        command: command(&custom.get("command")),
        env: hooks::env(&custom.get("environment"))?,
        resources: resources(&strategy.get("resources")),
        labels: strategy.get("labels").text_map(),
        annotations: strategy.get("annotations").text_map(),
        deadline,
        ..DeployerSpec::default()
    })
}

fn command(field: &Field) -> Vec<String> {
    let written = field.texts();
    let script = written.join(" ");
    let words: Vec<&str> = script.split(|c: char| c.is_whitespace() || "=;&|()`'\"".contains(c)).collect();
    if words.windows(2).any(|pair| matches!(pair, ["--until", "start" | "pre" | "mid"])) {
        field.lose("`tranche deploy --until` takes only a count or a percentage, and the plan runs the hooks");
    }
    if words.iter().any(|word| matches!(word.rsplit('/').next(), Some("oc" | "kubectl"))) {
        field.lose("runs oc or kubectl, which need an image and a service account of your own");
    }
    if script.contains(PROGRAM) {
        field.note(format!("`{PROGRAM}` is now `tranche deploy`"));
    }
    let rewrite = |(index, argument): (usize, &String)| match argument.as_str() {
        PROGRAM | PROGRAM_PATH if index == 0 => vec!["tranche".to_owned(), "deploy".to_owned()],
        _ => vec![argument.replace(PROGRAM_PATH, PROGRAM).replace(PROGRAM, "tranche deploy")],
    };
    written.iter().enumerate().flat_map(rewrite).collect()
}

fn resources(field: &Field) -> Option<Resources> {
    let quantities = |key: &str| {
        let entries = field.get(key).entries().into_iter();
        entries.filter_map(|(name, quantity)| Some((name.to_owned(), Text(quantity.scalar()?)))).collect()
    };
    field.has_content().then(|| Resources { requests: quantities("requests"), limits: quantities("limits") })
}
