//! Repeated measurements.

use std::fmt;

#[derive(Default)]
pub(crate) struct Spread(Vec<f64>);

impl Spread {
    pub(crate) fn push(&mut self, value: f64) {
        self.0.push(value);
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Round by round, so that drift between rounds cancels.
    pub(crate) fn over(&self, other: &Self) -> Self {
        self.beside(other, |own, other| own / other)
    }

    pub(crate) fn beside(&self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| combine(*own, *other)).collect())
    }

    pub(crate) fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let place = share * (sorted.len() - 1) as f64;
        let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
        below + (above - below) * place.fract()
    }
}

impl From<Vec<f64>> for Spread {
    fn from(values: Vec<f64>) -> Self {
        Self(values)
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, low, median, high, most] = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| self.quantile(share));
        write!(f, "{median:.2} (quartiles {low:.2} to {high:.2}, range {least:.2} to {most:.2}, n = {})", self.0.len())
    }
}
