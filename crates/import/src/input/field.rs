//! A place in an object. A value of the wrong type is reported there and reads as absent, so that one run
//! finds every problem.

use std::{collections::BTreeMap, str::FromStr, time::Duration};

use serde_json::Value;
use tranche_core::fields::{Count, Period};

use super::source::{Read, Source, child_path};
use crate::Severity;

#[derive(Clone)]
pub(crate) struct Field<'a> {
    pub(crate) source: &'a Source,
    /// Null where the field is absent. Reading this directly accounts for nothing.
    pub(crate) value: &'a Value,
    path: String,
}

impl<'a> Field<'a> {
    pub(super) fn root(source: &'a Source) -> Self {
        source.mark("", Read::Entered);
        Self { source, value: &source.value, path: String::new() }
    }

    fn child(&self, path: String, value: &'a Value) -> Self {
        if !value.is_null() {
            self.source.mark(&path, Read::Entered);
        }
        Self { source: self.source, value, path }
    }

    pub(crate) fn get(&self, key: &str) -> Self {
        self.as_type("a map", Value::as_object);
        self.child(child_path(&self.path, key), &self.value[key])
    }

    pub(crate) fn items(&self) -> Vec<Self> {
        let items = self.as_type("a list", Value::as_array).into_iter().flatten();
        items.enumerate().map(|(index, item)| self.child(format!("{}[{index}]", self.path), item)).collect()
    }

    pub(crate) fn entries(&self) -> Vec<(&'a str, Self)> {
        let keys = self.as_type("a map", Value::as_object).into_iter().flat_map(|map| map.keys());
        keys.map(|key| (key.as_str(), self.get(key))).collect()
    }

    pub(crate) fn is_set(&self) -> bool {
        !self.value.is_null()
    }

    /// Whether it says more than an exported object's zero value does.
    pub(crate) fn has_content(&self) -> bool {
        let has_content = match self.value {
            Value::Null | Value::Bool(false) => false,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(fields) => fields.values().any(|value| !value.is_null()),
            _ => true,
        };
        if !has_content {
            self.take();
        }
        has_content
    }

    pub(crate) fn required(&self) -> Option<&Self> {
        if self.is_set() && self.value != "" { Some(self) } else { self.fail("is missing") }
    }

    /// Accounts for the field and all that is in it.
    pub(crate) fn take(&self) -> &'a Value {
        self.source.mark(&self.path, Read::Whole);
        self.value
    }

    /// Accounts for fields that have no bearing on the result.
    pub(crate) fn skip(&self, keys: &[&str]) {
        for key in keys {
            self.get(key).take();
        }
    }

    /// `None` for empty text as well, since these tools do not tell that from none.
    pub(crate) fn text(&self) -> Option<&'a str> {
        self.text_or_empty().filter(|text| !text.is_empty())
    }

    pub(crate) fn text_or_empty(&self) -> Option<&'a str> {
        self.take();
        self.as_type("text in quotes", Value::as_str)
    }

    pub(crate) fn texts(&self) -> Vec<String> {
        self.items().iter().map(|item| item.text_or_empty().unwrap_or_default().to_owned()).collect()
    }

    pub(crate) fn text_map(&self) -> BTreeMap<String, String> {
        let text = |field: Self| field.text().unwrap_or_default().to_owned();
        self.entries().into_iter().map(|(key, field)| (key.to_owned(), text(field))).collect()
    }

    /// A Template's `"${ENABLED}"` leaves a flag as text.
    pub(crate) fn flag(&self) -> Option<bool> {
        self.take();
        self.as_type("true or false", |value| value.as_bool().or_else(|| value.as_str()?.parse().ok()))
    }

    pub(crate) fn is_true(&self) -> bool {
        self.flag() == Some(true)
    }

    /// A number or text, as text.
    pub(crate) fn scalar(&self) -> Option<String> {
        self.take();
        self.as_type("a number or text", |value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string().trim_end_matches(".0").to_owned()),
            _ => None,
        })
    }

    pub(crate) fn parse<T: FromStr<Err = String>>(&self) -> Option<T> {
        self.check(self.scalar()?.parse())
    }

    pub(crate) fn count(&self) -> Option<u32> {
        self.parse().map(|Count(count)| count)
    }

    /// Seconds, or text with units.
    pub(crate) fn period(&self) -> Option<Period> {
        self.period_of(&self.scalar()?)
    }

    pub(crate) fn period_of(&self, text: &str) -> Option<Period> {
        self.check(text.parse().map_or_else(|_| text.parse(), |seconds| Duration::from_secs(seconds).try_into()))
    }

    pub(crate) fn check<T>(&self, result: Result<T, String>) -> Option<T> {
        result.map_err(|cause| self.error(cause)).ok()
    }

    fn as_type<T>(&self, expected: &str, read: impl Fn(&'a Value) -> Option<T>) -> Option<T> {
        let found = read(self.value);
        if found.is_none() && self.is_set() {
            self.error(format!("must be {expected}"));
        }
        found
    }

    pub(crate) fn error(&self, cause: impl Into<String>) {
        self.take();
        self.source.report(Severity::Error, &self.path, cause);
    }

    pub(crate) fn fail<T>(&self, cause: impl Into<String>) -> Option<T> {
        self.error(cause);
        None
    }

    /// Gives up the field and all that is in it.
    pub(crate) fn lose(&self, cause: impl Into<String>) {
        self.take();
        self.approximate(cause);
    }

    pub(crate) fn lose_if_used(&self, cause: &str) {
        if self.has_content() {
            self.lose(cause);
        }
    }

    /// A loss that leaves what is in the field to be accounted for.
    pub(crate) fn approximate(&self, cause: impl Into<String>) {
        self.source.report(Severity::Loss, &self.path, cause);
    }

    pub(crate) fn note(&self, cause: impl Into<String>) {
        self.source.report(Severity::Note, &self.path, cause);
    }

    /// Leaves out a field that had no effect, and says so.
    pub(crate) fn drop_if_used(&self, cause: &str) {
        if self.has_content() {
            self.take();
            self.note(cause);
        }
    }
}
