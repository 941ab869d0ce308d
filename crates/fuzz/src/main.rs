//! libFuzzer's entry point. `TRANCHE_FUZZ_TARGET` names the target.

#![no_main]
#![allow(clippy::expect_used, reason = "libFuzzer gives no way to return an error")]

use std::{env, sync::LazyLock};

use tranche_fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = env::var("TRANCHE_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|(name, _)| *name == wanted).expect("TRANCHE_FUZZ_TARGET names a target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    TARGET(bytes);
});
