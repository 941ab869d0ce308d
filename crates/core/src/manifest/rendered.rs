//! What `helm template` or `kustomize build` prints: plans, among other objects.

use serde_json::Value;

use super::{API_GROUP, NamedPlan, objects, read_plans, tree};
use crate::{
    fields::Violation,
    workload::{Kind, WorkloadRef},
};

/// The largest such file, in bytes. Its plans and workloads are held to the limit of a plan file.
pub const MAX_RENDERED_BYTES: usize = 16 << 20;

#[derive(Debug, Default)]
pub struct Rendered {
    pub plans: Vec<NamedPlan>,
    pub workloads: Vec<Shape>,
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
        let all = documents.iter().flat_map(|document| objects(&document.value));
        Ok(Self {
            workloads: all.filter_map(|(_, object)| shape(object)).collect(),
            plans: read_plans(&documents, is_foreign)?,
        })
    }

    pub fn shape_of(&self, namespace: Option<&str>, workload: &WorkloadRef) -> Option<&Shape> {
        let is_near = |shape: &Shape| shape.namespace.as_deref().zip(namespace).is_none_or(|(its, ours)| its == ours);
        self.workloads.iter().find(|shape| shape.workload == *workload && is_near(shape))
    }
}

/// A plan with a slip in only one of its `apiVersion` and `kind` is still reported.
fn is_foreign(object: &Value) -> bool {
    let (version, kind) = (object["apiVersion"].as_str(), object["kind"].as_str());
    version.zip(kind).is_some_and(|(version, kind)| !version.starts_with(API_GROUP) && kind != super::KIND)
}

/// Leaves only the line breaks of documents that are plainly of no use, since a chart's CRDs and dashboards are large.
/// Also gives the size of the others.
fn without_others(text: &str) -> (String, usize) {
    let mut kept = 0;
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let keep = |document: &[&str]| {
        let field = |name: &str| document.iter().find_map(|line| Some(line.strip_prefix(name)?.trim()));
        let is_other = field("apiVersion:").zip(field("kind:")).is_some_and(|(version, kind)| {
            let is_wanted =
                [super::KIND, "List"].into_iter().map(String::from).chain(Kind::ALL.map(|it| it.to_string()));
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
    })
}
