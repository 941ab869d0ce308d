# For `promtool test rules`. Time starts at 0, so a series with the value 0 has stood since the start.
rule_files: [rules.json]
tests:
  - name: a rollout is stuck once, however many replicas report it
    interval: 1m
    input_series:
      - series: tranche_plan_since_seconds{namespace="shop", plan="web", state="Progressing", reason="BatchInProgress", pod="a"}
        values: 0+0x30
      - series: tranche_plan_since_seconds{namespace="shop", plan="web", state="Progressing", reason="BatchInProgress", pod="b"}
        values: 0+0x30
      # It finishes a batch every minute.
      - series: tranche_plan_since_seconds{namespace="shop", plan="api", state="Progressing", reason="BatchInProgress"}
        values: 0+60x30
      - series: tranche_plan_since_seconds{namespace="shop", plan="cart", state="Progressing", reason="AwaitingTime"}
        values: 0+0x30
      - series: tranche_plan_since_seconds{namespace="shop", plan="pod", state="Progressing", reason="AwaitingPod"}
        values: 0+0x30
      - series: tranche_plan_since_seconds{namespace="shop", plan="webhook", state="Progressing", reason="AwaitingWebhook"}
        values: 0+0x30
      - series: tranche_plan_since_seconds{namespace="shop", plan="metric", state="Progressing", reason="AwaitingMetric"}
        values: 0+0x30
      - series: tranche_plan_since_seconds{namespace="shop", plan="comparison", state="Progressing", reason="AwaitingComparison"}
        values: 0+0x30
      - series: tranche_plan_since_seconds{namespace="shop", plan="deployer", state="Progressing", reason="AwaitingDeployer"}
        values: 0+0x30
      - series: tranche_plan_since_seconds{namespace="shop", plan="release", state="Progressing", reason="AwaitingRelease"}
        values: 0+0x30
      - series: tranche_plan_since_seconds{namespace="shop", plan="search", state="Ready", reason="RolledOut"}
        values: 0+0x30
    alert_rule_test:
      - {eval_time: 15m, alertname: TrancheRolloutStuck}
      - eval_time: 18m
        alertname: TrancheRolloutStuck
        exp_alerts:
          - exp_labels: {namespace: shop, plan: web, reason: BatchInProgress, severity: warning}
            exp_annotations:
              summary: shop/web is stuck (BatchInProgress)
              description: See `tranche status web -n shop`.
  - name: a failure fires until it has been taken back
    interval: 1m
    input_series:
      - series: tranche_plan_since_seconds{namespace="shop", plan="web", state="Stalled", reason="Reverting"}
        values: 0+0x3 stale
      - series: tranche_plan_since_seconds{namespace="shop", plan="web", state="Stalled", reason="Reverted"}
        values: _x4 240x300
    alert_rule_test:
      - eval_time: 2m
        alertname: TrancheRolloutFailed
        exp_alerts:
          - exp_labels: {namespace: shop, plan: web, severity: warning}
            exp_annotations:
              summary: shop/web failed, and is not back on its stable version
              description: See `tranche status web -n shop`.
      - {eval_time: 5m, alertname: TrancheRolloutFailed}
      - {eval_time: 5h, alertname: TrancheRolloutStuck}
      - {eval_time: 5h, alertname: TrancheRolloutWaitingTooLong}
  - name: an approval is not stuck, but may wait too long
    interval: 1m
    input_series:
      - series: tranche_plan_since_seconds{namespace="shop", plan="web", state="Progressing", reason="AwaitingApproval"}
        values: 0+0x300
    alert_rule_test:
      - {eval_time: 4h, alertname: TrancheRolloutWaitingTooLong}
      - {eval_time: 5h, alertname: TrancheRolloutStuck}
      - eval_time: 5h
        alertname: TrancheRolloutWaitingTooLong
        exp_alerts:
          - exp_labels: {namespace: shop, plan: web, reason: AwaitingApproval, severity: info}
            exp_annotations:
              summary: shop/web has waited too long (AwaitingApproval)
              description: See `tranche status web -n shop`.
  - name: a service is down when no replica serves
    interval: 1m
    input_series:
      - series: tranche_scheduler_role{role="leader", pod="a"}
        values: 1x4 stale
      - series: tranche_scheduler_role{role="leader", pod="b"}
        values: 0+0x20
      - series: tranche_ready{grpc_service="tranche.v1.ExecutorService", pod="a"}
        values: 0+0x20
      - series: tranche_ready{grpc_service="tranche.v1.ExecutorService", pod="b"}
        values: 1x20
      - series: tranche_ready{grpc_service="tranche.v1.StatusService"}
        values: 1x20
    alert_rule_test:
      - {eval_time: 6m, alertname: TrancheDown}
      - eval_time: 8m
        alertname: TrancheDown
        exp_alerts:
          - exp_labels: {component: scheduler, severity: critical}
            exp_annotations:
              summary: Tranche's scheduler is down
              description: See `kubectl get pods -A -l app.kubernetes.io/name=tranche`.
