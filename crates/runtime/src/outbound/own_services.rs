//! The addresses of an installation's Services and of their pods.

use std::{net::IpAddr, time::Duration};

use k8s_openapi::api::{core::v1::Service, discovery::v1::EndpointSlice};
use kube::{
    Api, Client, ResourceExt,
    api::{ApiResource, DynamicObject},
};
use tokio::{
    sync::watch::{Receiver, Sender},
    time::timeout,
};
use tranche_core::json::items;
use tranche_resources::names::{EXECUTOR, SCHEDULER, STATUS};

use crate::{
    kubernetes::{
        mirror::{Mirror, Record},
        projection::Whole,
        watch::Source,
    },
    tasks::Tasks,
};

const SERVICE_LABEL: &str = "kubernetes.io/service-name";
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(PartialEq)]
struct Addresses(Vec<IpAddr>);

impl Record for Addresses {
    /// Of a Service, or of one of its EndpointSlices.
    fn digest(object: &DynamicObject) -> Option<Self> {
        let service = object.labels().get(SERVICE_LABEL).cloned().unwrap_or_else(|| object.name_any());
        let pods = items(&object.data["endpoints"]).flat_map(|endpoint| items(&endpoint["addresses"]));
        let all = items(&object.data["spec"]["clusterIPs"]).chain(pods).filter_map(|it| it.as_str()?.parse().ok());
        [SCHEDULER, EXECUTOR, STATUS].contains(&service.as_str()).then(|| Self(all.collect()))
    }
}

/// While they cannot be read, the last that were known stand.
#[derive(Clone)]
pub(super) struct OwnServices(Receiver<[Mirror<Addresses>; 2]>);

impl OwnServices {
    pub(super) fn follow(client: &Client, namespace: &str, tasks: &mut Tasks) -> Self {
        let mirrors = Sender::<[Mirror<Addresses>; 2]>::default();
        let resources = [ApiResource::erase::<Service>(&()), ApiResource::erase::<EndpointSlice>(&())];
        for (index, resource) in resources.iter().enumerate() {
            let (source, mirrors) =
                (Source::of(Api::namespaced_with(client.clone(), namespace, resource)), mirrors.clone());
            tasks.spawn("own address watch", async move {
                let apply = |event| {
                    if let Ok(event) = event {
                        mirrors.send_modify(|mirrors| drop(mirrors[index].apply(&event)));
                    }
                };
                source.run::<Whole>(&Default::default(), apply).await;
            });
        }
        Self(mirrors.subscribe())
    }

    pub(super) async fn until_known(&self) -> Result<(), String> {
        let mut mirrors = self.0.clone();
        match timeout(PATIENCE, mirrors.wait_for(|mirrors| mirrors.iter().all(Mirror::is_synced))).await {
            Ok(Ok(_)) => Ok(()),
            _ => Err("no request is made until Tranche can list its own Services and EndpointSlices".to_owned()),
        }
    }

    pub(super) fn has(&self, address: IpAddr) -> bool {
        let mirrors = self.0.borrow();
        let mut records = mirrors.iter().flat_map(|mirror| mirror.records(""));
        records.any(|addresses| addresses.0.contains(&address.to_canonical()))
    }
}
