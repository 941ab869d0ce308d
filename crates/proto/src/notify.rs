//! A plan's notifications, both ways.

use tranche_core::{
    fields::Violation,
    plan::{NotifyEvent, NotifyFormat, NotifySpec},
};

use crate::{
    scalar::{known, required},
    v1,
};

impl From<&NotifySpec> for v1::Notify {
    fn from(spec: &NotifySpec) -> Self {
        let event = |event: &NotifyEvent| match event {
            NotifyEvent::Failed => v1::NotifyEvent::Failed,
            NotifyEvent::ApprovalNeeded => v1::NotifyEvent::ApprovalNeeded,
            NotifyEvent::Complete => v1::NotifyEvent::Complete,
            NotifyEvent::Step => v1::NotifyEvent::Step,
        };
        let format = match spec.format {
            None => v1::NotifyFormat::Unspecified,
            Some(NotifyFormat::Json) => v1::NotifyFormat::Json,
            Some(NotifyFormat::Slack) => v1::NotifyFormat::Slack,
        };
        Self {
            events: spec.events.iter().map(event).map(Into::into).collect(),
            url_from: Some((&spec.url_from).into()),
            format: format.into(),
        }
    }
}

pub(crate) fn read_notify(path: &str, wire: v1::Notify) -> Result<NotifySpec, Violation> {
    let field = format!("{path}.events");
    let event = |event: i32| match known(&field, event)? {
        v1::NotifyEvent::Unspecified => required(&field, None),
        v1::NotifyEvent::Failed => Ok(NotifyEvent::Failed),
        v1::NotifyEvent::ApprovalNeeded => Ok(NotifyEvent::ApprovalNeeded),
        v1::NotifyEvent::Complete => Ok(NotifyEvent::Complete),
        v1::NotifyEvent::Step => Ok(NotifyEvent::Step),
    };
    Ok(NotifySpec {
        events: wire.events.into_iter().map(event).collect::<Result<_, _>>()?,
        url_from: required(&format!("{path}.urlFrom"), wire.url_from)?.into(),
        format: match known(&format!("{path}.format"), wire.format)? {
            v1::NotifyFormat::Unspecified => None,
            v1::NotifyFormat::Json => Some(NotifyFormat::Json),
            v1::NotifyFormat::Slack => Some(NotifyFormat::Slack),
        },
    })
}
