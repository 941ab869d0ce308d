//! Approvals by several real users.

use crate::{
    harness::{App, in_installation},
    in_place::adopt,
    installation::{account, tranche_as},
};

#[test]
fn it_takes_two_of_the_group_and_not_the_releaser() {
    in_installation(async |scope| {
        let group = format!("system:serviceaccounts:{}", scope.namespace);
        adopt(
            &scope,
            &App::new("web", 1),
            &format!("before: [{{approval: {{count: 2, groups: ['{group}'], excludeReleaser: true}}}}]"),
        )
        .await;
        let releaser = account(&scope, "releaser", &["admin"]).await;
        let first = account(&scope, "first", &["tranche-approver"]).await;
        let second = account(&scope, "second", &["tranche-approver"]).await;
        tranche_as(&scope, &releaser, &["start", "web", "--image", "app=localhost/app:v2"]).await.ok();
        scope.until_gate("web-2", "before-1").await;

        assert!(tranche_as(&scope, &releaser, &["approve", "web"]).await.stderr.contains("had a hand in this release"));
        assert!(scope.tranche(&["approve", "web"]).await.stderr.contains(&format!("admin is not in group {group}")));
        for _ in 0..2 {
            let said = tranche_as(&scope, &first, &["approve", "web", "--reason", "looks fine"]).await.ok();
            assert!(said.ends_with("which needs more approvals\n"), "{said}");
        }
        tranche_as(&scope, &second, &["approve", "web", "--reason", "CHG-7"]).await.ok();
        scope.until_ready("web-2").await;
        scope.until_shown("web", &[":first: looks fine, and by ", ":second: CHG-7"]).await;
    });
}
