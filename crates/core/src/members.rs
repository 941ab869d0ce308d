//! One value for each member of a plan: a workload that it releases.

/// Never empty, and in the plan's order.
#[derive(Clone, Debug, PartialEq)]
pub struct Members<T> {
    lead: T,
    others: Vec<T>,
}

impl<T> Members<T> {
    pub(crate) fn new(lead: T, others: impl IntoIterator<Item = T>) -> Self {
        Self { lead, others: others.into_iter().collect() }
    }

    /// The member that is meant where only one can be: in a gate's pod, in a variable, or as a pair's target.
    pub fn lead(&self) -> &T {
        &self.lead
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        [&self.lead].into_iter().chain(&self.others)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        [&mut self.lead].into_iter().chain(&mut self.others)
    }

    pub(crate) fn map<'a, U>(&'a self, mut each: impl FnMut(&'a T) -> U) -> Members<U> {
        Members::new(each(&self.lead), self.others.iter().map(each))
    }

    pub(crate) fn try_map<'a, U, E>(&'a self, mut each: impl FnMut(&'a T) -> Result<U, E>) -> Result<Members<U>, E> {
        Ok(Members { lead: each(&self.lead)?, others: self.others.iter().map(each).collect::<Result<_, _>>()? })
    }
}
