//! Reads a plan past its first mistake, so that its author hears of them all at once.

use serde_json::{Value, json};
use serde_path_to_error::{Path, Segment};

use crate::{
    fields::Violation,
    plan::{Plan, PlanSpec},
};

/// Each costs another reading.
const MAX_MISTAKES: usize = 20;

pub(super) fn read_plan(spec: &Value) -> Result<Plan, Vec<Violation>> {
    let (mut rest, mut found) = (spec.clone(), Vec::<Violation>::new());
    // What is taken out leaves a gap, which is no mistake of its own.
    let is_new = |found: &[Violation], violation: &Violation| {
        found
            .iter()
            .all(|known| !is_within(&known.field, &violation.field) && !is_within(&violation.field, &known.field))
    };
    for _ in 0..MAX_MISTAKES {
        let error = match serde_path_to_error::deserialize::<_, PlanSpec>(&rest) {
            Ok(spec) if found.is_empty() => return Plan::new(spec),
            Ok(spec) => {
                let more = Plan::new(spec).err().unwrap_or_default();
                found.extend(more.into_iter().filter(|more| is_new(&found, more)).collect::<Vec<_>>());
                break;
            }
            Err(error) => error,
        };
        let field = format!("spec.{}", error.path()).trim_end_matches('.').to_owned();
        found.extend(Some(Violation::new(field, error.inner().to_string())).filter(|it| is_new(&found, it)));
        if take_out(&mut rest, error.path()).is_none() {
            break;
        }
    }
    Err(found)
}

fn is_within(field: &str, outer: &str) -> bool {
    field.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// `None` if nothing can be taken out. An item of a list is emptied, so that the others keep their numbers.
fn take_out(spec: &mut Value, path: &Path) -> Option<()> {
    let mut steps: Vec<&Segment> = path.iter().collect();
    loop {
        let last = steps.pop()?;
        let parent = steps.iter().try_fold(&mut *spec, |value, step| match step {
            Segment::Seq { index } => value.get_mut(index),
            Segment::Map { key } => value.get_mut(key),
            Segment::Enum { .. } | Segment::Unknown => None,
        })?;
        match last {
            // No plan can be read without one.
            Segment::Map { key } if steps.is_empty() && key == "workload" => parent[key] = json!({"name": "any"}),
            Segment::Map { key } if steps.is_empty() && key == "workloads" => parent[key] = json!([{"name": "any"}]),
            Segment::Map { key } => drop(parent.as_object_mut()?.remove(key)?),
            Segment::Seq { index } if parent[index] != json!({}) => *parent.get_mut(index)? = json!({}),
            _ => continue,
        }
        return Some(());
    }
}
