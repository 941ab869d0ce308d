//! The plan that Tranche keeps for a workload which names a policy.

use sha2::{Digest, Sha256};

use crate::{
    fields::{check_plan_name, limits::MAX_PLAN_NAME},
    plan::{PlanSpec, WorkloadSpec},
    workload::{WorkloadRef, hex},
};

const SUFFIX_BYTES: usize = 3;

/// It has nothing but the workload, so policies give the rest.
pub fn kept_plan(workload: &WorkloadRef) -> PlanSpec {
    let workload =
        WorkloadSpec { api_version: None, kind: Some(workload.kind.to_string()), name: workload.name.clone() };
    PlanSpec { workload: Some(workload), ..PlanSpec::default() }
}

/// The workload's own name, unless a plan cannot have that or another plan does.
pub fn kept_plan_name(workload: &WorkloadRef, is_taken: impl Fn(&str) -> bool) -> String {
    if check_plan_name("", &workload.name).is_ok() && !is_taken(&workload.name) {
        return workload.name.clone();
    }
    let stem: String = workload.name.replace('.', "-").chars().take(MAX_PLAN_NAME - 2 * SUFFIX_BYTES - 1).collect();
    format!("{stem}-{}", hex(&Sha256::digest(workload.to_string())[..SUFFIX_BYTES]))
}
