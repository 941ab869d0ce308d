//! The committed CRDs are those of the Rust types. `UPDATE_CRDS=1 cargo test -p tranche-resources` rewrites them.

use std::{env, fs, path::Path};

#[test]
fn committed_crds_match_the_types() {
    for crd in tranche_resources::crds() {
        let name = &crd.spec.names.plural;
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../charts/tranche/files/crds/{name}.yaml"));
        let generated =
            format!("# Generated from crates/core. Do not edit.\n{}", serde_saphyr::to_string(&crd).unwrap());
        if env::var_os("UPDATE_CRDS").is_some() {
            fs::write(&path, &generated).unwrap();
        }
        assert!(fs::read_to_string(&path).unwrap() == generated, "{name}.yaml is out of date; run with UPDATE_CRDS=1");
    }
}

/// `kubectl apply` keeps the whole object in an annotation.
#[test]
fn each_crd_fits_in_an_annotation() {
    for crd in tranche_resources::crds() {
        let bytes = serde_json::to_vec(&crd).unwrap().len();
        assert!(bytes < 256 << 10, "{} has {bytes} bytes", crd.spec.names.plural);
    }
}
