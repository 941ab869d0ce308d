//! A real HTTP proxy on loopback.

use std::{fs, process::Stdio};

use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::{eventually, same};

pub(crate) struct Tinyproxy {
    /// With the password that it asks for.
    pub(crate) url: String,
    directory: TempDir,
    _process: Child,
}

impl Tinyproxy {
    pub(crate) async fn start() -> Self {
        let (directory, port) = (tempfile::tempdir().unwrap(), super::free_address().port());
        let config = format!("Listen 127.0.0.1\nPort {port}\nBasicAuth user hunter2\nLogFile \"log\"\nLogLevel Info\n");
        fs::write(directory.path().join("config"), config).unwrap();
        let mut command = Command::new("tinyproxy");
        command.args(["-d", "-c", "config"]).current_dir(&directory).stdout(Stdio::null()).kill_on_drop(true);
        let proxy = Self {
            url: format!("http://user:hunter2@127.0.0.1:{port}"),
            _process: command.spawn().unwrap(),
            directory,
        };
        eventually("the proxy", async || same(proxy.log().contains("Accepting connections"), true)).await;
        proxy
    }

    fn log(&self) -> String {
        fs::read_to_string(self.directory.path().join("log")).unwrap_or_default()
    }

    /// How many requests have begun with this, as in `CONNECT 127.0.0.1:443`.
    pub(crate) fn count(&self, request: &str) -> usize {
        self.log().matches(&format!("): {request}")).count()
    }
}
