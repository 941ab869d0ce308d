//! A ConfigMap that is edited in place, and Tranche's copies of it.

use std::ops::Range;

use super::Tag;

/// What the ConfigMap says. Each edit gives it a new number, unless it is to put an earlier one back.
pub type Data = u8;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    /// `None` in a case that has no ConfigMap.
    pub(crate) data: Option<Data>,
    pub(crate) copies: Vec<Data>,
}

impl Tag {
    /// These, and their broken forms, use the ConfigMap, and differ only in the marker that Tranche gives them.
    pub(crate) const CONFIGURED: Range<u8> = 17..Self::BROKEN;

    pub(crate) fn is_configured(self) -> bool {
        Self::CONFIGURED.contains(&(self.image() % Self::BROKEN)) && self.image() < Self::CRASHING
    }
}
