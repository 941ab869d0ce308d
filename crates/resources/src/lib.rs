//! The Kubernetes objects that Tranche defines, and the names that it uses on those of others.

mod crds;
mod install;
pub mod names;
mod schema;

pub use crds::{PlanStatus, RolloutPlan, crds, plan_resource, policy_resource, rollout_resource};
pub use install::{InstallError, hold_resources, install, install_hold};
pub use schema::plan_schema;
