//! Which scheduler leads, and what the others do meanwhile.

mod identity;
mod lease;
mod standby;

pub(crate) use self::{
    identity::identity,
    lease::{Election, Ending},
    standby::{Standby, forward},
};
