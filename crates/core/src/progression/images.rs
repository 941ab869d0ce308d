//! Images as commands give them: by `CONTAINER` for the first member, or else by `WORKLOAD/CONTAINER`.

use std::collections::BTreeMap;

use crate::{fields::Violation, plan::Plan, workload::WorkloadRef};

/// By container.
pub type Images = BTreeMap<String, String>;

pub(super) fn member_and_container(key: &str) -> (Option<&str>, &str) {
    key.split_once('/').map_or((None, key), |(member, container)| (Some(member), container))
}

/// Each member's share of `images`, for the members that have one.
pub fn images_by_member(plan: &Plan, images: &Images) -> Result<BTreeMap<WorkloadRef, Images>, Violation> {
    let mut shares: BTreeMap<WorkloadRef, Images> = BTreeMap::new();
    for (key, image) in images {
        let (name, container) = member_and_container(key);
        let mut members = plan.members.iter().map(|part| &part.workload);
        let Some(member) = members.find(|member| name.is_none_or(|name| member.name == name)) else {
            let names = Vec::from_iter(plan.members.iter().map(|part| part.workload.name.as_str())).join(", ");
            return Err(Violation::new("images", format!("{key:?} names none of the plan's workloads: {names}")));
        };
        if shares.entry(member.clone()).or_default().insert(container.to_owned(), image.clone()).is_some() {
            return Err(Violation::new("images", format!("container {container:?} of {} is given twice", member.name)));
        }
    }
    Ok(shares)
}
