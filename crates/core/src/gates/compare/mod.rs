//! The gate that judges the new pods against the stable ones.

mod evidence;
#[cfg(test)]
mod simulation;
mod spec;
mod words;

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{evidence::Totals, spec::CompareSpec};
use self::{
    evidence::{Evidence, LEAST_READINGS},
    spec::PODS,
    words::Words,
};
use super::{
    GateKind, GateRecord, Memory, Monitor, OnInstall, OnPromote, Reading, Verdict, Visit,
    kind::{remembering, with_trouble},
    readings::{Answer, Readings},
};
use crate::{
    checks::{Reply, Scope, Subject, Task, Trial},
    clock::{between, earlier, later},
    fields::{Period, Quoting, Variables, Violations, uses},
    figures::rounded,
    rights::AuthorRight,
    sources::{Counts, Query, SILENCE, Side, Sides, Tally, Window},
    workload::Kind,
};

/// How far back `tranche doctor` counts.
const TRIAL_WINDOW: Period = Period::from_secs(300);
/// Kubernetes leaves a pod's name no room for its hash after more characters than this.
const LONGEST_NAME: usize = 56;
const NAME_TOO_LONG: &str = "the Deployment's name is too long for its pods' names to tell the versions apart";
const ONE_VERSION: &str = "the workload has only one version, so there is nothing to compare";

/// Where a comparison stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Comparison {
    /// Requests up to this time have been counted.
    pub until: Timestamp,
    /// No stable pod was in service, so the new ones are compared with the time before the rollout.
    pub against_past: bool,
    /// The new pods have been shown to be good enough.
    pub passed: bool,
    /// How many readings with data the rollout has waited for.
    rounds: u32,
    evidence: Evidence,
}

impl Comparison {
    pub fn totals(&self) -> Totals {
        self.evidence.all
    }
}

pub(crate) struct Case {
    readings: Readings,
    comparison: Option<Box<Comparison>>,
    finding: Option<String>,
}

impl Memory for Case {
    fn load(record: &GateRecord) -> Self {
        Self { readings: Readings::load(record), comparison: record.comparison.clone(), finding: record.answer.clone() }
    }

    fn store(self, record: &mut GateRecord) {
        self.readings.store(record);
        (record.comparison, record.answer) = (self.comparison, self.finding);
    }
}

impl GateKind for CompareSpec {
    const NAME: &'static str = "compare";
    const REASON: &'static str = "AwaitingComparison";
    const ON_PROMOTE: OnPromote = OnPromote::Skip;
    const ON_INSTALL: OnInstall = OnInstall::Skip;

    type Memory = Case;

    fn validate(&self, path: &str, found: &mut Violations) {
        self.check(path, found);
    }

    fn spell_out(&mut self) {
        self.fill_in_defaults();
    }

    fn rights(&self) -> Vec<AuthorRight> {
        Vec::new()
    }

    fn poll(&self, visit: &Visit, case: &mut Case, scope: &mut Scope) -> Verdict {
        match self.read(visit, case, scope) {
            Err(cause) => Verdict::Failed(cause),
            Ok(()) if case.comparison.as_ref().is_some_and(|it| it.passed) => Verdict::Passed,
            Ok(()) => self.pending(visit, case),
        }
    }

    fn summary(&self) -> Option<String> {
        Some(self.in_short())
    }

    fn trials(&self, subject: Subject) -> Result<Vec<Trial>, String> {
        let (member, variables) = (self.member(subject), subject.variables());
        if member.workload.kind == Kind::Deployment && member.workload.name.len() > LONGEST_NAME {
            return Err(NAME_TOO_LONG.to_owned());
        }
        let running = self.side(&variables, member.new_pods(), Window::ending(subject.began, TRIAL_WINDOW.get()));
        Ok(vec![Trial::Query {
            request: self.endpoint().request(&variables),
            query: Query::Counts(Counts::new(&running, &running, self.good.is_some())),
            asked: format!("{} of {}", running.part, running.total),
            remark: format!(" in the last {TRIAL_WINDOW}"),
        }])
    }

    fn least_time(&self) -> Option<Duration> {
        Some(self.pace().first_after + self.pace().every * (LEAST_READINGS - 1))
    }

    fn monitor(&self) -> Option<&dyn Monitor> {
        Some(self)
    }
}

impl Monitor for CompareSpec {
    fn watch(&self, visit: &Visit, record: &mut GateRecord, scope: &mut Scope) -> Verdict {
        remembering(record, |case| {
            self.read(visit, case, scope).map_or_else(Verdict::Failed, |()| self.pending(visit, case))
        })
    }

    fn has_enough(&self, record: &GateRecord) -> bool {
        record.comparison.as_ref().is_some_and(|comparison| comparison.passed)
    }

    fn sight_ends(&self, record: &GateRecord) -> Option<Timestamp> {
        self.pace().sight_ends(record)
    }

    fn describe(&self, title: &str, record: Option<&GateRecord>, trouble: Option<&str>) -> String {
        self.standing(title, record.and_then(|record| record.comparison.as_deref()), trouble)
    }
}

impl CompareSpec {
    /// Takes a reading if one is due. An error is why the check has failed.
    fn read(&self, visit: &Visit, case: &mut Case, scope: &mut Scope) -> Result<(), String> {
        let (pace, member) = (self.pace(), self.member(scope.subject));
        if member.is_idle || member.stable.is_none() && member.source.is_none() {
            case.comparison = Some(Comparison { passed: true, ..Comparison::default() }.into());
            case.finding = Some(ONE_VERSION.to_owned());
            return Ok(());
        }
        let Some(time) = case.readings.due(pace, visit, scope.clock) else { return Ok(()) };
        if member.workload.kind == Kind::Deployment && member.new_pods() == member.stable_pods() {
            return Err(NAME_TOO_LONG.to_owned());
        }
        let comparison = case.comparison.get_or_insert_with(|| {
            let (until, against_past) =
                (later(visit.since, self.initial_delay().get()), !member.has_stable_pods_in_service());
            Comparison { until, against_past, ..Comparison::default() }.into()
        });
        // It begins where the last ended, and that is stored with what it found. So no request counts twice.
        let window = Window::new(comparison.until, earlier(time, self.lag().get()).max(comparison.until));
        let task = self.task(scope.subject, window, comparison.against_past.then_some(visit.since));
        let answer = case.readings.ask(pace, (time, task), visit, scope)?;
        let Some(answer @ Answer { reply: Reply::Counts(sides), .. }) = answer else { return Ok(()) };
        if sides.new.requests == 0.0 && comparison.evidence.expected_requests(sides.stable, window.length() <= SILENCE)
        {
            return case.readings.miss(pace, "the new pods' requests have stopped", Duration::ZERO, scope.clock);
        }
        case.readings.keep(pace, &answer, self.reading(scope.clock.now, *sides));
        comparison.rounds = comparison.rounds.saturating_add(visit.is_awaited.into());
        // Pods may be scraped less often than they are read, so an interval with no requests joins the next.
        if sides.new.requests > 0.0 {
            comparison.evidence.add(*sides, self.standard());
            comparison.until = window.end;
            case.readings.good = case.readings.good.saturating_add(1);
        }
        case.finding = Some(self.words(comparison).finding(comparison.totals()));
        self.judge(comparison, answer.may_be_old)
    }

    /// The timeout is counted in readings, so that no pause, outage or other gate uses it up.
    fn judge(&self, comparison: &mut Comparison, may_be_old: bool) -> Result<(), String> {
        let (standard, words, timeout) = (self.standard(), self.words(comparison), self.timeout());
        if comparison.evidence.shows_worse(standard) {
            return Err(words.failure(&comparison.evidence, standard));
        }
        if may_be_old {
            return Ok(());
        }
        comparison.passed |= comparison.evidence.shows_good_enough(standard);
        if !comparison.passed && self.pace().every.saturating_mul(comparison.rounds) >= timeout.get() {
            return Err(format!("no verdict in {timeout}: {}", words.shortfall(&comparison.evidence, standard)));
        }
        Ok(())
    }

    /// The one whose `${pods}` it names.
    fn member<'a>(&self, subject: Subject<'a>) -> Subject<'a> {
        let mut names = subject.members.iter().map(|member| member.workload.name.as_str());
        subject.member(names.find(|name| uses(&self.total, PODS, name, false)))
    }

    /// With `mirror`, the stable pods are read as long before the rollout as the window is after that time.
    fn task(&self, subject: Subject, window: Window, mirror: Option<Timestamp>) -> Task {
        let (member, variables) = (self.member(subject), subject.variables());
        let stable = match mirror {
            None => self.side(&variables, member.stable_pods(), window),
            Some(start) => {
                let end = earlier(subject.began, between(start, window.start));
                self.side(&variables, member.earlier_pods(), Window::ending(end, window.length()))
            }
        };
        let counts = Counts::new(&self.side(&variables, member.new_pods(), window), &stable, self.good.is_some());
        Task::Query { request: self.endpoint().request(&variables), query: Query::Counts(counts) }
    }

    fn side(&self, variables: &Variables, pods: String, window: Window) -> Side {
        let variables = variables.with(&[(PODS, pods)]);
        let [part, total] =
            [self.part(), &self.total].map(|selector| variables.expand(selector.trim(), Quoting::Query));
        Side { part, total, window }
    }

    fn reading(&self, time: Timestamp, Sides { new, stable }: Sides) -> Reading {
        let text = |side: Tally| side.rate().map(|rate| rounded(rate, 4).to_string());
        let standard = self.standard();
        let most = standard.negligible.max(standard.tolerance * stable.rate().unwrap_or_default());
        Reading { time, value: text(new), stable: text(stable), good: new.rate().is_none_or(|rate| rate <= most) }
    }

    fn words(&self, comparison: &Comparison) -> Words {
        Words { is_of_latency: self.is_of_latency(), is_against_past: comparison.against_past }
    }

    fn pending(&self, visit: &Visit, case: &Case) -> Verdict {
        let (comparison, trouble) = (case.comparison.as_deref(), case.readings.last_fault.as_deref());
        Verdict::Pending(self.standing(&visit.title, comparison, trouble), None)
    }

    fn standing(&self, title: &str, comparison: Option<&Comparison>, trouble: Option<&str>) -> String {
        let state = match comparison.filter(|it| it.rounds > 0 || it.totals().requests > 0.0) {
            None => "has yet to compare the new pods with the stable ones".to_owned(),
            Some(it) if it.passed => format!("has found that {}", self.words(it).finding(it.totals())),
            Some(it) => format!("has no verdict yet: {}", self.words(it).shortfall(&it.evidence, self.standard())),
        };
        with_trouble(format!("check {title} {state}"), trouble)
    }
}
