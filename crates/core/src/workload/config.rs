//! What the executor sees of a workload's ConfigMaps and Secrets. `proto/tranche/v1/config.proto` describes each field.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{
    ConfigRef, Copies, Needs, Revision, Template, WorkloadRef, hex,
    references::{annotate, copies_in, needs_of},
};

/// On a pod template, it makes a new revision when only a ConfigMap has changed.
pub const CONFIG_ANNOTATION: &str = "tranche.dev/config";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    pub needs: Needs,
    pub objects: BTreeMap<ConfigRef, Content>,
    pub marker: Option<String>,
    pub unmarked_digest: String,
    pub copies: BTreeSet<String>,
    pub template_copies: Copies,
    pub pointed: Vec<Pointing>,
    pub in_pods: Vec<Pointing>,
}

/// What is known of one ConfigMap or Secret.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Content {
    #[default]
    Unread,
    Unreadable(String),
    /// The installation does not watch Secrets.
    Unwatched,
    Missing,
    Present {
        digest: String,
        release_token: Option<String>,
    },
}

/// The copies that one revision's pods start from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pointing {
    pub revision: Revision,
    pub copies: Copies,
}

impl Pointing {
    /// Those that `all` has for a revision.
    pub fn find(all: &[Self], revision: &Revision) -> Copies {
        all.iter().find(|it| it.revision.is(revision)).map(|it| it.copies.clone()).unwrap_or_default()
    }
}

impl Content {
    /// Empty for an object that does not exist, and `None` if even that is not known.
    pub fn digest(&self) -> Option<&str> {
        match self {
            Self::Present { digest, .. } => Some(digest),
            Self::Missing => Some(""),
            Self::Unread | Self::Unreadable(_) | Self::Unwatched => None,
        }
    }
}

impl Config {
    pub(super) const NONE: Self = Self {
        needs: Needs::new(),
        objects: BTreeMap::new(),
        marker: None,
        unmarked_digest: String::new(),
        copies: BTreeSet::new(),
        template_copies: Copies::new(),
        pointed: Vec::new(),
        in_pods: Vec::new(),
    };

    /// What a workload's own template tells.
    pub fn of(json: &Value) -> Self {
        let bare = Self { template_copies: copies_in(json), ..Self::NONE };
        // This runs at every change to a workload, and the rest costs two copies of its template.
        if needs_of(json).is_empty() {
            return bare;
        }
        let template = Template::new(json.clone());
        let (marker, unmarked_digest) = template.config_marking();
        Self { needs: template.needs(), marker, unmarked_digest, ..bare }
    }

    /// Most workloads have none, and then it takes no memory.
    pub fn boxed(self) -> Option<Box<Self>> {
        (self != Self::NONE).then(|| self.into())
    }

    pub fn content(&self, object: &ConfigRef) -> &Content {
        self.objects.get(object).unwrap_or(&Content::Unread)
    }

    /// The objects that are reported on although the template does not refer to them.
    pub(crate) fn further(&self) -> impl Iterator<Item = &ConfigRef> {
        self.objects.keys().filter(|object| !self.needs.contains_key(object))
    }

    /// Whether a pod uses a copy, or would if it were started.
    pub(crate) fn is_in_use(&self, copy: &str) -> bool {
        let mut all = self.pointed.iter().chain(&self.in_pods).map(|it| &it.copies).chain([&self.template_copies]);
        all.any(|copies| copies.values().any(|name| name == copy))
    }
}

impl Template {
    /// Its [`CONFIG_ANNOTATION`], and the digest that it would have without that.
    pub(crate) fn config_marking(&self) -> (Option<String>, String) {
        let mut json = self.to_json();
        let marker = json["metadata"]["annotations"][CONFIG_ANNOTATION].as_str().map(String::from);
        annotate(&mut json, CONFIG_ANNOTATION, None);
        (marker, Self::new(json).revision().digest)
    }
}

/// Ten hexadecimal digits that stand for all of `parts`. They are stored, so this may never change.
pub(crate) fn short_digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let sum = parts.into_iter().fold(Sha256::new(), |sum, part| sum.chain_update(part).chain_update([0])).finalize();
    hex(&sum[..5])
}

/// The name of a workload's copy of a ConfigMap, whose data has this digest.
pub fn copy_name(workload: &WorkloadRef, original: &str, digest: &str) -> String {
    let stem = original[..original.floor_char_boundary(234)].trim_end_matches('.');
    format!("{stem}-tranche-{}", short_digest([workload.kind.resource(), &workload.name, original, digest]))
}
