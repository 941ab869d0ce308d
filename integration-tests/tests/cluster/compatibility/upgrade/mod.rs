//! An upgrade from a real release to today's services, with rollouts in flight. scripts/upgrade runs it.

mod flight;
mod stories;

use futures::future::join_all;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::{sync::Barrier, task::block_in_place};

use self::{flight::Flight, stories::STORIES};
use super::{Build, items, read_json, schema::breaks};
use crate::{
    harness::{App, SYSTEM, Scope, World, in_own_cluster},
    in_place::adopt,
};

/// Asserts that the cluster has these CRDs. The API server writes a schema in its own way, so they are compared by meaning.
async fn assert_installed(world: &World, crds: &Value) {
    let api = kube::Api::<CustomResourceDefinition>::all(world.client.clone());
    for crd in items(crds) {
        let installed = json!(api.get(crd["metadata"]["name"].as_str().unwrap()).await.unwrap());
        let [one, other] = [crd, &installed].map(|it| &it["spec"]["versions"][0]["schema"]["openAPIV3Schema"]);
        assert_eq!([breaks("", one, other), breaks("", other, one)].concat(), [""; 0]);
    }
}

/// Has the scheduler run a whole release with a wait in it, which is time enough to disturb any other plan.
async fn let_time_pass(scope: &Scope<'_>) {
    let app = App::new("web", 1);
    adopt(scope, &app, "before: [{wait: 5s}]").await;
    scope.apply(&app.version("v2").0).await;
    scope.until_ready("web-2").await;
}

#[test]
#[ignore = "needs a build of the release, so scripts/upgrade runs it"]
fn every_rollout_goes_on_from_where_it_stood() {
    let release = Build::released();
    in_own_cluster(async |scope| {
        let world = scope.world;
        let mut released = release.take_over(world).await;
        assert_installed(world, &read_json(release.baseline().join("crds.json"))).await;

        // Each wait here has its match in `Flight::cross`.
        let stages = Barrier::new(STORIES.len() + 1);
        let upgrade = async {
            stages.wait().await;
            println!("{} plans are in position", STORIES.len());
            stages.wait().await;
            for service in &mut released {
                assert_eq!(block_in_place(|| service.stop(Signal::TERM)), Some(0));
            }
            stages.wait().await;
            stages.wait().await;
            assert!(tranche_resources::install(&world.client, SYSTEM).await.unwrap());
            assert_installed(world, &json!(tranche_resources::crds())).await;
            for service in [&world.executor, &world.scheduler, &world.status] {
                block_in_place(|| service.lock().start_again());
            }
            world.until_serving().await;
            println!("upgraded");
            let_time_pass(&scope).await;
            stages.wait().await;
        };
        let stories = STORIES.iter().map(async |(name, story)| {
            let tell = async |scope: Scope<'_>| {
                println!("{name} is in {}", scope.namespace);
                story(&Flight::new(name, scope, &stages).await).await;
                println!("{name} has ended well");
            };
            world.run(tell).await;
        });
        tokio::join!(upgrade, join_all(stories));
    });
}
