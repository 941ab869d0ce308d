//! The shell blocks of the README and docs/.

use std::{fs, path::Path};

pub(crate) const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Their blocks run the tests or the benchmarks.
const FOR_CONTRIBUTORS: [&str; 5] =
    ["docs/compatibility.md", "docs/contributing.md", "docs/faults.md", "docs/performance.md", "docs/testing.md"];

fn all_blocks(page: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let is_shell = |language: &str| ["sh", "bash", "shell", "console"].contains(&language);
    fenced.filter(|(language, _)| is_shell(language)).map(|(_, block)| block.to_owned()).collect()
}

/// All of a page's blocks, so that a test has to say what becomes of each.
#[track_caller]
pub(crate) fn blocks<const COUNT: usize>(page: &str) -> [String; COUNT] {
    all_blocks(page).try_into().unwrap_or_else(|all| panic!("{page} does not have {COUNT} blocks: {all:#?}"))
}

fn files(directory: &str) -> impl Iterator<Item = String> {
    let entries = walkdir::WalkDir::new(Path::new(ROOT).join(directory)).into_iter().map(Result::unwrap);
    entries.filter(|it| it.file_type().is_file()).map(|it| it.path().strip_prefix(ROOT).unwrap().display().to_string())
}

#[test]
fn every_page_with_blocks_has_a_test() {
    let read = |file: String| fs::read_to_string(Path::new(ROOT).join(file)).unwrap();
    let tests: String = files("integration-tests/tests").map(read).collect();
    let pages = files("docs").filter(|file| file.ends_with(".md")).chain(["README.md".to_owned()]);
    let untested: Vec<String> = pages
        .filter(|page| !FOR_CONTRIBUTORS.contains(&page.as_str()) && !all_blocks(page).is_empty())
        .filter(|page| !tests.contains(&format!("blocks({page:?})")))
        .collect();
    assert_eq!(untested, [""; 0]);
}
