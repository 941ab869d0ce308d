//! The values given with `-p` and `--image`, and whether anything wanted them.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use crate::{Finding, Options, Severity};

pub(crate) struct Flags {
    options: Options,
    used_parameters: RefCell<BTreeSet<String>>,
    /// The workloads that took each `--image`.
    image_users: RefCell<BTreeMap<String, Vec<String>>>,
}

impl Flags {
    pub(super) fn new(options: &Options) -> Self {
        Self { options: options.clone(), used_parameters: RefCell::default(), image_users: RefCell::default() }
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<&str> {
        let (name, value) = self.options.parameters.get_key_value(name)?;
        self.used_parameters.borrow_mut().insert(name.clone());
        Some(value)
    }

    pub(crate) fn image(&self, workload: &str, container: &str) -> Option<&str> {
        let images = &self.options.images;
        let qualified = images.get_key_value(&format!("{workload}/{container}"));
        let (key, image) = qualified.or_else(|| images.get_key_value(container))?;
        self.image_users.borrow_mut().entry(key.clone()).or_default().push(workload.to_owned());
        Some(image)
    }

    /// A flag that nothing used is most likely misspelt, and a default has taken its place.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let (parameters, images) = (self.used_parameters.borrow(), self.image_users.borrow());
        let unused = self.options.parameters.keys().filter(|name| !parameters.contains(name.as_str()));
        let mut findings: Vec<Finding> = unused
            .map(|name| Finding::error("", format!("-p {name}: nothing in the files takes this parameter")))
            .collect();
        for (key, image) in &self.options.images {
            let (severity, cause) = match images.get(key.as_str()).map(Vec::as_slice) {
                _ if image.is_empty() || image.contains(char::is_whitespace) => {
                    (Severity::Error, format!("{image:?} is not an image name"))
                }
                None => (Severity::Error, "no converted workload has this container".to_owned()),
                Some([_]) => continue,
                Some(users) => {
                    (Severity::Note, format!("applies to {}; WORKLOAD/{key} names one", users.join(" and ")))
                }
            };
            findings.push(Finding { severity, ..Finding::error("", format!("--image {key}: {cause}")) });
        }
        findings
    }
}
