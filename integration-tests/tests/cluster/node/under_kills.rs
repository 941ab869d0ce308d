//! A comparison whose scheduler is killed.

use rustix::process::Signal;
use serde_json::Value;
use tokio::task::block_in_place;
use tranche_proto::from_timestamp;

use super::{
    alone_on_node,
    comparing::{adopt_compared, until_errors},
    prometheus::scraped,
};
use crate::dashboard::http;

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_comparison_counts_no_request_twice() {
    alone_on_node(async |scope| {
        scraped(&scope, async |prometheus| {
            let app = adopt_compared(&scope, prometheus).await;
            scope.apply(&app.version("v3").0).await;
            let mut check = until_errors(&scope, "a reading", |check| check.successes > 0).await;
            for _ in 0..3 {
                block_in_place(|| {
                    let mut scheduler = scope.world.scheduler.lock();
                    scheduler.stop(Signal::KILL);
                    scheduler.start_again();
                });
                scope.world.until_serving().await;
                check = until_errors(&scope, "more readings", |now| now.successes > check.successes + 1).await;
            }
            let pods = scope.list("Pod").await;
            let new = pods
                .iter()
                .find(|pod| pod["spec"]["containers"][0]["image"].as_str().unwrap().ends_with(":v3"))
                .unwrap();
            let counter_at = async |time| {
                let query = format!("sum(requests_total{{pod={}}}) or vector(0)", new["metadata"]["name"]);
                let form = [("query", query), ("time", format!("{:.3}", from_timestamp(time)))];
                let answer = http().post(format!("http://{prometheus}/api/v1/query")).form(&form).send().await.unwrap();
                let answer: Value = serde_json::from_str(&answer.text().await.unwrap()).unwrap();
                answer["data"]["result"][0]["value"][1].as_str().unwrap().parse::<f64>().unwrap()
            };
            let counted = check.comparison.unwrap();
            let served = counter_at(counted.until_time.unwrap()).await - counter_at(check.start_time.unwrap()).await;
            println!("over three kills, {} requests were counted of {served}", counted.requests);
            // A sample that arrives after its reading is left out.
            assert!(counted.requests <= served && counted.requests >= served * 0.8, "{counted:?} of {served}");
        })
        .await;
    });
}
