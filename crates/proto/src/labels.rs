//! Enum values as people read them: `OUTCOME_ROLLED_BACK` is `RolledBack`.

use crate::v1;

macro_rules! labels {
    ($($enum:ident),*) => {$(
        impl v1::$enum {
            pub fn label(self) -> String {
                if self == Self::Unspecified { String::new() } else { format!("{self:?}") }
            }
        }
    )*};
}

labels!(
    ApplyResult,
    Cause,
    ConditionStatus,
    GateState,
    NotifyEvent,
    Outcome,
    Phase,
    PlanState,
    PodPhase,
    Severity,
    When
);
