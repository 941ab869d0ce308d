//! The executor: caches that lag, the real drivers, and conditional writes.

use tranche_core::{
    checks::CheckPod,
    drivers::{
        Next,
        deployment::{self, Deletion, Edit, HoldLabel, Owner},
        pod_set,
    },
    goal::{Change, Goal, Intent},
};

use super::{Failed, Service, World, traffic::Following};
use crate::{
    case::Fault,
    model::{Marks, Naming, Objects, Set, SizedFor, Tag, Workload},
    views::index_of,
};

#[derive(Default)]
pub(crate) struct Executor {
    pub(crate) seen: Objects,
    pub(crate) check_pods: Vec<CheckPod>,
    pub(crate) following: Following,
    /// Its stream has something for the scheduler.
    pub(crate) has_news: bool,
    /// What a write that got no answer was to. It is read again before anything else is written.
    unacknowledged: Option<Subject>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Subject {
    Workload(usize),
    /// By its name's parts.
    Set(usize, Tag, Naming),
    Pod(u32),
    Traffic(usize),
    Settings,
}

impl Set {
    fn subject(&self) -> Subject {
        Subject::Set(self.workload, self.tag, self.naming)
    }

    fn is(&self, subject: Subject) -> bool {
        self.subject() == subject
    }
}

fn borrower(owner: &Owner) -> Option<u32> {
    match owner {
        Owner::Deployment => None,
        Owner::Rollout(uid) => uid.parse().ok(),
    }
}

/// Brings one cache up to date, past any states in between.
pub(crate) fn deliver<T: Clone + PartialEq>(cache: &mut Vec<T>, stored: &Vec<T>, has_news: &mut bool) -> bool {
    let is_behind = cache != stored;
    if is_behind {
        cache.clone_from(stored);
        *has_news = true;
    }
    is_behind
}

/// Brings one object in a cache up to date.
fn refresh<T: Copy>(cache: &mut Vec<T>, stored: &[T], is_it: impl Fn(&T) -> bool) {
    match (cache.iter().position(&is_it), stored.iter().find(|item| is_it(item))) {
        (Some(at), Some(item)) => cache[at] = *item,
        (Some(at), None) => drop(cache.remove(at)),
        (None, item) => cache.extend(item),
    }
}

impl World<'_> {
    pub(crate) fn restart_executor(&mut self) {
        self.at_each(|world| {
            let check_pods = world.check_pods.iter().map(|run| run.pod.clone()).filter(|pod| !pod.gone).collect();
            world.executor =
                Executor { seen: world.cluster.objects.clone(), check_pods, has_news: true, ..Executor::default() };
        });
        (self.leader.observed_since, self.leader.is_sure) = (self.now(), false);
        self.stream();
    }

    /// The other executor takes over, with whatever its own watches have delivered so far.
    pub(crate) fn fail_over(&mut self) {
        self.restart_executor();
        self.at_each(|world| std::mem::swap(&mut world.executor.seen, &mut world.standby));
        self.executor.has_news = true;
        self.stream();
        self.tally.add("failovers to a warm executor");
    }

    /// Brings one of the standby executor's caches up to date.
    pub(crate) fn feed_standby(&mut self) -> bool {
        let (standby, stored, has_news) = (&mut self.standby, &self.cluster.objects, &mut false);
        self.case.faults.contains(&Fault::WarmFailover)
            && (deliver(&mut standby.workloads, &stored.workloads, has_news)
                || deliver(&mut standby.pods, &stored.pods, has_news)
                || deliver(&mut standby.sets, &stored.sets, has_news)
                || standby.traffic.watch(&stored.traffic, 0)
                || std::mem::replace(&mut standby.settings, stored.settings.clone()) != stored.settings)
    }

    /// Reads the workloads, their sets and their pods afresh, as the scheduler asks when its view may be behind.
    pub(crate) fn reread(&mut self) {
        self.at_each(|World { executor, cluster, .. }| {
            executor.seen.clone_from(&cluster.objects);
            (executor.unacknowledged, executor.has_news) = (None, true);
        });
        self.stream();
    }

    /// Reads the workloads afresh, as fetching a template does.
    pub(crate) fn read_workloads(&mut self) {
        self.at_each(|World { executor, cluster, .. }| {
            deliver(&mut executor.seen.workloads, &cluster.objects.workloads, &mut executor.has_news);
        });
        self.stream();
    }

    /// Makes the next write toward `goal`, and returns once the scheduler has heard of it.
    pub(crate) fn step(&mut self, goal: &Goal) -> Result<Next<()>, Failed> {
        self.at_each(Self::reread_unacknowledged);
        if let Some(story) = &mut self.story {
            story.goals.push(goal.clone());
            story.observations.extend(self.executor.seen.observe(0));
        }
        let mut next = Next::Arrived;
        for change in &goal.changes {
            let (workload, intent) = match change {
                Change::Workload(workload, intent) => (workload, intent),
                Change::Config(_, chore) => {
                    next = self.do_chore(chore)?;
                    if next == Next::Arrived { continue } else { break }
                }
                Change::Traffic(steering, steer) => {
                    next = self.steer_traffic(steering, steer)?;
                    if next == Next::Arrived { continue } else { break }
                }
            };
            let index = index_of(&workload.name);
            let is_abandoning = matches!(intent, Intent::Abandon { .. });
            next = if self.executor.seen.workloads[index].uid.is_none() && !is_abandoning {
                Next::Wait
            } else if workload.kind.owns_pods() {
                match self.next_for_pod_set(goal, intent) {
                    Next::Write(write) => Next::Write(self.write_pod_set(write)?),
                    Next::Wait => Next::Wait,
                    Next::Arrived => continue,
                }
            } else {
                match self.next_for_deployment(goal, intent, index) {
                    Next::Write(write) => Next::Write(self.write_deployment(goal, index, write)?),
                    Next::Wait => Next::Wait,
                    Next::Arrived => continue,
                }
            };
            break;
        }
        self.stream();
        Ok(next)
    }

    fn reread_unacknowledged(&mut self) {
        if let Some(subject) = self.executor.unacknowledged.take() {
            self.learn(subject);
        }
    }

    fn next_for_pod_set(&mut self, goal: &Goal, intent: &Intent) -> Next<pod_set::Write> {
        let (Executor { seen, has_news, .. }, stored) = (&mut self.executor, &self.cluster.objects.pods);
        let set = seen.pod_set();
        match pod_set::next(goal, intent, &set) {
            Next::Write(write) if pod_set::needs_fresh_pods(&write, &set) => {
                deliver(&mut seen.pods, stored, has_news);
                pod_set::next(goal, intent, &seen.pod_set())
            }
            other => other,
        }
    }

    fn next_for_deployment(&mut self, goal: &Goal, intent: &Intent, index: usize) -> Next<deployment::Write> {
        let deletion =
            if self.operator.has_orphaned[self.member()] { Deletion::Orphaning } else { Deletion::Cascading };
        let next = |seen: &Objects| {
            if let Intent::Abandon { .. } = intent {
                let is_left =
                    |set: &&Set| set.borrower.is_some() && (set.parent.is_none() || set.parent != seen.lead().uid);
                return deployment::abandon(
                    &Vec::from_iter(seen.sets.iter().filter(is_left).map(|it| seen.replica_set(it))),
                    deletion,
                );
            }
            let source = matches!(intent, Intent::Transfer(_)).then(|| seen.deployment(1));
            deployment::next(goal, intent, &seen.deployment(index), source.as_ref())
        };
        let seen = &self.executor.seen;
        match next(seen) {
            Next::Write(write) if deployment::needs_listed_sets(&write, &seen.deployment(index)) => {
                self.executor.seen.clone_from(&self.cluster.objects);
                self.executor.has_news = true;
                next(&self.executor.seen)
            }
            Next::Write(_) if deployment::needs_fresh_sets(intent, &seen.deployment(index)) => {
                let active: Vec<Subject> = seen.sets.iter().filter(|set| set.replicas > 0).map(Set::subject).collect();
                let (had_news, before) = (self.executor.has_news, seen.sets.clone());
                active.into_iter().for_each(|set| self.learn(set));
                self.executor.has_news = had_news || before != self.executor.seen.sets;
                next(&self.executor.seen)
            }
            other => other,
        }
    }

    fn learn(&mut self, subject: Subject) {
        let (seen, stored) = (&mut self.executor.seen, &self.cluster.objects);
        match subject {
            Subject::Workload(index) => seen.workloads[index] = stored.workloads[index],
            Subject::Set(..) => refresh(&mut seen.sets, &stored.sets, |set| set.is(subject)),
            Subject::Traffic(object) => seen.traffic.learn(object, &stored.traffic),
            Subject::Settings => seen.settings.clone_from(&stored.settings),
            Subject::Pod(uid) => refresh(&mut seen.pods, &stored.pods, |pod| pod.uid == uid),
        }
        self.executor.has_news = true;
    }

    pub(super) fn send(
        &mut self,
        subject: Subject,
        apply: impl FnOnce(&mut Self) -> Result<(), Failed>,
    ) -> Result<(), Failed> {
        self.executor.unacknowledged = Some(subject);
        let result = self.write(Service::Executor, apply);
        if result.is_ok() {
            self.executor.unacknowledged = None;
        }
        result.map(|()| self.learn(subject))
    }

    fn edit_workload(&mut self, index: usize, edit: impl FnOnce(&mut Workload)) -> Result<(), Failed> {
        let version = self.executor.seen.workloads[index].version;
        self.send(Subject::Workload(index), |world| {
            let before = world.cluster.objects.workloads[index];
            if before.version != version {
                return Err(Failed::Conflict);
            }
            world.cluster.update(index, edit);
            world.checker.on_our_edit(&before, &world.cluster.objects.workloads[index]);
            Ok(())
        })
    }

    /// `None` deletes it.
    fn edit_set(&mut self, name: &str, edit: impl FnOnce(Set) -> Option<Set>) -> Result<(), Failed> {
        let seen = *self.executor.seen.sets.iter().find(|set| set.name() == name).ok_or(Failed::Conflict)?;
        self.send(seen.subject(), |World { cluster, checker, rollouts, .. }| {
            let at = cluster.objects.sets.iter().position(|set| set.version == seen.version).ok_or(Failed::Conflict)?;
            let edited = edit(seen);
            checker.on_our_set_write(Some(&seen), edited.as_ref(), &cluster.objects, rollouts);
            // The garbage collector takes a set whose only owner is gone.
            let owner = cluster.objects.workloads[seen.workload].uid;
            match edited.filter(|set| set.borrower.is_some() || set.parent.is_none() || set.parent == owner) {
                Some(edited) => cluster.update_set(at, |set| *set = edited),
                None => cluster.delete_sets(|set| set.uid == seen.uid),
            }
            Ok(())
        })
    }

    fn write_deployment(&mut self, goal: &Goal, index: usize, write: deployment::Write) -> Result<(), Failed> {
        use deployment::Write;
        self.tell(format_args!("executor: {write:?}"));
        let Workload { shape, spec, uid: parent, .. } = self.executor.seen.workloads[index];
        let sized_for = SizedFor::of(shape, spec.size);
        match write {
            Write::Deployment { name, edit } => self.edit_workload(index_of(&name), |workload| apply(edit, workload)),
            Write::CreateSet { hash, template, replicas, owner, disguised: is_disguised } => {
                let (tag, borrower) = (Tag::of_template(&template), borrower(&owner));
                let naming =
                    [Naming::Native, Naming::AfterCollision].into_iter().find(|it| tag.revision(*it).hash == hash);
                let naming = naming.unwrap_or_default();
                let set = Set {
                    workload: index,
                    parent,
                    tag,
                    naming,
                    copy: self.copy_among(&goal.copies_for(tag.revision(naming))),
                    replicas,
                    borrower,
                    sized_for,
                    is_disguised,
                    ..Set::default()
                };
                self.send(set.subject(), |World { cluster, checker, rollouts, .. }| {
                    if cluster.objects.sets.iter().any(|other| other.is(set.subject())) {
                        return Err(Failed::Conflict);
                    }
                    // The garbage collector takes a set whose owners are gone.
                    if parent == cluster.objects.workloads[index].uid
                        || borrower.is_some_and(|uid| rollouts.iter().any(|it| it.id.uid == uid.to_string()))
                    {
                        checker.on_our_set_write(None, Some(&set), &cluster.objects, rollouts);
                        cluster.create_set(set);
                    }
                    Ok(())
                })
            }
            Write::UpdateSet { name, replicas, owner, disguised: is_disguised } => self.edit_set(&name, |set| {
                let was_ours = set.borrower.is_some() || set.is_hidden || set.is_disguised;
                let is_returning = owner == Owner::Deployment && was_ours;
                let is_numbered = if is_returning { set.tag != spec.template } else { set.is_numbered };
                let borrower = borrower(&owner);
                let plain = Set { is_orphan: false, is_hidden: false, nudge: None, ..set };
                Some(Set { parent, replicas, borrower, sized_for, is_numbered, is_disguised, ..plain })
            }),
            Write::PointSet { name, copies } => {
                let copy = self.copy_among(&copies);
                self.edit_set(&name, |set| Some(Set { copy, ..set }))
            }
            Write::DeleteSet { name } => self.edit_set(&name, |_| None),
            Write::FreeSet { name } => self.edit_set(&name, |set| {
                let sized_for = SizedFor { size: None, ..set.sized_for };
                Some(Set { borrower: None, parent: None, sized_for, ..set })
            }),
            Write::NudgeSet { name, attempt } => {
                let nudge = Some(std::array::from_fn(|at| attempt.as_bytes().get(at).copied().unwrap_or(0)));
                self.edit_set(&name, |set| Some(Set { nudge, ..set }))
            }
        }
    }

    fn write_pod_set(&mut self, write: pod_set::Write) -> Result<(), Failed> {
        use pod_set::Write;
        self.tell(format_args!("executor: {write:?}"));
        if let Write::DeletePod(pod) = &write {
            let uid = pod.uid.parse().unwrap_or_default();
            let seen = self.executor.seen.pods.iter().find(|pod| pod.uid == uid).copied();
            return self.send(Subject::Pod(uid), |World { cluster, checker, .. }| {
                seen.filter(|seen| cluster.objects.pods.contains(seen)).ok_or(Failed::Conflict)?;
                checker.on_our_pod_deletion();
                cluster.stop_pod(uid);
                Ok(())
            });
        }
        let copy = match &write {
            Write::Template { copies, .. } | Write::PointTemplate(copies) | Write::Fallback { copies, .. } => {
                self.copy_among(copies)
            }
            _ => None,
        };
        self.edit_workload(0, |Workload { spec, marks, status, .. }| {
            let bare = Marks { partition: None, restored_by: None, is_from_backup: false, ..*marks };
            match write {
                Write::Labels { plan, hold } => *marks = Marks { is_planned: plan.is_some(), hold, ..bare },
                Write::Partition(partition) => marks.partition = Some(partition),
                Write::Resume => {
                    *marks = Marks { hold: Some(HoldLabel::Released), owns_spec: true, ..bare };
                    (spec.paused, spec.partition) = (false, 0);
                }
                Write::PointTemplate(_) => (spec.copy, marks.owns_spec) = (copy, true),
                Write::Fallback { template, .. } => {
                    (status.current, status.current_copy) =
                        (template.as_ref().map_or(status.current, Tag::of_template), copy);
                }
                Write::Template { template, restored_by, .. } => {
                    (spec.template, spec.copy, marks.owns_spec) = (Tag::of_template(&template), copy, true);
                    marks.restored_by = restored_by.and_then(|uid| uid.parse().ok());
                }
                Write::ForgetRestorer => marks.restored_by = None,
                Write::Disown => marks.owns_spec = false,
                Write::DeletePod(_) => {}
            }
        })
    }
}

fn apply(edit: Edit, Workload { spec, marks, .. }: &mut Workload) {
    match edit {
        Edit::Labels { plan, hold } => {
            (marks.is_planned, marks.hold) = (plan.is_some(), hold);
            marks.is_from_backup &= hold == Some(HoldLabel::User);
        }
        Edit::Template(template) => (spec.template, marks.owns_spec) = (Tag::of_template(&template), true),
        Edit::Disown => marks.owns_spec = false,
        Edit::Claim { empty, .. } => {
            (marks.is_claimed, marks.owns_spec, spec.paused) = (true, true, false);
            spec.size = if empty { 0 } else { spec.size };
        }
        Edit::Scale(size) => (spec.size, marks.owns_spec) = (size, true),
        Edit::Unclaim => (marks.is_claimed, marks.owns_spec) = (false, false),
    }
}
