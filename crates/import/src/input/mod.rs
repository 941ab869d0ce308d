//! The objects of all the files, with Lists and Templates unpacked.

mod field;
mod flags;
mod parse;
mod source;
mod template;

use std::cell::Cell;

use serde_json::Value;

pub(crate) use self::{field::Field, flags::Flags, source::Source};
use crate::{File, Finding, Options, Severity};

/// How much parameters, labels and analysis templates may add in all. A small file could otherwise fill memory.
const MAX_EXPANSION: usize = 16 << 20;

pub(crate) struct Inputs {
    pub(crate) flags: Flags,
    sources: Vec<Source>,
    expansion: Cell<usize>,
}

impl Inputs {
    pub(crate) fn load(files: &[File], options: &Options) -> Result<Self, Vec<Finding>> {
        let mut inputs = Self { flags: Flags::new(options), sources: Vec::new(), expansion: Cell::new(0) };
        let mut errors = Vec::new();
        for file in files {
            let documents = parse::documents(file).map_err(|found| errors.extend(found)).unwrap_or_default();
            for (index, document) in documents.into_iter().enumerate() {
                inputs.unpack(&file.name, &format!("document {}", index + 1), document, &mut errors);
            }
        }
        if errors.is_empty() { Ok(inputs) } else { Err(errors) }
    }

    fn unpack(&mut self, file: &str, place: &str, mut value: Value, errors: &mut Vec<Finding>) {
        let is_given = |field: &&str| value[*field].as_str().is_some_and(|text| !text.is_empty());
        if let Some(missing) = ["kind", "apiVersion"].into_iter().find(|field| !is_given(field)) {
            let cause = format!("is not a Kubernetes object: it has no `{missing}`");
            return errors.push(Finding { object: place.to_owned(), ..Finding::error(file, cause) });
        }
        let item_kind = value["kind"].as_str().and_then(|kind| kind.strip_suffix("List")).map(str::to_owned);
        if let (Some(kind), Some(Value::Array(items))) = (item_kind, value.get_mut("items")) {
            for (index, mut item) in std::mem::take(items).into_iter().enumerate() {
                // The API server leaves these out of a typed list's items.
                if let Some(fields) = item.as_object_mut().filter(|_| !kind.is_empty()) {
                    fields.entry("kind").or_insert(kind.as_str().into());
                    fields.entry("apiVersion").or_insert(value["apiVersion"].clone());
                }
                self.unpack(file, &format!("{place}, items[{index}]"), item, errors);
            }
            return;
        }
        let source = Source::new(file, value);
        if !matches!((source.api_version(), source.kind()), ("v1" | "template.openshift.io/v1", "Template")) {
            return self.sources.push(source);
        }
        let objects = template::process(&source.open(), self);
        let count = errors.len();
        errors.extend(source.findings().into_iter().filter(|finding| finding.severity == Severity::Error));
        if errors.len() == count {
            self.sources.push(source);
            for (index, object) in objects.into_iter().enumerate() {
                self.unpack(file, &format!("{place}, objects[{index}]"), object, errors);
            }
        }
    }

    pub(crate) fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// An object that `from` refers to. One with no namespace goes wherever it is applied, so it matches any.
    pub(crate) fn find(&self, kind: &str, name: &str, from: &Source) -> Option<&Source> {
        self.find_in(from.namespace(), kind, name)
    }

    pub(crate) fn find_in(&self, namespace: Option<&str>, kind: &str, name: &str) -> Option<&Source> {
        let named = || self.sources.iter().filter(|source| source.kind() == kind && source.name() == name);
        let is_open = |source: &&Source| source.namespace().is_none() || namespace.is_none();
        named().find(|source| source.namespace() == namespace).or_else(|| named().find(is_open))
    }

    /// Accounts for text that is about to be made. `None`, with an error at `field`, once there is too much.
    pub(crate) fn expand_by(&self, bytes: usize, field: &Field) -> Option<()> {
        let before = self.expansion.replace(self.expansion.get().saturating_add(bytes));
        if self.expansion.get() <= MAX_EXPANSION {
            return Some(());
        }
        if before <= MAX_EXPANSION {
            field.error(format!("the input expands to more than the limit of {} MiB", MAX_EXPANSION >> 20));
        }
        None
    }
}
