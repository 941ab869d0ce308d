//! A write to someone else's field is followed by one that disowns it. These lose the second.

use std::collections::BTreeSet;

use tranche_proto::v1::{DeletePlanRequest, Keep};

use super::{
    Links, insist,
    proxy::{Asked, Fault},
};
use crate::{
    configuration::{leaving::fail, settings, until_copies},
    harness::{App, Scope, in_own_cluster},
    traffic::{hold_routed, shifting},
};

#[test]
fn no_field_stays_ours_when_the_write_that_disowns_it_is_lost() {
    in_own_cluster(async |Scope { world, .. }| {
        let links = Links::install(world).await;
        world.run(async |scope| traffic_is_taken_back_by_hand(scope, &links).await).await;
        world.run(async |scope| a_config_map_is_put_back(scope, &links).await).await;
    });
}

/// Fails the first write of `managedFields` to each object.
fn losing_once() -> impl FnMut(&Asked) -> Option<Fault> {
    let mut lost = BTreeSet::new();
    move |asked| {
        let object = asked.path.split('?').next().unwrap().to_owned();
        (asked.body.contains(r#""managedFields":"#) && lost.insert(object)).then_some(Fault::ServerError)
    }
}

async fn traffic_is_taken_back_by_hand(scope: Scope<'_>, links: &Links) {
    let manifests = hold_routed(&scope, &App::new("web", 2), &shifting("{weight: 10%}")).await;
    let (mut lose, mut tried) = (losing_once(), BTreeSet::new());
    // Admission fails once for each object.
    links.executor.set_rule(move |asked| match asked.path.contains("dryRun") {
        true => tried.insert(asked.path.clone()).then_some(Fault::Denial),
        false => lose(asked),
    });
    scope.abort("web-2").await.unwrap();
    scope.until_settled("web-2").await;
    assert!(links.executor.injected()[&Fault::ServerError] >= 2);
    manifests.assert_restored(&scope).await;
}

async fn a_config_map_is_put_back(scope: Scope<'_>, links: &Links) {
    fail(&scope, "Deployment").await;
    let lost = links.executor.injected()[&Fault::ServerError];
    links.executor.set_rule(losing_once());
    let request = DeletePlanRequest { keep: Keep::Stable.into(), ..Default::default() };
    insist(async || scope.delete_plan("web", request.clone()).await.map(drop)).await;
    until_copies(&scope, &[]).await;
    assert!(links.executor.injected()[&Fault::ServerError] > lost);
    let map = scope.get("ConfigMap", "settings").await;
    assert!(map["data"]["MODE"] == "one" && map["metadata"]["annotations"].is_null(), "{map}");
    // It meets no conflict.
    scope.apply(&settings("settings", "next")).await;
}
