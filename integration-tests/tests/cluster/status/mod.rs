//! What people are told: causes, filters, notifications, and the ways in.

mod causes;
mod filters;
mod notify;
mod scale;
mod tools;
