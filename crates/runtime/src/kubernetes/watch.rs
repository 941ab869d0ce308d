//! Listing and then watching a resource.
//!
//! kube's watcher does not say at which version a list was taken. Without that, a cache cannot tell an object
//! that was deleted before the list from one that we created after it.

use std::{collections::BTreeMap, pin::pin, time::Duration};

use futures::{Stream, StreamExt, TryStreamExt};
use kube::{
    Api, Resource,
    api::{DynamicObject, ListMeta, ListParams, WatchEvent, WatchParams},
    core::{Request, Selector, Status},
};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::{
    sync::Mutex,
    time::{Instant, error::Elapsed, sleep, timeout},
};
use tranche_resources::names::API_VERSION;

use super::{
    errors::api_message,
    projection::{Projected, Projection, Whole},
};
use crate::collections::queue::backoff;

/// A watch is renewed this often, so that a dead connection is noticed in about as long.
const WATCH_SECONDS: u32 = 60;
/// A watch that is silent for this long has lost its connection.
const SILENCE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 15);
const MAX_BACKOFF: Duration = Duration::from_secs(10);
/// A burst of events is over once none has come for this long.
const BURST_GAP: Duration = Duration::from_millis(1);
const PAGE: u32 = 250;
/// How often a request may fail in a row before the resource counts as unreadable.
const ATTEMPTS: u32 = 4;
/// It also does once a request has gone unanswered for this long.
const PATIENCE: Duration = Duration::from_secs(20);
/// How long a watch must stay open to show that watches work again.
const TRIAL: Duration = Duration::from_secs(1);
const TOO_NEW: &str = "Too large resource version";

pub enum Event<O = DynamicObject> {
    Init,
    InitApply(O),
    /// Has the list's version in each namespace that it covers, where an empty name stands for all.
    InitDone(BTreeMap<String, u64>),
    Apply(O),
    Delete(O),
}

/// Follows one object for ever. `Err` says that it cannot be read, and is followed by a fresh list once it can.
pub async fn watch_named(api: Api<DynamicObject>, name: &str, handle: impl FnMut(Result<Event, String>)) {
    let source = Source { fields: Some(format!("metadata.name={name}")), ..Source::of(api) };
    source.run::<Whole>(&Mutex::default(), handle).await;
}

/// Reads what matches once, with no more of each object than a watch would keep.
pub async fn list_matching<P: Projection>(
    api: Api<DynamicObject>,
    selector: &Selector,
    mut handle: impl FnMut(P::Object),
) -> kube::Result<()> {
    let source = Source::of(api).labelled(Some(&selector.to_string()));
    let tell = |event| {
        if let Ok(Event::InitApply(object)) = event {
            handle(object);
        }
    };
    source.list::<P>(&Mutex::default(), tell).await.map(drop)
}

fn given_up(cause: String) -> kube::Error {
    kube::Error::Api(Status::failure(&cause, "Timeout").with_code(408).boxed())
}

fn unanswered() -> kube::Error {
    given_up(format!("the API server has not answered in {PATIENCE:?}"))
}

fn cut_short() -> kube::Error {
    given_up("every watch ends at once".to_owned())
}

/// A long wait is reported, and goes on.
async fn patiently<T, O>(wait: impl Future<Output = T>, handle: &mut impl FnMut(Result<Event<O>, String>)) -> T {
    let mut wait = pin!(wait);
    match timeout(PATIENCE, &mut wait).await {
        Ok(result) => result,
        Err(_) => {
            handle(Err(api_message(&unanswered())));
            wait.await
        }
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

pub(crate) struct Source {
    api: Api<DynamicObject>,
    fields: Option<String>,
    labels: Option<String>,
}

impl Source {
    pub(crate) fn of(api: Api<DynamicObject>) -> Self {
        Self { api, fields: None, labels: None }
    }

    pub(crate) fn labelled(self, selector: Option<&str>) -> Self {
        Self { labels: selector.map(str::to_owned), ..self }
    }

    /// Lists and watches for ever. Sources that share a `turn` never mix the events of their lists.
    pub(crate) async fn run<P: Projection>(
        self,
        turn: &Mutex<()>,
        mut handle: impl FnMut(Result<Event<P::Object>, String>),
    ) {
        let mut failures = 0;
        // The version of the list before a watch that failed.
        let mut failed_from: Option<String> = None;
        loop {
            let began = Instant::now();
            let round = async {
                // A list that no watch can follow would pass for a recovery.
                if let Some(version) = &failed_from {
                    self.try_watch::<P>(version).await?;
                }
                let version = self.list::<P>(turn, &mut handle).await?;
                let ended = self.follow::<P>(version.clone(), &mut |event| handle(Ok(event))).await;
                failed_from = ended.is_err().then_some(version);
                ended
            };
            if let Err(error) = round.await {
                let cause = api_message(&error);
                tracing::warn!(resource = self.api.resource_url(), cause, "cannot watch");
                handle(Err(cause));
            }
            failures = if began.elapsed() < MAX_BACKOFF { failures + 1 } else { 1 };
            pause(failures).await;
        }
    }

    /// Returns the list's version.
    async fn list<P: Projection>(
        &self,
        turn: &Mutex<()>,
        mut handle: impl FnMut(Result<Event<P::Object>, String>),
    ) -> kube::Result<String> {
        let mut text = self.page::<P>(None, &mut handle).await?;
        // Taken only now, so that a namespace which does not answer holds up no other.
        let _turn = patiently(turn.lock(), &mut handle).await;
        handle(Ok(Event::Init));
        loop {
            let Page { metadata, items } = serde_json::from_str(&text).map_err(kube::Error::SerdeError)?;
            for item in items.into_iter().flatten() {
                let item: Projected<P> = serde_json::from_str(item.get()).map_err(kube::Error::SerdeError)?;
                handle(Ok(Event::InitApply(item.0)));
            }
            let Some(token) = metadata.continue_.filter(|token| !token.is_empty()) else {
                let version = metadata.resource_version.unwrap_or_default();
                let scope = self.api.namespace().unwrap_or_default().to_owned();
                handle(Ok(Event::InitDone([(scope, version.parse().unwrap_or_default())].into())));
                return Ok(version);
            };
            text = self.page::<P>(Some(token), &mut handle).await?;
        }
    }

    async fn page<P: Projection>(
        &self,
        continue_token: Option<String>,
        handle: &mut impl FnMut(Result<Event<P::Object>, String>),
    ) -> kube::Result<String> {
        let (field_selector, label_selector) = (self.fields.clone(), self.labels.clone());
        let params = ListParams { field_selector, label_selector, continue_token, ..ListParams::default().limit(PAGE) };
        let (client, mut failures) = (self.api.clone().into_client(), 0);
        loop {
            let list = if P::IS_ONLY_METADATA { Request::list_metadata } else { Request::list };
            let request = list(&Request::new(self.api.resource_url()), &params).map_err(kube::Error::BuildRequest)?;
            let reply = patiently(client.request_text(request), handle).await;
            failures += 1;
            match reply {
                Err(error) if may_pass(&error) && failures < ATTEMPTS => pause(failures).await,
                other => return other,
            }
        }
    }

    /// The API server cuts a custom resource's watches short soon after its CRD changes. What they delivered
    /// meanwhile lacks the fields that the CRD has gained, and would otherwise never be read again.
    fn may_have_new_schema(&self, watch_lasted: Duration) -> bool {
        self.api.resource_url().contains(API_VERSION) && watch_lasted.as_secs() < WATCH_SECONDS.into()
    }

    /// Ends when the resource must be listed again.
    async fn follow<P: Projection>(
        &self,
        mut version: String,
        tell: &mut impl FnMut(Event<P::Object>),
    ) -> kube::Result<()> {
        let mut failures = 0;
        loop {
            let (began, from) = (Instant::now(), version.clone());
            let result = self.watch::<P>(&mut version, tell).await;
            // A load balancer may reset a connection that has been idle.
            let has_worked =
                began.elapsed() > MAX_BACKOFF && matches!(result, Ok(()) | Err(kube::Error::ReadEvents(_)));
            failures = if version != from || has_worked { 0 } else { failures + 1 };
            match result {
                Err(kube::Error::Api(status)) if status.code == 410 => return Ok(()),
                Err(error) if !may_pass(&error) || failures >= ATTEMPTS => return Err(error),
                Ok(()) if version != from && self.may_have_new_schema(began.elapsed()) => return Ok(()),
                Ok(()) if failures >= ATTEMPTS => return Err(cut_short()),
                _ if failures > 0 => pause(failures).await,
                _ => {}
            }
        }
    }

    /// Fails unless a watch stays open, or is told that only its version is at fault.
    async fn try_watch<P: Projection>(&self, version: &str) -> kube::Result<()> {
        let trial = async {
            let ending = self.open::<P>(version).await?.try_for_each(async |event| match event {
                WatchEvent::Error(status) => Err(kube::Error::Api(status)),
                _ => Ok(()),
            });
            timeout(TRIAL, ending).await.map_or(Ok(()), |ended| ended.and(Err(cut_short())))
        };
        match trial.await {
            // After etcd is restored, the version may be too new.
            Err(kube::Error::Api(status)) if status.code == 410 || status.message.contains(TOO_NEW) => Ok(()),
            other => other,
        }
    }

    async fn open<P: Projection>(
        &self,
        version: &str,
    ) -> kube::Result<impl Stream<Item = kube::Result<WatchEvent<Projected<P>>>> + use<P>> {
        let params = WatchParams {
            field_selector: self.fields.clone(),
            label_selector: self.labels.clone(),
            ..WatchParams::default().timeout(WATCH_SECONDS)
        };
        let watch = if P::IS_ONLY_METADATA { Request::watch_metadata } else { Request::watch };
        let request =
            watch(&Request::new(self.api.resource_url()), &params, version).map_err(kube::Error::BuildRequest)?;
        let client = self.api.clone().into_client();
        timeout(PATIENCE, client.request_events::<Projected<P>>(request)).await.map_err(|_| unanswered())?
    }

    async fn watch<P: Projection>(
        &self,
        version: &mut String,
        tell: &mut impl FnMut(Event<P::Object>),
    ) -> kube::Result<()> {
        let mut events = pin!(self.open::<P>(version).await?);
        let silent = |elapsed: Elapsed| kube::Error::ReadEvents(elapsed.into());
        while let Some(event) =
            timeout(SILENCE, next_after_rest(&mut events, P::REST)).await.map_err(silent)?.transpose()?
        {
            let (object, event): (_, fn(_) -> _) = match event {
                WatchEvent::Added(item) | WatchEvent::Modified(item) => (item.0, Event::Apply),
                WatchEvent::Deleted(item) => (item.0, Event::Delete),
                WatchEvent::Bookmark(bookmark) => {
                    *version = bookmark.metadata.resource_version;
                    continue;
                }
                WatchEvent::Error(status) => return Err(kube::Error::Api(status)),
            };
            *version = object.meta().resource_version.clone().unwrap_or_default();
            tell(event(object));
        }
        Ok(())
    }
}
