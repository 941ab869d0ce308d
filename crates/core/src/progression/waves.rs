//! Going back in the opposite order: an earlier wave stays as it is until the later ones are back.

use super::Situation;
use crate::rollout::{Cause, Entry};

/// Whether a member that is to go back must wait. It does not wait for a wave that has stalled, since it may itself be
/// what failed.
pub(super) fn awaits_later_waves(situation: &Situation, entry: Entry) -> bool {
    let is_out = |later: Entry| {
        let home = if later.cause.is_rollback() { Some(later.revision()) } else { later.member.replaces.as_ref() };
        let seen = situation.observation(&later.member.workload).filter(|seen| seen.uid == later.member.uid);
        let others = seen.map(|seen| home.map_or_else(|| seen.pods(), |home| seen.pods_besides(home)));
        others.is_some_and(|pods| pods.desired > 0 || pods.alive > 0)
    };
    let is_later = |other: &Entry| entry.moves() && other.part.waves_before > entry.part.waves_before;
    let is_ordered = entry.cause != Cause::Restart && !entry.progress.is_settled() && !entry.progress.timers.overflow;
    is_ordered && entry.entries().filter(is_later).any(is_out)
}
