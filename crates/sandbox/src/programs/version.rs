use std::{fmt, path::Path, process::Command};

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub(crate) u32, pub(crate) u32, pub(crate) u32);

impl Version {
    /// Asks a program for its version.
    pub(super) fn reported_by(program: &Path, arguments: &[&str]) -> Option<Self> {
        let output = Command::new(program).args(arguments).output().ok()?;
        let text = [output.stdout, output.stderr].join(&b'\n');
        Self::first_in(&String::from_utf8_lossy(&text)).filter(|_| output.status.success())
    }

    fn first_in(text: &str) -> Option<Self> {
        text.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|word| {
            let mut numbers = word.split('.').map(|number| number.parse().ok());
            Some(Self(numbers.next()??, numbers.next()??, numbers.next()??))
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_first_version_in_a_banner() {
        for (banner, expected) in [
            ("Kubernetes v1.36.0-rc.1", Some(Version(1, 36, 0))),
            ("etcd Version: 3.4.16\nGo Version: go1.13.15", Some(Version(3, 4, 16))),
            ("v3.19.0+g3d8990f", Some(Version(3, 19, 0))),
            ("dev build 7...", None),
        ] {
            assert_eq!(Version::first_in(banner), expected, "{banner}");
        }
    }
}
