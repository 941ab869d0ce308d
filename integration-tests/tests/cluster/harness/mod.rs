//! A cluster with the three services on it, and a namespace for each test.

mod app;
mod chart;
mod gateway_api;
mod places;
mod pods;
mod router;
mod scope;
mod seeded;
mod server;
mod services;
mod tinyproxy;
mod waits;
mod world;

pub(crate) use self::{
    app::{App, image},
    chart::{CHART, SYSTEM, run_tool, tool, with_user},
    places::{
        in_installation, in_namespace, in_own_cluster, in_own_installation, in_two_installations, with_own_services,
    },
    pods::{BLINKING, PodEvent, PodLog},
    router::Router,
    scope::{Ran, Scope},
    seeded::{Share, seeds},
    server::{Answer, Received, Server},
    services::{Service, binary, free_address},
    tinyproxy::Tinyproxy,
    waits::{PATIENCE, eventually, same},
    world::World,
};
