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

    pub(crate) async fn devtools(&self, command: &str, params: Value) -> Value {
        self.post("/goog/cdp/execute", json!({"cmd": command, "params": params})).await
    }

    /// Clicks the button with this text. `count` is 2 for the second half of a double click.
    pub(crate) async fn click(&self, label: &str, count: u32) {
        let script = format!(
            "const it = [...document.querySelectorAll('button')].find(it => it.innerText === {label:?} && !it.ariaDisabled); \
             return it ? it.getBoundingClientRect() : null"
        );
        let place =
            eventually(label, async || Some(self.eval(&script).await).filter(Value::is_object).ok_or(String::new()))
                .await;
        let [x, y] = ["x", "y"].map(|axis| place[axis].as_f64().unwrap() + 8.0);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": count});
            self.devtools("Input.dispatchMouseEvent", event).await;
        }
    }

    pub(crate) async fn open_tab(&self, url: &str) {
        let tab = self.post("/window/new", json!({"type": "tab"})).await;
        self.post("/window", json!({"handle": tab["handle"]})).await;
        self.open(url).await;
    }

    pub(crate) async fn resize(&self, width: u32, height: u32) {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", metrics).await;
    }

    pub(crate) async fn prefer(&self, scheme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.devtools("Emulation.setEmulatedMedia", json!({"features": features})).await;
    }

    /// Saves a picture, if `TRANCHE_SCREENSHOTS` names a directory.
    pub(crate) async fn screenshot(&self, name: &str) {
        let Some(directory) = env::var_os("TRANCHE_SCREENSHOTS") else { return };
        let shot = self.devtools("Page.captureScreenshot", json!({})).await;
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
