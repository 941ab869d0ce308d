//! A plan's workloads, both ways.

use tranche_core::{
    fields::{Count, Violation},
    plan::{BudgetSpec, MemberSpec, WorkloadSpec},
};

use crate::{
    scalar::{non_empty, required},
    traffic::read_traffic,
    v1,
};

pub(crate) fn write_workload(WorkloadSpec { api_version, kind, name }: WorkloadSpec) -> v1::WorkloadRef {
    v1::WorkloadRef { api_version: api_version.unwrap_or_default(), kind: kind.unwrap_or_default(), name }
}

pub(crate) fn read_workload(v1::WorkloadRef { api_version, kind, name }: v1::WorkloadRef) -> WorkloadSpec {
    WorkloadSpec { api_version: non_empty(api_version), kind: non_empty(kind), name }
}

pub(crate) fn write_member(member: &MemberSpec) -> v1::Member {
    let MemberSpec { api_version, kind, name, wave, budget, traffic, recreate } = member.clone();
    v1::Member {
        workload: Some(write_workload(WorkloadSpec { api_version, kind, name })),
        wave: wave.map(|wave| wave.0),
        max_unavailable: budget.map(|budget| budget.max_unavailable.into()),
        traffic: traffic.as_deref().map(Into::into),
        recreate,
    }
}

pub(crate) fn read_member(path: &str, wire: v1::Member) -> Result<MemberSpec, Violation> {
    let WorkloadSpec { api_version, kind, name } = read_workload(required(&format!("{path}.workload"), wire.workload)?);
    Ok(MemberSpec {
        api_version,
        kind,
        name,
        wave: wire.wave.map(Count),
        budget: read_budget(path, wire.max_unavailable)?,
        traffic: wire.traffic.map(|it| read_traffic(&format!("{path}.traffic"), it)).transpose()?.map(Into::into),
        recreate: wire.recreate,
    })
}

pub(crate) fn read_budget(path: &str, wire: Option<v1::Amount>) -> Result<Option<BudgetSpec>, Violation> {
    let amount = wire.map(|amount| amount.read(&format!("{path}.budget.maxUnavailable"))).transpose()?;
    Ok(amount.map(|max_unavailable| BudgetSpec { max_unavailable }))
}
