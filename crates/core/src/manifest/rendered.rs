//! What `helm template` or `kustomize build` prints: plans, among other objects.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;

use super::{
    API_GROUP, NamedPlan, no_plan, objects,
    policies::{is_policy, read_policies},
    read_plans, tree,
};
use crate::{
    fields::{Violation, decode},
    labels::Labels,
    policy::Policy,
    workload::{Kind, WorkloadRef, policy_named_in},
};

/// The largest such file, in bytes. Its plans and workloads are held to the limit of a plan file.
pub const MAX_RENDERED_BYTES: usize = 16 << 20;

#[derive(Debug, Default)]
pub struct Rendered {
    pub plans: Vec<NamedPlan>,
    pub workloads: Vec<Shape>,
    pub policies: Vec<Arc<Policy>>,
    /// The labels of each namespace.
    pub namespaces: BTreeMap<String, Labels>,
}

/// What a workload's manifest says that bears on its batches.
#[derive(Debug, PartialEq)]
pub struct Shape {
    pub namespace: Option<String>,
    pub workload: WorkloadRef,
    /// `None` where an autoscaler or the nodes decide.
    pub replicas: Option<u32>,
    pub recreates: bool,
    pub has_surge: bool,
    /// The one that it names.
    pub policy: Option<String>,
}

impl Rendered {
    pub fn parse(bytes: &[u8]) -> Result<Self, Vec<Violation>> {
        if bytes.len() > MAX_RENDERED_BYTES {
            let cause = format!("the file is larger than the limit of {} MiB", MAX_RENDERED_BYTES >> 20);
            return Err(vec![Violation::new("", cause)]);
        }
        let (text, kept) = without_others(&super::decode_text(bytes).map_err(|violation| vec![violation])?);
        super::check_size(kept).map_err(|violation| vec![violation])?;
        let documents = tree::parse(text.trim_start_matches('\u{feff}'))?;
        let all = || documents.iter().flat_map(|document| objects(&document.value)).map(|(_, object)| object);
        let (plans, policies) =
            match (read_plans(&documents, |it| is_foreign(it) || is_policy(it)), read_policies(&documents)) {
                (Ok(plans), Ok(policies)) => (plans, policies),
                (plans, policies) => return Err(plans.err().into_iter().chain(policies.err()).flatten().collect()),
            };
        Ok(Self {
            plans,
            policies,
            workloads: all().filter_map(shape).collect(),
            namespaces: all().filter_map(namespace).collect(),
        })
    }

    /// Fails unless there is something to preview.
    pub fn check_subject(&self) -> Result<(), Vec<Violation>> {
        let is_empty =
            self.plans.is_empty() && self.policies.is_empty() && self.workloads.iter().all(|it| it.policy.is_none());
        if is_empty { Err(no_plan()) } else { Ok(()) }
    }

    pub fn extend(&mut self, Self { plans, workloads, policies, namespaces }: Self) {
        self.plans.extend(plans);
        self.workloads.extend(workloads);
        self.namespaces.extend(namespaces);
        self.policies.retain(|earlier| policies.iter().all(|policy| policy.name != earlier.name));
        self.policies.extend(policies);
        self.policies.sort_by(|one, other| one.name.cmp(&other.name));
    }

    pub fn shape_of(&self, namespace: Option<&str>, workload: &WorkloadRef) -> Option<&Shape> {
        let is_near = |shape: &Shape| shape.namespace.as_deref().zip(namespace).is_none_or(|(its, ours)| its == ours);
        self.workloads.iter().find(|shape| shape.workload == *workload && is_near(shape))
    }
}

/// A plan with a slip in only one of its `apiVersion` and `kind` is still reported.
fn is_foreign(object: &Value) -> bool {
    let (version, kind) = (object["apiVersion"].as_str(), object["kind"].as_str());
    version.zip(kind).is_some_and(|(version, kind)| !version.starts_with(API_GROUP) && kind != super::PLAN_KIND)
}

/// Leaves only the line breaks of documents that are plainly of no use, since a chart's CRDs and dashboards are large.
/// Also gives the size of the others.
fn without_others(text: &str) -> (String, usize) {
    let mut kept = 0;
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let keep = |document: &[&str]| {
        let field = |name: &str| document.iter().find_map(|line| Some(line.strip_prefix(name)?.trim()));
        let is_other = field("apiVersion:").zip(field("kind:")).is_some_and(|(version, kind)| {
            let is_wanted = [super::PLAN_KIND, super::POLICY_KIND, "List", "Namespace"]
                .into_iter()
                .map(String::from)
                .chain(Kind::ALL.map(|it| it.to_string()));
            !version.contains(API_GROUP) && !is_wanted.into_iter().any(|wanted| kind.contains(&wanted))
        });
        if is_other {
            return "\n".repeat(document.len());
        }
        kept += document.iter().map(|line| line.len()).sum::<usize>();
        document.concat()
    };
    let text = lines.chunk_by(|_, next| !next.starts_with("---")).map(keep).collect();
    (text, kept)
}

fn shape(object: &Value) -> Option<Shape> {
    let kind: Kind =
        object["kind"].as_str()?.parse().ok().filter(|kind: &Kind| object["apiVersion"] == kind.api_version())?;
    let (metadata, spec) = (&object["metadata"], &object["spec"]);
    let surge = &spec["strategy"]["rollingUpdate"]["maxSurge"];
    Some(Shape {
        namespace: metadata["namespace"].as_str().map(String::from),
        workload: WorkloadRef { kind, name: metadata["name"].as_str()?.to_owned() },
        replicas: spec["replicas"].as_u64().and_then(|replicas| replicas.try_into().ok()),
        recreates: spec["strategy"]["type"] == "Recreate",
        has_surge: surge != 0 && surge != "0%",
        policy: decode("", &metadata["annotations"]).ok().as_ref().and_then(policy_named_in),
    })
}

fn namespace(object: &Value) -> Option<(String, Labels)> {
    let name = object["metadata"]["name"].as_str().filter(|_| object["kind"] == "Namespace")?;
    let mut labels: Labels = decode("", &object["metadata"]["labels"]).unwrap_or_default();
    // The API server adds it.
    labels.insert("kubernetes.io/metadata.name".to_owned(), name.to_owned());
    Some((name.to_owned(), labels))
}
