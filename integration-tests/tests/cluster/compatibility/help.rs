//! Reads a build's commands and their arguments from `-h`, which is all that a released program can be asked.

use serde_json::{Map, Value, json};

use super::build::{Build, PROGRAMS};

/// Every command, such as `tranche wait`, with its flags by long name and its other arguments by position, as in `#1`.
pub(super) fn describe(build: &Build) -> Value {
    let (mut commands, mut unread) = (Map::new(), Vec::from(PROGRAMS.map(String::from)));
    while let Some(command) = unread.pop() {
        let output = build.command(command.split(' ').chain(["-h"])).output().unwrap();
        assert!(output.status.success(), "{command}: {output:?}");
        let (subcommands, arguments) = parse(&String::from_utf8(output.stdout).unwrap());
        unread.extend(subcommands.iter().map(|name| format!("{command} {name}")));
        commands.insert(command, arguments);
    }
    commands.into()
}

fn parse(help: &str) -> (Vec<String>, Value) {
    let (_, rest) = help.split_once("Usage: ").unwrap();
    let mut sections = rest.split("\n\n");
    let usage: Vec<&str> = sections.next().unwrap().split_whitespace().collect();
    let (mut subcommands, mut arguments) = (Vec::new(), json!({}));
    for section in sections {
        let (heading, body) = section.split_once('\n').unwrap();
        for (index, entry) in entries(body).iter().enumerate() {
            // Two spaces set what is typed apart from what is said of it.
            let (typed, said) = entry.split_once("  ").unwrap_or((entry, ""));
            let words: Vec<&str> = typed.split([' ', ',']).filter(|word| !word.is_empty()).collect();
            let aliases = note(said, "aliases").or(note(said, "alias")).into_iter().flat_map(|it| it.split(", "));
            match heading {
                "Commands:" if typed == "help" => {}
                "Commands:" => subcommands.extend(aliases.chain([typed]).map(String::from)),
                "Arguments:" => arguments[format!("#{}", index + 1)] = argument(&words, said, typed.starts_with('<')),
                _ => {
                    let name = words.iter().copied().rfind(|word| word.starts_with('-')).unwrap();
                    for alias in aliases.chain([name]) {
                        arguments[alias] = argument(&words, said, usage.contains(&name));
                    }
                }
            }
        }
    }
    (subcommands, arguments)
}

/// A section's entries, each on one line.
fn entries(body: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in body.lines() {
        match entries.last_mut() {
            // A flag with no short form is indented by six, and wrapped text by more.
            Some(entry) if line.starts_with("       ") => {
                *entry += if entry.contains("  ") { " " } else { "  " };
                *entry += line.trim();
            }
            _ => entries.push(line.trim().to_owned()),
        }
    }
    entries
}

fn argument(words: &[&str], said: &str, is_required: bool) -> Value {
    let mut argument = json!({
        "required": is_required,
        "short": words.iter().find(|word| word.starts_with('-') && word.len() == 2),
        "value": words.iter().find(|word| word.starts_with(['<', '['])),
        "env": note(said, "env").map(|text| text.split('=').next()),
        "default": note(said, "default"),
        "choices": note(said, "possible values").map(|text| text.split(", ").collect::<Vec<_>>()),
    });
    argument.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    argument
}

/// The text of `[label: text]`.
fn note<'a>(said: &'a str, label: &str) -> Option<&'a str> {
    Some(said.split_once(&format!("[{label}: "))?.1.rsplit_once(']')?.0.split("] [").next().unwrap())
}

#[test]
fn every_part_of_a_help_text_is_read() {
    let help = "Does things

Usage: app [OPTIONS] --file <FILE>... <PLAN> [GATE]

Commands:
  list  Lists [aliases: ls]
  help  Prints this

Arguments:
  <PLAN>  The plan
  [GATE]  The gate [possible values: a, b]

Options:
  -f, --file <FILE>...  Files
      --log <FILTER>
          What to log [env: LOG=] [default:
          info] [possible values: info, debug]
      --wait            Waits [aliases: --block]
";
    let arguments = json!({
        "#1": {"required": true, "value": "<PLAN>"},
        "#2": {"required": false, "value": "[GATE]", "choices": ["a", "b"]},
        "--file": {"required": true, "short": "-f", "value": "<FILE>..."},
        "--log": {"required": false, "value": "<FILTER>", "env": "LOG", "default": "info", "choices": ["info", "debug"]},
        "--wait": {"required": false},
        "--block": {"required": false},
    });
    assert_eq!(parse(help), (vec!["ls".to_owned(), "list".to_owned()], arguments));
}
