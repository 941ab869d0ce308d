//! What another plan's history says of some images.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{Inquiry, Reply};

/// One of that plan's rollouts.
#[derive(Clone, Debug, PartialEq)]
pub struct Release {
    pub name: String,
    /// Those of all its members.
    pub images: BTreeSet<String>,
    pub occasion: Occasion,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// It went through its plan's gates.
    Gated,
    Adoption,
    Undo,
    /// A revert or a restart, which keeps the stable version.
    Upkeep,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    UnderWay,
    Completed(Timestamp),
    Failed(String),
    /// It ended for a reason that says nothing of its images.
    Overtaken,
}

impl Inquiry {
    /// The latest gated rollout of the images decides. One that was only adopted counts where there is none.
    pub fn answer(&self, newest_first: &[Release]) -> Reply {
        let has_them = |release: &Release| self.images.is_subset(&release.images);
        let latest = |occasion: Occasion| {
            newest_first.iter().position(|it| has_them(it) && it.occasion == occasion && it.fate != Fate::Overtaken)
        };
        let Some(index) = latest(Occasion::Gated).or_else(|| latest(Occasion::Adoption)) else {
            let images = Vec::from_iter(self.images.iter().map(String::as_str)).join(", ");
            return Reply::Unanswered(format!("it has not released {images}"));
        };
        let Release { name, fate, .. } = &newest_first[index];
        match (fate, way_back(newest_first, index, has_them)) {
            (Fate::Failed(cause), _) => Reply::Refused(format!("{name} failed: {cause}")),
            (Fate::UnderWay | Fate::Overtaken, _) => Reply::Unanswered(format!("{name} is still under way")),
            (Fate::Completed(_), Some(back)) => Reply::Unanswered(format!("{} has gone back on {name}", back.name)),
            (Fate::Completed(time), None) => Reply::Completed { rollout: name.clone(), time: *time },
        }
    }
}

/// The rollout after the one at `index` that returned to a version from before it, unless a later one has come back.
fn way_back(newest_first: &[Release], index: usize, has_them: impl Fn(&Release) -> bool) -> Option<&Release> {
    let has_run = |release: &&Release| matches!(release.fate, Fate::Completed(_));
    let is_return = |(at, release): &(usize, &Release)| {
        let is_among = |others: &[Release]| others.iter().filter(has_run).any(|it| it.images == release.images);
        // What an undo returns to may have been pruned since.
        is_among(&newest_first[index..])
            || release.occasion == Occasion::Undo && !is_among(&newest_first[at + 1..index])
    };
    let stands = |release: &Release| matches!(release.fate, Fate::Completed(_) | Fate::UnderWay);
    let later = newest_first[..index].iter().enumerate().filter(|(_, release)| stands(release));
    later.take_while(|(_, release)| !has_them(release)).find(is_return).map(|(_, release)| release)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a rollout, oldest first: its images, and then how it came about and went.
    fn answer(history: &str) -> String {
        let release = |(index, word): (usize, &str)| {
            let (images, how) = word.split_once(':').unwrap_or((word, ""));
            let occasion = match how {
                "adopted" => Occasion::Adoption,
                "undo" => Occasion::Undo,
                "revert" => Occasion::Upkeep,
                _ => Occasion::Gated,
            };
            let fate = match how {
                "running" => Fate::UnderWay,
                "failed" => Fate::Failed("no".to_owned()),
                "superseded" => Fate::Overtaken,
                _ => Fate::Completed(Timestamp::UNIX_EPOCH),
            };
            Release {
                name: (index + 1).to_string(),
                images: images.split('+').map(String::from).collect(),
                occasion,
                fate,
            }
        };
        let mut releases = Vec::from_iter(history.split_whitespace().enumerate().map(release));
        releases.reverse();
        let images = ["v2", "db"].map(String::from).into();
        match (Inquiry { namespace: String::new(), plan: String::new(), images, server: None, token: None })
            .answer(&releases)
        {
            Reply::Completed { rollout, .. } => format!("passes by {rollout}"),
            Reply::Refused(cause) => format!("fails: {cause}"),
            Reply::Unanswered(cause) => format!("waits: {cause}"),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn the_latest_word_on_the_same_images_decides() {
        for (history, expected) in [
            ("", "waits: it has not released db, v2"),
            ("v1+db:adopted v1+db", "waits: it has not released db, v2"),
            ("v1+db v2", "waits: it has not released db, v2"),
            ("v1+db v2+db:superseded v3+db", "waits: it has not released db, v2"),
            ("v1+db v2+db:running", "waits: 2 is still under way"),
            ("v1+db v2+db", "passes by 2"),
            ("v1+db v2+db+debug", "passes by 2"),
            ("v2+db:adopted", "passes by 1"),
            ("v1+db v2+db:failed", "fails: 2 failed: no"),
            ("v1+db v2+db:failed v2+db:adopted", "fails: 2 failed: no"),
            ("v1+db v2+db:failed v2+db", "passes by 3"),
            ("v1+db v2+db v2+db:running", "waits: 3 is still under way"),
            ("v1+db v2+db v2+db:failed v2+db:revert", "fails: 3 failed: no"),
            ("v1+db v2+db v3+db", "passes by 2"),
            ("v1+db v2+db v3+db:failed v2+db:revert", "passes by 2"),
            ("v1+db v2+db v3+db v4+db v3+db:undo", "passes by 2"),
            ("v1+db v2+db v1+db:undo", "waits: 3 has gone back on 2"),
            ("v1+db v2+db v1+db", "waits: 3 has gone back on 2"),
            ("v1+db v2+db v1+db:running", "waits: 3 has gone back on 2"),
            ("v1+db v2+db v1+db:failed", "passes by 2"),
            ("v2+db v1+db:undo", "waits: 2 has gone back on 1"),
            ("v1+db v2+db v1+db:undo v3+db", "waits: 3 has gone back on 2"),
            ("v1+db v2+db v1+db:undo v2+db:undo", "passes by 2"),
        ] {
            assert_eq!(answer(history), expected, "{history}");
        }
    }
}
