//! Windows, both ways.

use tranche_core::{
    fields::Violation,
    windows::{AllowSpec, Day, DenySpec, WindowsSpec},
};

use crate::{
    scalar::{non_empty, read_each},
    v1,
};

impl From<&WindowsSpec> for v1::Windows {
    fn from(spec: &WindowsSpec) -> Self {
        let WindowsSpec { time_zone, allow, deny } = spec.clone();
        let allowed = |AllowSpec { days, from, to }| v1::AllowedWindow {
            days: days.iter().map(Day::to_string).collect(),
            from: from.unwrap_or_default(),
            to: to.unwrap_or_default(),
        };
        let denied = |DenySpec { name, start, end }| v1::DeniedWindow { name: name.unwrap_or_default(), start, end };
        Self {
            time_zone,
            allow: allow.into_iter().map(allowed).collect(),
            deny: deny.into_iter().map(denied).collect(),
        }
    }
}

impl TryFrom<v1::Windows> for WindowsSpec {
    type Error = Violation;

    fn try_from(v1::Windows { time_zone, allow, deny }: v1::Windows) -> Result<Self, Violation> {
        let denied = |v1::DeniedWindow { name, start, end }| DenySpec { name: non_empty(name), start, end };
        let allow = read_each("spec.windows.allow", allow, read_allowed)?;
        Ok(Self { time_zone, allow, deny: deny.into_iter().map(denied).collect() })
    }
}

fn read_allowed(path: &str, v1::AllowedWindow { days, from, to }: v1::AllowedWindow) -> Result<AllowSpec, Violation> {
    let day = |path: &str, day: String| day.parse().map_err(|_| Violation::new(path, "must be a day from Mon to Sun"));
    Ok(AllowSpec { days: read_each(&format!("{path}.days"), days, day)?, from: non_empty(from), to: non_empty(to) })
}
