//! The parts that plans and gates are written with, and what can be wrong with one.

pub(crate) mod cel;
pub(crate) mod limits;
mod scalar;
mod variables;
mod violation;
mod violations;

pub use self::{
    limits::{MAX_IMAGE, MAX_MEMBERS, MAX_PLAN_NAME},
    scalar::{Amount, Count, Number, Percentage, Period, Text},
    violation::{
        Violation, check_namespace, check_object_name, check_plan_name, check_service_name, check_text, plan_name_for,
    },
};
pub(crate) use self::{
    variables::{Quoting, Variables, speaks_of_new_pods, uses},
    violation::{check_policy_name, decode},
    violations::Violations,
};

/// States each default of a spec once: it is read through a method, and spelt out in a rollout's copy.
macro_rules! defaults {
    ($spec:ty { $($field:ident: $type:ty = $value:expr),* $(,)? }) => {
        impl $spec {
            $(pub(super) fn $field(&self) -> $type {
                self.$field.unwrap_or($value)
            })*

            pub(crate) fn fill_in_defaults(&mut self) {
                $(self.$field = Some(self.$field());)*
            }
        }
    };
}
pub(crate) use defaults;
