//! What a pod gate and a deployer both say of their container. The doc comments here become the CRD's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fields::{Violations, cel, check_object_name, check_text, limits::MAX_IMAGE};

/// An environment variable, as in a container.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a variable such as {name: MODE, value: fast}")]
pub struct EnvVar {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(cel::known_variables()))]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_from: Option<EnvSource>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a secretKeyRef, configMapKeyRef or fieldRef")]
pub struct EnvSource {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret_key_ref: Option<KeyRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_map_key_ref: Option<KeyRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field_ref: Option<FieldRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a reference such as {name: db, key: password}")]
pub struct KeyRef {
    pub name: String,
    pub key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optional: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a reference such as {fieldPath: metadata.name}")]
pub struct FieldRef {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,
    pub field_path: String,
}

/// A ConfigMap or a Secret whose keys become variables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a secretRef or a configMapRef")]
pub struct EnvFrom {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret_ref: Option<ObjectRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_map_ref: Option<ObjectRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a reference such as {name: db}")]
pub struct ObjectRef {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optional: Option<bool>,
}

pub(crate) struct Container<'a> {
    pub(crate) image: Option<&'a str>,
    pub(crate) command: &'a [String],
    pub(crate) env: &'a [EnvVar],
    pub(crate) labels: &'a BTreeMap<String, String>,
    pub(crate) service_account: Option<&'a str>,
}

impl Container<'_> {
    pub(crate) fn validate(&self, path: &str, found: &mut Violations) {
        if let Some(image) = self.image {
            found.check(check_text(&format!("{path}.image"), image, MAX_IMAGE));
            if image.is_empty() || image.contains(char::is_whitespace) {
                found.add(format!("{path}.image"), format!("{image:?} is not an image name"));
            }
        }
        found.list(&format!("{path}.command"), self.command.len());
        found.list(&format!("{path}.env"), self.env.len());
        for (index, variable) in self.env.iter().enumerate() {
            variable.validate(&format!("{path}.env[{index}]"), found);
        }
        found.list(&format!("{path}.labels"), self.labels.len());
        if let Some(account) = self.service_account {
            found.check(check_object_name(&format!("{path}.serviceAccountName"), account));
        }
    }
}

impl EnvVar {
    fn validate(&self, path: &str, found: &mut Violations) {
        if self.name.is_empty() || self.name.contains('=') {
            found.add(format!("{path}.name"), "is required, and cannot contain `=`");
        }
        found.expanded(&format!("{path}.value"), self.value.as_deref().unwrap_or_default());
        let Some(source) = &self.value_from else { return };
        found.one_of(path, &[("value", self.value.is_some()), ("valueFrom", true)]);
        let given = [
            ("secretKeyRef", source.secret_key_ref.is_some()),
            ("configMapKeyRef", source.config_map_key_ref.is_some()),
            ("fieldRef", source.field_ref.is_some()),
        ];
        found.one_of(&format!("{path}.valueFrom"), &given);
        let version = source.field_ref.as_ref().and_then(|field| field.api_version.as_deref());
        if version.is_some_and(|version| !matches!(version, "" | "v1")) {
            found.add(format!("{path}.valueFrom.fieldRef.apiVersion"), "must be v1");
        }
    }
}
