//! The options that every command takes.

use tranche_core::fields::check_namespace;
use tranche_runtime::{ClusterArgs, Link};

use crate::output::Format;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Globals {
    /// The namespace. Left out: that of the kubeconfig's context, or else `default`
    #[arg(short, long, global = true, env = "TRANCHE_NAMESPACE", value_parser = namespace)]
    pub(crate) namespace: Option<String>,
    /// With `list`, `dashboard`, `freeze` or `unfreeze`, every namespace
    #[arg(short = 'A', long, global = true)]
    pub(crate) all_namespaces: bool,
    #[command(flatten)]
    pub(crate) cluster: ClusterArgs,
    /// Print data for programs instead of text
    #[arg(short, long, global = true, value_name = "FORMAT")]
    pub(crate) output: Option<Format>,
    /// The address of `tranche serve`, or of the scheduler. Left out: the cluster's installation, or else 127.0.0.1:7470
    #[arg(long, global = true, env = "TRANCHE_SERVER", value_name = "URL")]
    pub(crate) server: Option<Link>,
    /// The address of the status service, if it runs apart. Left out: --server
    #[arg(long, global = true, env = "TRANCHE_STATUS_SERVER", value_name = "URL")]
    pub(crate) status_server: Option<Link>,
}

fn namespace(text: &str) -> Result<String, String> {
    check_namespace("", text).map(|()| text.to_owned()).map_err(|violation| violation.cause)
}
