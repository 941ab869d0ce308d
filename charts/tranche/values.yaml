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

# The networks, hosts and *.domains that gates and notifications may call.
# Empty means any but link-local ones, loopback and Tranche's own services.
allowedAddresses: []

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
# null lets the platform assign one, as OpenShift does.
runAsUser: 65532

# What a deployer gets unless its plan says otherwise.
deployer:
  # Empty means the image above.
  image: ""
  serviceAccountName: ""
  env: {}

tls:
  # How long the built-in issuer's certificates last.
  lifetime: 720h
  certManager:
    enabled: false
    # An issuer that puts ca.crt in its Secrets. Empty makes a CA for this installation.
    issuerRef: {}

rbac:
  # Adds the viewer, operator and approver roles to the built-in view, edit and admin roles.
  aggregate: true
  # Who may find the services and forward a port to them. Each call is still authorized.
  clients:
    - {kind: Group, name: "system:authenticated"}

networkPolicy:
  enabled: true

serviceMonitor:
  enabled: false
  labels: {}
