//! Leader election on a Lease. Every write is a compare-and-swap, and no other machine's clock is trusted.

use std::{net::SocketAddr, pin::pin, time::Duration};

use futures::StreamExt;
use jiff::Timestamp;
use k8s_openapi::{api::coordination::v1::Lease, apimachinery::pkg::apis::meta::v1::MicroTime};
use kube::{
    Api, Client,
    api::{ObjectMeta, PostParams},
    runtime::{WatchStreamExt, watcher},
};
use tokio::{
    sync::watch::{Receiver, Sender},
    time::{Instant, sleep, timeout, timeout_at},
};
use tokio_util::sync::CancellationToken;
use tranche_resources::names::LEASE;
use tranche_runtime::{Fault, api_message, is_conflict, is_not_found};

/// How long a standby waits, after the last renewal that it saw, before it takes over.
const DURATION: Duration = Duration::from_secs(15);
/// How long a leader acts without a renewal. The gap to `DURATION` is for its writes in flight.
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_millis(500);

pub(crate) struct Election {
    api: Api<Lease>,
    namespace: String,
    identity: String,
    other_leader: Sender<Option<SocketAddr>>,
}

fn holder(lease: &Lease) -> &str {
    lease.spec.as_ref().and_then(|spec| spec.holder_identity.as_deref()).unwrap_or_default()
}

impl Election {
    /// Only one process can listen on an address, so one that finds its own identity in the Lease knows that it was its earlier self's.
    pub(crate) fn new(client: Client, namespace: &str, address: SocketAddr) -> Self {
        let identity = format!("{}/{address}", rustix::system::uname().nodename().to_string_lossy());
        Self {
            api: Api::namespaced(client, namespace),
            namespace: namespace.to_owned(),
            identity,
            other_leader: Sender::new(None),
        }
    }

    pub(crate) fn identity(&self) -> String {
        self.identity.clone()
    }

    /// The address of the Lease's holder, while that is another scheduler.
    pub(crate) fn other_leader(&self) -> Receiver<Option<SocketAddr>> {
        self.other_leader.subscribe()
    }

    /// Runs `work` for as long as we hold the Lease. Losing it is a fault, which ends the process.
    pub(crate) async fn lead(&self, stopping: CancellationToken, work: impl Future<Output = ()>) -> Result<(), Fault> {
        let Some(mut lease) = stopping.run_until_cancelled(self.acquire()).await.transpose()? else { return Ok(()) };
        tracing::info!(identity = self.identity, "leading");
        tokio::select! {
            // A process that was frozen past its deadline learns so before it does any more work.
            biased;
            fault = self.keep(&mut lease) => return Err(fault),
            () = work => return Ok(()),
            () = stopping.cancelled() => {}
        }
        // Lets a standby take over at once. If this fails, it waits out the Lease instead.
        if let Ok(Some(mut lease)) =
            self.api.get_opt(LEASE).await.map(|lease| lease.filter(|lease| holder(lease) == self.identity))
        {
            lease.spec.get_or_insert_default().holder_identity = None;
            self.api.replace(LEASE, &PostParams::default(), &lease).await?;
        }
        Ok(())
    }

    async fn acquire(&self) -> Result<Lease, Fault> {
        let mut changes = pin!(watcher::watch_object(self.api.clone(), LEASE).default_backoff());
        let mut seen = loop {
            match self.api.get_opt(LEASE).await {
                Ok(seen) => break seen,
                Err(kube::Error::Api(busy)) if busy.code == 429 || busy.code >= 500 => sleep(RETRY).await,
                Err(error) => return Err(self.fault(&error)),
            }
        };
        if let Some(leader) = seen.as_ref().map(holder).filter(|leader| !leader.is_empty() && *leader != self.identity)
        {
            tracing::info!(leader, "standing by: another scheduler holds the Lease");
        }
        let mut expiry = Instant::now() + DURATION;
        loop {
            let is_free = seen.as_ref().map(holder).is_none_or(|leader| leader.is_empty() || leader == self.identity);
            let address = seen.as_ref().and_then(|lease| holder(lease).rsplit_once('/')?.1.parse().ok());
            self.other_leader.send_replace(address.filter(|_| !is_free && Instant::now() < expiry));
            if is_free || Instant::now() >= expiry {
                match self.write(seen.clone()).await {
                    Ok(lease) => return Ok(lease),
                    Err(error) if seen.is_none() && is_not_found(&error) => return Err(self.fault(&error)),
                    Err(error) if is_conflict(&error) => {}
                    Err(error) => tracing::warn!(cause = api_message(&error), "cannot take the Lease"),
                }
            }
            let wake = if is_free { Instant::now() + RETRY } else { expiry.max(Instant::now() + RETRY) };
            if let Ok(Some(Ok(latest))) = timeout_at(wake, changes.next()).await
                && latest != seen
            {
                (seen, expiry) = (latest, Instant::now() + DURATION);
            }
        }
    }

    /// Renews until that fails for too long, and says why.
    async fn keep(&self, lease: &mut Lease) -> Fault {
        let mut renewed = Instant::now();
        loop {
            sleep(RENEW_EVERY).await;
            let renewal = async {
                loop {
                    let began = Instant::now();
                    match timeout(RENEW_EVERY, self.write(Some(lease.clone()))).await {
                        Ok(Ok(written)) => return Some((written, began)),
                        // A renewal whose reply was lost conflicts too, so look at who holds it.
                        Ok(Err(error)) if is_conflict(&error) => match self.api.get(LEASE).await {
                            Ok(latest) if holder(&latest) == self.identity => *lease = latest,
                            Ok(_) => return None,
                            Err(_) => sleep(RETRY).await,
                        },
                        _ => sleep(RETRY).await,
                    }
                }
            };
            match timeout_at(renewed + RENEW_DEADLINE, renewal).await {
                Ok(Some(fresh)) => (*lease, renewed) = fresh,
                Ok(None) => return "another scheduler has taken the Lease".into(),
                Err(_) => return format!("could not renew the Lease for {RENEW_DEADLINE:?}").into(),
            }
        }
    }

    /// Makes the Lease ours, if it is still as `seen`.
    async fn write(&self, seen: Option<Lease>) -> Result<Lease, kube::Error> {
        let (exists, now) = (seen.is_some(), Some(MicroTime(Timestamp::now())));
        let mut lease = seen.unwrap_or_else(|| Lease {
            metadata: ObjectMeta { name: Some(LEASE.to_owned()), ..ObjectMeta::default() },
            spec: None,
        });
        let is_takeover = holder(&lease) != self.identity;
        let spec = lease.spec.get_or_insert_default();
        if is_takeover {
            spec.holder_identity = Some(self.identity());
            spec.acquire_time.clone_from(&now);
            spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1)));
        }
        spec.renew_time = now;
        spec.lease_duration_seconds = DURATION.as_secs().try_into().ok();
        let params = PostParams::default();
        if exists { self.api.replace(LEASE, &params, &lease).await } else { self.api.create(&params, &lease).await }
    }

    fn fault(&self, error: &kube::Error) -> Fault {
        let hint = if is_not_found(error) { "; `tranche serve --install` creates it" } else { "" };
        format!("cannot use the Lease {}/{LEASE}: {}{hint}", self.namespace, api_message(error)).into()
    }
}
