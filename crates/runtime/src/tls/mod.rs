//! TLS between an installation's services, and to them.

mod credentials;
mod keys;
mod listener;

pub use self::{credentials::Credentials, keys::secret_text};
pub(crate) use self::{keys::Keys, listener::TlsListener};
