//! The flags that say what every deployer pod gets.

use std::net::SocketAddr;

use tranche_core::checks::DeployerDefaults;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct DeployerArgs {
    /// The image for a deployer that names none. It must have `tranche` on its PATH
    #[arg(long, value_name = "IMAGE")]
    deployer_image: Option<String>,
    /// The service account for a deployer that names none. Left out: the namespace's default
    #[arg(long, value_name = "NAME")]
    deployer_service_account: Option<String>,
    /// A variable for every deployer, unless its plan sets the same. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
    deployer_env: Vec<(String, String)>,
    /// The scheduler's address as a pod reaches it. Left out: the one that it listens on
    #[arg(long, value_name = "URL")]
    deployer_server: Option<String>,
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl DeployerArgs {
    pub(crate) fn defaults(&self, address: SocketAddr) -> DeployerDefaults {
        DeployerDefaults {
            image: self.deployer_image.clone(),
            service_account: self.deployer_service_account.clone(),
            env: self.deployer_env.clone(),
            authority: None,
            server: self.deployer_server.clone().unwrap_or_else(|| format!("http://{address}")),
        }
    }
}
