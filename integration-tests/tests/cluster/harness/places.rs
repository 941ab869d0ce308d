//! Where a test runs. Starting a control plane costs more than most tests do, so each takes the most shared place
//! that will do.

use std::{env, mem, sync::LazyLock, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{runtime::Runtime, time::sleep};
use tranche_sandbox::Sandbox;

use super::{Scope, World};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// Runs a test in a namespace of its own, with the cluster and the services that tests share.
pub(crate) fn in_namespace(test: impl AsyncFnOnce(Scope<'static>)) {
    /// With `TRANCHE_HOLD=webhook`, it is an installation: with TLS, the chart's rights, and the webhook as its hold.
    static SHARED: LazyLock<World> = LazyLock::new(|| {
        let values = env::var("TRANCHE_HOLD")
            .ok()
            .map(|hold| json!({"hold": hold, "allowedAddresses": ["127.0.0.1"], "config": {"secrets": true}}));
        RUNTIME.block_on(World::start(None, values))
    });
    share(&SHARED, test);
}

/// The same, on the chart with its default values.
pub(crate) fn in_installation(test: impl AsyncFnOnce(Scope<'static>)) {
    static SHARED: LazyLock<World> = LazyLock::new(|| RUNTIME.block_on(World::start(None, Some(json!({})))));
    share(&SHARED, test);
}

/// Runs a test that stops or restarts services, and changes nothing outside its namespaces. It has a control plane
/// to itself, which the next such test takes over.
pub(crate) fn with_own_services(test: impl AsyncFnOnce(Scope<'_>)) {
    // Only one is kept, since an idle one takes a tenth of a core.
    static IDLE: Mutex<Option<Sandbox>> = Mutex::new(None);
    let sandbox = IDLE.lock().take();
    RUNTIME.block_on(async {
        let world = World::start(sandbox, None).await;
        world.run(test).await;
        let sandbox = world.vacate().await;
        let spare = mem::replace(&mut *IDLE.lock(), sandbox);
        drop(spare);
    });
}

/// Runs a test that changes the whole cluster, or counts what is in it.
pub(crate) fn in_own_cluster(test: impl AsyncFnOnce(Scope<'_>)) {
    RUNTIME.block_on(async { World::start(None, None).await.run(test).await });
}

/// The same, on the chart with these values.
pub(crate) fn in_own_installation(values: Value, test: impl AsyncFnOnce(Scope<'_>)) {
    RUNTIME.block_on(async { World::start(None, Some(values)).await.run(test).await });
}

/// The same, twice over.
pub(crate) fn in_two_installations(values: Value, test: impl AsyncFnOnce(Scope<'_>, Scope<'_>)) {
    RUNTIME.block_on(async {
        let (one, other) = (World::start(None, Some(values.clone())).await, World::start(None, Some(values)).await);
        one.run(async |first| other.run(async |second| test(first, second).await).await).await;
    });
}

/// No test stops a shared service. Once one has exited, every wait would only run to its end.
fn share(world: &'static World, test: impl AsyncFnOnce(Scope<'static>)) {
    let exit = async || loop {
        let services = [("scheduler", &world.scheduler), ("executor", &world.executor), ("status", &world.status)];
        if let Some((name, _)) = services.iter().find(|(_, service)| service.lock().has_exited()) {
            return *name;
        }
        sleep(Duration::from_millis(500)).await;
    };
    RUNTIME.block_on(world.run(async |scope| {
        tokio::select! {
            () = test(scope) => {}
            name = exit() => panic!("the shared {name} service has exited"),
        }
    }));
}
