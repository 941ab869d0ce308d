//! Who is calling, and what they may do. The cluster decides both. docs/security.md has the rules.

mod caller;
mod layer;
mod reviews;
mod rules;

pub use self::caller::{Caller, Right};
pub(crate) use self::{
    layer::{admit, trust_everyone},
    reviews::Reviewer,
    rules::method_of,
};
