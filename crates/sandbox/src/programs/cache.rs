//! Directories that are filled once and then shared between processes.

use std::{
    env,
    fs::{self, File},
    io,
    path::{self, Path, PathBuf},
};

use crate::error::{Error, IoContext};

/// Written into a directory last. It says what the directory holds.
const RECEIPT: &str = ".tranche-receipt";

pub(super) fn root() -> Result<PathBuf, Error> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let root = variable("TRANCHE_CACHE")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("tranche")))
        .or_else(|| Some(env::home_dir()?.join(".cache/tranche")))
        .ok_or(Error::NoCache)?;
    path::absolute(root).trying_to("resolve the cache directory")
}

/// Has `fill` create `directory`, unless an earlier call finished doing so for the same `contents`.
pub(super) fn fill_once(
    directory: &Path,
    contents: &str,
    fill: impl FnOnce() -> Result<(), Error>,
) -> Result<(), Error> {
    let receipt = directory.join(RECEIPT);
    // Beside the directory, since conda clients want to create that themselves.
    let partial = directory.with_added_extension("partial");
    let is_filled = || fs::read_to_string(&receipt).is_ok_and(|held| held == contents) && !partial.exists();
    // Looking before locking lets a read-only cache serve.
    if is_filled() {
        return Ok(());
    }
    let action = format!("install into {}", directory.display());
    let _lock = lock(directory).trying_to(&action)?;
    if is_filled() {
        return Ok(());
    }

    let is_ours = partial.exists() || receipt.exists();
    if !is_ours && fs::read_dir(directory).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::PrefixInUse(directory.to_owned()));
    }
    fs::write(&partial, contents).trying_to(&action)?;
    if directory.exists() {
        fs::remove_dir_all(directory).trying_to(&action)?;
    }
    fill()?;
    fs::write(&receipt, contents).trying_to(&action)?;
    fs::remove_file(&partial).trying_to(&action)
}

fn lock(directory: &Path) -> io::Result<File> {
    fs::create_dir_all(directory.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    let file = File::create(directory.with_added_extension("lock"))?;
    file.lock()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::{
        sync::atomic::{AtomicUsize, Ordering},
        thread,
    };

    use super::*;

    fn create(directory: &Path) -> Result<(), Error> {
        fs::create_dir(directory).trying_to("create it")
    }

    #[test]
    fn concurrent_callers_fill_once() {
        let cache = tempfile::tempdir().unwrap();
        let directory = cache.path().join("tool-1.0");
        let fills = AtomicUsize::new(0);
        let fill = || {
            fills.fetch_add(1, Ordering::Relaxed);
            create(&directory)
        };
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| fill_once(&directory, "tool", fill).unwrap());
            }
        });
        assert_eq!(fills.into_inner(), 1);
    }

    #[test]
    fn an_unfinished_fill_starts_over() {
        let cache = tempfile::tempdir().unwrap();
        let directory = cache.path().join("tool");
        let interrupted = || {
            fs::create_dir_all(directory.join("half")).unwrap();
            Err(Error::NoCache)
        };
        fill_once(&directory, "tool", interrupted).unwrap_err();
        fill_once(&directory, "tool", || create(&directory)).unwrap();
        assert!(!directory.join("half").exists());
    }

    #[test]
    fn foreign_files_are_left_alone() {
        let cache = tempfile::tempdir().unwrap();
        let directory = cache.path().join("home");
        fs::create_dir_all(directory.join("notes")).unwrap();
        for _ in 0..2 {
            let outcome = fill_once(&directory, "tool", || Ok(()));
            assert!(matches!(outcome, Err(Error::PrefixInUse(_))));
        }
        assert!(directory.join("notes").exists());
    }
}
