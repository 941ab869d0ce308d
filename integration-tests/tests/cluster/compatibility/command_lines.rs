//! Today's flags take the values that a release's took. Help does not say which those are, so samples are tried.

use serde_json::{Value, json};

use super::{Build, assert_found, assert_kept, fields, items};

pub(super) const FILE: &str = "command-lines.json";

/// The forms to try, by the name that help gives a value. None is ever opened or called.
fn samples(argument: &Value) -> Vec<String> {
    if let Some(first) = argument["choices"][0].as_str() {
        return vec![first.to_owned(), first.to_uppercase(), format!("{first},{first}")];
    }
    let forms = match argument["value"].as_str().unwrap().trim_matches(['<', '>', '.']) {
        "ADDRESS" => "127.0.0.1:0 [::1]:80 example.com *.example.com 192.0.2.0/24 example.com,192.0.2.1",
        "AMOUNT" | "N" => "1 0 1000000 50%",
        "CONTAINER=IMAGE" => "web=nginx:1.29 web/proxy=example.com:5000/envoy@sha256:0a",
        "DURATION" => "90s 1h30m 1.5h 500ms 0s 720h",
        "FILE" => "plan.yaml -",
        "FILTER" => "debug warn,tranche=trace",
        "IP" => "192.0.2.1 ::1",
        "NAME=VALUE" => "A=b A= A=b=c",
        "SELECTOR" => "team=shop team!=shop,tier",
        "URL" => "http://127.0.0.1:7470 https://example.com https://[::1]:7470/",
        _ => "web-2",
    };
    forms.split(' ').map(String::from).collect()
}

/// Arguments are parsed in order, so with `-h` last they are checked and nothing is done.
fn refusal(build: &Build, line: &str) -> Option<String> {
    let output = build.command(line.split(' ').chain(["-h"])).output().unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).lines().take(1).collect())
}

/// The lines that a build accepts, of those with one flag and a sample, or with one flag twice.
pub(super) fn describe(build: &Build, commands: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for (command, arguments) in fields(commands) {
        // A global flag is tried once.
        let parent = command.rsplit_once(' ').map_or(&Value::Null, |(parent, _)| &commands[parent]);
        let takes_value = |name: &str, flag: &Value| name.starts_with('-') && flag["value"].is_string();
        for (name, flag) in fields(arguments).filter(|(name, it)| takes_value(name, it) && parent[name].is_null()) {
            let uses = samples(flag).into_iter().map(|sample| format!("{name}={sample}"));
            let accepted: Vec<String> =
                uses.filter(|it| refusal(build, &format!("{command} {it}")).is_none()).collect();
            let first = accepted.first().unwrap_or_else(|| panic!("no sample suits `{command}` {name}"));
            lines.extend(accepted.iter().map(|it| format!("{command} {it}")));
            lines.extend(Some(format!("{command} {first} {first}")).filter(|twice| refusal(build, twice).is_none()));
        }
    }
    lines
}

fn breaks(lines: &Value, build: &Build) -> Vec<String> {
    let lines = items(lines).map(|line| line.as_str().unwrap());
    lines.filter_map(|line| Some(format!("`{line}` is refused: {}", refusal(build, line)?))).collect()
}

#[test]
fn every_line_that_a_release_took_is_taken() {
    let today = Build::today();
    assert_kept(FILE, |released| breaks(released, &today));
}

#[test]
fn what_counts_as_a_break() {
    for (line, is_break) in [
        ("tranche wait --timeout=90s", false),
        ("tranche wait --image=a=b --image=a=b", false),
        ("tranche wait --timeout=soon", true),
        ("tranche wait --timeout=90s --timeout=90s", true),
        ("tranche-status --listen=nowhere", true),
    ] {
        let wanted = format!("`{line}` is refused: error");
        assert_found(&breaks(&json!([line]), &Build::today()), is_break.then_some(&wanted));
    }
}
