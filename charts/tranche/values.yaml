image:
  # One image with all four programs on its PATH. The Dockerfile builds it.
  repository: tranche
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The namespaces to work in, which must exist. Empty means all.
namespaces: []

# What pauses a workload when its template changes: policy, webhook, or auto for the policy where it is served.
hold: auto

webhook:
  # The firewalls of EKS and of private GKE clusters let the control plane reach this port.
  port: 10250

# The networks, hosts and *.domains that gates and notifications may call.
# Empty means any but link-local ones, loopback and Tranche's own services.
allowedAddresses: []

# A proxy for gates and notifications.
proxy:
  url: ""
  # A Secret with the URL under the key `url`, for one that has a password.
  secretName: ""
  # What is called directly, as in NO_PROXY.
  noProxy: [.svc, .cluster.local]

config:
  # Lets the executor list and watch Secrets, which a plan's `config.secrets` needs.
  secrets: false

log: info

scheduler:
  replicas: 2
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 1Gi}
executor:
  replicas: 2
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 1Gi}
status:
  replicas: 2
  resources:
    requests: {cpu: 25m, memory: 64Mi}
    limits: {memory: 1Gi}

# These apply to every pod of the chart.
podAnnotations: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
# null lets the platform assign one. On OpenShift, so does this default.
runAsUser: 65532

# What a deployer gets unless its plan says otherwise.
deployer:
  # Empty means the image above.
  image: ""
  serviceAccountName: ""
  # Every client can read these, so put no secret here.
  env: {}

tls:
  # How long the built-in issuer's certificates last.
  lifetime: 720h
  # Further host names for the certificate, by which other clusters follow this one's plans.
  extraNames: []
  certManager:
    enabled: false
    # An issuer that puts ca.crt in its Secrets. Empty makes a CA for this installation.
    issuerRef: {}

rbac:
  # Adds the viewer, operator and approver roles to the built-in view, edit and admin roles.
  aggregate: true
  # Who may find the services and forward a port to them. Each call is still authorized.
  # Left out, it is the group system:authenticated, or on GKE system:serviceaccounts.
  # clients:
  #   - {kind: Group, name: developers}

networkPolicy:
  enabled: true

serviceMonitor:
  enabled: false
  labels: {}

metrics:
  # A series for each plan. Its namespace and name are then shown to anyone who can reach the metrics port.
  perPlan: false

# A PrometheusRule. It needs metrics.perPlan.
alerts:
  enabled: false
  labels: {}
  stuckMinutes: 15
  waitingMinutes: 240

# A ConfigMap with a dashboard, for Grafana's sidecar.
grafana:
  enabled: false
  # Empty means grafana_dashboard: "1".
  labels: {}
