//! `successCondition` and `failureCondition` as a range of good values.

use std::collections::BTreeSet;

/// Both ends are included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Bounds {
    pub(super) min: Option<f64>,
    pub(super) max: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    AtLeast,
    AtMost,
    Equal,
    Unequal,
    Above,
    Below,
}

/// The longer spellings come first, so that `>=` is not read as `>`.
const OPERATORS: [(&str, Operator); 6] = [
    (">=", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    (">", Operator::Above),
    ("<", Operator::Below),
];
const RESULT: [&str; 5] = ["result", "result[0]", "asFloat(result)", "asFloat(result[0])", "asInt(result)"];
const HAS_DATA: [&str; 5] =
    ["len(result)>0", "len(result)!=0", "len(result)==1", "!isNaN(result)", "!isNaN(result[0])"];
const HAS_NO_DATA: [&str; 3] = ["len(result)==0", "isNaN(result)", "isNaN(result[0])"];

impl Bounds {
    /// The values for which a condition holds, and whether it also holds when there is no data.
    pub(super) fn of_success(condition: &str) -> Option<(Self, bool)> {
        let (condition, default) = without_default(&compact(condition));
        let (guards, ranges): (Vec<&str>, Vec<&str>) = terms(&condition, "||").partition(|it| HAS_NO_DATA.contains(it));
        let [range] = ranges[..] else { return None };
        let comparisons = terms(range, "&&").filter(|term| !HAS_DATA.contains(term));
        let bounds = Self::common(comparisons.map(comparison))?;
        Some((bounds, !guards.is_empty() || default.is_some_and(|default| bounds.contains(default))))
    }

    /// The values for which a condition does not hold.
    pub(super) fn of_failure(condition: &str) -> Option<Self> {
        let (condition, _) = without_default(&compact(condition));
        let comparisons = terms(&condition, "||").filter(|term| !HAS_NO_DATA.contains(term)).map(comparison);
        Self::common(comparisons.map(|parsed| parsed.map(|(operator, number)| (operator.negated(), number))))
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            min: self.min.into_iter().chain(other.min).reduce(f64::max),
            max: self.max.into_iter().chain(other.max).reduce(f64::min),
        }
    }

    fn contains(self, value: f64) -> bool {
        self.min.is_none_or(|min| value >= min) && self.max.is_none_or(|max| value <= max)
    }

    fn common(mut comparisons: impl Iterator<Item = Option<(Operator, f64)>>) -> Option<Self> {
        let bounds = comparisons.try_fold(Self::default(), |bounds, comparison| {
            let (operator, number) = comparison?;
            let (min, max) = match operator {
                Operator::AtLeast => (Some(number), None),
                Operator::AtMost => (None, Some(number)),
                Operator::Equal => (Some(number), Some(number)),
                Operator::Above => (Some(nudged(number, 1.0)), None),
                Operator::Below => (None, Some(nudged(number, -1.0))),
                Operator::Unequal => return None,
            };
            Some(bounds.and(Self { min, max }))
        })?;
        (bounds != Self::default()).then_some(bounds)
    }
}

impl Operator {
    fn negated(self) -> Self {
        match self {
            Self::AtLeast => Self::Below,
            Self::AtMost => Self::Above,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Above => Self::AtMost,
            Self::Below => Self::AtLeast,
        }
    }

    /// The same comparison with its sides swapped.
    fn mirrored(self) -> Self {
        match self {
            Self::AtLeast => Self::AtMost,
            Self::AtMost => Self::AtLeast,
            Self::Above => Self::Below,
            Self::Below => Self::Above,
            other => other,
        }
    }
}

/// If the conditions speak of only one field of the result, it gives that as a path, and has them say `result` for it.
pub(super) fn take_subject(conditions: &mut [String]) -> String {
    let is_in_path = |it: char| it.is_ascii_alphanumeric() || "_.[]".contains(it);
    let uses = conditions.iter().flat_map(|condition| condition.split(|it| !is_in_path(it)));
    let subjects = BTreeSet::from_iter(uses.filter_map(|word| word.strip_prefix("result")).map(String::from));
    let Some(subject) = subjects.first().filter(|_| subjects.len() == 1) else { return String::new() };
    conditions.iter_mut().for_each(|condition| *condition = condition.replace(&format!("result{subject}"), "result"));
    subject.clone()
}

/// `default(result, 0)` as `result`, and the number that stood in for no data.
fn without_default(condition: &str) -> (String, Option<f64>) {
    let default = condition.split_once("default(result,").and_then(|(_, rest)| rest.split_once(')'));
    match default.and_then(|(text, _)| Some((text, text.parse().ok()?))) {
        Some((text, number)) => (condition.replace(&format!("default(result,{text})"), "result"), Some(number)),
        None => (condition.to_owned(), None),
    }
}

fn compact(condition: &str) -> String {
    let symbol = |word| match word {
        "and" => "&&",
        "or" => "||",
        other => other,
    };
    condition.split_whitespace().map(symbol).collect()
}

/// Splitting inside parentheses leaves terms with unbalanced ones, which nothing here accepts.
fn terms<'a>(expression: &'a str, separator: &'a str) -> impl Iterator<Item = &'a str> {
    expression.split(separator).map(|term| {
        let inner = term.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        inner.filter(|inner| !inner.contains(['(', ')'])).unwrap_or(term)
    })
}

/// A `json` source reads true as 1, and false as 0.
fn comparison(term: &str) -> Option<(Operator, f64)> {
    match term {
        "result" | "result==true" | "result!=false" => return Some((Operator::AtLeast, 1.0)),
        "!result" | "result==false" | "result!=true" => return Some((Operator::Below, 1.0)),
        _ => {}
    }
    let (operator, (left, right)) =
        OPERATORS.iter().find_map(|(text, operator)| Some((*operator, term.split_once(text)?)))?;
    let (operator, number) = match (RESULT.contains(&left), RESULT.contains(&right)) {
        (true, false) => (operator, right),
        (false, true) => (operator.mirrored(), left),
        _ => return None,
    };
    Some((operator, number.parse().ok().filter(|number: &f64| number.is_finite())?))
}

/// Excludes a bound by moving it a billionth. The very next float would not survive every JSON parser.
fn nudged(bound: f64, direction: f64) -> f64 {
    let step = if bound == 0.0 { 1e-12 } else { bound.abs() * 1e-9 };
    let moved = bound + direction * step;
    format!("{moved:.11e}").parse().unwrap_or(moved)
}
