//! Health and reflection.

use tonic_health::pb::health_check_response::ServingStatus;

use super::{channel, health, services};
use crate::harness::{eventually, in_namespace, same};

#[test]
fn each_binary_reports_its_health() {
    in_namespace(async |scope| {
        for (service, name) in services(scope.world) {
            for name in [name, ""] {
                eventually(name, async || same(health(service, name).await, ServingStatus::Serving)).await;
            }
        }
    });
}

/// The two versions have the same messages, as distinct types.
macro_rules! reflection {
    ($test:ident, $version:ident) => {
        #[test]
        fn $test() {
            use tonic_reflection::pb::$version::{
                ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
                server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
            };
            in_namespace(async |scope| {
                for (service, name) in services(scope.world) {
                    let questions = [
                        MessageRequest::ListServices(String::new()),
                        MessageRequest::FileContainingSymbol(name.into()),
                    ];
                    let requests = questions.map(|question| ServerReflectionRequest {
                        host: String::new(),
                        message_request: Some(question),
                    });
                    let mut client = ServerReflectionClient::new(channel(service));
                    let mut answers =
                        client.server_reflection_info(futures::stream::iter(requests)).await.unwrap().into_inner();
                    let mut next = async || answers.message().await.unwrap().unwrap().message_response.unwrap();

                    let MessageResponse::ListServicesResponse(list) = next().await else { panic!("not a list") };
                    let mut listed: Vec<String> = list.service.into_iter().map(|service| service.name).collect();
                    listed.sort();
                    assert_eq!(listed, ["grpc.health.v1.Health", name]);
                    assert!(matches!(next().await, MessageResponse::FileDescriptorResponse(_)));
                }
            });
        }
    };
}

reflection!(each_binary_describes_itself_by_reflection_v1, v1);
reflection!(each_binary_describes_itself_by_reflection_v1alpha, v1alpha);
