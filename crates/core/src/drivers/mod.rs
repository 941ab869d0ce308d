//! The next safe write toward a goal. Deployments, the kinds that own their pods, traffic and configuration have a driver each.

pub mod config;
pub mod deployment;
pub mod pod_set;
pub mod reap;
pub mod traffic;

/// A driver's answer. Writes are values, so that a test can crash after any one of them.
#[derive(Clone, Debug, PartialEq)]
pub enum Next<W> {
    Write(W),
    /// Nothing is safe until the workload changes.
    Wait,
    Arrived,
}

/// Lets a driver read as a list of things to see to, in order: `?` leaves at the first that needs doing.
type Flow<W> = Result<(), Next<W>>;

fn conclude<W>(flow: Flow<W>) -> Next<W> {
    flow.err().unwrap_or(Next::Arrived)
}

fn write_if<W>(write: Option<W>) -> Flow<W> {
    write.map_or(Ok(()), |write| Err(Next::Write(write)))
}

fn wait_until<W>(condition: bool) -> Flow<W> {
    if condition { Ok(()) } else { Err(Next::Wait) }
}
