//! Parses only the fields of an object that are read. Most of a watch's cost is in building the others.

mod metadata;
mod whole;

use std::time::Duration;

use kube::Resource;
use serde::{Deserialize, Deserializer};

pub use self::{
    metadata::project_metadata,
    whole::{OnlyMetadata, Whole},
};

/// What a watch keeps of each object.
pub trait Projection: 'static {
    /// Usually a serde struct with just the fields that are read, so that reading another does not compile.
    type Object: Resource + Clone;

    /// How long its watch rests after a burst of events. Being woken for each costs more than reading it does.
    const REST: Duration = Duration::ZERO;

    /// Whether the API server is to send nothing but metadata.
    const IS_ONLY_METADATA: bool = false;

    fn parse<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self::Object, D::Error>;
}

/// Lets kube and serde parse through a projection.
pub(super) struct Projected<P: Projection>(pub(super) P::Object);

impl<P: Projection> Clone for Projected<P> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'de, P: Projection> Deserialize<'de> for Projected<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        P::parse(deserializer).map(Self)
    }
}
