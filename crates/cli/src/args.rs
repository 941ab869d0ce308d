//! The command line. Each command's own flags are beside its code.

use clap::{CommandFactory, FromArgMatches, Parser, error::ErrorKind};

use crate::{
    commands::{Remote, import, init, preview, serve},
    dashboard,
    globals::Globals,
};

/// Release Kubernetes workloads in gated batches
#[derive(Parser)]
#[command(name = "tranche", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) globals: Globals,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Check plans and policies, and show their batches as pod counts. Needs no cluster
    Preview(preview::Args),
    #[command(flatten)]
    Remote(Box<Remote>),
    /// Print a first plan for a workload
    Init(init::Args),
    /// Turn another tool's manifests into workloads and plans. Needs no cluster
    Import(import::Args),
    /// Print the JSON Schema of a plan file, for editors. Needs no cluster
    Schema,
    /// Open a live web page of every plan, which acts with your rights
    Dashboard(dashboard::Args),
    /// Print the script that completes commands in a shell
    Completion { shell: clap_complete::Shell },
    /// Run all three services in this process, with the kubeconfig's rights
    Serve(Box<serve::Args>),
    /// Watch a good and a bad release on a throwaway cluster with simulated pods
    Demo,
}

impl Cli {
    /// Parses the process's arguments, or exits with a usage error.
    pub(crate) fn from_command_line() -> Self {
        // kubectl runs a link named kubectl-tranche as a plugin.
        let program = std::env::args_os().next().unwrap_or_default();
        let name = if program.to_string_lossy().ends_with("kubectl-tranche") { "kubectl tranche" } else { "tranche" };
        let cli =
            Self::from_arg_matches(&Self::command().bin_name(name).get_matches()).unwrap_or_else(|error| error.exit());
        if let Some(misuse) = cli.misuse() {
            Self::command().error(ErrorKind::ArgumentConflict, misuse).exit();
        }
        cli
    }

    pub(crate) fn completion(shell: clap_complete::Shell) -> Vec<u8> {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "tranche", &mut script);
        script
    }

    /// These flags are global so that they may come first, but not every command can honour them.
    fn misuse(&self) -> Option<&'static str> {
        let remote = if let Command::Remote(remote) = &self.command { Some(&**remote) } else { None };
        if self.globals.all_namespaces
            && !matches!(remote, Some(Remote::List(_) | Remote::Freeze { .. } | Remote::Unfreeze(_)))
            && !matches!(self.command, Command::Dashboard(_))
        {
            return Some("--all-namespaces applies only to `list`, `dashboard`, `freeze` and `unfreeze`");
        }
        let Globals { server, status_server, cluster, .. } = &self.globals;
        if matches!(remote, Some(Remote::List(args)) if !args.contexts.is_empty())
            && (server.is_some() || status_server.is_some() || cluster.context.is_some())
        {
            return Some(
                "--contexts cannot be combined with --context, --server or --status-server, or their TRANCHE_ variables",
            );
        }
        let has_no_data = matches!(
            self.command,
            Command::Serve(_) | Command::Demo | Command::Dashboard(_) | Command::Completion { .. }
        ) || matches!(remote, Some(Remote::Logs(_) | Remote::Check));
        (self.globals.output.is_some() && has_no_data).then_some("--output does not apply to this command")
    }
}

#[test]
fn the_flags_are_consistent() {
    Cli::command().debug_assert();
}
