//! Today's CRDs accept, and keep, everything that a release's did.

use std::{fs, path::Path};

use serde_json::json;

use super::{items, schema::breaks};

const FILE: &str = "crds.json";

pub(super) fn record(directory: &Path) {
    fs::write(directory.join(FILE), format!("{}\n", json!(tranche_resources::crds()))).unwrap();
}

#[test]
fn no_released_field_is_gone_or_stricter() {
    let today = json!(tranche_resources::crds());
    for old in super::releases()
        .into_iter()
        .flat_map(|release| items(&super::read_json(release.join(FILE))).cloned().collect::<Vec<_>>())
    {
        let new = items(&today).find(|crd| crd["metadata"]["name"] == old["metadata"]["name"]).unwrap();
        let (old, new) = (&old["spec"], &new["spec"]);
        assert_eq!((&old["scope"], &old["names"]["kind"]), (&new["scope"], &new["names"]["kind"]));
        for version in items(&old["versions"]) {
            let kept =
                items(&new["versions"]).find(|it| it["name"] == version["name"] && it["served"] == true).unwrap();
            assert_eq!(version["subresources"], kept["subresources"]);
            let [was, is] = [version, kept].map(|version| &version["schema"]["openAPIV3Schema"]);
            assert_eq!(breaks(old["names"]["kind"].as_str().unwrap(), was, is), [""; 0]);
        }
    }
}
