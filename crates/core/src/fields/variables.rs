//! The `${...}` variables of queries, webhooks and pod env.

pub(super) const NAMES: [&str; 7] =
    ["namespace", "workload", "rollout", "newHash", "stableHash", "newPods", "previewService"];

/// Those that mean nothing until a member has new pods.
const OF_NEW_PODS: [&str; 4] = ["newHash", "newPods", "previewService", "pods"];

/// Whether `text` speaks of a member's new pods. `is_lead` says that it need not be named for that.
pub(crate) fn speaks_of_new_pods(text: &str, member: &str, is_lead: bool) -> bool {
    OF_NEW_PODS.iter().any(|name| uses(text, name, member, is_lead))
}

pub(crate) fn uses(text: &str, variable: &str, member: &str, is_lead: bool) -> bool {
    let is_used = |name: &str| text.contains(&format!("${{{name}}}"));
    is_used(&format!("{member}.{variable}")) || is_lead && is_used(variable)
}

/// The variables' values for one rollout.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variables {
    pub(crate) namespace: String,
    pub(crate) workload: String,
    pub(crate) rollout: String,
    pub(crate) new_hash: String,
    pub(crate) stable_hash: String,
    pub(crate) new_pods: String,
    /// `None` for a plan with no `traffic`.
    pub(crate) preview_service: Option<String>,
    /// Those that only some fields have, by name.
    pub(crate) special: Vec<(&'static str, String)>,
    /// Those of each of a plan's `workloads`, for `${worker.newPods}`.
    pub(crate) members: Vec<Self>,
}

/// Where a value lands, which decides how it is escaped.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Quoting {
    /// A header, or a string that is serialized afterwards.
    Text,
    Url,
    /// A quoted string in PromQL or JSON.
    Query,
    /// A container's env, where Kubernetes expands `$(NAME)`.
    Env,
}

impl Quoting {
    fn escape(self, value: &str) -> String {
        const RESERVED: &percent_encoding::AsciiSet =
            &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
        match self {
            Self::Text => value.to_owned(),
            Self::Url => percent_encoding::utf8_percent_encode(value, RESERVED).to_string(),
            Self::Query => value.replace('\\', r"\\").replace('"', "\\\""),
            Self::Env => value.replace('$', "$$"),
        }
    }
}

impl Variables {
    /// The same with these besides, under any member's name too.
    pub(crate) fn with(&self, special: &[(&'static str, String)]) -> Self {
        let members = self.members.iter().map(|member| member.with(special)).collect();
        Self { special: special.to_vec(), members, ..self.clone() }
    }

    /// Fails, with the cause, on a variable that is not known. `$${` stands for a literal `${`.
    pub(crate) fn try_expand(&self, text: &str, quoting: Quoting) -> Result<String, String> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                expanded.extend([before, "${"]);
                rest = after;
                continue;
            }
            let (name, after) = after.split_once('}').ok_or("has a `${` with no `}`; write `$${` for a literal one")?;
            expanded.extend([before, &quoting.escape(self.value_of(name)?)]);
            rest = after;
        }
        Ok(expanded + rest)
    }

    fn value_of(&self, name: &str) -> Result<&str, String> {
        if let Some((member, own)) = name.rsplit_once('.') {
            let member = self.members.iter().find(|known| known.workload == member);
            return member
                .ok_or_else(|| format!("the variable {name:?} names none of the plan's `workloads`"))?
                .value_of(own);
        }
        if let Some((_, value)) = self.special.iter().find(|(known, _)| *known == name) {
            return Ok(value);
        }
        let Self { namespace, workload, rollout, new_hash, stable_hash, new_pods, preview_service, .. } = self;
        let values = [namespace, workload, rollout, new_hash, stable_hash, new_pods].map(Some);
        let mut known = NAMES.iter().zip(values.into_iter().chain([preview_service.as_ref()]));
        let (_, value) = known.find(|(known, _)| **known == name).ok_or_else(|| {
            let names = Vec::from_iter(NAMES.into_iter().chain(self.special.iter().map(|(name, _)| *name)));
            format!("the variable {name:?} is not one of {}; write `$${{` for a literal `${{`", names.join(", "))
        })?;
        value.map(String::as_str).ok_or_else(|| format!("the variable {name:?} needs the workload to have `traffic`"))
    }

    /// For the text of a plan, which has been checked.
    pub(crate) fn expand(&self, text: &str, quoting: Quoting) -> String {
        self.try_expand(text, quoting).unwrap_or_else(|_| text.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_escaped_for_its_place() {
        let variables = Variables { new_pods: r#"a\."$(b)"#.to_owned(), ..Variables::default() };
        for (quoting, expected) in [
            (Quoting::Text, r#"<a\."$(b)>"#),
            (Quoting::Url, "<a%5C.%22%24%28b%29>"),
            (Quoting::Query, r#"<a\\.\"$(b)>"#),
            (Quoting::Env, r#"<a\."$$(b)>"#),
        ] {
            assert_eq!(variables.try_expand("<${newPods}>", quoting).unwrap(), expected);
        }
    }

    #[test]
    fn a_member_is_named_before_its_variable() {
        let member =
            |name: &str| Variables { workload: name.to_owned(), new_pods: format!("{name}-x"), ..Variables::default() };
        let variables = Variables { members: vec![member("api"), member("db.eu")], ..member("api") };
        let expand = |text: &str| variables.try_expand(text, Quoting::Text);
        assert_eq!(expand("${newPods} ${api.newPods} ${db.eu.newPods}").unwrap(), "api-x api-x db.eu-x");
        assert!(expand("${db.newPods}").unwrap_err().contains("names none of the plan's `workloads`"));
    }

    #[test]
    fn only_known_variables_are_taken() {
        let variables = Variables { rollout: "${workload}".to_owned(), ..Variables::default() };
        let expand = |text: &str| variables.try_expand(text, Quoting::Text);
        assert_eq!(expand("$1 $${HOME} ${rollout}").unwrap(), "$1 ${HOME} ${workload}");
        assert!(expand("${newpods}").unwrap_err().contains("\"newpods\" is not one of"));
        assert!(expand("${rollout").unwrap_err().contains("no `}`"));
    }
}
