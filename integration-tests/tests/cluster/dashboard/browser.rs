//! Headless Chromium, driven through chromedriver.

use std::{env, fs, os::unix::process::CommandExt, path::Path, process::Stdio};

use k8s_openapi::ByteString;
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::harness::eventually;

pub(crate) const TAB: &str = "\u{e004}";
pub(crate) const ENTER: &str = "\u{e007}";

pub(crate) struct Browser {
    driver: Child,
    url: String,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub(crate) async fn start() -> Self {
        let mut command = std::process::Command::new("chromedriver");
        command.arg("--port=0").stdout(Stdio::piped()).process_group(0);
        let mut driver = Command::from(command).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines();
        let port = loop {
            if let Some((_, port)) = lines.next_line().await.unwrap().unwrap().split_once("successfully on port ") {
                break port.trim_end_matches('.').to_owned();
            }
        };
        let profile = tempfile::tempdir().unwrap();
        let own = format!("--user-data-dir={}", profile.path().display());
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--window-size=1200,860",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            &own,
        ];
        flags.extend(geteuid().is_root().then_some("--no-sandbox"));
        let capabilities = json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}});
        let mut browser = Self { driver, url: format!("http://127.0.0.1:{port}/session"), _profile: profile };
        browser.url =
            format!("{}/{}", browser.url, browser.post("", capabilities).await["sessionId"].as_str().unwrap());
        browser
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        let response = super::http().post(format!("{}{path}", self.url)).body(body.to_string()).send().await.unwrap();
        let (status, text) = (response.status(), response.text().await.unwrap());
        assert!(status.is_success(), "{text}");
        serde_json::from_str::<Value>(&text).unwrap()["value"].take()
    }

    pub(crate) async fn open(&self, url: &str) {
        self.post("/url", json!({"url": url})).await;
    }

    pub(crate) async fn eval(&self, script: &str) -> Value {
        self.post("/execute/sync", json!({"script": script, "args": []})).await
    }

    pub(crate) async fn until_text(&self, wanted: &str) {
        eventually(wanted, async || {
            let text = self.eval("return document.body.innerText").await.as_str().unwrap().to_owned();
            if text.contains(wanted) { Ok(()) } else { Err(text) }
        })
        .await;
    }

    pub(crate) async fn press(&self, keys: &str) {
        let strokes: Vec<Value> =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}))).collect();
        self.post("/actions", json!({"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]})).await;
    }

    /// Tabs to the control with this text and presses it, as someone without a mouse would.
    pub(crate) async fn choose(&self, label: &str) {
        self.until_text(label).await;
        let focused = "const it = document.activeElement; return it.matches('a, button, summary') ? it.innerText : ''";
        for _ in 0..40 {
            if self.eval(focused).await.as_str().unwrap().ends_with(label) {
                return self.press(ENTER).await;
            }
            self.press(TAB).await;
        }
        panic!("the keyboard does not reach {label}");
    }

    pub(crate) async fn prefer(&self, scheme: &str) {
        let params = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.post("/goog/cdp/execute", json!({"cmd": "Emulation.setEmulatedMedia", "params": params})).await;
    }

    /// Saves a picture, if `TRANCHE_SCREENSHOTS` names a directory.
    pub(crate) async fn screenshot(&self, name: &str) {
        let Some(directory) = env::var_os("TRANCHE_SCREENSHOTS") else { return };
        let shot = self.post("/goog/cdp/execute", json!({"cmd": "Page.captureScreenshot", "params": {}})).await;
        let png: ByteString = serde_json::from_value(shot["data"].clone()).unwrap();
        fs::write(Path::new(&directory).join(format!("{name}.png")), png.0).unwrap();
    }

    pub(crate) async fn close(self) {
        super::http().delete(&self.url).send().await.unwrap();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let group = self.driver.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        group.map(|group| kill_process_group(group, Signal::KILL));
    }
}
