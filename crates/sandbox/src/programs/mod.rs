//! Finding programs, and installing the missing ones.

mod cache;
mod catalog;
mod conda;
mod search;
mod version;

use std::path::PathBuf;

pub use catalog::Program;
pub use conda::install;
pub(crate) use version::Version;

use crate::Error;

/// Finds `program` on `PATH` or in the cache, or else installs its pinned package. One on `PATH`
/// that is too old is passed over.
///
/// The cache is `$TRANCHE_CACHE`, `$XDG_CACHE_HOME/tranche` or `~/.cache/tranche`. This blocks,
/// and any number of threads and processes may call it at once.
pub fn locate(program: Program) -> Result<PathBuf, Error> {
    Located::find(program).map(|located| located.path)
}

#[derive(Clone)]
pub(crate) struct Located {
    pub(crate) path: PathBuf,
    pub(crate) version: Version,
}

impl Located {
    pub(crate) fn find(program: Program) -> Result<Self, Error> {
        let entry = program.entry();
        let suitable = search::on_path(entry.executable).find_map(|path| {
            let version = Version::reported_by(&path, entry.version_arguments)?;
            (version >= entry.oldest && version.0 <= entry.pinned.0).then_some(Self { path, version })
        });
        if let Some(located) = suitable {
            return Ok(located);
        }

        let (package, version) = (entry.package, entry.pinned);
        let prefix = cache::root()?.join(format!("{package}-{version}"));
        install(&prefix, &[format!("{package}=={version}")])?;
        let path = prefix.join("bin").join(entry.executable);
        if !search::is_executable(&path) {
            return Err(Error::DamagedInstall { program: entry.executable, prefix });
        }
        Ok(Self { path, version })
    }
}
