//! Callers and checks that ask for far more than their share of requests.

use futures::future::join_all;
use serde_json::json;
use tokio::time::Instant;
use tonic::{
    Request,
    transport::{Certificate, ClientTlsConfig, Endpoint},
};
use tranche_proto::v1::{self, scheduler_service_client::SchedulerServiceClient};

use super::{
    behind_proxy,
    proxy::{Asked, Fault},
};
use crate::{
    checks::secret,
    harness::{Answer, App, Server, eventually, in_own_installation, same, with_own_services},
    in_place::adopt,
};

#[test]
fn callers_with_bad_tokens_hold_up_neither_a_release_nor_a_known_caller() {
    in_own_installation(json!({}), async |scope| {
        let (world, app) = (scope.world, App::new("web", 2));
        let proxy = behind_proxy(world, &world.scheduler, Vec::new()).await;
        world.until_serving().await;
        adopt(&scope, &app, "batches: [{to: 1}]").await;

        fn is_bad(asked: &Asked) -> bool {
            asked.body.contains("\"bad-")
        }
        let reviews =
            proxy.record(|asked| asked.path.contains("/tokenreviews"), |asked| is_bad(asked).then_some(Fault::Freeze));
        let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(&world.authority));
        let endpoint = Endpoint::from_shared(world.scheduler.lock().url()).unwrap().tls_config(tls).unwrap();
        let client = SchedulerServiceClient::new(endpoint.connect().await.unwrap());
        let flood = join_all((0..300).map(|index| {
            let (mut client, mut request) = (client.clone(), Request::new(v1::ListPlansRequest::default()));
            request.metadata_mut().insert("authorization", format!("Bearer bad-{index}").parse().unwrap());
            async move { client.list_plans(request).await }
        }));
        let work = async {
            proxy.until_frozen().await;
            // The admin's token is reviewed again within 10 s.
            eventually("a review of a known token", async || {
                let waiting = reviews.lock().iter().filter(|asked| is_bad(asked)).count();
                assert!(waiting <= 8, "{waiting} reviews of bad tokens are waiting on the API server");
                world.commands().list_plans(v1::ListPlansRequest::default()).await.unwrap();
                let is_reviewed = reviews.lock().iter().filter(|asked| is_bad(asked)).count() == 8
                    && reviews.lock().last().is_some_and(|asked| !is_bad(asked));
                same(is_reviewed, true)
            })
            .await;
            scope.apply(&app.version("v2").0).await;
            scope.until_ready("web-2").await;
        };
        tokio::select! {
            answers = flood => panic!("the flood ended: {:?}", answers[0]),
            () = work => {}
        }
    });
}

#[test]
fn a_secret_is_read_once_in_5_seconds_however_many_headers_name_it() {
    with_own_services(async |scope| {
        let (world, app) = (scope.world, App::new("web", 2));
        let proxy = behind_proxy(world, &world.executor, Vec::new()).await;
        let server = Server::start(&[Answer::series(&["0"])]).await;
        secret(&scope, "prom", true, json!({"token": "first"})).await;
        let from = json!({"secretKeyRef": {"name": "prom", "key": "token"}});
        let headers: Vec<_> = (0..100).map(|index| json!({"name": format!("h{index}"), "valueFrom": from})).collect();
        let check =
            json!({"metric": {"address": server.url, "query": "up", "max": 1, "every": "1s", "headers": headers}});
        let plan = json!({"batches": [{"to": 1, "after": [{"approval": {}}]}], "during": vec![check; 10]});
        adopt(&scope, &app, &plan.to_string()).await;

        let (reads, began) = (proxy.record(|asked| asked.path.contains("/secrets/"), |_| None), Instant::now());
        scope.apply(&app.version("v2").0).await;
        server.until_received(20).await;
        let (count, seconds) = (reads.lock().len() as u64, began.elapsed().as_secs());
        assert!(count <= 1 + seconds / 5, "{count} reads in {seconds} s");

        secret(&scope, "prom", true, json!({"token": "second"})).await;
        let is_sent = || server.received().last().unwrap().head.contains("h0: second");
        eventually("the new value", async || same(is_sent(), true)).await;
    });
}
