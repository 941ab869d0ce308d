//! Files made to exhaust a parser are refused, within a cap on memory and on processor time.

use std::fs;

use tokio::process::Command;

use crate::harness::{Ran, binary};

/// 128 MiB of data, and 20 s for a debug build. Exceeding either kills the program, which then has no exit code.
const CAPPED: &str = r#"ulimit -d 131072 && ulimit -t 20 && exec "$@""#;

const CONFIG: &str = "apiVersion: v1\nkind: DeploymentConfig\n";

fn bombs() -> Vec<(&'static str, String)> {
    let aliases = |level: usize| format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(", "));
    let merges = |level: usize| format!("m{level}: &m{level} {{<<: [*m{0}, *m{0}], k{level}: *m{0}}}\n", level - 1);
    let (long, many) = ("x".repeat(100_000), "1,".repeat(60_000));
    vec![
        ("nested lists", "[".repeat(200_000)),
        ("nested maps", "{a: ".repeat(50_000)),
        ("nested blocks", "- ".repeat(100_000)),
        ("aliases", format!("a0: &a0 lol\n{}", (1..30).map(aliases).collect::<String>())),
        ("merges", format!("m0: &m0 {{k: v}}\n{}", (1..30).map(merges).collect::<String>())),
        ("aliases of long text", format!("a: &a {long}\nb: [{}]", "*a, ".repeat(30_000))),
        ("a long key over many items", format!("? {long}\n: [{many}]")),
        ("a long name with many faults", format!("{CONFIG}metadata: {{name: {long}}}\nspec: {{triggers: [{many}]}}")),
        (
            "a long parameter, often used",
            format!(
                "{{apiVersion: v1, kind: Template, parameters: [{{name: A, value: {long}}}], objects: [{{a: '{}'}}]}}",
                "${A}".repeat(30_000)
            ),
        ),
        ("many documents", "---\n1\n".repeat(40_000)),
        ("a large file", "# nothing\n".repeat(20_000_000)),
    ]
}

#[tokio::test]
async fn every_bomb_is_refused_with_a_cause() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (name, bomb) in bombs() {
        fs::write(&file, bomb).unwrap();
        for reader in ["preview", "import"] {
            println!("{reader}: {name}");
            let mut command = Command::new("sh");
            command.args(["-c", CAPPED, "sh"]).arg(binary("tranche")).args([reader, "-f"]).arg(file.path());
            // Each thread's stack counts as data.
            command.env("TOKIO_WORKER_THREADS", "1");
            let Ran { code, stderr, .. } = Ran::of(command, "").await;
            assert!(
                code == 1 && (10..100_000).contains(&stderr.len()),
                "{code}, {} bytes: {stderr:.500}",
                stderr.len()
            );
        }
    }
}
