//! `tranche dashboard`: a web page on loopback, which calls the services as the user who started it.

mod api;
mod guard;
mod live;

use std::{net::SocketAddr, process::Stdio, sync::Arc};

use anyhow::{Context, Result, ensure};
use axum::{Router, http::header::CONTENT_TYPE, middleware::from_fn_with_state, routing::get};
use tokio::{net::TcpListener, process::Command};
use tranche_runtime::termination;

use self::guard::Guard;
use crate::{client::Client, globals::Globals, output};

macro_rules! files {
    ($($path:literal: $type:literal),*) => { [$(($path, $type, include_str!(concat!("page/", $path)))),*] };
}

const FILES: [(&str, &str, &str); 12] = files!(
    "index.html": "text/html", "style.css": "text/css", "main.js": "text/javascript", "api.js": "text/javascript",
    "dom.js": "text/javascript", "parts.js": "text/javascript", "fleet.js": "text/javascript",
    "plan.js": "text/javascript", "plot.js": "text/javascript", "steps.js": "text/javascript",
    "commands.js": "text/javascript", "resource.js": "text/javascript"
);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The loopback address to serve the page on
    #[arg(long, default_value = "127.0.0.1:0", value_name = "ADDRESS")]
    listen: SocketAddr,
    /// Print the link, and open no browser
    #[arg(long)]
    no_open: bool,
}

pub(crate) async fn run(args: &Args, globals: Globals) -> Result<()> {
    ensure!(
        args.listen.ip().is_loopback(),
        "{} is not a loopback address, and the page acts with your rights",
        args.listen
    );
    let client = Client::from_flags(&Globals { all_namespaces: globals.namespace.is_none(), ..globals }).await?;
    crate::commands::check_status_service(&client).await?;
    let client = Arc::new(client);
    let listener = TcpListener::bind(args.listen).await.with_context(|| format!("cannot listen on {}", args.listen))?;
    let guard = Arc::new(Guard::new(listener.local_addr()?));

    let page = FILES.into_iter().fold(Router::new(), |routes, (name, kind, text)| {
        let path = format!("/{}", name.trim_end_matches("index.html"));
        routes.route(&path, get(([(CONTENT_TYPE, format!("{kind}; charset=utf-8"))], text)))
    });
    let routes = page
        .route("/launch/{code}", get(guard::launch).with_state(guard.clone()))
        .route("/live", get(live::open).with_state((guard.clone(), client.clone())))
        .nest("/api", api::routes(client).layer(from_fn_with_state(guard.clone(), guard::require_token)))
        .layer(from_fn_with_state(guard.clone(), guard::require_own_origin));

    let interrupted = termination()?;
    output::print([
        format!("The dashboard is at {}", guard.link()),
        "Anyone on this machine with that link acts as you. Ctrl-C stops it.".to_owned(),
    ])?;
    if !args.no_open {
        let opener = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
        // Without one, the link is there to copy.
        Command::new(opener).arg(guard.launch_link()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
    }
    tokio::select! {
        served = axum::serve(listener, routes) => Ok(served?),
        () = interrupted => Ok(()),
    }
}
