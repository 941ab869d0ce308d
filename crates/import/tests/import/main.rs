//! The importer, from the bytes of a file to objects and messages.

#![cfg(test)]

mod analysis;
mod argo;
mod files;
mod flagger;
mod harness;
mod kruise;
mod kubevela;
mod openshift;
mod templates;
mod traffic;
