//! Who is calling, and what they may do. The cluster decides both. docs/security.md has the rules.

mod caller;
mod layer;
mod rules;

pub use self::caller::Caller;
pub(crate) use self::{
    layer::{admit, trust_everyone},
    rules::method_of,
};
