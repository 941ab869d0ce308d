//! Listing and then watching a resource.
//!
//! kube's watcher does not say at which version a list was taken. Without that, a cache cannot tell an object
//! that was deleted before the list from one that we created after it.

use std::{collections::BTreeMap, pin::pin, time::Duration};

use futures::{Stream, StreamExt, future::select_all};
use kube::{
    Api,
    api::{DynamicObject, ListMeta, ListParams, WatchEvent, WatchParams},
    core::Request,
};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep, timeout};

use crate::{
    api_message,
    lean::{Lean, Reads, Whole},
    queue::backoff,
};

/// A watch is renewed this often, so that a dead connection is noticed in about as long.
pub(crate) const WATCH_SECONDS: u32 = 60;
const MAX_BACKOFF: Duration = Duration::from_secs(10);
/// A burst of events is over once none has come for this long.
const BURST_GAP: Duration = Duration::from_millis(1);
const PAGE: u32 = 250;
/// How often a request may fail in a row before the resource counts as unreadable.
const ATTEMPTS: u32 = 4;

pub enum Event {
    Init,
    InitApply(DynamicObject),
    /// Has the list's version in each namespace watched, where an empty name stands for all.
    InitDone(BTreeMap<String, u64>),
    Apply(DynamicObject),
    Delete(DynamicObject),
}

/// Follows one object for ever. `Err` says that it cannot be read, and is followed by a fresh list once it can.
pub async fn watch_named(api: Api<DynamicObject>, name: &str, handle: impl FnMut(Result<Event, String>)) {
    watch_all::<Whole>(vec![api], Some(format!("metadata.name={name}")), handle).await;
}

/// Several watches as one: a single list, and then all their changes.
pub(crate) async fn watch_all<R: Reads>(
    apis: Vec<Api<DynamicObject>>,
    selector: Option<String>,
    handle: impl FnMut(Result<Event, String>),
) {
    let (handle, mut failures) = (Mutex::new(handle), 0);
    let tell = |event: Event| handle.lock()(Ok(event));
    let sources: Vec<Source> = apis.into_iter().map(|api| Source { api, selector: selector.clone() }).collect();
    loop {
        let began = Instant::now();
        let round = async {
            tell(Event::Init);
            let mut versions = Vec::new();
            for source in &sources {
                versions.push((source, source.list::<R>(&tell).await?));
            }
            let number = |(source, version): &(&Source, String)| {
                (source.api.namespace().unwrap_or_default().to_owned(), version.parse().unwrap_or_default())
            };
            tell(Event::InitDone(versions.iter().map(number).collect()));
            let watches = versions.into_iter().map(|(source, version)| Box::pin(source.follow::<R>(version, &tell)));
            select_all(watches).await.0
        };
        if let Err(error) = round.await {
            let (resource, cause) = (sources.first().map(|source| source.api.resource_url()), api_message(&error));
            tracing::warn!(resource, cause, "cannot watch");
            handle.lock()(Err(cause));
        }
        failures = if began.elapsed() < MAX_BACKOFF { failures + 1 } else { 1 };
        pause(failures).await;
    }
}

async fn pause(failures: u32) {
    sleep(backoff(failures + 3).min(MAX_BACKOFF)).await;
}

async fn next_after_rest<S: Stream + Unpin>(events: &mut S, rest: Duration) -> Option<S::Item> {
    if !rest.is_zero() {
        match timeout(BURST_GAP, events.next()).await {
            Ok(event) => return event,
            Err(_) => sleep(rest).await,
        }
    }
    events.next().await
}

/// Whether the same request may well work in a moment.
fn may_pass(error: &kube::Error) -> bool {
    !matches!(error, kube::Error::Api(status) if status.code < 500 && status.code != 429)
}

/// Its items are parsed one at a time, since each takes ten times the memory of its text.
#[derive(Deserialize)]
struct Page<'a> {
    metadata: ListMeta,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

struct Source {
    api: Api<DynamicObject>,
    selector: Option<String>,
}

impl Source {
    /// Returns the list's version.
    async fn list<R: Reads>(&self, tell: &impl Fn(Event)) -> kube::Result<String> {
        let mut params = ListParams { field_selector: self.selector.clone(), ..ListParams::default().limit(PAGE) };
        let (client, mut failures) = (self.api.clone().into_client(), 0);
        loop {
            let request = Request::new(self.api.resource_url()).list(&params).map_err(kube::Error::BuildRequest)?;
            match client.request_text(request).await {
                Ok(text) => {
                    let Page { metadata, items } = serde_json::from_str(&text).map_err(kube::Error::SerdeError)?;
                    for item in items.into_iter().flatten() {
                        let item: Lean<R> = serde_json::from_str(item.get()).map_err(kube::Error::SerdeError)?;
                        tell(Event::InitApply(item.object));
                    }
                    (params.continue_token, failures) = (metadata.continue_.filter(|token| !token.is_empty()), 0);
                    if params.continue_token.is_none() {
                        return Ok(metadata.resource_version.unwrap_or_default());
                    }
                }
                Err(error) if may_pass(&error) && failures + 1 < ATTEMPTS => {
                    failures += 1;
                    pause(failures).await;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Ends when the version has expired, and the resource must be listed again.
    async fn follow<R: Reads>(&self, mut version: String, tell: &impl Fn(Event)) -> kube::Result<()> {
        let mut failures = 0;
        loop {
            let (began, from) = (Instant::now(), version.clone());
            let result = self.watch::<R>(&mut version, tell).await;
            failures =
                if version != from || began.elapsed() > MAX_BACKOFF && result.is_ok() { 0 } else { failures + 1 };
            match result {
                Err(kube::Error::Api(status)) if status.code == 410 => return Ok(()),
                Err(error) if !may_pass(&error) || failures >= ATTEMPTS => return Err(error),
                _ if failures > 0 => pause(failures.min(ATTEMPTS)).await,
                _ => {}
            }
        }
    }

    async fn watch<R: Reads>(&self, version: &mut String, tell: &impl Fn(Event)) -> kube::Result<()> {
        let params =
            WatchParams { field_selector: self.selector.clone(), ..WatchParams::default().timeout(WATCH_SECONDS) };
        let request =
            Request::new(self.api.resource_url()).watch(&params, version).map_err(kube::Error::BuildRequest)?;
        let mut events = pin!(self.api.clone().into_client().request_events::<Lean<R>>(request).await?);
        while let Some(event) = next_after_rest(&mut events, R::REST).await.transpose()? {
            let (object, event): (_, fn(DynamicObject) -> Event) = match event {
                WatchEvent::Added(item) | WatchEvent::Modified(item) => (item.object, Event::Apply),
                WatchEvent::Deleted(item) => (item.object, Event::Delete),
                WatchEvent::Bookmark(bookmark) => {
                    *version = bookmark.metadata.resource_version;
                    continue;
                }
                WatchEvent::Error(status) => return Err(kube::Error::Api(status)),
            };
            *version = object.metadata.resource_version.clone().unwrap_or_default();
            tell(event(object));
        }
        Ok(())
    }
}
