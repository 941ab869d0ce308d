//! Numbers as people read them.

/// What follows these is the error of binary arithmetic, which would put 0.1 + 0.2 above a maximum of 0.3.
pub(crate) const EXACT_DIGITS: usize = 15;

/// To this many significant digits.
pub(crate) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// As in 5,200.
pub(crate) fn count(value: f64) -> String {
    let digits = format!("{value:.0}");
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Vec::from_iter(groups).join(",")
}

/// As in 3.1%.
pub(crate) fn percentage(fraction: f64) -> String {
    format!("{}%", rounded(fraction * 100.0, 2))
}

#[test]
fn counts_are_grouped_and_percentages_short() {
    assert_eq!([0.0, 999.4, 5200.0, 1_234_567.0].map(count), ["0", "999", "5,200", "1,234,567"]);
    assert_eq!([0.0, 0.000_012_3, 0.0312, 0.5, 1.0].map(percentage), ["0%", "0.0012%", "3.1%", "50%", "100%"]);
}
