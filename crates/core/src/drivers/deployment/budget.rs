//! A Deployment's `maxSurge` and `maxUnavailable` as pods, rounded as Kubernetes rounds them.

use serde_json::Value;

/// The surge rounds up and the unavailability down. If both come to 0, one pod may be unavailable.
pub fn budget(size: u32, max_surge: &Value, max_unavailable: &Value) -> (u32, u32) {
    let pods = |value: &Value, round_up: bool| {
        let percent = value.as_str().and_then(|text| text.strip_suffix('%')?.parse::<u32>().ok());
        let pods = match percent.map(|percent| u64::from(percent) * u64::from(size)) {
            Some(hundredths) if round_up => hundredths.div_ceil(100),
            Some(hundredths) => hundredths / 100,
            None => value.as_u64().unwrap_or_default(),
        };
        // Kubernetes counts in 32 signed bits, so a size plus a surge cannot overflow.
        i32::try_from(pods).unwrap_or(i32::MAX).unsigned_abs()
    };
    match (pods(max_surge, true), pods(max_unavailable, false)) {
        (0, 0) => (0, size.min(1)),
        (surge, unavailable) => (surge, unavailable.min(size)),
    }
}
