//! Guards for what a release promises: its API, its CRDs, and the objects that it stored.
//!
//! Each directory of `integration-tests/released` is one release. docs/compatibility.md says how to add one.

mod api;
mod crds;
mod later;
mod round_trips;
mod schema;
mod stored;
mod widening;

use std::{fs, path::PathBuf};

use serde_json::Value;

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

#[test]
#[ignore = "writes this version's baseline"]
fn record_baseline() {
    let directory = PathBuf::from(RELEASED).join(env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(RELEASED).unwrap();
    fs::create_dir(&directory).expect("a release's baseline never changes, so raise the version first");
    api::record(&directory);
    crds::record(&directory);
    stored::record(&directory);
}
