//! Sources of a number. Each says how to ask and how to read the answer, and the executor makes the request.

mod prometheus;

pub use self::prometheus::Prometheus;

/// A question for one source.
#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    Prometheus(Prometheus),
}

impl Query {
    pub fn provider(&self) -> &dyn Provider {
        match self {
            Self::Prometheus(provider) => provider,
        }
    }
}

pub trait Provider {
    fn question(&self) -> Question<'_>;

    /// The one finite number in an answer, or why there is none.
    fn read(&self, status: u16, body: &[u8]) -> Result<f64, String>;
}

/// What to send to a source.
#[derive(Debug, PartialEq)]
pub enum Question<'a> {
    /// A POST of these fields, to this path under the source's address.
    Form { path: &'static str, fields: Vec<(&'static str, &'a str)> },
}
