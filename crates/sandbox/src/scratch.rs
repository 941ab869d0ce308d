//! A temporary directory that is removed however this process ends.

use std::{
    fs::{self, Permissions},
    io,
    os::{
        fd::{AsFd, OwnedFd},
        unix::{fs::PermissionsExt, process::CommandExt},
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use crate::error::{Error, IoContext};

/// Waits until nobody holds the other end of its standard input, then removes the directory.
const JANITOR: &str = r#"read -r _; command -p rm -rf -- "$1""#;

pub(crate) struct Scratch {
    path: PathBuf,
    janitor: Child,
}

impl Scratch {
    pub(crate) fn create() -> Result<Self, Error> {
        let directory = tempfile::Builder::new()
            .prefix("tranche-sandbox-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .trying_to("create a temporary directory")?;
        let janitor = Command::new("/bin/sh")
            .args(["-c", JANITOR, "tranche-janitor"])
            .arg(directory.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of reach of Ctrl-C, which goes to the whole foreground group.
            .process_group(0)
            .spawn()
            .trying_to("run /bin/sh")?;
        Ok(Self { path: directory.keep(), janitor })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn write(&self, name: &str, contents: &str) -> Result<PathBuf, Error> {
        let path = self.path.join(name);
        fs::write(&path, contents).trying_to(format_args!("write {}", path.display()))?;
        Ok(path)
    }

    /// Keeps the directory for as long as it is open. Each child holds one, so that the removal
    /// cannot race with a child that is still writing.
    pub(crate) fn lease(&self) -> io::Result<OwnedFd> {
        let pipe = self.janitor.stdin.as_ref().ok_or(io::ErrorKind::BrokenPipe)?;
        pipe.as_fd().try_clone_to_owned()
    }
}

impl Drop for Scratch {
    /// Blocks until every lease has ended, so children must be dropped first.
    fn drop(&mut self) {
        // `wait` closes the janitor's standard input.
        let _ = self.janitor.wait();
    }
}
