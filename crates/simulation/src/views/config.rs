//! The ConfigMap and its copies, as the executor would digest them.

use tranche_core::workload::{Config, ConfigRef, Content, Copies, Kind, Pointing, WorkloadRef, copy_name};

use crate::{
    model::{Data, MEMBER_NAMES, Naming, Objects, Tag},
    versions::SETTINGS,
};

impl Objects {
    pub(crate) fn name_of_copy(&self, data: Data) -> String {
        let workload = WorkloadRef { kind: self.lead().shape.kind, name: MEMBER_NAMES[self.member].to_owned() };
        copy_name(&workload, SETTINGS, &data.to_string())
    }

    /// The data that a copy of this name has, or would have.
    pub(crate) fn data_in(&self, copy: &str) -> Option<Data> {
        (0..=Data::MAX).find(|data| self.name_of_copy(*data) == copy)
    }

    pub(super) fn copies(&self, copy: Option<Data>) -> Copies {
        Copies::from_iter(copy.map(|data| (SETTINGS.to_owned(), self.name_of_copy(data))))
    }

    pub(super) fn config(&self) -> Option<Box<Config>> {
        let (data, workload) = (self.settings.data?, self.lead());
        let pointing = |(tag, naming, copy): (Tag, Naming, Option<Data>)| {
            copy.map(|_| Pointing { revision: tag.revision(naming).clone(), copies: self.copies(copy) })
        };
        let sets = self.sets.iter().filter(|set| set.parent == workload.uid || set.is_hidden);
        let fallback = (workload.status.current, Naming::Native, workload.status.current_copy);
        let fallback = Some(fallback).filter(|_| workload.shape.kind == Kind::StatefulSet);
        let content = Content::Present { digest: data.to_string(), release_token: None };
        let own = Config {
            objects: [(ConfigRef::config_map(SETTINGS), content)].into(),
            ..workload.spec.template.config().clone()
        };
        Config {
            copies: self.settings.copies.iter().map(|data| self.name_of_copy(*data)).collect(),
            template_copies: self.copies(workload.spec.copy),
            pointed: sets.map(|set| (set.tag, set.naming, set.copy)).chain(fallback).filter_map(pointing).collect(),
            in_pods: self.pods.iter().filter_map(|pod| pointing((pod.tag, Naming::Native, pod.copy))).collect(),
            ..if workload.marks.is_planned { own } else { Config::default() }
        }
        .boxed()
    }
}
