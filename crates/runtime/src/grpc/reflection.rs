//! Describing the API to grpcurl and its kin.

use std::sync::{Arc, LazyLock};

use axum::{Router, extract::Request, response::IntoResponse, routing::any};
use tonic::{Status, service::Routes};
use tonic_reflection::server::{Builder, Error};
use tower::ServiceExt;

/// Its index takes a quarter of an idle service's heap, so that is built at the first call.
pub(super) fn add_reflection(router: Router, services: Vec<&'static str>) -> Router {
    let built = Arc::new(LazyLock::new(move || build(&services).map_err(|error| Status::internal(error.to_string()))));
    let answer = any(async move |request: Request| match (**built).clone() {
        Ok(routes) => routes.oneshot(request).await.into_response(),
        Err(status) => status.into_http(),
    });
    ["v1", "v1alpha"].into_iter().fold(router, |router, version| {
        router.route(&format!("/grpc.reflection.{version}.ServerReflection/{{*method}}"), answer.clone())
    })
}

fn build(services: &[&'static str]) -> Result<Routes, Error> {
    let builder = || {
        // The error details are there so that grpcurl can print them.
        let sets =
            [tranche_proto::DESCRIPTORS, tonic_health::pb::FILE_DESCRIPTOR_SET, tonic_types::pb::FILE_DESCRIPTOR_SET];
        let builder = Builder::configure().with_service_name("grpc.health.v1.Health");
        let builder = sets.into_iter().fold(builder, Builder::register_encoded_file_descriptor_set);
        services.iter().fold(builder, |builder, name| builder.with_service_name(*name))
    };
    Ok(Routes::new(builder().build_v1()?).add_service(builder().build_v1alpha()?))
}
