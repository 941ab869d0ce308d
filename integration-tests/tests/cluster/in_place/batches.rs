use super::{CANARY, GATE, hold_at_gate};
use crate::harness::{App, in_namespace};

#[test]
fn smoke() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 10), CANARY).await;
        scope.until_replicas(&[("v1", 9), ("v2", 2)]).await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_ready("web-2").await;
    });
}
