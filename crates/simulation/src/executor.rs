//! The executor: caches that lag, the real drivers, and conditional writes.

use tranche_core::{
    checks::CheckPod,
    drivers::{
        Next,
        deployment::{self, Edit, HoldLabel, Owner},
        pod_set,
    },
    goal::{Goal, Intent},
};

use crate::{
    model::{Marks, Objects, Set, Tag, Workload},
    views::index_of,
    world::{Failed, Service, World},
};

#[derive(Default)]
pub(crate) struct Executor {
    pub(crate) seen: Objects,
    pub(crate) check_pods: Vec<CheckPod>,
    /// Its stream has something for the scheduler.
    pub(crate) has_news: bool,
    /// What a write that got no answer was to. It is read again before anything else is written.
    doubt: Option<Subject>,
}

#[derive(Clone, Copy, Debug)]
enum Subject {
    Workload(usize),
    /// By its name's parts.
    Set(usize, Tag, bool),
    Pod(u32),
}

impl Set {
    fn subject(&self) -> Subject {
        Subject::Set(self.workload, self.tag, self.is_native)
    }

    fn is(&self, subject: Subject) -> bool {
        matches!(subject, Subject::Set(workload, tag, is_native) if (workload, tag, is_native) == (self.workload, self.tag, self.is_native))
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
        let check_pods = self.check_pods.iter().map(|run| run.pod.clone()).filter(|pod| !pod.gone).collect();
        self.executor = Executor { seen: self.cluster.objects.clone(), check_pods, has_news: true, doubt: None };
        self.leader.observed_since = self.now();
        self.stream();
    }

    /// Reads the workloads afresh, as fetching a template does.
    pub(crate) fn read_workloads(&mut self) {
        let (Executor { seen, has_news, .. }, stored) = (&mut self.executor, &self.cluster.objects);
        deliver(&mut seen.workloads, &stored.workloads, has_news);
        self.stream();
    }

    /// Makes the next write toward `goal`, and returns once the scheduler has heard of it.
    pub(crate) fn step(&mut self, goal: &Goal) -> Result<Next<()>, Failed> {
        self.settle_doubt();
        if let Some(story) = &mut self.story {
            story.goals.push(goal.clone());
            story.observations.push(self.executor.seen.observe(0));
        }
        let mut next = Next::Arrived;
        for target in &goal.targets {
            let index = index_of(&target.workload.name);
            next = if target.workload.kind.owns_pods() {
                match self.next_for_pod_set(goal, &target.intent) {
                    Next::Write(write) => Next::Write(self.write_pod_set(write)?),
                    Next::Wait => Next::Wait,
                    Next::Arrived => continue,
                }
            } else {
                match self.next_for_deployment(goal, &target.intent, index) {
                    Next::Write(write) => Next::Write(self.write_deployment(index, write)?),
                    Next::Wait => Next::Wait,
                    Next::Arrived => continue,
                }
            };
            break;
        }
        self.stream();
        Ok(next)
    }

    pub(crate) fn settle_doubt(&mut self) {
        if let Some(subject) = self.executor.doubt.take() {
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
        let next = |seen: &Objects| {
            let source = matches!(intent, Intent::Transfer(_)).then(|| seen.deployment(1));
            deployment::next(goal, intent, &seen.deployment(index), source.as_ref())
        };
        let seen = &self.executor.seen;
        match next(seen) {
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
            Subject::Pod(uid) => refresh(&mut seen.pods, &stored.pods, |pod| pod.uid == uid),
        }
        self.executor.has_news = true;
    }

    fn send(&mut self, subject: Subject, apply: impl FnOnce(&mut Self) -> Result<(), Failed>) -> Result<(), Failed> {
        self.executor.doubt = Some(subject);
        let result = self.write(Service::Executor, apply);
        if result.is_ok() {
            self.executor.doubt = None;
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
        self.send(seen.subject(), |World { cluster, .. }| {
            let at = cluster.objects.sets.iter().position(|set| set.version == seen.version).ok_or(Failed::Conflict)?;
            match edit(seen) {
                Some(edited) => cluster.update_set(at, |set| *set = edited),
                None => cluster.delete_sets(|set| set.uid == seen.uid),
            }
            Ok(())
        })
    }

    fn write_deployment(&mut self, index: usize, write: deployment::Write) -> Result<(), Failed> {
        use deployment::Write;
        self.tell(format_args!("executor: {write:?}"));
        let Workload { shape, spec, .. } = self.executor.seen.workloads[index];
        let sized_for = Some((spec.size, spec.size + shape.budget(spec.size).0));
        match write {
            Write::Deployment { name, edit } => self.edit_workload(index_of(&name), |workload| apply(edit, workload)),
            Write::CreateSet { hash, template, replicas, owner } => {
                let (tag, borrower) = (Tag::of_template(&template), borrower(&owner));
                let is_native = hash == tag.revision(true).hash;
                let set = Set { workload: index, tag, is_native, replicas, borrower, sized_for, ..Set::default() };
                self.send(set.subject(), |World { cluster, .. }| {
                    let is_free = !cluster.objects.sets.iter().any(|other| other.is(set.subject()));
                    is_free.then(|| cluster.create_set(set)).ok_or(Failed::Conflict)
                })
            }
            Write::UpdateSet { name, replicas, owner } => self.edit_set(&name, |set| {
                let is_returning = owner == Owner::Deployment && set.borrower.is_some() && set.tag == spec.template;
                let is_numbered = set.is_numbered && !is_returning;
                Some(Set { replicas, borrower: borrower(&owner), sized_for, is_numbered, is_orphan: false, ..set })
            }),
            Write::DeleteSet { name } => self.edit_set(&name, |_| None),
            // No pod is ever refused here, and no workload deleted.
            Write::NudgeSet { .. } | Write::FreeSet { .. } => Err(Failed::Conflict),
        }
    }

    fn write_pod_set(&mut self, write: pod_set::Write) -> Result<(), Failed> {
        use pod_set::Write;
        self.tell(format_args!("executor: {write:?}"));
        if let Write::DeletePod(pod) = &write {
            let uid = pod.uid.parse().unwrap_or_default();
            let seen = self.executor.seen.pods.iter().find(|pod| pod.uid == uid).copied();
            return self.send(Subject::Pod(uid), |World { cluster, .. }| {
                let is_unchanged = seen.is_some_and(|seen| cluster.objects.pods.contains(&seen));
                is_unchanged.then(|| cluster.stop_pod(uid)).ok_or(Failed::Conflict)
            });
        }
        self.edit_workload(0, |Workload { spec, marks, .. }| {
            let bare = Marks { partition: None, restored_by: None, ..*marks };
            match write {
                Write::Labels { plan, hold } => *marks = Marks { is_planned: plan.is_some(), hold, ..bare },
                Write::Partition(partition) => marks.partition = Some(partition),
                Write::Resume => {
                    *marks = Marks { hold: Some(HoldLabel::Released), owns_spec: true, ..bare };
                    (spec.paused, spec.partition) = (false, 0);
                }
                Write::Template { template, restored_by } => {
                    (spec.template, marks.owns_spec) = (Tag::of_template(&template), true);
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
        Edit::Labels { plan, hold } => (marks.is_planned, marks.hold) = (plan.is_some(), hold),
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
