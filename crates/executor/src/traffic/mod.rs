//! Carries out what the traffic driver asks for.

mod marking;
mod preview;

use kube::api::DeleteParams;
use tranche_core::{
    drivers::{
        Next,
        traffic::{self as driver, Write},
    },
    goal::Steer,
    traffic::{Pin, Steering},
};
use tranche_runtime::{Key, only};

use self::{marking::Marking, preview::Preview};
use crate::{
    cluster::{Cache, Cluster, Touched, key_of},
    error::{Error, Result},
    workload::Attempt,
};

/// A write, with all that it needs from the cache that it was computed from.
enum Request {
    Follow,
    Forget,
    Mark(Marking),
    Keep(Preview),
    Delete { key: Key, uid: String, version: String },
}

pub(crate) async fn step(cluster: &Cluster, namespace: &str, steering: &Steering, steer: &Steer) -> Next<Attempt> {
    let key = key_of(namespace, steering);
    let (words, request) = {
        let cache = cluster.cache();
        match driver::next(steering, steer, cluster.routing(&cache, &key).as_ref()) {
            Next::Arrived => return Next::Arrived,
            Next::Wait => return Next::Wait,
            Next::Write(write) => (describe(steering, &write), prepare(&cache, namespace, steering, write)),
        }
    };
    let send = async {
        match request? {
            Request::Follow => cluster.follow_routing(namespace, steering).await?,
            Request::Forget => cluster.forget_routing(key.clone()),
            Request::Mark(marking) => marking.send(cluster).await?,
            Request::Keep(preview) => preview.send(cluster).await?,
            Request::Delete { key, uid, version } => {
                let params = DeleteParams::background().preconditions(only(&uid, Some(&version)));
                cluster.services(namespace).delete(&key.name, &params).await?;
                cluster.forget_service(&key, &uid);
            }
        }
        Ok(())
    };
    Next::Write((words, cluster.write_for(&key.0, Touched::Routing(steering.clone().into()), send).await))
}

fn prepare(cache: &Cache, namespace: &str, steering: &Steering, write: Write) -> Result<Request> {
    let routings = &cache.routings;
    Ok(match write {
        Write::Follow => Request::Follow,
        Write::Forget => Request::Forget,
        Write::KeepPreview => Request::Keep(Preview::new(cache, namespace, steering)?),
        Write::DeletePreview => {
            let key = Key::new(namespace, &steering.traffic.preview);
            let uid = routings.services.get(&key).ok_or(Error::NotCached)?.uid.to_string();
            Request::Delete { uid, version: routings.services.version(&key), key }
        }
        Write::Pin { service, pin } => {
            Request::Mark(Marking::pin(cache, Key::new(namespace, &service), steering, pin)?)
        }
        Write::Shift { route, shift } => Request::Mark(Marking::shift(cache, namespace, &route, steering, shift)?),
    })
}

/// A write in words, for logs and errors.
fn describe(Steering { traffic, .. }: &Steering, write: &Write) -> String {
    match write {
        Write::Follow => format!("follow Service {} and its routes", traffic.service),
        Write::Forget => format!("stop following Service {}", traffic.service),
        Write::KeepPreview => format!("keep Service {}", traffic.preview),
        Write::DeletePreview => format!("delete Service {}", traffic.preview),
        Write::Pin { service, pin: Some(Pin::To(hash)) } => format!("pin Service {service} to {hash}"),
        Write::Pin { service, pin: Some(Pin::Open) } => format!("unpin Service {service}"),
        Write::Pin { service, pin: None } => format!("let go of Service {service}"),
        Write::Shift { route, shift: Some(shift) } => format!("have {route} send {shift} to {}", traffic.preview),
        Write::Shift { route, shift: None } => format!("restore {route}"),
    }
}
