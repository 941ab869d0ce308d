//! One sandbox for all tests, with a namespace for each.

use std::{fmt::Debug, sync::LazyLock, time::Duration};

use k8s_openapi::{
    NamespaceResourceScope,
    api::{
        apps::v1::Deployment,
        core::v1::{Namespace, Pod},
    },
    serde::de::DeserializeOwned,
};
use kube::{
    Api, Resource,
    api::{Patch, PatchParams},
};
use serde_json::{Value, from_value, json};
use tokio::{runtime::Runtime, time};
use tranche_sandbox::Sandbox;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub(crate) static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| {
    let widgets = from_value(json!({
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true,
                "schema": {"openAPIV3Schema": {"type": "object"}}}],
        },
    }));
    RUNTIME.block_on(Sandbox::start_with(&[widgets.unwrap()])).unwrap()
});

pub(crate) fn in_namespace(name: &'static str, test: impl AsyncFnOnce(Scope)) {
    let namespaces = Api::<Namespace>::all(SANDBOX.client());
    RUNTIME.block_on(async {
        let namespace = from_value(json!({"metadata": {"name": name}})).unwrap();
        namespaces.create(&Default::default(), &namespace).await.unwrap();
        test(Scope(name)).await;
    });
}

pub(crate) async fn eventually<T>(goal: &str, probe: impl AsyncFn() -> Option<T>) -> T {
    let poll = async {
        loop {
            if let Some(found) = probe().await {
                return found;
            }
            time::sleep(Duration::from_millis(25)).await;
        }
    };
    let outcome = time::timeout(Duration::from_secs(90), poll).await;
    outcome.unwrap_or_else(|_| panic!("timed out waiting for {goal}"))
}

pub(crate) trait Kind:
    Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned
{
}

impl<K> Kind for K where K: Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned
{}

pub(crate) struct Scope(pub(crate) &'static str);

impl Scope {
    pub(crate) fn api<K: Kind>(&self) -> Api<K> {
        Api::namespaced(SANDBOX.client(), self.0)
    }

    pub(crate) async fn apply<K: Kind>(&self, name: &str, mut object: Value) -> K {
        object["apiVersion"] = K::api_version(&()).into();
        object["metadata"]["name"] = name.into();
        object["kind"] = K::kind(&()).into();
        let params = PatchParams::apply("test").force();
        self.api().patch(name, &params, &Patch::Apply(object)).await.unwrap()
    }

    /// Applies the Deployment `app`. `behaviour` holds annotations without their prefix.
    pub(crate) async fn deploy(&self, replicas: i32, behaviour: &[(&str, &str)]) {
        let mut spec = workload_spec();
        spec["replicas"] = replicas.into();
        spec["template"]["metadata"]["annotations"] = annotations(behaviour);
        self.apply::<Deployment>("app", json!({"spec": spec})).await;
    }

    pub(crate) async fn annotate(&self, pod: &Pod, behaviour: &[(&str, &str)]) {
        let name = pod.metadata.name.as_ref().unwrap();
        self.apply::<Pod>(name, json!({"metadata": {"annotations": annotations(behaviour)}})).await;
    }

    pub(crate) async fn pods(&self) -> Vec<Pod> {
        self.api().list(&Default::default()).await.unwrap().items
    }

    pub(crate) async fn wait_for_pod(&self, matches: impl Fn(&Pod) -> bool) -> Pod {
        eventually("a matching pod", async || self.pods().await.into_iter().find(&matches)).await
    }

    pub(crate) async fn wait_for_no_pods(&self) {
        eventually("pods to go", async || self.pods().await.is_empty().then_some(())).await;
    }

    pub(crate) async fn wait_for_available(&self, replicas: i32) {
        eventually("available replicas", async || {
            let status = self.api::<Deployment>().get("app").await.unwrap().status?;
            (status.available_replicas.unwrap_or(0) == replicas).then_some(())
        })
        .await;
    }
}

pub(crate) fn workload_spec() -> Value {
    json!({
        "selector": {"matchLabels": {"app": "app"}},
        "template": {
            "metadata": {"labels": {"app": "app"}},
            "spec": {"containers": [{"name": "app", "image": "localhost:5000/app:v1"}]},
        },
    })
}

fn annotations(behaviour: &[(&str, &str)]) -> Value {
    behaviour.iter().map(|&(key, value)| (format!("sandbox.tranche.dev/{key}"), value)).collect()
}
