//! `tranche wait`.

use std::{collections::BTreeMap, str::FromStr, time::Duration};

use anyhow::{Result, bail};
use tonic::{Code, Status};
use tranche_core::fields::Period;
use tranche_proto::v1;

use crate::{
    client::{Client, RECONNECT_PAUSE, is_transient, is_unreachable},
    exit::Exit,
    output::{self, Format, data, text},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plan's name
    plan: String,
    /// An image that the release must have. May be repeated
    #[arg(long = "image", value_name = "CONTAINER=IMAGE")]
    images: Vec<Image>,
    /// The rollout's name. With neither this nor --image: that of the workload's present template
    #[arg(long, value_name = "NAME")]
    rollout: Option<String>,
    /// The UID that the rollout must have, since a plan that is made again uses the same names
    #[arg(long, requires = "rollout", value_name = "UID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    rollout_uid: Option<String>,
    /// Give up after this long, such as 10m. With it, the plan and the server need not exist yet
    #[arg(long, value_name = "DURATION")]
    timeout: Option<Period>,
}

impl Args {
    pub(super) fn for_rollout(rollout: &v1::Rollout, timeout: Option<Period>) -> Self {
        let v1::Rollout { plan, name, uid, .. } = rollout.clone();
        Self { plan, images: Vec::new(), rollout: Some(name), rollout_uid: Some(uid), timeout }
    }
}

#[derive(Clone)]
pub(super) struct Image {
    container: String,
    image: String,
}

impl FromStr for Image {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('=').filter(|(container, image)| !container.is_empty() && !image.is_empty());
        let (container, image) = parts.ok_or("expected CONTAINER=IMAGE, such as web=nginx:1.29")?;
        Ok(Self { container: container.to_owned(), image: image.to_owned() })
    }
}

pub(super) fn by_container(images: Vec<Image>) -> Result<BTreeMap<String, String>> {
    let mut by_container = BTreeMap::new();
    for Image { container, image } in images {
        if by_container.insert(container.clone(), image).is_some() {
            bail!("--image names the container {container} twice");
        }
    }
    Ok(by_container)
}

pub(super) async fn run(client: &Client, args: Args, format: Option<Format>) -> Result<Exit> {
    let request = v1::WatchRolloutRequest {
        namespace: client.namespace.clone(),
        plan: args.plan,
        rollout: args.rollout.unwrap_or_default(),
        rollout_uid: args.rollout_uid.unwrap_or_default(),
        images: by_container(args.images)?,
    };
    let is_bounded = args.timeout.is_some();
    let mut waiter = Waiter { client, request, format, is_bounded, has_connected: false, progress: None };
    let patience = args.timeout.map_or(Duration::MAX, Period::get);
    tokio::time::timeout(patience, waiter.until_ended()).await.unwrap_or_else(|_| {
        output::warn([format!("timed out: {}", waiter.progress.as_deref().unwrap_or("the server has not answered"))]);
        Ok(Exit::TimedOut)
    })
}

struct Waiter<'a> {
    client: &'a Client,
    request: v1::WatchRolloutRequest,
    format: Option<Format>,
    /// Without a timeout, a misspelt plan or address would be waited for for ever.
    is_bounded: bool,
    has_connected: bool,
    progress: Option<String>,
}

impl Waiter<'_> {
    async fn until_ended(&mut self) -> Result<Exit> {
        loop {
            let status = match self.follow().await {
                Ok(rollout) => return conclude(&rollout, self.format),
                Err(status) => status,
            };
            let cause = self.client.scheduler.explain(&status);
            let is_missing = status.code() == Code::NotFound;
            if status.code() == Code::FailedPrecondition || (is_missing && !self.request.rollout_uid.is_empty()) {
                output::warn([format!("failed: {cause}")]);
                return Ok(Exit::Failed);
            }
            let may_be_misspelt = is_missing || (is_unreachable(&status) && !self.has_connected);
            let is_worth_waiting = if may_be_misspelt { self.is_bounded } else { is_transient(&status) };
            if !is_worth_waiting {
                return Err(cause);
            }
            self.report(format!("still trying: {cause}"));
            tokio::time::sleep(RECONNECT_PAUSE).await;
        }
    }

    /// Follows one stream, to the rollout's end or its own.
    async fn follow(&mut self) -> Result<v1::Rollout, Status> {
        let mut stream = self.client.scheduler.stub().watch_rollout(self.request.clone()).await?.into_inner();
        self.has_connected = true;
        while let Some(v1::WatchRolloutResponse { rollout, waiting }) = stream.message().await? {
            let subject = match rollout {
                Some(rollout) => {
                    self.pin(&rollout)?;
                    if rollout.is_finished() {
                        return Ok(rollout);
                    }
                    format!("rollout {} is {}", rollout.name, text::phase(&rollout))
                }
                None => "the release has not appeared yet".to_owned(),
            };
            self.report(match waiting {
                Some(waiting) => format!("{subject}: {}", text::waiting(&waiting)),
                None => subject,
            });
        }
        Err(Status::unavailable("the stream ended early"))
    }

    /// Ensures that no later rollout is taken for this one after a reconnection.
    fn pin(&mut self, rollout: &v1::Rollout) -> Result<(), Status> {
        self.request.rollout.clone_from(&rollout.name);
        if self.request.rollout_uid.is_empty() {
            self.request.rollout_uid.clone_from(&rollout.uid);
        }
        // A server that does not know the field ignores it.
        if self.request.rollout_uid != rollout.uid {
            return Err(Status::failed_precondition(format!("rollout {} was deleted with its plan", rollout.name)));
        }
        Ok(())
    }

    fn report(&mut self, progress: String) {
        if self.format.is_none() && self.progress.as_ref() != Some(&progress) {
            // The verdict matters more than the commentary.
            output::print([&progress]).ok();
        }
        self.progress = Some(progress);
    }
}

/// Prints how a finished rollout ended, and gives the exit code for that.
pub(super) fn conclude(rollout: &v1::Rollout, format: Option<Format>) -> Result<Exit> {
    let verdict = format!("rollout {} is {}: {}", rollout.name, text::phase(rollout), rollout.message);
    output::answer(format, &data::rollout(rollout), [verdict])?;
    Ok(match (rollout.phase(), rollout.outcome()) {
        (v1::Phase::Complete, _) => Exit::Success,
        (_, v1::Outcome::Superseded) => Exit::Superseded,
        _ => Exit::Failed,
    })
}
