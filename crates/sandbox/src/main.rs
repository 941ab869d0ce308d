use std::{io, path::PathBuf};

use clap::{Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};
use tranche_sandbox::{Program, Sandbox};

/// Runs a throwaway Kubernetes cluster with a simulated kubelet, until interrupted.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Install conda-forge packages, with or without a conda client
    Install {
        /// Where to install. Programs end up in DIR/bin
        #[arg(long, value_name = "DIR")]
        prefix: PathBuf,
        /// Packages, such as etcd or kubernetes-server=1.34
        #[arg(required = true, value_name = "SPEC")]
        specs: Vec<String>,
    },
    /// Print the path of a program, installing it first if it is missing
    Locate { program: Program },
}

fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().with_writer(io::stderr).init();
    match Arguments::parse().command {
        Some(Command::Install { prefix, specs }) => Ok(tranche_sandbox::install(&prefix, &specs)?),
        Some(Command::Locate { program }) => {
            println!("{}", tranche_sandbox::locate(program)?.display());
            Ok(())
        }
        None => serve(),
    }
}

#[tokio::main]
async fn serve() -> anyhow::Result<()> {
    let sandbox = Sandbox::start().await?;
    // Until here a signal ends the process outright, so it need not wait for a download.
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let quoted = sandbox.kubeconfig().to_string_lossy().replace('\'', r"'\''");
    println!("export KUBECONFIG='{quoted}'");
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    Ok(())
}
