//! What starts a deployment, and where its images come from.

use std::collections::HashMap;

use crate::input::Field;

struct ImageTrigger<'a> {
    stream_tag: &'a str,
    last_image: Option<&'a str>,
}

/// The image triggers, by container.
pub(super) struct Triggers<'a>(HashMap<String, ImageTrigger<'a>>);

impl<'a> Triggers<'a> {
    pub(super) fn read(list: &Field<'a>) -> Self {
        let mut by_container = HashMap::new();
        // No list at all stands for a ConfigChange trigger.
        let mut follows_config = !list.is_set();
        for trigger in list.items() {
            match trigger.get("type").text() {
                Some("ConfigChange") => follows_config = true,
                Some("ImageChange") => {
                    let settings = trigger.get("imageChangeParams");
                    let stream_tag = settings.get("from").get("name").text().unwrap_or("an image stream");
                    let last_image = settings.get("lastTriggeredImage").text();
                    let containers = settings.get("containerNames").texts();
                    by_container
                        .extend(containers.into_iter().map(|name| (name, ImageTrigger { stream_tag, last_image })));
                    trigger.lose(format!(
                        "image triggers are not supported, so a push to {stream_tag} starts nothing; use `tranche start`"
                    ));
                }
                _ => trigger.lose("is neither a ConfigChange nor an ImageChange trigger, and is left out"),
            }
        }
        if !follows_config {
            list.approximate(
                "has no ConfigChange trigger, but in Tranche every change of the pod template starts a rollout",
            );
        }
        Self(by_container)
    }

    /// The image that a container runs, or why the file does not say.
    pub(super) fn image(&self, container: &str, field: &Field<'a>) -> Result<&'a str, String> {
        let written = field.text().map(str::trim).unwrap_or_default();
        match self.0.get(container) {
            None if written.is_empty() => Err("the container has no image".to_owned()),
            // A bare word under a trigger is a placeholder. Kubernetes would pull it from a public registry.
            Some(ImageTrigger { stream_tag, last_image }) if !written.contains(['/', ':', '@']) => {
                last_image.ok_or_else(|| format!("a trigger fills in this image from {stream_tag}"))
            }
            _ => Ok(written),
        }
    }
}
