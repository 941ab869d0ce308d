//! What an import has to say about its input.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// Something is missing or wrong.
    Error,
    /// Tranche cannot express it.
    Loss,
    /// A change or an assumption that is worth a look.
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    pub severity: Severity,
    /// Empty for a finding about a flag.
    pub file: String,
    /// Such as `Rollout/web`. Empty for a finding about the file as a whole.
    pub object: String,
    /// Within the object, such as `spec.triggers[0]`.
    pub path: String,
    pub cause: String,
}

impl Finding {
    pub(crate) fn error(file: &str, cause: impl Into<String>) -> Self {
        let (object, path) = Default::default();
        Self { severity: Severity::Error, file: file.to_owned(), object, path, cause: cause.into() }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for place in [&self.file, &self.object, &self.path].into_iter().filter(|place| !place.is_empty()) {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.cause)
    }
}

pub(crate) fn summary(problems: &[Finding]) -> String {
    let losses = problems.iter().filter(|problem| problem.severity == Severity::Loss).count();
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let errors = counted(problems.len() - losses, "problem");
    let lossy = format!("{} that Tranche cannot express, which --allow-lossy accepts", counted(losses, "setting"));
    match losses {
        0 => format!("found {errors}"),
        _ if losses == problems.len() => format!("found {lossy}"),
        _ => format!("found {errors}, and {lossy}"),
    }
}
