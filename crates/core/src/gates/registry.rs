//! Turns the list of gate kinds into the stored shape, the typed one, and the calls from that to each kind.

macro_rules! gate_kinds {
    ($($(#[$attribute:meta])* $field:ident: $variant:ident($spec:ty),)*) => {
        /// A check that must pass before the rollout goes on.
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a gate such as {approval: {}} or {wait: 5m}")]
        #[schemars(extend("x-kubernetes-validations" = $crate::fields::cel::one_of(Check::KINDS)))]
        pub struct GateSpec {
            /// A name to show.
            #[serde(skip_serializing_if = "Option::is_none")]
            #[schemars(length(max = $crate::fields::limits::MAX_GATE_NAME))]
            pub name: Option<String>,
            /// Always (the default), or ImageChanged to skip it when the images are the stable version's.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub when: Option<When>,
            $(
                $(#[$attribute])*
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $field: Option<std::sync::Arc<$spec>>,
            )*
        }

        impl GateSpec {
            pub fn new(name: Option<String>, check: Check) -> Self {
                match check {
                    $(Check::$variant(spec) => Self { name, $field: Some(spec), ..Self::default() },)*
                }
            }

            /// The kinds that are given. A valid gate has one.
            pub(crate) fn checks(&self) -> impl Iterator<Item = Check> + use<> {
                [$(self.$field.clone().map(Check::$variant)),*].into_iter().flatten()
            }

            pub(crate) fn spell_out(&mut self) {
                $(self.$field.iter_mut().for_each(|spec| std::sync::Arc::make_mut(spec).spell_out());)*
            }
        }

        /// What a gate does.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Check {
            $($variant(std::sync::Arc<$spec>),)*
        }

        impl Check {
            /// The name of every kind.
            pub const KINDS: &[&str] = &[$(<$spec>::NAME),*];

            pub(crate) fn as_kind(&self) -> &dyn kind::AnyKind {
                match self {
                    $(Self::$variant(spec) => spec.as_ref(),)*
                }
            }
        }
    };
}
pub(super) use gate_kinds;
