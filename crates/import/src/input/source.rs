//! One object of the input, with a record of what was read from it and said about it.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
};

use serde_json::Value;

use super::Field;
use crate::{Finding, Severity};

/// Past this many in one object, further errors are left out. The first has stopped the import.
const MAX_FINDINGS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Read {
    /// What is inside has yet to be accounted for.
    Entered,
    Whole,
}

pub(crate) struct Source {
    file: String,
    /// Reading this directly accounts for nothing.
    pub(crate) value: Value,
    read: RefCell<HashMap<String, Read>>,
    findings: RefCell<Vec<Finding>>,
}

impl Source {
    pub(super) fn new(file: &str, value: Value) -> Self {
        Self { file: file.to_owned(), value, read: RefCell::default(), findings: RefCell::default() }
    }

    pub(crate) fn api_version(&self) -> &str {
        self.value["apiVersion"].as_str().unwrap_or_default()
    }

    pub(crate) fn kind(&self) -> &str {
        self.value["kind"].as_str().unwrap_or_default()
    }

    pub(crate) fn name(&self) -> &str {
        self.value["metadata"]["name"].as_str().unwrap_or_default()
    }

    pub(crate) fn namespace(&self) -> Option<&str> {
        self.value["metadata"]["namespace"].as_str().filter(|namespace| !namespace.is_empty())
    }

    /// Starts to convert the object, which then no longer passes through.
    pub(crate) fn open(&self) -> Field<'_> {
        let root = Field::root(self);
        root.skip(&["apiVersion", "kind", "status"]);
        root
    }

    pub(crate) fn is_opened(&self) -> bool {
        !self.read.borrow().is_empty()
    }

    pub(super) fn mark(&self, path: &str, how: Read) {
        let mut read = self.read.borrow_mut();
        let known = read.entry(path.to_owned()).or_insert(how);
        *known = how.max(*known);
    }

    pub(crate) fn report(&self, severity: Severity, path: &str, cause: impl Into<String>) {
        if severity == Severity::Error && self.has_error() && self.findings.borrow().len() >= MAX_FINDINGS {
            return;
        }
        // Every finding has a copy, and nothing limits the length of either.
        let object = format!("{:.63}/{:.253}", self.kind(), self.name()).trim_end_matches('/').to_owned();
        let finding = Finding { severity, file: self.file.clone(), object, path: path.to_owned(), cause: cause.into() };
        self.findings.borrow_mut().push(finding);
    }

    pub(crate) fn has_error(&self) -> bool {
        self.findings.borrow().iter().any(|finding| finding.severity == Severity::Error)
    }

    /// What was reported, and a loss for each field that nothing read.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        if self.is_opened() {
            self.report_unread("", &self.value);
        }
        let mut seen = HashSet::new();
        self.findings.borrow().iter().filter(|finding| seen.insert(*finding)).cloned().collect()
    }

    fn report_unread(&self, path: &str, value: &Value) {
        let read = self.read.borrow().get(path).copied();
        match (read, value) {
            (Some(Read::Whole), _) | (_, Value::Null) => {}
            (Some(Read::Entered), Value::Object(fields)) => {
                fields.iter().for_each(|(key, value)| self.report_unread(&child_path(path, key), value));
            }
            (_, Value::Array(items)) if read.is_some() || items.is_empty() => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| self.report_unread(&format!("{path}[{index}]"), item));
            }
            _ => self.report(Severity::Loss, path, "has no counterpart in Tranche, and is left out"),
        }
    }
}

pub(super) fn child_path(parent: &str, key: &str) -> String {
    if key.is_empty() || key.contains(['.', '[', ' ']) {
        format!("{parent}[{key:?}]")
    } else if parent.is_empty() {
        key.to_owned()
    } else {
        format!("{parent}.{key}")
    }
}
