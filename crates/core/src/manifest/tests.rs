use super::{MAX_BYTES, MAX_RENDERED_BYTES, NamedPlan, Rendered, parse, text_of};
use crate::fields::Violation;

const PLAN: &str = "apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: web
spec:
  workload: {name: web}
  batches:
    - to: 3
    - to: 25%
      after:
        - approval: {}
";

const JSON: &str = r#"{
	"apiVersion": "tranche.dev\/v1", "kind": "RolloutPlan", "metadata": {"name": "web"},
	"spec": {"workload": {"name":"web"}, "batches": [{"to": "3"}, {"to": "25%", "after": [{"approval": {}}]}]}
}"#;

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<NamedPlan>, String> {
    let text = text_of(bytes.as_ref()).map_err(|violation| violation.to_string())?;
    parse(&text).map_err(|violations| Violation::join(&violations))
}

#[track_caller]
fn assert_fault(bytes: impl AsRef<[u8]>, fault: &str) {
    let error = read(bytes).unwrap_err();
    assert!(error.contains(fault), "{error:?} lacks {fault:?}");
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_form_of_a_file_reads_the_same() {
    let wanted = read(PLAN).unwrap();
    for text in [
        PLAN.replace('\n', "\r\n"),
        format!("\u{feff}{PLAN}"),
        PLAN.trim_end().to_owned(),
        format!("# Für später.\n{}", PLAN.replace('\n', " # note\n")),
        format!("---\n---\n# Nothing.\n---\n{PLAN}...\n---\n"),
        PLAN.replace("25%", "'25%'").replace('3', "\"3\""),
        PLAN.replace("approval: {}", "approval:"),
        format!("{PLAN}  before:\n    # - wait: 1m\n"),
        format!("{PLAN}status: {{observedGeneration: 4}}\n").replace("metadata:", "metadata:\n  uid: abc"),
        JSON.to_owned(),
        format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{JSON}]}}"#),
    ] {
        assert_eq!(read(&text).as_ref(), Ok(&wanted), "{text}");
    }
    assert_eq!(read(utf16(PLAN, u16::to_le_bytes)).unwrap(), wanted);
    assert_eq!(read(utf16(PLAN, u16::to_be_bytes)).unwrap(), wanted);
}

#[test]
fn several_documents_are_read_in_order() {
    let plans = read(format!("{PLAN}---\n---\n{}", PLAN.replace("web", "api"))).unwrap();
    assert_eq!(plans.iter().map(|plan| &plan.name).collect::<Vec<_>>(), ["web", "api"]);
    assert_fault(format!("{PLAN}---\n{PLAN}"), "line 16: metadata.name: web is in the file twice");
}

#[test]
fn a_file_without_a_plan_is_refused() {
    for text in ["", "\u{feff}", "# Nothing.\n", "---\n---\n"] {
        assert_fault(text, "the file has no RolloutPlan");
    }
    assert_fault("just text", "kind: is missing");
    assert_fault(PLAN.replace("RolloutPlan", "Deployment"), "line 2: kind: is \"Deployment\"");
}

#[test]
fn errors_have_the_line_whatever_ends_it() {
    for (from, to, fault) in [
        ("after:", "aftr:", "line 10: spec.batches[1].aftr: unknown field `aftr`"),
        ("25%", "2", "line 9: spec.batches[1].to: `to` is a running total"),
        ("approval: {}", "wait: 5", "line 11: spec.batches[1].after[0].wait: 5 needs a unit"),
        ("  name: web", "  name: Web", "line 4: metadata.name: \"Web\" must be lower-case"),
        ("  name: web", "  name: web\n  lables: {}", "line 5: metadata.lables: unknown field"),
        ("  workload: {name: web}\n", "", "line 5: spec.workload: is required"),
        ("dev/v1", "dev/v2", "line 1: apiVersion"),
        ("- to: 3", "- to: 3\n      to: 4", "line 9: duplicate"),
        ("    - to: 3", "\t- to: 3", "line 8: "),
    ] {
        let text = PLAN.replace(from, to);
        assert_fault(&text, fault);
        assert_fault(format!("\u{feff}{}", text.replace('\n', "\r\n")), fault);
    }
    assert_fault(JSON.replace("batches", "batchs"), "line 3: spec.batchs");
}

#[test]
fn each_document_has_its_faults_reported() {
    let text = format!("{}---\n{}", PLAN.replace("25%", "2"), PLAN.replace("after", "aftr"));
    let lines: Vec<_> = parse(&text).unwrap_err().iter().map(|violation| violation.line).collect();
    assert_eq!(lines, [Some(9), Some(22)]);
}

#[test]
fn bytes_that_are_not_text_are_refused() {
    assert_fault(b"# a\n# caf\xe9\n", "line 2: the file is not UTF-8");
    assert_fault(b"\xff\xfea", "not valid UTF-16");
    assert_fault(b"\xff\xfe\x00\xd8", "not valid UTF-16");
}

#[test]
fn an_alias_repeats_its_anchor() {
    let text = format!("{}  after: *gates\n", PLAN.replace("after:", "after: &gates"));
    assert_eq!(read(text).unwrap()[0].plan.gates().count(), 2);
}

#[test]
fn a_small_file_cannot_expand_without_bound() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    assert_fault(format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>()), "too large or too complex");
}

#[test]
fn deep_nesting_is_refused() {
    assert_fault(format!("{}{}", "[".repeat(40), "]".repeat(40)), "too large or too complex");
    for opening in ["[", "{a: ", "- "] {
        assert!(read(opening.repeat(50_000)).is_err());
    }
}

#[test]
fn a_file_may_reach_its_size_limit_and_no_more() {
    let full = format!("{PLAN}{}", "#".repeat(MAX_BYTES - PLAN.len()));
    assert!(read(&full).is_ok());
    assert_fault(format!("{full}#"), "larger than the limit of 256 KiB");
}

fn places(text: &str) -> Vec<String> {
    let place = |violation: &Violation| format!("{} {}", violation.line.unwrap(), violation.field).trim().to_owned();
    parse(text).unwrap_err().iter().map(place).collect()
}

#[test]
fn every_mistake_is_named_once() {
    let text = PLAN.replace("to: 3", "to: three").replace("approval", "aproval") + "  progressDeadline: 0s\n";
    assert_eq!(
        places(&text),
        ["8 spec.batches[0].to", "11 spec.batches[1].after[0].aproval", "12 spec.progressDeadline"]
    );
    assert_eq!(places(&PLAN.replace("{name: web}", "web")), ["6 spec.workload"]);
}

#[test]
fn every_repeated_key_is_named() {
    assert_eq!(places(&format!("{PLAN}  paused: true\n  paused: false\nkind: RolloutPlan\n")), ["13", "14"]);
}

#[test]
fn a_rendered_chart_gives_its_plans_and_their_workloads() {
    let large = format!("apiVersion: v1\nkind: ConfigMap\ndata:\n  dashboard: {}\n", "x".repeat(MAX_BYTES));
    let workload = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 40}\n";
    let chart = |plan: &str| format!("---\n# Source: a.yaml\n{large}---\n{workload}---\n{plan}");
    let rendered = Rendered::parse(chart(PLAN).as_bytes()).unwrap();
    assert_eq!(rendered.plans, read(PLAN).unwrap());
    assert_eq!(rendered.shape_of(None, &rendered.plans[0].plan.members.lead().workload).unwrap().replicas, Some(40));

    for (from, to, line) in [("to: 3", "to: x", 20), ("RolloutPlan", "Rolloutplan", 14), ("dev/v1", "dev/v2", 13)] {
        let found = Rendered::parse(chart(&PLAN.replace(from, to)).as_bytes()).unwrap_err();
        assert_eq!(found[0].line, Some(line), "{found:?}");
    }
    assert!(Rendered::parse(&vec![b'#'; MAX_RENDERED_BYTES + 1]).unwrap_err()[0].to_string().contains("16 MiB"));
}
