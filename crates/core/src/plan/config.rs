//! What a plan does about ConfigMaps and Secrets. The doc comments here become the CRD's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::workload::ConfigKind;

pub(super) const NOT_FOR_PAIR: &str = "a pair's members each have their own template, so `config` does not apply";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a choice such as {configMaps: Versioned}")]
pub struct ConfigSpec {
    /// Ignore is the default. With Restart, a change starts a release. Versioned also keeps copies for stable pods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_maps: Option<OnConfigMap>,
    /// Ignore is the default. With Restart, a change starts a release. Secrets are never copied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secrets: Option<OnSecret>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OnConfigMap {
    Ignore,
    Restart,
    Versioned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OnSecret {
    Ignore,
    Restart,
}

impl ConfigSpec {
    /// Whether a change to an object of this kind starts a release.
    pub fn follows(self, kind: ConfigKind) -> bool {
        match kind {
            ConfigKind::ConfigMap => matches!(self.config_maps, Some(OnConfigMap::Restart | OnConfigMap::Versioned)),
            ConfigKind::Secret => self.secrets == Some(OnSecret::Restart),
        }
    }

    pub(crate) fn is_on(self) -> bool {
        self.follows(ConfigKind::ConfigMap) || self.follows(ConfigKind::Secret)
    }

    pub fn keeps_copies(self) -> bool {
        self.config_maps == Some(OnConfigMap::Versioned)
    }
}
