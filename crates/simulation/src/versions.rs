//! The pod templates that the model's tags stand for.

use std::sync::LazyLock;

use serde_json::json;
use tranche_core::workload::{Revision, Template};

use crate::model::Tag;

struct Known {
    template: Template,
    /// By the hash that we give its set, and by the one that Kubernetes does.
    revisions: [Revision; 2],
}

static KNOWN: LazyLock<Vec<Known>> = LazyLock::new(|| {
    let known = |number: u8| {
        let template = Template::new(json!({"spec": {"containers": [{"name": "app", "image": format!("v{number}")}]}}));
        let ours = template.revision();
        Known { template, revisions: [ours.clone(), Revision { hash: format!("{number}bcd"), ..ours }] }
    };
    (0..=u8::MAX).map(known).collect()
});

impl Tag {
    pub(crate) fn template(self) -> &'static Template {
        &KNOWN[usize::from(self.0)].template
    }

    pub(crate) fn revision(self, is_native: bool) -> &'static Revision {
        &KNOWN[usize::from(self.0)].revisions[usize::from(is_native)]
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
