//! Child processes that cannot outlive this one.

use std::{
    fs::{self, File},
    io::{self, PipeWriter},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus},
};

use crate::{
    error::{Error, IoContext},
    scratch::Scratch,
};

/// Leaves a watchdog in the process group, then becomes the program. The watchdog reads a pipe
/// that only the owner writes to, so the kernel wakes it however the owner ends. The scratch
/// lease arrives as standard output and moves to descriptor 4.
const WATCHDOG: &str = r#"
exec 3<&0 4>&1 </dev/null >&2
{ read -r _ <&3; kill -s KILL 0; } &
exec "$@" 3<&-
"#;

const LOG_TAIL_LINES: usize = 20;

/// A running program. Dropping it kills the program and whatever that started.
pub(crate) struct Process {
    name: String,
    log: PathBuf,
    child: Child,
    _lifeline: PipeWriter,
}

impl Process {
    /// A command for [`Process::spawn`], to which arguments and environment can be added.
    pub(crate) fn command(program: &Path) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WATCHDOG, "tranche-watchdog"]).arg(program).process_group(0);
        command
    }

    /// Starts `command`, with its output in `<name>.log`.
    pub(crate) fn spawn(name: &str, mut command: Command, scratch: &Scratch) -> Result<Self, Error> {
        let log = scratch.path().join(format!("{name}.log"));
        let mut spawn = || {
            let (watched, lifeline) = io::pipe()?;
            command.stdin(watched).stdout(scratch.lease()?).stderr(File::create(&log)?);
            Ok((command.spawn()?, lifeline))
        };
        let (child, lifeline) = spawn().trying_to(format_args!("start {name}"))?;
        Ok(Self { name: name.to_owned(), log, child, _lifeline: lifeline })
    }

    /// Runs `command` to its end, and fails unless it succeeds.
    pub(crate) fn run(name: &str, command: Command, scratch: &Scratch) -> Result<(), Error> {
        let mut process = Self::spawn(name, command, scratch)?;
        match process.child.wait().trying_to(format_args!("wait for {name}"))? {
            status if status.success() => Ok(()),
            status => Err(process.exited(status)),
        }
    }

    pub(crate) fn ensure_running(&mut self) -> Result<(), Error> {
        match self.child.try_wait().trying_to(format_args!("check on {}", self.name))? {
            None => Ok(()),
            Some(status) => Err(self.exited(status)),
        }
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn log_tail(&self) -> String {
        let bytes = fs::read(&self.log).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().collect();
        lines[lines.len().saturating_sub(LOG_TAIL_LINES)..].join("\n")
    }

    fn exited(&self, status: ExitStatus) -> Error {
        Error::Exited { program: self.name.clone(), status, log: self.log_tail() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The watchdog ends the rest of the group, and itself, when the lifeline drops.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
