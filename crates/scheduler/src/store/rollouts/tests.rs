use std::sync::Weak;

use serde_json::{Value, json};
use tranche_core::plan::Plan;
use tranche_runtime::{Event, Key, Mirror};

use super::*;
use crate::store::opened::Opened;

/// Text that does not compress.
fn noise(seed: u32, length: usize) -> String {
    let numbers = std::iter::successors(Some(seed + 1), |it| Some(it.wrapping_mul(747_796_405).wrapping_add(1)));
    numbers.take(length).map(|it| char::from(b'a' + (it >> 28) as u8)).collect()
}

fn stored(plan: &str, number: u32, settings: &str, is_settled: bool) -> DynamicObject {
    let copy = Plan::from_json(&json!({"workload": {"name": plan}})).unwrap().for_rollout(3, |_| false).unwrap();
    let container = json!({"name": "app", "image": format!("app:{number}"), "args": [settings, "two\nlines \u{2028}"]});
    let target = json!({
        "name": plan, "uid": "w", "revision": {"hash": noise(number, 10), "digest": noise(number + 100, 20)},
        "template": {"spec": {"containers": [container]}},
    });
    let time = format!("2026-01-02T03:04:{number:02}Z");
    serde_json::from_value(json!({
        "metadata": {
            "namespace": "shop", "name": format!("{plan}-{number}"), "uid": noise(number + 200, 32),
            "resourceVersion": (2 * number + u32::from(is_settled)).to_string(), "creationTimestamp": time,
        },
        "spec": {"planName": plan, "planUid": "p", "number": number, "cause": "Update", "plan": copy.spec(), "targets": [target]},
        "status": {
            "phase": "Complete", "reason": "Released", "finishedAt": time, "settled": is_settled, "prepared": true,
            "batchesDone": 1, "halfDone": false, "batchesReverted": 0, "gates": [], "targets": [], "overflow": false,
            "milestones": [],
        },
    }))
    .unwrap()
}

fn read(object: &DynamicObject) -> Rollout {
    let [spec, status]: [&Value; 2] = ["spec", "status"].map(|field| &object.data[field]);
    Rollout::from_json(object.uid().unwrap(), object.creation_timestamp().unwrap().0, spec, status).unwrap()
}

#[test]
fn a_history_takes_little_more_than_one_rollout_and_reads_back_whole() {
    // The template is rewritten at the seventh, and past the size of deflate's window at the twelfth.
    let settings = |number| if number < 12 { noise(number / 7, 4000) } else { noise(9, 100_000) };
    let mut objects = Vec::from_iter((1..=13).map(|number| stored("web", number, &settings(number), true)));
    objects.push(stored("web-1", 14, &settings(1), true));
    let mut watched = Mirror::<RolloutRecord>::default();
    objects.iter().for_each(|object| drop(watched.apply(&Event::Apply(object.clone()))));
    objects.sort_by_key(ResourceExt::name_any);
    let mut listed = Mirror::<RolloutRecord>::default();
    objects.iter().for_each(|object| drop(listed.apply(&Event::InitApply(object.clone()))));
    listed.apply(&Event::InitDone([(String::new(), 99)].into()));

    for mirror in [watched, listed] {
        let mut small = 0;
        for object in &objects {
            let (record, rollout) = (mirror.get(&Key::new("shop", &object.name_any())).unwrap(), read(object));
            let RolloutRecord::Shelved(shelved) = record.as_ref() else { panic!("{} is open", rollout.id.name) };
            assert_eq!(
                (record.plan(), record.workloads()),
                (&*rollout.plan_id.name, rollout.plan.workloads().collect())
            );
            assert_eq!(*record.open().unwrap(), rollout);
            small += usize::from(shelved.own_size() < 300);
        }
        assert!(small >= 7, "only {small} are small");
    }
}

#[test]
fn a_history_stays_open_while_a_rollout_is_under_way_and_not_for_long_after() {
    let (mut mirror, mut opened) = (Mirror::<RolloutRecord>::default(), Opened::default());
    let mut change = |object: DynamicObject| -> Weak<Rollout> {
        mirror.apply(&Event::Apply(object));
        let first = Arc::downgrade(opened.history(&mirror, &Key::new("shop", "web"), None)[0].1.as_ref().unwrap());
        (0..100).for_each(|other| drop(opened.history(&mirror, &Key::new("shop", &format!("other-{other}")), None)));
        first
    };
    assert!(change(stored("web", 1, "", true)).upgrade().is_none());
    let first = change(stored("web", 2, "", false));
    assert!(first.upgrade().is_some() && first.ptr_eq(&change(stored("web", 2, "", false))));
    assert!(change(stored("web", 2, "", true)).upgrade().is_none());
}
