use jiff::Timestamp;
use serde_json::json;

use super::*;
use crate::{
    goal::{Afterwards, HandBack, Split},
    plan::CanaryOwner,
    workload::{ObjectId, Pods, Revision, Template, Version},
};

fn version(tag: &str) -> Version {
    let template = Template::new(json!({"spec": {"containers": [{"name": "app", "image": tag}]}}));
    Version { revision: Revision { hash: tag.to_owned(), ..template.revision() }, template: Some(template) }
}

fn hand_back(deployment: &Deployment, version: Version, exclusive: bool, afterwards: Afterwards) -> Flow {
    hold::hand_back(deployment, &HandBack { version, exclusive, afterwards }, "rollout")
}

/// A held Deployment of 10 whose template is v2. Each set is its tag, replicas and available pods, oldest first.
fn deployment((surge, unavailable): (u32, u32), sets: &[(&str, u32, u32)]) -> Deployment {
    let set = |(second, (tag, desired, available)): (i64, &(&str, u32, u32))| ReplicaSet {
        name: tag.trim_start_matches('*').to_owned(),
        created: Timestamp::from_second(second).unwrap(),
        revision: version(tag.trim_start_matches('*')).revision,
        owner: if tag.starts_with('*') { borrowed() } else { Owner::Deployment },
        pods: Pods { desired: *desired, available: *available, ready: *available, alive: *desired, ..Pods::default() },
        disguised: false,
        copies: Default::default(),
        observed: true,
        sized_for: Some((10, 10 + surge)),
        numbered: true,
        nudged: None,
    };
    Deployment {
        size: 10,
        surge,
        unavailable,
        observed: true,
        paused: true,
        hold: Some(HoldLabel::Tranche),
        template: version("v2").template.unwrap().revision(),
        sets: (0..).zip(sets).map(set).collect(),
        ..Deployment::default()
    }
}

fn borrowed() -> Owner {
    Owner::Rollout("rollout".to_owned())
}

fn toward(new: u32, deployment: &Deployment) -> Next<Write> {
    toward_with(new, deployment, |_| ())
}

/// The new set is taken to be disguised as it should be, and writes are given without that detail.
fn toward_with(new: u32, deployment: &Deployment, edit: impl FnOnce(&mut Split)) -> Next<Write> {
    let mut deployment = deployment.clone();
    deployment.sets.iter_mut().for_each(|set| set.disguised = set.name == "v2" && !set.is_borrowed() && new < 10);
    match exactly_toward(new, &deployment, edit) {
        Next::Write(Write::UpdateSet { name, replicas, owner, .. }) => {
            Next::Write(Write::UpdateSet { name, replicas, owner, disguised: false })
        }
        other => other,
    }
}

fn exactly_toward(new: u32, deployment: &Deployment, edit: impl FnOnce(&mut Split)) -> Next<Write> {
    let mut split = Split {
        new_version: Some(version("v2")),
        old: 10 - new,
        new: new..=new,
        may_make_room: true,
        ..Split::all_on(version("v1"), &version("v2").revision, 10, false)
    };
    edit(&mut split);
    let rollout = Some(ObjectId { name: "web-2".to_owned(), uid: "rollout".to_owned() });
    next(
        &Goal { pointings: None, max_unavailable: None, plan: ObjectId::default(), rollout, changes: Vec::new() },
        &Intent::Split(Box::new(split)),
        deployment,
        None,
    )
}

fn set(name: &str, replicas: u32) -> Next<Write> {
    let owner = if name.starts_with('*') { borrowed() } else { Owner::Deployment };
    Next::Write(Write::UpdateSet { name: name.trim_start_matches('*').to_owned(), replicas, owner, disguised: false })
}

/// A star marks a borrowed set.
#[test]
fn each_state_has_one_safe_next_write() {
    for (what, budget, sets, goal, expected) in [
        ("within the surge it stays borrowed", (2, 0), &[("v1", 10, 10), ("*v2", 1, 1)][..], 2, set("*v2", 2)),
        ("past it, it is handed over", (2, 0), &[("v1", 10, 10), ("*v2", 2, 2)], 5, set("v2", 4)),
        ("the smaller set is the one written", (2, 0), &[("v1", 4, 4), ("v2", 8, 8)], 10, set("v1", 2)),
        ("unready new pods make no room", (2, 0), &[("v1", 8, 8), ("v2", 4, 2)], 10, Next::Wait),
        ("nor do they pay for unready old ones", (2, 0), &[("v1", 10, 0), ("v2", 2, 0)], 10, Next::Wait),
        ("but available ones do", (2, 0), &[("v1", 10, 0), ("v2", 2, 2)], 10, set("v2", 4)),
        ("and so does the budget", (1, 3), &[("v1", 10, 0), ("*v2", 1, 0)], 6, set("v2", 4)),
        ("unready pods are taken back at the same pace", (2, 0), &[("v1", 4, 4), ("v2", 8, 0)], 0, set("v1", 6)),
        ("the controller has yet to answer", (2, 0), &[("v1", 10, 10), ("v2", 4, 4)], 10, Next::Wait),
        ("an abort is paced", (2, 0), &[("v1", 4, 4), ("v2", 8, 8)], 0, set("v1", 6)),
        ("an abort borrows at a tie", (1, 0), &[("v1", 5, 5), ("v2", 6, 6)], 0, set("*v2", 5)),
        ("but not if a move of two will come", (3, 0), &[("v1", 6, 4), ("v2", 7, 7)], 0, Next::Wait),
        ("a late abort first hides the empty set", (1, 0), &[("v1", 0, 0), ("v2", 10, 10)], 0, set("*v1", 0)),
        ("and then steps both itself", (1, 0), &[("*v1", 1, 1), ("*v2", 10, 10)], 0, set("*v2", 9)),
        ("a superseded revision goes first", (2, 0), &[("v1", 10, 10), ("*v0", 2, 2)], 1, set("*v0", 0)),
        (
            "of three, the stable one is to be the largest",
            (5, 0),
            &[("v1", 4, 4), ("v0", 7, 7), ("v3", 4, 4)],
            1,
            set("v1", 5),
        ),
        ("even if it has no pods yet", (2, 0), &[("*v1", 0, 0), ("v0", 6, 6), ("v3", 6, 6)], 1, set("v1", 2)),
        ("a tie of three costs one pod", (5, 0), &[("v1", 5, 5), ("v0", 5, 5), ("v3", 5, 5)], 1, set("v0", 4)),
        ("and then none", (5, 0), &[("v1", 5, 5), ("v0", 4, 4), ("v3", 6, 6)], 1, set("*v3", 6)),
        ("the new set may be the one to gain", (0, 5), &[("*v1", 0, 0), ("v2", 5, 5), ("v0", 5, 0)], 10, set("*v0", 5)),
        ("a newer empty set could be woken", (2, 0), &[("v1", 10, 10), ("v0", 0, 0)], 1, set("*v0", 0)),
        ("of three, the one that spreads none", (1, 0), &[("v1", 4, 4), ("v0", 2, 2), ("v3", 5, 5)], 1, set("*v3", 5)),
        ("or else the smallest", (1, 0), &[("v1", 6, 6), ("v0", 2, 2), ("v3", 3, 3)], 1, set("*v0", 2)),
        ("if each would, the stable grows", (1, 0), &[("v1", 3, 3), ("v0", 3, 3), ("v3", 5, 5)], 1, set("v1", 4)),
        ("within the budget", (1, 0), &[("v1", 3, 2), ("v0", 3, 3), ("v3", 5, 5)], 1, Next::Wait),
        ("whoever's pod is unready", (1, 0), &[("v1", 1, 1), ("v0", 6, 6), ("v3", 4, 3)], 1, Next::Wait),
        ("at the goal there is nothing to do", (2, 0), &[("v1", 7, 7), ("v2", 5, 5)], 5, Next::Arrived),
    ] {
        assert_eq!(toward(goal, &deployment(budget, sets)), expected, "{what}");
    }
}

#[test]
fn a_goal_for_another_size_or_template_or_an_unheld_deployment_writes_nothing() {
    let usual = deployment((2, 0), &[("v1", 10, 10), ("*v2", 1, 1)]);
    for changed in [
        Deployment { size: 11, ..usual.clone() },
        Deployment { template: version("v3").revision, ..usual.clone() },
        Deployment { hold: None, ..usual.clone() },
        Deployment { deleting: true, ..usual.clone() },
    ] {
        assert_eq!(toward(2, &changed), Next::Wait, "{changed:?}");
    }
}

#[test]
fn a_pod_that_is_ready_but_not_yet_available_is_not_free_to_go() {
    let mut warming = deployment((2, 0), &[("v1", 8, 7), ("v2", 4, 3)]);
    assert_eq!(toward(10, &warming), set("v2", 5));
    warming.sets[0].pods.ready = 8;
    assert_eq!(toward(10, &warming), Next::Wait);
}

#[test]
fn a_budget_rounds_as_kubernetes_does() {
    for (size, surge, unavailable, expected) in [
        (10, json!("25%"), json!("25%"), (3, 2)),
        (3, json!(0), json!("20%"), (0, 1)),
        (2, json!(5), json!(5), (5, 2)),
        (0, json!("25%"), json!("25%"), (0, 0)),
    ] {
        assert_eq!(budget(size, &surge, &unavailable), expected);
    }
}

#[test]
fn a_revision_outlasts_a_new_default_and_ignores_what_sets_add() {
    let plain = Template::new(json!({"metadata": {"labels": {"app": "web"}}, "spec": {"future": 1}}));
    let in_set = json!({"spec": {"future": 1}, "metadata": {"creationTimestamp": null, "labels": {"pod-template-hash": "x", "app": "web"}}});
    assert_eq!(Template::new(in_set), plain);
    assert_eq!(plain.to_json()["spec"]["future"], 1);

    let mut upgraded = deployment((1, 0), &[("v2", 10, 10)]);
    upgraded.template = plain.revision();
    upgraded.sets[0].revision.digest = plain.revision().digest;
    assert!(upgraded.revision().is(&version("v2").revision));
}

#[test]
fn a_recreate_at_size_zero_is_released_without_borrowing_its_sets_again() {
    let asleep = Deployment { size: 0, recreates: true, ..deployment((0, 0), &[("v1", 0, 0)]) };
    let flow = hand_back(&asleep, version("v2"), true, Afterwards::Leave { stable: None });
    assert!(matches!(flow, Err(Next::Write(Write::Deployment { .. }))), "{flow:?}");
}

#[test]
fn sets_are_read_afresh_for_any_write_but_one_that_goes_forward() {
    let needs = |sets: &[(&str, u32, u32)], new: u32| {
        let deployment = deployment((2, 0), sets);
        let all_stable = Split::all_on(version("v1"), &deployment.template, 10, false);
        let split = Split { new_version: Some(version("v2")), new: new..=new, ..all_stable };
        needs_fresh_sets(&Intent::Split(Box::new(split)), &deployment)
    };
    assert!(!needs(&[("v1", 8, 8), ("v2", 4, 4)], 6));
    assert!(needs(&[("v1", 8, 8), ("v2", 4, 4)], 2));
    assert!(needs(&[("v1", 8, 8), ("v3", 4, 4)], 6));
}

#[test]
fn a_release_wakes_no_other_version_and_a_deleted_plan_waits_for_no_broken_one() {
    let release = |deployment: &Deployment, forget| {
        hand_back(
            deployment,
            version("v2"),
            false,
            if forget { Afterwards::Leave { stable: None } } else { Afterwards::Stay },
        )
    };
    let bare = release(&deployment((2, 0), &[("*v1", 0, 0)]), false);
    assert!(matches!(&bare, Err(Next::Write(Write::CreateSet { hash, .. })) if hash == "v2"), "{bare:?}");

    let crowded = deployment((2, 0), &[("v1", 10, 10), ("*v2", 3, 0)]);
    assert_eq!(release(&crowded, false), Err(Next::Wait));
    assert!(matches!(release(&crowded, true), Err(Next::Write(Write::UpdateSet { replicas: 2, .. }))));
}

#[test]
fn crashing_new_pods_are_taken_back_at_once() {
    let mut crashing = deployment((2, 0), &[("v1", 4, 4), ("v2", 8, 0)]);
    crashing.sets[1].pods.failing = 8;
    assert_eq!(toward(0, &crashing), set("*v2", 0));
}

#[test]
fn room_is_made_for_new_pods_that_have_no_place() {
    // The last number is how many of v2's pods have no place.
    for (what, budget, sets, goal, unplaced, expected) in [
        ("one old pod gives way", (3, 2), &[("v1", 10, 10), ("*v2", 1, 0)][..], 1, 1, set("*v1", 9)),
        ("but not without a budget", (3, 0), &[("v1", 10, 10), ("*v2", 1, 0)], 1, 1, Next::Arrived),
        ("unless a new pod covers for it", (3, 0), &[("v1", 10, 10), ("*v2", 2, 1)], 2, 1, set("*v1", 9)),
        ("also for a set borrowed past the surge", (2, 2), &[("v1", 10, 10), ("*v2", 5, 0)], 10, 5, set("*v1", 8)),
        ("the usual moves come first", (3, 2), &[("v1", 10, 10), ("*v2", 0, 0)], 5, 0, set("v2", 5)),
        ("the new set is borrowed before the old", (3, 2), &[("v1", 8, 8), ("v2", 5, 2)], 5, 3, set("*v2", 5)),
        ("then they are stepped", (3, 2), &[("*v1", 8, 8), ("*v2", 5, 2)], 5, 3, set("*v1", 6)),
        ("no further than one for one", (3, 2), &[("*v1", 5, 5), ("*v2", 5, 4)], 5, 1, Next::Wait),
        ("with every pod placed, the old set goes back", (3, 2), &[("*v1", 5, 5), ("*v2", 5, 4)], 5, 0, set("v1", 10)),
        ("at the end only the old set is borrowed", (3, 1), &[("v1", 3, 3), ("v2", 10, 7)], 10, 3, set("*v1", 2)),
        ("or emptied", (1, 1), &[("v1", 1, 1), ("v2", 10, 9)], 10, 1, set("v1", 0)),
    ] {
        let mut cramped = deployment(budget, sets);
        cramped.sets[1].pods.unplaced = unplaced;
        assert_eq!(toward(goal, &cramped), expected, "{what}");
    }
}

#[test]
fn with_no_budget_and_no_room_a_stalled_rollout_takes_the_place_of_one_crashing_pod() {
    for (stable, failing, overflow, expected) in [
        (("v1", 10, 0), 10, true, set("*v1", 9)),
        (("v1", 10, 0), 10, false, Next::Arrived),
        (("v1", 10, 0), 0, true, Next::Arrived),
        (("*v1", 9, 0), 9, true, Next::Wait),
        (("*v1", 9, 9), 0, true, Next::Wait),
    ] {
        let mut cramped = deployment((1, 0), &[stable, ("*v2", 1, 0)]);
        (cramped.sets[0].pods.failing, cramped.sets[1].pods.unplaced) = (failing, 1);
        assert_eq!(toward_with(1, &cramped, |split| split.overflow = overflow), expected, "{stable:?}, {failing}");
    }
}

#[test]
fn the_deployment_keeps_the_canary_under_a_disruption_budget_or_when_asked() {
    let usual = deployment((3, 0), &[("v1", 10, 10), ("*v2", 0, 0)]);
    let guarded = Deployment { has_disruption_budget: true, ..usual.clone() };
    let asking = |owner| move |split: &mut Split| split.canary_owner = Some(owner);
    assert_eq!([toward(1, &usual), toward(1, &guarded)], [set("*v2", 1), set("v2", 1)]);
    assert_eq!(toward_with(1, &usual, asking(CanaryOwner::Deployment)), set("v2", 1));
    assert_eq!(toward_with(1, &guarded, asking(CanaryOwner::Rollout)), set("*v2", 1));

    let mut cramped =
        Deployment { has_disruption_budget: true, ..deployment((3, 0), &[("v1", 10, 10), ("*v2", 1, 0)]) };
    assert_eq!(toward(1, &cramped), set("v2", 1));
    cramped.sets[1].pods.unplaced = 1;
    assert_eq!(toward(1, &cramped), Next::Arrived);
}

#[test]
fn the_new_set_passes_for_the_templates_only_in_the_last_batch() {
    let is_disguised = |new: u32, deployment: &Deployment| match exactly_toward(new, deployment, |_| ()) {
        Next::Write(Write::UpdateSet { name, disguised, .. }) if name == "v2" => disguised,
        other => panic!("{other:?}"),
    };
    let mut halfway = deployment((2, 0), &[("v1", 7, 7), ("v2", 5, 3)]);
    assert!(is_disguised(5, &halfway));
    halfway.sets[1].disguised = true;
    assert!(!is_disguised(10, &halfway));
}

#[test]
fn a_deleted_plan_hands_the_stable_set_back_first_whichever_version_it_keeps() {
    let (stable, lent) = (version("v1"), deployment((2, 2), &[("*v1", 4, 4), ("*v2", 6, 6)]));
    for kept in [version("v1"), version("v2")] {
        let lent = Deployment { template: kept.revision.clone(), ..lent.clone() };
        assert_eq!(
            hand_back(&lent, kept, false, Afterwards::Leave { stable: Some(stable.revision.clone()) }),
            Err(set("v1", 10))
        );
    }
}

#[test]
fn pods_that_never_served_do_not_cover_for_the_version_that_is_gone_back_to() {
    let blinking = deployment((1, 1), &[("v2", 8, 0), ("v1", 3, 0), ("*v0", 1, 0)]);
    assert_eq!(hand_back(&blinking, version("v2"), false, Afterwards::Stay), Err(Next::Wait));
}

#[test]
fn a_first_install_stops_no_set_that_it_has_not_named() {
    let adopted = deployment((2, 0), &[("v1", 10, 10)]);
    let install = |revision: Revision| {
        toward_with(10, &adopted, |split| {
            (split.stable, split.exclusive) = (Version { revision, template: None }, true)
        })
    };
    assert_eq!([install(Revision::default()), install(version("v1").revision)], [Next::Wait, set("*v1", 0)]);
}

#[test]
fn a_canary_that_would_win_outright_stays_borrowed_even_if_no_version_is_known_to_be_stable() {
    let mut lone = Deployment { size: 1, hold: None, ..deployment((1, 0), &[("v1", 1, 1), ("*v2", 1, 1)]) };
    lone.sets.iter_mut().for_each(|set| set.sized_for = Some((1, 2)));
    assert!(lone.is_at_rest());
    for stable in [Some(version("v1").revision), None] {
        assert_eq!(detach::detach(&lone, "web", stable.as_ref(), false), Err(Next::Wait), "{stable:?}");
    }
}

#[test]
fn a_superseded_set_gives_up_the_pods_that_have_no_place_before_kubernetes_takes_over() {
    let mut blinking = deployment((4, 2), &[("v1", 8, 0), ("v0", 6, 0)]);
    let leave = || Afterwards::Leave { stable: Some(version("v1").revision) };
    let is_released = |flow: Flow| matches!(flow, Err(Next::Write(Write::Deployment { .. })));
    assert!(is_released(hand_back(&blinking, version("v2"), false, leave())));
    blinking.sets[1].pods.unplaced = 5;
    assert_eq!(hand_back(&blinking, version("v2"), false, leave()), Err(set("v0", 1)));
}

#[test]
fn a_recreate_that_was_scaled_with_two_sets_active_is_set_going_again() {
    let two = deployment((0, 0), &[("v2", 3, 3), ("v1", 1, 1)]);
    let mut stuck = Deployment { recreates: true, paused: false, hold: None, ..two };
    assert!(!stuck.observe().needs_clean_up);
    stuck.sets[0].sized_for = Some((3, 3));
    assert!(stuck.observe().needs_clean_up);
    assert_eq!(hold::clean_up(&stuck, false), Err(set("v2", 3)));
}

#[test]
fn a_first_version_that_never_passed_is_not_handed_to_a_paused_deployment() {
    let unproven = deployment((1, 0), &[("*v0", 1, 1)]);
    let kept = Version { template: None, ..version("v2") };
    let leave = |exclusive| hand_back(&unproven, kept.clone(), exclusive, Afterwards::Leave { stable: None });
    let resume = Edit::Labels { plan: None, hold: Some(HoldLabel::Released) }.of(&unproven);
    assert_eq!([leave(false), leave(true)], [Err(Next::Write(resume)), Err(set("*v0", 0))]);

    let paused = Deployment { hold: Some(HoldLabel::User), plan: Some("web".to_owned()), ..unproven.clone() };
    let let_go = Edit::Labels { plan: None, hold: Some(HoldLabel::Detached) }.of(&paused);
    assert_eq!(hand_back(&paused, kept, false, Afterwards::Leave { stable: None }), Err(Next::Write(let_go)));
}

#[test]
fn only_a_plan_that_stays_waits_for_the_controller_before_a_spent_label_goes() {
    let unseen = Deployment { observed: false, ..deployment((1, 0), &[("v2", 1, 1)]) };
    let planned =
        Deployment { plan: Some("web".to_owned()), hold: Some(HoldLabel::Released), paused: false, ..unseen.clone() };
    assert_eq!(hold::clean_up(&planned, false), Err(Next::Wait));

    let left = Deployment { plan: None, hold: Some(HoldLabel::Detached), ..unseen };
    assert_eq!(hold::clean_up(&left, false), Err(Next::Write(Edit::Labels { plan: None, hold: None }.of(&left))));
}
