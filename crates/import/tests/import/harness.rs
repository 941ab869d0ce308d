use serde_json::Value;
use tranche_core::plan::Plan;
use tranche_import::{File, Finding, Imported, Options, Refusal, Severity, import};

pub(crate) fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{error}"))
}

/// `flags` are as on the command line, such as `-p A=b --allow-lossy`.
pub(crate) fn run(texts: &[impl AsRef<[u8]>], flags: &str) -> Result<Imported, Refusal> {
    let (mut options, mut words) = (Options::default(), flags.split_whitespace());
    while let Some(flag) = words.next() {
        if flag == "--allow-lossy" {
            options.allow_lossy = true;
            continue;
        }
        let (name, value) = words.next().unwrap().split_once('=').unwrap();
        let values = if flag == "-p" { &mut options.parameters } else { &mut options.images };
        values.insert(name.to_owned(), value.to_owned());
    }
    let file = |(index, text)| File { name: format!("{index}.yaml"), bytes: AsRef::<[u8]>::as_ref(text).to_vec() };
    import(&texts.iter().enumerate().map(file).collect::<Vec<_>>(), &options)
}

#[track_caller]
pub(crate) fn imported(texts: &[&str], flags: &str) -> Imported {
    let imported = run(texts, flags).unwrap_or_else(|refusal| panic!("{texts:?}\n{}", lines(&refusal.problems)));
    for plan in imported.objects.iter().filter(|object| object["kind"] == "RolloutPlan") {
        let mut spec = plan["spec"].clone();
        spec["workload"].as_object_mut().unwrap().remove("kind");
        Plan::from_json(&spec).unwrap();
    }
    imported
}

#[track_caller]
pub(crate) fn object(imported: &Imported, kind: &str) -> Value {
    imported.objects.iter().find(|object| object["kind"] == kind).unwrap_or_else(|| panic!("no {kind}")).clone()
}

/// The plan's spec, without its workload.
#[track_caller]
pub(crate) fn plan(imported: &Imported) -> Value {
    let mut spec = object(imported, "RolloutPlan")["spec"].take();
    spec.as_object_mut().unwrap().remove("workload");
    spec
}

/// Checks that this path is the only obstacle, and that `--allow-lossy` turns it into a warning.
#[track_caller]
pub(crate) fn lossy(texts: &[&str], path: &str) -> Imported {
    let Err(Refusal { problems }) = run(texts, "") else { panic!("nothing was lost from {texts:?}") };
    let is_expected = |problem: &Finding| problem.severity == Severity::Loss && problem.path == path;
    assert!(problems.iter().all(is_expected), "expected {path}:\n{}", lines(&problems));
    let imported = imported(texts, "--allow-lossy");
    assert!(problems.iter().all(|problem| imported.warnings.contains(problem)));
    imported
}

/// Checks that even `--allow-lossy` does not help.
#[track_caller]
pub(crate) fn refused(texts: &[impl AsRef<[u8]>], flags: &str, expected: &str) {
    let Err(refusal) = run(texts, &format!("{flags} --allow-lossy")) else { panic!("expected {expected}") };
    assert!(lines(&refusal.problems).contains(expected), "expected {expected}:\n{}", lines(&refusal.problems));
}

pub(crate) fn lines(findings: &[Finding]) -> String {
    findings.iter().map(|finding| format!("{finding}\n")).collect()
}
