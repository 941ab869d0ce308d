# A Prometheus rule file. Every replica of the status service reports every plan, hence `max`.
# A failure that has been taken back (Reverted, RevisionBarred, ReleaseNotShipped) fires nothing: the stable version serves.
groups:
  - name: tranche
    rules:
      - alert: TrancheRolloutStuck
        expr: |
          time() - max by (namespace, plan, reason) (tranche_plan_since_seconds{
            state=~"Progressing|Stalled",
            reason!~"Awaiting(Approval|Time|Pod|Webhook|Metric|Comparison|Deployer|Release)|OutsideWindow|Queued|ScaledToZero|FailureHeld|Reverted|RevisionBarred|ReleaseNotShipped"
          }) > 60 * 15
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.plan }} is stuck ({{ $labels.reason }})"
          description: "See `tranche status {{ $labels.plan }} -n {{ $labels.namespace }}`."
      - alert: TrancheRolloutFailed
        expr: max by (namespace, plan) (tranche_plan_since_seconds{reason=~"Reverting|FailureHeld"})
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.plan }} failed, and is not back on its stable version"
          description: "See `tranche status {{ $labels.plan }} -n {{ $labels.namespace }}`."
      - alert: TrancheRolloutWaitingTooLong
        expr: |
          time() - max by (namespace, plan, reason) (tranche_plan_since_seconds{
            reason=~"Awaiting(Approval|Pod|Webhook|Metric|Comparison|Deployer|Release)|Queued|Frozen|Paused|WorkloadPaused"
          }) > 60 * 240
        for: 1m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.plan }} has waited too long ({{ $labels.reason }})"
          description: "See `tranche status {{ $labels.plan }} -n {{ $labels.namespace }}`."
      - alert: TrancheDown
        expr: |
          label_replace(absent(tranche_scheduler_role{role="leader"} == 1), "component", "scheduler", "", "")
          or label_replace(absent(tranche_ready{grpc_service="tranche.v1.ExecutorService"} == 1), "component", "executor", "", "")
          or label_replace(absent(tranche_ready{grpc_service="tranche.v1.StatusService"} == 1), "component", "status service", "", "")
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Tranche's {{ $labels.component }} is down"
          description: "See `kubectl get pods -A -l app.kubernetes.io/name=tranche`."
