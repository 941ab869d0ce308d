//! The pod templates that the model's tags stand for.

use std::sync::LazyLock;

use serde_json::json;
use tranche_core::{
    rollout::Rollout,
    workload::{CONFIG_ANNOTATION, Config, RESTART_ANNOTATION, Restart, Revision, Template},
};

use crate::model::{Naming, Tag};

pub(crate) const SETTINGS: &str = "settings";

struct Known {
    template: Template,
    restart: Option<Restart>,
    config: Config,
    /// By each [`Naming`].
    revisions: [Revision; 3],
}

static KNOWN: LazyLock<Vec<Known>> = LazyLock::new(|| {
    let known = |number: u8| {
        let (image, marker) = (format!("v{}", Tag(number).image()), Tag(number).marker());
        let mut pod =
            json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "app", "image": image}]}});
        if Tag(number).is_configured() {
            pod["metadata"]["annotations"][CONFIG_ANNOTATION] = json!(Tag(number).image().to_string());
            pod["spec"]["containers"][0] =
                json!({"name": "app", "image": "v0", "envFrom": [{"configMapRef": {"name": SETTINGS}}]});
        }
        if marker > 0 {
            pod["metadata"]["annotations"][RESTART_ANNOTATION] = json!(marker.to_string());
        }
        let (restart, config, template) = (Restart::of(&pod), Config::of(&pod), Template::new(pod));
        let ours = template.revision();
        let named = |suffix: &str| Revision { hash: format!("{number}{suffix}"), ..ours.clone() };
        Known { template, restart, config, revisions: [ours.clone(), named("bcd"), named("cdf")] }
    };
    (0..=u8::MAX).map(known).collect()
});

impl Tag {
    pub(crate) fn released_by(rollout: &Rollout, member: usize) -> Self {
        rollout.members.iter().nth(member).map_or(Self(u8::MAX), |member| Self::of(&member.revision))
    }

    pub(crate) fn template(self) -> &'static Template {
        &KNOWN[usize::from(self.0)].template
    }

    pub(crate) fn restart(self) -> Option<Restart> {
        KNOWN[usize::from(self.0)].restart.clone()
    }

    pub(crate) fn config(self) -> &'static Config {
        &KNOWN[usize::from(self.0)].config
    }

    pub(crate) fn revision(self, naming: Naming) -> &'static Revision {
        &KNOWN[usize::from(self.0)].revisions[naming as usize]
    }

    pub(crate) fn of(revision: &Revision) -> Self {
        Self::find(|known| known.revisions[0].digest == revision.digest)
    }

    pub(crate) fn of_template(template: &Template) -> Self {
        Self::find(|known| known.template == *template)
    }

    fn find(is_it: impl Fn(&Known) -> bool) -> Self {
        (0..).zip(KNOWN.iter()).find(|(_, known)| is_it(known)).map_or(Self(u8::MAX), |(number, _)| Self(number))
    }
}
