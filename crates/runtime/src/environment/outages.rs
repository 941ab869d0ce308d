//! Which namespaces a service's watches cannot read, and why.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::Environment;
use crate::kubernetes::watch::Event;

#[derive(Clone, PartialEq)]
enum Watch {
    Starting,
    Failing(String),
    Working,
}

#[derive(Clone, Default, PartialEq)]
struct Scope {
    /// By resource.
    watches: BTreeMap<String, Watch>,
    recovered: Timestamp,
}

impl Scope {
    fn cause(&self) -> Option<&str> {
        self.watches.values().find_map(|watch| match watch {
            Watch::Failing(cause) => Some(cause.as_str()),
            Watch::Starting | Watch::Working => None,
        })
    }
}

/// By [`Environment::scopes`].
#[derive(Clone, Default, PartialEq)]
pub struct Outages(BTreeMap<String, Scope>);

impl Outages {
    /// Notes that a resource is about to be watched.
    pub fn expect(&mut self, environment: &Environment, resource: &str) {
        for scope in environment.scopes() {
            self.0.entry(scope.to_owned()).or_default().watches.insert(resource.to_owned(), Watch::Starting);
        }
    }

    /// Takes in what a watch said, and says whether that changed how it stands.
    pub fn note<O>(&mut self, scope: &str, resource: &str, event: &Result<Event<O>, String>) -> bool {
        let watch = match event {
            Ok(Event::InitDone(_)) => Watch::Working,
            Ok(_) => return false,
            Err(cause) => Watch::Failing(cause.clone()),
        };
        let scope = self.0.entry(scope.to_owned()).or_default();
        let before = scope.watches.insert(resource.to_owned(), watch.clone());
        if matches!(before, Some(Watch::Failing(_))) && watch == Watch::Working {
            scope.recovered = Timestamp::now();
        }
        before != Some(watch)
    }

    /// Whether every watch has either listed or failed.
    pub fn are_known(&self) -> bool {
        self.0.values().flat_map(|scope| scope.watches.values()).all(|watch| *watch != Watch::Starting)
    }

    /// Why a namespace cannot be read, if it cannot.
    pub fn cause(&self, namespace: &str) -> Option<&str> {
        self.scope_of(namespace)?.cause()
    }

    /// Each scope that cannot be read, and why.
    pub fn causes(&self) -> BTreeMap<String, String> {
        self.0.iter().filter_map(|(name, scope)| Some((name.clone(), scope.cause()?.to_owned()))).collect()
    }

    /// When a namespace's last outage ended.
    pub fn recovered(&self, namespace: &str) -> Timestamp {
        self.scope_of(namespace).map(|scope| scope.recovered).unwrap_or_default()
    }

    fn scope_of(&self, namespace: &str) -> Option<&Scope> {
        self.0.get("").or(self.0.get(namespace))
    }
}
