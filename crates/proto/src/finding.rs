//! Findings, as the API shows them.

use tranche_core::{
    diagnosis::{Finding, TrialReading},
    milestones::clipped,
};

use crate::v1;

impl From<Finding> for v1::Finding {
    fn from(finding: Finding) -> Self {
        Self {
            severity: if finding.is_problem() { v1::Severity::Problem } else { v1::Severity::Warning }.into(),
            reason: finding.reason().to_owned(),
            message: clipped(finding.to_string()),
            advice: finding.advice().to_owned(),
        }
    }
}

impl From<TrialReading> for v1::TrialReading {
    fn from(TrialReading { check, query, result }: TrialReading) -> Self {
        Self { check, query: clipped(query), result }
    }
}
