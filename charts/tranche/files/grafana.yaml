# The chart turns this into the JSON of a Grafana dashboard.
uid: tranche
title: Tranche
schemaVersion: 39
refresh: 30s
time: {from: now-24h, to: now}
templating:
  list:
    - {name: datasource, label: Prometheus, type: datasource, query: prometheus}
panels:
  - id: 1
    title: Plans
    type: stat
    datasource: {type: prometheus, uid: "${datasource}"}
    gridPos: {x: 0, y: 0, w: 16, h: 4}
    targets:
      - refId: A
        expr: 'max by (state) (tranche_plans)'
        legendFormat: "{{state}}"
  - id: 2
    title: Ready replicas
    type: stat
    datasource: {type: prometheus, uid: "${datasource}"}
    gridPos: {x: 16, y: 0, w: 8, h: 4}
    targets:
      - refId: A
        expr: 'sum by (grpc_service) (tranche_ready)'
        legendFormat: "{{grpc_service}}"
  - id: 3
    title: Plans that are not ready
    type: table
    datasource: {type: prometheus, uid: "${datasource}"}
    gridPos: {x: 0, y: 4, w: 24, h: 8}
    description: It needs the chart's metrics.perPlan.
    fieldConfig: {defaults: {unit: s}}
    transformations:
      - {id: organize, options: {excludeByName: {Time: true}, renameByName: {Value: for}}}
    targets:
      - refId: A
        expr: 'time() - max by (namespace, plan, state, reason) (tranche_plan_since_seconds{state!="Ready"})'
        instant: true
        format: table
  - id: 4
    title: Rollouts that ended in the hour before
    type: timeseries
    datasource: {type: prometheus, uid: "${datasource}"}
    gridPos: {x: 0, y: 12, w: 12, h: 8}
    targets:
      - refId: A
        expr: 'sum by (outcome) (increase(tranche_rollouts_finished_total[1h])) > 0'
        legendFormat: "{{outcome}}"
  - id: 5
    title: Time to complete a release
    type: timeseries
    datasource: {type: prometheus, uid: "${datasource}"}
    gridPos: {x: 12, y: 12, w: 12, h: 8}
    fieldConfig: {defaults: {unit: s}}
    targets:
      - refId: A
        expr: 'histogram_quantile(0.5, sum by (le) (rate(tranche_rollout_seconds_bucket{phase="Complete"}[1h])))'
        legendFormat: "median"
      - refId: B
        expr: 'histogram_quantile(0.9, sum by (le) (rate(tranche_rollout_seconds_bucket{phase="Complete"}[1h])))'
        legendFormat: "90th percentile"
  - id: 6
    title: Calls to Tranche
    type: timeseries
    datasource: {type: prometheus, uid: "${datasource}"}
    gridPos: {x: 0, y: 20, w: 12, h: 8}
    fieldConfig: {defaults: {unit: reqps}}
    targets:
      - refId: A
        expr: 'sum by (code) (rate(tranche_grpc_calls_total[5m]))'
        legendFormat: "{{code}}"
  - id: 7
    title: Requests to the API server
    type: timeseries
    datasource: {type: prometheus, uid: "${datasource}"}
    gridPos: {x: 12, y: 20, w: 12, h: 8}
    fieldConfig: {defaults: {unit: reqps}}
    targets:
      - refId: A
        expr: 'sum by (method) (rate(tranche_kubernetes_requests_total[5m]))'
        legendFormat: "{{method}}"
