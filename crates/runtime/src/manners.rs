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

/// The requests that may await an answer at once. An open watch does not count.
const MAX_REQUESTS: usize = 64;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Manners<S> {
    inner: S,
    turns: Arc<Semaphore>,
    quiet_until: Arc<Mutex<Instant>>,
}

impl<S> Manners<S> {
    pub(crate) fn new(inner: S) -> Self {
        Self { inner, turns: Arc::new(Semaphore::new(MAX_REQUESTS)), quiet_until: Arc::new(Instant::now().into()) }
    }
}

impl<S, B, R> Service<Request<B>> for Manners<S>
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
        let Self { inner, turns, quiet_until } = self.clone();
        Box::pin(async move {
            // A Lease that waited its turn could lapse.
            if request.uri().path().contains("/apis/coordination.k8s.io/") {
                return inner.oneshot(request).await;
            }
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
        let manners = Manners::new(service_fn(move |_: Request<()>| async move {
            let asked = start.elapsed().as_secs();
            tokio::time::sleep(Duration::from_secs(1)).await;
            Ok::<_, Infallible>(Response::builder().header(RETRY_AFTER, retry_after).body(asked).unwrap())
        }));
        async move |path| manners.clone().oneshot(Request::get(path).body(()).unwrap()).await.unwrap().into_body()
    }

    const LEASE: &str = "/apis/coordination.k8s.io/v1/namespaces/a/leases/b";

    #[tokio::test(start_paused = true)]
    async fn requests_past_the_bound_wait_but_the_lease_does_not() {
        let ask = server("never");
        let times = join_all(["/api"; MAX_REQUESTS + 1].into_iter().chain([LEASE]).map(|path| ask(path))).await;
        assert_eq!(times[MAX_REQUESTS - 1..], [0, 1, 0]);
    }

    #[tokio::test(start_paused = true)]
    async fn retry_after_holds_the_next_request_back() {
        let ask = server("5");
        assert_eq!([ask("/api").await, ask(LEASE).await, ask("/api").await], [0, 1, 6]);
    }
}
