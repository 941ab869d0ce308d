//! A crate's top-level modules depend one way, as the crates do.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use petgraph::{algo::tarjan_scc, graphmap::DiGraphMap};
use syn::{
    ItemMod, ItemUse, UseTree,
    visit::{self, Visit},
};
use walkdir::WalkDir;

/// The paths that a file names, outside its tests.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Paths {
    fn of(file: &Path) -> Vec<Vec<String>> {
        let mut paths = Self::default();
        paths.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
        paths.0
    }

    fn add(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add(&with(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add(prefix, tree)),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(rename) => self.0.push(with(&rename.ident)),
            UseTree::Glob(_) => self.0.push(prefix.to_vec()),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        if item.ident != "tests" {
            visit::visit_item_mod(self, item);
        }
    }
}

/// Which of a crate's top-level modules names which, directly or through what the root re-exports.
fn uses(source: &Path) -> BTreeSet<(String, String)> {
    let mut homes = BTreeMap::new();
    let root = ["lib.rs", "main.rs"].map(|name| source.join(name)).into_iter().find(|file| file.exists()).unwrap();
    for path in Paths::of(&root).into_iter().filter(|path| path.len() > 1) {
        let module = path.iter().find(|name| !["self", "crate"].contains(&name.as_str())).unwrap();
        homes.insert(path.last().unwrap().clone(), module.clone());
    }
    let mut uses = BTreeSet::new();
    for file in WalkDir::new(source).into_iter().map(|entry| entry.unwrap().into_path()) {
        let inside = file.strip_prefix(source).unwrap().with_extension("");
        let place: Vec<&str> = inside.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect();
        if file.extension().is_none_or(|it| it != "rs") || place.contains(&"tests") {
            continue;
        }
        for path in Paths::of(&file) {
            let ups = path.iter().take_while(|name| *name == "super").count();
            let from_root = if path[0] == "crate" { path.get(1) } else { path.get(ups).filter(|_| ups == place.len()) };
            uses.extend(from_root.map(|name| (place[0].to_owned(), homes.get(name).unwrap_or(name).clone())));
        }
    }
    uses
}

fn circles(source: &Path) -> Vec<Vec<String>> {
    let uses = uses(source);
    let graph = DiGraphMap::<&str, ()>::from_edges(uses.iter().map(|(from, to)| (from.as_str(), to.as_str())));
    let circles = tarjan_scc(&graph).into_iter().filter(|modules| modules.len() > 1);
    circles.map(|modules| modules.into_iter().map(str::to_owned).collect()).collect()
}

#[test]
fn no_modules_depend_on_each_other() {
    let crates = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../crates")).unwrap();
    let sources = crates.map(|entry| entry.unwrap().path().join("src"));
    let found: Vec<_> = sources.map(|source| (circles(&source), source)).filter(|(it, _)| !it.is_empty()).collect();
    assert_eq!(found, []);
}

#[test]
fn a_circle_is_found_however_its_paths_are_written() {
    let source = tempfile::tempdir().unwrap();
    fs::create_dir(source.path().join("c")).unwrap();
    for (file, text) in [
        ("lib.rs", "pub use self::a::A;"),
        ("a.rs", "use crate::{b::{B, Other}};"),
        ("b.rs", "fn f() { super::c::g() }"),
        ("c/inner.rs", "use super::super::A;"),
        ("d.rs", "use crate::a::A;"),
    ] {
        fs::write(source.path().join(file), text).unwrap();
    }
    assert_eq!(BTreeSet::from_iter(circles(source.path()).concat()), ["a", "b", "c"].map(String::from).into());
}
