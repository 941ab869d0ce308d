//! Who may approve a gate, and when it has been approved enough.

use super::{Act, Phase, Progress, Refusal, Rollout};
use crate::gates::{Approval, Check, Gate, GateState};

impl Rollout {
    pub(crate) fn is_releaser_known(&self) -> bool {
        self.requested.as_ref().is_some_and(|act| !act.user.is_empty())
    }

    /// `releasers` are all those who have a hand in this release.
    pub fn check_approver(&self, gate: &str, user: &str, groups: &[String], releasers: &[&str]) -> Result<(), Refusal> {
        let (gate, approval) = self.find_approval(gate)?;
        let cause = if !approval.groups.is_empty() && !approval.groups.iter().any(|group| groups.contains(group)) {
            format!("is not in group {}", approval.groups.join(" or "))
        } else if approval.excludes_releaser() && releasers.contains(&user) {
            "had a hand in this release".to_owned()
        } else {
            return Ok(());
        };
        Err(Refusal::NotAnApprover(format!("{user} {cause}, and so may not approve gate {}", gate.title())))
    }

    pub(super) fn approve(&self, progress: &mut Progress, wanted: &str, act: &Act) -> Result<(), Refusal> {
        let (gate, approval) = self.find_approval(wanted)?;
        let record = progress.gates.iter_mut().find(|record| record.id == gate.id);
        let is_repeat = record.as_ref().is_some_and(|record| {
            record.state != GateState::Waiting || record.approvals.iter().any(|given| given.user == act.user)
        });
        if is_repeat && self.progress.phase() != Phase::Failed {
            return Ok(());
        }
        self.check_in_flight()?;
        let record = record.ok_or_else(|| Refusal::GateNotReached(gate.title()))?;
        let (given, needed) = (record.approvals.len() + 1, approval.needed(self.is_releaser_known()));
        record.approvals.extend((needed > 1).then(|| act.clone()));
        if given < needed {
            progress.note_act(
                act,
                "ApprovalGiven",
                &format!("gate {} has {given} of {needed} approvals, one", gate.title()),
            );
            return Ok(());
        }
        record.close(GateState::Passed, act.time);
        (record.user, record.reason) = (Some(act.user.clone()), act.reason.clone());
        progress.note_act(act, "GatePassed", &format!("gate {} approved", gate.title()));
        Ok(())
    }

    fn find_approval(&self, wanted: &str) -> Result<(&Gate, &Approval), Refusal> {
        let gate = self.find_gate(wanted)?;
        match &gate.check {
            Check::Approval(approval) => Ok((gate, approval)),
            _ => Err(Refusal::NotAnApproval(gate.title())),
        }
    }
}
