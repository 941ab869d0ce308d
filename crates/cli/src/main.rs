//! The `tranche` command.

mod args;
mod client;
mod commands;
mod dashboard;
mod demo;
mod exit;
mod files;
mod globals;
mod locate;
mod no_proxy;
mod output;
mod services;
mod statuses;

use std::{io, process::ExitCode};

use anyhow::Result;

use crate::{
    args::{Cli, Command},
    client::Client,
    commands::Remote,
    exit::Exit,
};

#[tokio::main]
async fn main() -> ExitCode {
    no_proxy::drop_empty_entries();
    match run(Cli::from_command_line()).await {
        Ok(exit) => exit.into(),
        // Whoever was watching has seen enough, as with `| head`.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(output::is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            output::warn(format!("error: {error:#}").lines());
            ExitCode::FAILURE
        }
    }
}

async fn run(Cli { globals, command }: Cli) -> Result<Exit> {
    match command {
        Command::Remote(remote) => match *remote {
            Remote::List(args) if !args.contexts.is_empty() => commands::list::run_in_contexts(&globals, &args).await?,
            remote => return commands::run(remote, &Client::from_flags(&globals).await?, globals.output).await,
        },
        Command::Import(args) => commands::import::run(&args, globals.output)?,
        Command::Init(args) => commands::init::run(&args, &globals).await?,
        Command::Dashboard(args) => dashboard::run(&args, globals).await?,
        Command::Completion { shell } => io::Write::write_all(&mut io::stdout(), &Cli::completion(shell))?,
        Command::Schema => commands::schema::run(globals.output)?,
        Command::Demo => return demo::run().await,
        Command::Preview(args) => commands::preview::run(&args, globals.output)?,
        Command::Serve(args) => commands::serve::run(*args, globals.cluster).await?,
    }
    Ok(Exit::Success)
}
