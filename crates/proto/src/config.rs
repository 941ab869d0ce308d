//! ConfigMaps and Secrets, both ways: a plan's choice, what is seen of them, and the chores.

use tranche_core::{
    fields::{Violation, check_object_name},
    goal::{Chore, Mark},
    plan::{ConfigSpec, OnConfigMap, OnSecret},
    workload::{Config, ConfigKind, ConfigRef, Content, Pointing},
};

use crate::{
    scalar::{known, required},
    v1::{self, OnConfigChange, chore, config_object},
};

impl From<ConfigSpec> for v1::ConfigChoice {
    fn from(ConfigSpec { config_maps, secrets }: ConfigSpec) -> Self {
        let config_maps = config_maps.map_or(OnConfigChange::Unspecified, |choice| match choice {
            OnConfigMap::Ignore => OnConfigChange::Ignore,
            OnConfigMap::Restart => OnConfigChange::Restart,
            OnConfigMap::Versioned => OnConfigChange::Versioned,
        });
        let secrets = secrets.map_or(OnConfigChange::Unspecified, |choice| match choice {
            OnSecret::Ignore => OnConfigChange::Ignore,
            OnSecret::Restart => OnConfigChange::Restart,
        });
        Self { config_maps: config_maps.into(), secrets: secrets.into() }
    }
}

impl TryFrom<v1::ConfigChoice> for ConfigSpec {
    type Error = Violation;

    fn try_from(wire: v1::ConfigChoice) -> Result<Self, Violation> {
        const SECRETS: &str = "spec.config.secrets";
        let config_maps = match known("spec.config.configMaps", wire.config_maps)? {
            OnConfigChange::Unspecified => None,
            OnConfigChange::Ignore => Some(OnConfigMap::Ignore),
            OnConfigChange::Restart => Some(OnConfigMap::Restart),
            OnConfigChange::Versioned => Some(OnConfigMap::Versioned),
        };
        let secrets = match known(SECRETS, wire.secrets)? {
            OnConfigChange::Unspecified => None,
            OnConfigChange::Ignore => Some(OnSecret::Ignore),
            OnConfigChange::Restart => Some(OnSecret::Restart),
            OnConfigChange::Versioned => {
                return Err(Violation::new(SECRETS, "must be Ignore or Restart; Secrets are never copied"));
            }
        };
        Ok(Self { config_maps, secrets })
    }
}

impl From<&ConfigRef> for v1::ConfigRef {
    fn from(object: &ConfigRef) -> Self {
        Self { kind: object.kind.to_string(), name: object.name.clone() }
    }
}

fn read_ref(wire: Option<v1::ConfigRef>) -> Result<ConfigRef, Violation> {
    let v1::ConfigRef { kind, name } = required("config.object", wire)?;
    let kind = [ConfigKind::ConfigMap, ConfigKind::Secret].into_iter().find(|known| known.to_string() == kind);
    Ok(ConfigRef { kind: required("config.object.kind", kind)?, name })
}

impl From<&Pointing> for v1::Pointing {
    fn from(Pointing { revision, copies }: &Pointing) -> Self {
        Self { revision: Some(revision.into()), copies: copies.clone() }
    }
}

impl From<v1::Pointing> for Pointing {
    fn from(v1::Pointing { revision, copies }: v1::Pointing) -> Self {
        Self { revision: revision.unwrap_or_default().into(), copies }
    }
}

impl From<&Config> for v1::ObservedConfig {
    fn from(config: &Config) -> Self {
        use config_object::Content as Wire;
        let need = |(object, required): (&ConfigRef, &bool)| v1::ConfigNeed {
            object: Some(object.into()),
            required: *required,
        };
        let object = |(object, content): (&ConfigRef, &Content)| {
            let (content, release) = match content.clone() {
                Content::Unread => (None, None),
                Content::Unreadable(cause) => (Some(Wire::Unreadable(cause)), None),
                Content::Unwatched => (Some(Wire::Unwatched(true)), None),
                Content::Missing => (Some(Wire::Missing(true)), None),
                Content::Present { digest, release_token } => (Some(Wire::Digest(digest)), release_token),
            };
            v1::ConfigObject { object: Some(object.into()), content, release }
        };
        Self {
            needs: config.needs.iter().map(need).collect(),
            objects: config.objects.iter().map(object).collect(),
            marker: config.marker.clone(),
            unmarked_digest: config.unmarked_digest.clone(),
            copies: config.copies.iter().cloned().collect(),
            template_copies: config.template_copies.clone(),
            pointed: config.pointed.iter().map(Into::into).collect(),
            in_pods: config.in_pods.iter().map(Into::into).collect(),
        }
    }
}

impl TryFrom<v1::ObservedConfig> for Config {
    type Error = Violation;

    fn try_from(wire: v1::ObservedConfig) -> Result<Self, Violation> {
        use config_object::Content as Wire;
        let need = |need: v1::ConfigNeed| Ok((read_ref(need.object)?, need.required));
        let object = |v1::ConfigObject { object, content, release }| {
            let content = content.map_or(Content::Unread, |content| match content {
                Wire::Unreadable(cause) => Content::Unreadable(cause),
                Wire::Unwatched(_) => Content::Unwatched,
                Wire::Missing(_) => Content::Missing,
                Wire::Digest(digest) => Content::Present { digest, release_token: release },
            });
            Ok((read_ref(object)?, content))
        };
        Ok(Self {
            needs: wire.needs.into_iter().map(need).collect::<Result<_, Violation>>()?,
            objects: wire.objects.into_iter().map(object).collect::<Result<_, Violation>>()?,
            marker: wire.marker,
            unmarked_digest: wire.unmarked_digest,
            copies: wire.copies.into_iter().collect(),
            template_copies: wire.template_copies,
            pointed: wire.pointed.into_iter().map(Into::into).collect(),
            in_pods: wire.in_pods.into_iter().map(Into::into).collect(),
        })
    }
}

impl From<&Chore> for v1::Chore {
    fn from(chore: &Chore) -> Self {
        let kind = match chore.clone() {
            Chore::Follow(objects) => {
                chore::Kind::Follow(v1::FollowConfig { objects: objects.iter().map(Into::into).collect() })
            }
            Chore::Mark(Mark { template, annotations, credit }) => {
                chore::Kind::Mark(v1::MarkTemplate { template: Some((&template).into()), annotations, credit })
            }
            Chore::Copy { original, digest } => chore::Kind::Copy(v1::CopyConfigMap { original, digest }),
            Chore::DeleteCopy(copy) => chore::Kind::DeleteCopy(copy),
            Chore::RestoreOriginal { original, copy } => {
                chore::Kind::RestoreOriginal(v1::RestoreConfigMap { original, copy })
            }
        };
        Self { kind: Some(kind) }
    }
}

impl TryFrom<v1::Chore> for Chore {
    type Error = Violation;

    fn try_from(wire: v1::Chore) -> Result<Self, Violation> {
        let name = |name: String| check_object_name("chore", &name).map(|()| name);
        Ok(match required("chore.kind", wire.kind)? {
            chore::Kind::Follow(it) => {
                Self::Follow(it.objects.into_iter().map(Some).map(read_ref).collect::<Result<_, _>>()?)
            }
            chore::Kind::Mark(v1::MarkTemplate { template, annotations, credit }) => {
                Self::Mark(Mark { template: required("chore.mark.template", template)?.into(), annotations, credit })
            }
            chore::Kind::Copy(it) => Self::Copy { original: name(it.original)?, digest: it.digest },
            chore::Kind::DeleteCopy(copy) => Self::DeleteCopy(name(copy)?),
            chore::Kind::RestoreOriginal(it) => {
                Self::RestoreOriginal { original: name(it.original)?, copy: name(it.copy)? }
            }
        })
    }
}
