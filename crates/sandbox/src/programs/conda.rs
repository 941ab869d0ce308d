//! Installing conda-forge packages with whatever the machine has.

use std::{
    path::{self, Path},
    process::Command,
};

use super::{cache, search};
use crate::{
    error::{Error, IoContext},
    process::Process,
    scratch::Scratch,
};

const CHANNEL: &str = "conda-forge";
const CLIENTS: [&str; 3] = ["micromamba", "mamba", "conda"];
const RATTLER_VERSION: &str = "0.30.0";
const RATTLER_SCRIPT: &str = include_str!("rattler_install.py");

/// Makes `prefix` an environment of the conda-forge packages `specs`, unless it is one already.
///
/// Uses a conda client if one is on `PATH`, and otherwise Python 3.10 or later. Replaces an
/// earlier installation, but refuses a directory that holds anything else.
pub fn install(prefix: &Path, specs: &[String]) -> Result<(), Error> {
    let prefix = path::absolute(prefix).trying_to("resolve the prefix")?;
    let wanted = specs.join(" ");
    cache::fill_once(&prefix, &wanted, || {
        eprintln!("Installing {wanted} from {CHANNEL} into {}", prefix.display());
        let scratch = Scratch::create()?;
        let (name, mut command) = if let Some(client) = conda_client(&prefix) {
            client
        } else if let Some(python) = search::on_path("python3").next() {
            ("py-rattler", rattler(&python, &prefix, &scratch)?)
        } else {
            return Err(Error::NoInstaller { specs: wanted.clone() });
        };
        command.args(specs);
        Process::run(name, command, &scratch)
    })
}

fn conda_client(prefix: &Path) -> Option<(&'static str, Command)> {
    CLIENTS.into_iter().find_map(|name| {
        let mut command = Process::command(&search::on_path(name).next()?);
        command
            .args(["create", "--yes", "--quiet", "--override-channels", "--channel", CHANNEL])
            .arg("--prefix")
            .arg(prefix);
        Some((name, command))
    })
}

fn rattler(python: &Path, prefix: &Path, scratch: &Scratch) -> Result<Command, Error> {
    let root = cache::root()?;
    let home = root.join(format!("py-rattler-{RATTLER_VERSION}"));
    let library = home.join("library");
    let requirement = format!("py-rattler=={RATTLER_VERSION}");
    cache::fill_once(&home, &requirement, || {
        eprintln!("Installing {requirement} with pip, as there is no conda client");
        // Distributions package venv and pip apart, and either one is enough.
        let venv = home.join("venv");
        let mut create_venv = Process::command(python);
        create_venv.args(["-m", "venv"]).arg(&venv);
        let mut pip = match Process::run("venv", create_venv, scratch) {
            Ok(()) => Process::command(&venv.join("bin/python")),
            Err(_) => Process::command(python),
        };
        pip.args(["-m", "pip", "install", "--only-binary=:all:", &requirement, "--target"]).arg(&library);
        Process::run("pip", pip, scratch)
    })?;

    let mut command = Process::command(python);
    command
        .env("PYTHONPATH", library)
        .arg(scratch.write("rattler_install.py", RATTLER_SCRIPT)?)
        .args(["--channel", CHANNEL, "--cache"])
        .arg(root.join("downloads"))
        .arg("--prefix")
        .arg(prefix);
    Ok(command)
}
