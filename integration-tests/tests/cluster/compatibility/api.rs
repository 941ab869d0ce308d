//! `buf breaking`, against each release.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use tranche_sandbox::{Program, locate};

const PROTO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../proto");
const IMAGE: &str = "api.binpb";

fn buf(args: &[&str], image: &Path) -> Output {
    Command::new(locate(Program::Buf).unwrap()).args(args).arg(image).output().unwrap()
}

pub(super) fn record(directory: &Path) {
    assert!(buf(&["build", PROTO, "--exclude-source-info", "-o"], &directory.join(IMAGE)).status.success());
}

#[test]
fn no_released_call_or_field_has_changed() {
    for release in super::releases() {
        let output = buf(&["breaking", PROTO, "--against"], &release.join(IMAGE));
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn a_renamed_field_is_caught() {
    let copy = tempfile::tempdir().unwrap();
    assert!(Command::new("cp").arg("-R").arg(format!("{PROTO}/.")).arg(copy.path()).status().unwrap().success());
    let file = copy.path().join("tranche/v1/status.proto");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("stale_reason =", "cause =")).unwrap();
    let output = buf(&["breaking", copy.path().to_str().unwrap(), "--against"], &super::releases()[0].join(IMAGE));
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stdout).contains("stale_reason"), "{output:?}");
}
