//! A layer on the Kubernetes client that bounds our requests, and slows them when the API server asks.

use std::{
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures::future::BoxFuture;
use http::{Request, Response, header::RETRY_AFTER};
use parking_lot::Mutex;
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep_until},
};
use tower::{Service, ServiceExt};

const MAX_RETRY_AFTER: Duration = Duration::from_secs(10);

/// Each has a budget of its own, so that callers and checks cannot crowd out the requests that move pods.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Purpose {
    Work,
    TokenReview,
    AccessReview,
    Secret,
    Log,
}

impl Purpose {
    const ALL: [Self; 5] = [Self::Work, Self::TokenReview, Self::AccessReview, Self::Secret, Self::Log];

    /// `None` for the Lease, which could lapse if it waited its turn.
    fn of(path: &str) -> Option<Self> {
        Some(match path.split('/').collect::<Vec<_>>()[..] {
            [.., "coordination.k8s.io", _, "namespaces", _, "leases"]
            | [.., "coordination.k8s.io", _, "namespaces", _, "leases", _] => return None,
            [.., "authentication.k8s.io", _, "tokenreviews"] => Self::TokenReview,
            [.., "authorization.k8s.io", _, "subjectaccessreviews"] => Self::AccessReview,
            [.., "v1", "namespaces", _, "secrets", _] => Self::Secret,
            [.., "v1", "namespaces", _, "pods", _, "log"] => Self::Log,
            _ => Self::Work,
        })
    }

    /// The requests that may await an answer at once. An open watch or log does not count.
    fn max_requests(self) -> usize {
        if self == Self::Work { 64 } else { 16 }
    }
}

struct Budget {
    turns: Semaphore,
    quiet_until: Mutex<Instant>,
}

#[derive(Clone)]
pub(crate) struct RateLimit<S> {
    inner: S,
    budgets: Arc<[Budget; Purpose::ALL.len()]>,
}

impl<S> RateLimit<S> {
    pub(crate) fn new(inner: S) -> Self {
        let budget = |purpose: Purpose| Budget {
            turns: Semaphore::new(purpose.max_requests()),
            quiet_until: Instant::now().into(),
        };
        Self { inner, budgets: Arc::new(Purpose::ALL.map(budget)) }
    }
}

impl<S, B, R> Service<Request<B>> for RateLimit<S>
where
    S: Service<Request<B>, Response = Response<R>, Future: Send> + Clone + Send + 'static,
    B: Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let Self { inner, budgets } = self.clone();
        Box::pin(async move {
            let Some(purpose) = Purpose::of(request.uri().path()) else { return inner.oneshot(request).await };
            let Budget { turns, quiet_until } = &budgets[purpose as usize];
            let _turn = turns.acquire().await;
            let until = *quiet_until.lock();
            if until > Instant::now() {
                sleep_until(until).await;
            }
            let response = inner.oneshot(request).await?;
            if let Some(seconds) = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok()) {
                *quiet_until.lock() = Instant::now() + Duration::from_secs(seconds).min(MAX_RETRY_AFTER);
            }
            Ok(response)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use futures::future::join_all;
    use tower::service_fn;

    use super::*;

    /// Answers after a second, with the time at which it was asked.
    fn server(retry_after: &'static str) -> impl AsyncFn(&str) -> u64 {
        let start = Instant::now();
        let limited = RateLimit::new(service_fn(move |_: Request<()>| async move {
            let asked = start.elapsed().as_secs();
            tokio::time::sleep(Duration::from_secs(1)).await;
            Ok::<_, Infallible>(Response::builder().header(RETRY_AFTER, retry_after).body(asked).unwrap())
        }));
        async move |path| limited.clone().oneshot(Request::get(path).body(()).unwrap()).await.unwrap().into_body()
    }

    const LEASE: &str = "/apis/coordination.k8s.io/v1/namespaces/a/leases/b";
    const MAX_REQUESTS: usize = 64;

    #[tokio::test(start_paused = true)]
    async fn requests_past_the_bound_wait_but_the_lease_does_not() {
        let ask = server("never");
        let times = join_all(["/api"; MAX_REQUESTS + 1].into_iter().chain([LEASE]).map(|path| ask(path))).await;
        assert_eq!(times[MAX_REQUESTS - 1..], [0, 1, 0]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_flood_for_one_purpose_holds_up_no_other() {
        let paths = [
            "/apis/apps/v1/namespaces/secrets/replicasets/log",
            "/apis/authentication.k8s.io/v1/tokenreviews",
            "/apis/authorization.k8s.io/v1/subjectaccessreviews",
            "/api/v1/namespaces/a/secrets/b",
            "/api/v1/namespaces/a/pods/b/log",
        ];
        for flooded in paths {
            let ask = server("5");
            let times = join_all([flooded; 100].into_iter().chain(paths).map(|path| ask(path))).await;
            let waited: Vec<bool> = times[100..].iter().map(|time| *time > 0).collect();
            assert_eq!(waited, paths.map(|path| path == flooded), "{flooded}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn retry_after_holds_the_next_request_back() {
        let ask = server("5");
        assert_eq!([ask("/api").await, ask(LEASE).await, ask("/api").await], [0, 1, 6]);
    }
}
