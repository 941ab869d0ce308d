//! kube reads no kubeconfig while `NO_PROXY` has an empty entry, which `NO_PROXY=$NO_PROXY,host` often gives it.

use std::{env, os::unix::process::CommandExt, process::Command};

/// Starts this program afresh without them, since a process cannot safely change its own environment.
pub(crate) fn drop_empty_entries() {
    let tidied = ["NO_PROXY", "no_proxy"].into_iter().filter_map(|name| {
        let list = env::var(name).ok()?;
        let tidy = list.split(',').filter(|entry| !entry.trim().is_empty()).collect::<Vec<_>>().join(",");
        (tidy != list).then_some((name, tidy))
    });
    let (tidied, mut args) = (tidied.collect::<Vec<_>>(), env::args_os());
    if let (false, Ok(program), Some(name)) = (tidied.is_empty(), env::current_exe(), args.next()) {
        // If that fails, kube's own error names the variable.
        let _failure = Command::new(program).arg0(name).args(args).envs(tidied).exec();
    }
}
