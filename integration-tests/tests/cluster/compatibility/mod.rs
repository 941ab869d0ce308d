//! Guards for what a release promises: its API, CRDs, commands and chart values, and the objects that it stored.
//!
//! Each directory of `integration-tests/released` is one release. docs/compatibility.md says how to add one.

mod api;
mod build;
mod chart;
mod command_lines;
mod commands;
mod crds;
mod exit_codes;
mod help;
mod later;
mod output;
mod round_trips;
mod schema;
mod session;
mod stored;
mod upgrade;
mod widening;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use self::{build::Build, session::Session};
use crate::harness::in_own_cluster;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/released");

fn releases() -> Vec<PathBuf> {
    let found: Vec<PathBuf> = fs::read_dir(RELEASED).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!found.is_empty());
    found
}

fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// Fails with all that `breaks` finds, given this file of each release.
#[track_caller]
fn assert_kept(file: &str, breaks: impl Fn(&Value) -> Vec<String>) {
    let mut found = Vec::new();
    for release in releases() {
        let version = release.file_name().unwrap().display();
        found.extend(breaks(&read_json(release.join(file))).iter().map(|it| format!("since {version}, {it}")));
    }
    assert!(found.is_empty(), "this breaks what a release promised in {file}:\n{}", found.join("\n"));
}

/// For a row of a table: nothing was found, or one break that starts with `wanted`.
#[track_caller]
fn assert_found(found: &[String], wanted: Option<&str>) {
    let is_right = wanted.map_or(found.is_empty(), |text| matches!(found, [only] if only.starts_with(text)));
    assert!(is_right, "found {found:?}, not {wanted:?}");
}

/// Records what takes no more than a release's programs and chart. A file that exists is left as it is.
fn record_from_outside(directory: &Path, build: &Build) {
    let write = |file: &str, baseline: Value| {
        if !directory.join(file).exists() {
            fs::write(directory.join(file), format!("{baseline:#}\n")).unwrap();
        }
    };
    write(chart::FILE, chart::describe(build));
    let commands = help::describe(build);
    write(command_lines::FILE, json!(command_lines::describe(build, &commands)));
    write(commands::FILE, commands);
    in_own_cluster(async |scope| {
        let _services = build.take_over(scope.world).await;
        let session = Session::play(build, &scope).await;
        write(exit_codes::FILE, exit_codes::describe(&session));
        write(output::FILE, output::describe(&session));
    });
}

#[test]
#[ignore = "writes this version's baseline"]
fn record_baseline() {
    let directory = PathBuf::from(RELEASED).join(env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(RELEASED).unwrap();
    fs::create_dir(&directory).expect("a release's baseline never changes, so raise the version first");
    api::record(&directory);
    crds::record(&directory);
    stored::record(&directory);
    record_from_outside(&directory, &Build::today());
}

#[test]
#[ignore = "writes the files that an earlier release's baseline lacks; scripts/upgrade builds that release"]
fn complete_baseline() {
    let release = Build::released();
    record_from_outside(&release.baseline(), &release);
}
