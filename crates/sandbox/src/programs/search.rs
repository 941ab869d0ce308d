use std::{
    env,
    os::unix::fs::PermissionsExt,
    path::{self, Path, PathBuf},
};

/// Every executable called `name` on `PATH`, in order, as an absolute path.
pub(super) fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let directories: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    directories
        .into_iter()
        .filter_map(move |directory| path::absolute(directory.join(name)).ok())
        .filter(|candidate| is_executable(candidate))
}

pub(super) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
