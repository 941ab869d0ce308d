# Generated from crates/core. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterrolloutpolicies.tranche.dev
spec:
  group: tranche.dev
  names:
    kind: ClusterRolloutPolicy
    plural: clusterrolloutpolicies
    singular: clusterrolloutpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.enforce
      name: Enforce
      type: boolean
    - jsonPath: .spec.maxConcurrent
      name: Max-Concurrent
      type: integer
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: >-
          Gives many RolloutPlans their defaults, required gates, windows and a cap on
          how many go at once.
        properties:
          spec:
            description: Rules for every plan that it covers.
            properties:
              defaults:
                description: For the fields that a plan leaves out. Each is as in a plan.
                nullable: true
                properties:
                  after:
                    items:
                      description: A check that must pass before the rollout goes on.
                      properties:
                        approval:
                          description: Waits for `tranche approve`.
                          nullable: true
                          properties:
                            count:
                              description: How many different users must approve. The default is 1.
                              maxLength: 7
                              maximum: 10.0
                              minimum: 1.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            excludeReleaser:
                              description: Whoever made the release may not approve it.
                              nullable: true
                              type: boolean
                            groups:
                              description: >-
                                Each must be in one of these Kubernetes groups. Left out, anyone with the verb
                                approve will do.
                              items:
                                maxLength: 253
                                minLength: 1
                                type: string
                              maxItems: 10
                              type: array
                            timeout:
                              description: The gate fails if it has not passed in this time. Left out, it waits for ever.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                        compare:
                          description: >-
                            Compares the new pods' share of bad requests with the stable ones', by
                            Prometheus's counters.
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            bad:
                              description: A selector for the counters of bad requests. ${pods} is each side in turn.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            confidence:
                              description: How sure a verdict must be. The default is 95%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is the
                                first that gets requests.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            good:
                              description: In place of `bad`, such as a histogram's bucket.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: >-
                                The time that is left out at first, for the new pods to warm up. The default is
                                30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            lag:
                              description: >-
                                How long ago a reading's interval ends, so that its samples have arrived. The
                                default is 10s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            negligible:
                              description: >-
                                It also passes once their own rate is shown to be under this. The default is
                                0.1%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            noDataTimeout:
                              description: How long readings may give no numbers before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            timeout:
                              description: How long it may read with no verdict before it fails. The default is 1h.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            tolerance:
                              description: >-
                                It passes once the new pods are shown to be less than this many times as bad.
                                The default is 2.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            total:
                              description: A selector for the counters of all requests.
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                          required:
                          - total
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: bad, good"
                            rule: "[has(self.bad), has(self.good)].exists_one(given, given)"
                        follows:
                          description: >-
                            Waits until another plan has completed a release of the same images, and fails
                            if that release did.
                          nullable: true
                          properties:
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            namespace:
                              description: The other plan's namespace. The default is this one's.
                              maxLength: 63
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            plan:
                              description: Its name. The default is this one's.
                              maxLength: 52
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            server:
                              description: The scheduler of another cluster, as in https://tranche.eu-1.example:7470.
                              maxLength: 253
                              nullable: true
                              pattern: ^https?://[^/?#@$\s]+/?$
                              type: string
                            soak:
                              description: How long ago that release must have completed.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            tokenFrom:
                              description: A token of that cluster, which may get the plan.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: needs a `namespace`, a `plan` or a `server`, or the plan would follow itself
                            rule: has(self.__namespace__) || has(self.plan) || has(self.server)
                          - fieldPath: .server
                            message: "`tokenFrom` and `caFrom` need a `server` that starts with https://"
                            rule: "!has(self.tokenFrom) && !has(self.caFrom) || has(self.server) && self.server.startsWith('https://')"
                        metric:
                          anyOf:
                          - required:
                            - min
                          - required:
                            - max
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query. With `json`, the whole URL.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            count:
                              description: How many good readings it takes to go on. The default is 1.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            datadog:
                              description: >-
                                Reads one number from Datadog. `address` is the site's API, such as
                                https://api.datadoghq.com.
                              nullable: true
                              properties:
                                aggregator:
                                  description: How a query's points become one. The default is avg.
                                  enum:
                                  - avg
                                  - min
                                  - max
                                  - sum
                                  - last
                                  - percentile
                                  - mean
                                  - l2norm
                                  - area
                                  - null
                                  nullable: true
                                  type: string
                                apiKeyFrom:
                                  description: The API key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                applicationKeyFrom:
                                  description: The application key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                formula:
                                  description: What to make of them, such as errors / hits. One query needs none.
                                  nullable: true
                                  type: string
                                lag:
                                  description: >-
                                    How long ago that time ends, since the newest points are incomplete. The
                                    default is 1m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                queries:
                                  additionalProperties:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  description: Metric queries by name. They may use variables such as ${newHash}.
                                  type: object
                                window:
                                  description: How much time a reading covers. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - apiKeyFrom
                              - applicationKeyFrom
                              - queries
                              type: object
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            failureLimit:
                              description: How many bad readings are put up with. The default is 0.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is 1. A
                                blue-green begins them at its switch.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: The time before the first reading. The default is 0s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            json:
                              description: Reads one number from the JSON that `address` answers with.
                              nullable: true
                              properties:
                                body:
                                  description: JSON to send, as text. It may use variables such as ${start}.
                                  nullable: true
                                  pattern: >-
                                    ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                  type: string
                                lag:
                                  description: How long ago ${end} is. The default is 0s.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                method:
                                  description: The default is GET, or POST with a body.
                                  enum:
                                  - GET
                                  - POST
                                  - PUT
                                  - null
                                  nullable: true
                                  type: string
                                path:
                                  description: A JSONPath (RFC 9535) that gives one number.
                                  maxLength: 256
                                  type: string
                                window:
                                  description: The time from ${start} to ${end}. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - path
                              type: object
                            max:
                              description: The highest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            min:
                              description: The lowest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            noDataTimeout:
                              description: How long readings may give no number before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            query:
                              description: >-
                                PromQL that gives a scalar or one series. It may use variables such as
                                ${newPods}.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            timeout:
                              description: How long each query may take. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: query, json, datadog"
                            rule: "[has(self.query), has(self.json), has(self.datadog)].exists_one(given, given)"
                        name:
                          description: A name to show.
                          maxLength: 63
                          nullable: true
                          type: string
                        pod:
                          description: Runs a pod made from the new template. It passes when its container exits 0.
                          nullable: true
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: The pod's annotations. It inherits none.
                              type: object
                            command:
                              description: What to run. The default is the image's entrypoint.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            container:
                              description: >-
                                The template's container to take the image, env and resources from. The default
                                is the first.
                              nullable: true
                              type: string
                            env:
                              description: Added to the container's env. Values may use variables such as ${rollout}.
                              items:
                                description: An environment variable, as in a container.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    nullable: true
                                    properties:
                                      configMapKeyRef:
                                        nullable: true
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                      fieldRef:
                                        nullable: true
                                        properties:
                                          apiVersion:
                                            nullable: true
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                      secretKeyRef:
                                        nullable: true
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            envFrom:
                              description: Added to the container's envFrom.
                              items:
                                description: A ConfigMap or a Secret whose keys become variables.
                                properties:
                                  configMapRef:
                                    nullable: true
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        nullable: true
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    nullable: true
                                    type: string
                                  secretRef:
                                    nullable: true
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        nullable: true
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                type: object
                              maxItems: 100
                              type: array
                            image:
                              description: Another image than that container's.
                              nullable: true
                              type: string
                            labels:
                              additionalProperties:
                                type: string
                              description: The pod's labels. It inherits none.
                              type: object
                            onFailure:
                              description: >-
                                Abort (the default) fails the rollout. Retry runs a new pod until the timeout.
                                Ignore goes on.
                              enum:
                              - Abort
                              - Retry
                              - Ignore
                              - null
                              nullable: true
                              type: string
                            serviceAccountName:
                              description: Another service account than the template's.
                              nullable: true
                              type: string
                            sidecars:
                              description: >-
                                The template's containers to run beside it, such as a database proxy. They
                                bring their volumes along.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            timeout:
                              description: >-
                                How long the gate may take in all. Left out, the pod has 10m to start and the
                                gate 6h to pass.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            volumes:
                              description: The template's volumes to bring along, mounted as the container mounts them.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            workload:
                              description: Which of the plan's `workloads` gives the template. The default is the first.
                              nullable: true
                              type: string
                          type: object
                        wait:
                          description: Waits this long, such as 90s or 1h30m.
                          maxLength: 32
                          nullable: true
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration such as 90s or 1h30m, of at most 720h
                            rule: >-
                              self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                              duration('720h')
                        webhook:
                          description: Posts JSON to a URL. It passes on an expected status.
                          nullable: true
                          properties:
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            expectedStatus:
                              description: The status codes that pass. The default is any 2xx.
                              items:
                                maxLength: 7
                                maximum: 1000000.0
                                minimum: 0.0
                                pattern: ^([0-9]{1,6}|1000000)$
                                x-kubernetes-int-or-string: true
                              maxItems: 100
                              type: array
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            metadata:
                              additionalProperties:
                                pattern: >-
                                  ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                type: string
                              description: Sent in the body. Values may use variables.
                              type: object
                            poll:
                              description: Asks again until the answer passes, in place of `retries`.
                              nullable: true
                              properties:
                                deadline:
                                  description: How long to go on asking. The default is 24h.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                every:
                                  description: The time between calls. The default is 30s.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                failStatus:
                                  description: The status codes that fail the gate at once.
                                  items:
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  maxItems: 100
                                  type: array
                              type: object
                            retries:
                              description: How often to try again after no answer, 408, 429 or 5xx. The default is 3.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            timeout:
                              description: How long each attempt may take. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            url:
                              description: It may use variables such as ${rollout}.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            urlFrom:
                              description: The URL, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: url, urlFrom"
                            rule: "[has(self.url), has(self.urlFrom)].exists_one(given, given)"
                        when:
                          description: >-
                            Always (the default), or ImageChanged to skip it when the images are the stable
                            version's.
                          enum:
                          - Always
                          - ImageChanged
                          - null
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: "needs exactly one of: approval, wait, pod, webhook, metric, follows, compare"
                        rule: "[has(self.approval), has(self.wait), has(self.pod), has(self.webhook), has(self.metric), has(self.follows), has(self.compare)].exists_one(given, given)"
                    maxItems: 10
                    type: array
                  batches:
                    description: >-
                      A plan with a deployer gets none, and one with no routes gets them without
                      `traffic`.
                    items:
                      description: One step of a release.
                      properties:
                        add:
                          description: "The new pods that this batch adds: a count, or a percentage that rounds up."
                          maxLength: 7
                          maximum: 1000000.0
                          minimum: 0.0
                          nullable: true
                          pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                          x-kubernetes-int-or-string: true
                        after:
                          description: Gates that run after this batch.
                          items:
                            description: A check that must pass before the rollout goes on.
                            properties:
                              approval:
                                description: Waits for `tranche approve`.
                                nullable: true
                                properties:
                                  count:
                                    description: How many different users must approve. The default is 1.
                                    maxLength: 7
                                    maximum: 10.0
                                    minimum: 1.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  excludeReleaser:
                                    description: Whoever made the release may not approve it.
                                    nullable: true
                                    type: boolean
                                  groups:
                                    description: >-
                                      Each must be in one of these Kubernetes groups. Left out, anyone with the verb
                                      approve will do.
                                    items:
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                    maxItems: 10
                                    type: array
                                  timeout:
                                    description: The gate fails if it has not passed in this time. Left out, it waits for ever.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                type: object
                              compare:
                                description: >-
                                  Compares the new pods' share of bad requests with the stable ones', by
                                  Prometheus's counters.
                                nullable: true
                                properties:
                                  address:
                                    description: The server's URL, without /api/v1/query.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  addressFrom:
                                    description: The address, where that is a secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  auth:
                                    description: >-
                                      At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                      with any.
                                    nullable: true
                                    properties:
                                      basic:
                                        nullable: true
                                        properties:
                                          passwordFrom:
                                            description: The password.
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                          username:
                                            nullable: true
                                            type: string
                                          usernameFrom:
                                            description: In place of `username`.
                                            nullable: true
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                        required:
                                        - passwordFrom
                                        type: object
                                      bearerFrom:
                                        description: A token, without the word Bearer.
                                        nullable: true
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                            required:
                                            - key
                                            - name
                                            type: object
                                        required:
                                        - secretKeyRef
                                        type: object
                                      clientCertificate:
                                        nullable: true
                                        properties:
                                          secretName:
                                            description: A Secret with the keys tls.crt and tls.key.
                                            type: string
                                        required:
                                        - secretName
                                        type: object
                                      oauth2:
                                        description: The client credentials grant.
                                        nullable: true
                                        properties:
                                          clientId:
                                            type: string
                                          clientSecretFrom:
                                            description: The client's secret.
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                          scopes:
                                            items:
                                              type: string
                                            maxItems: 100
                                            type: array
                                          tokenUrl:
                                            type: string
                                        required:
                                        - clientId
                                        - clientSecretFrom
                                        - tokenUrl
                                        type: object
                                    type: object
                                  bad:
                                    description: A selector for the counters of bad requests. ${pods} is each side in turn.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                  caFrom:
                                    description: The certificates to trust instead of the system's, as PEM.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  confidence:
                                    description: How sure a verdict must be. The default is 95%.
                                    nullable: true
                                    pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                                    type: string
                                  every:
                                    description: The time between readings. The default is 30s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  fromBatch:
                                    description: >-
                                      In `during`, readings begin once this batch is available. The default is the
                                      first that gets requests.
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  good:
                                    description: In place of `bad`, such as a histogram's bucket.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                  headers:
                                    items:
                                      description: An HTTP header.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          description: It may use variables such as ${rollout}.
                                          nullable: true
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        valueFrom:
                                          description: >-
                                            A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                            Secret must have the label tranche.dev/secret.
                                          nullable: true
                                          properties:
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                              required:
                                              - key
                                              - name
                                              type: object
                                          required:
                                          - secretKeyRef
                                          type: object
                                      required:
                                      - name
                                      type: object
                                    maxItems: 100
                                    type: array
                                  initialDelay:
                                    description: >-
                                      The time that is left out at first, for the new pods to warm up. The default is
                                      30s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  lag:
                                    description: >-
                                      How long ago a reading's interval ends, so that its samples have arrived. The
                                      default is 10s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  negligible:
                                    description: >-
                                      It also passes once their own rate is shown to be under this. The default is
                                      0.1%.
                                    nullable: true
                                    pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                                    type: string
                                  noDataTimeout:
                                    description: How long readings may give no numbers before the check fails. The default is 5m.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  timeout:
                                    description: How long it may read with no verdict before it fails. The default is 1h.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  tolerance:
                                    description: >-
                                      It passes once the new pods are shown to be less than this many times as bad.
                                      The default is 2.
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  total:
                                    description: A selector for the counters of all requests.
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                required:
                                - total
                                type: object
                                x-kubernetes-validations:
                                - message: "needs exactly one of: address, addressFrom"
                                  rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                                - message: "needs exactly one of: bad, good"
                                  rule: "[has(self.bad), has(self.good)].exists_one(given, given)"
                              follows:
                                description: >-
                                  Waits until another plan has completed a release of the same images, and fails
                                  if that release did.
                                nullable: true
                                properties:
                                  caFrom:
                                    description: The certificates to trust instead of the system's, as PEM.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  namespace:
                                    description: The other plan's namespace. The default is this one's.
                                    maxLength: 63
                                    nullable: true
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  plan:
                                    description: Its name. The default is this one's.
                                    maxLength: 52
                                    nullable: true
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  server:
                                    description: The scheduler of another cluster, as in https://tranche.eu-1.example:7470.
                                    maxLength: 253
                                    nullable: true
                                    pattern: ^https?://[^/?#@$\s]+/?$
                                    type: string
                                  soak:
                                    description: How long ago that release must have completed.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  tokenFrom:
                                    description: A token of that cluster, which may get the plan.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: needs a `namespace`, a `plan` or a `server`, or the plan would follow itself
                                  rule: has(self.__namespace__) || has(self.plan) || has(self.server)
                                - fieldPath: .server
                                  message: "`tokenFrom` and `caFrom` need a `server` that starts with https://"
                                  rule: "!has(self.tokenFrom) && !has(self.caFrom) || has(self.server) && self.server.startsWith('https://')"
                              metric:
                                anyOf:
                                - required:
                                  - min
                                - required:
                                  - max
                                nullable: true
                                properties:
                                  address:
                                    description: The server's URL, without /api/v1/query. With `json`, the whole URL.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                    type: string
                                  addressFrom:
                                    description: The address, where that is a secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  auth:
                                    description: >-
                                      At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                      with any.
                                    nullable: true
                                    properties:
                                      basic:
                                        nullable: true
                                        properties:
                                          passwordFrom:
                                            description: The password.
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                          username:
                                            nullable: true
                                            type: string
                                          usernameFrom:
                                            description: In place of `username`.
                                            nullable: true
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                        required:
                                        - passwordFrom
                                        type: object
                                      bearerFrom:
                                        description: A token, without the word Bearer.
                                        nullable: true
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                            required:
                                            - key
                                            - name
                                            type: object
                                        required:
                                        - secretKeyRef
                                        type: object
                                      clientCertificate:
                                        nullable: true
                                        properties:
                                          secretName:
                                            description: A Secret with the keys tls.crt and tls.key.
                                            type: string
                                        required:
                                        - secretName
                                        type: object
                                      oauth2:
                                        description: The client credentials grant.
                                        nullable: true
                                        properties:
                                          clientId:
                                            type: string
                                          clientSecretFrom:
                                            description: The client's secret.
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                          scopes:
                                            items:
                                              type: string
                                            maxItems: 100
                                            type: array
                                          tokenUrl:
                                            type: string
                                        required:
                                        - clientId
                                        - clientSecretFrom
                                        - tokenUrl
                                        type: object
                                    type: object
                                  caFrom:
                                    description: The certificates to trust instead of the system's, as PEM.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  count:
                                    description: How many good readings it takes to go on. The default is 1.
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  datadog:
                                    description: >-
                                      Reads one number from Datadog. `address` is the site's API, such as
                                      https://api.datadoghq.com.
                                    nullable: true
                                    properties:
                                      aggregator:
                                        description: How a query's points become one. The default is avg.
                                        enum:
                                        - avg
                                        - min
                                        - max
                                        - sum
                                        - last
                                        - percentile
                                        - mean
                                        - l2norm
                                        - area
                                        - null
                                        nullable: true
                                        type: string
                                      apiKeyFrom:
                                        description: The API key.
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                            required:
                                            - key
                                            - name
                                            type: object
                                        required:
                                        - secretKeyRef
                                        type: object
                                      applicationKeyFrom:
                                        description: The application key.
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                            required:
                                            - key
                                            - name
                                            type: object
                                        required:
                                        - secretKeyRef
                                        type: object
                                      formula:
                                        description: What to make of them, such as errors / hits. One query needs none.
                                        nullable: true
                                        type: string
                                      lag:
                                        description: >-
                                          How long ago that time ends, since the newest points are incomplete. The
                                          default is 1m.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                      queries:
                                        additionalProperties:
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        description: Metric queries by name. They may use variables such as ${newHash}.
                                        type: object
                                      window:
                                        description: How much time a reading covers. The default is 5m.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                    required:
                                    - apiKeyFrom
                                    - applicationKeyFrom
                                    - queries
                                    type: object
                                  every:
                                    description: The time between readings. The default is 30s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  failureLimit:
                                    description: How many bad readings are put up with. The default is 0.
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  fromBatch:
                                    description: >-
                                      In `during`, readings begin once this batch is available. The default is 1. A
                                      blue-green begins them at its switch.
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  headers:
                                    items:
                                      description: An HTTP header.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          description: It may use variables such as ${rollout}.
                                          nullable: true
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        valueFrom:
                                          description: >-
                                            A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                            Secret must have the label tranche.dev/secret.
                                          nullable: true
                                          properties:
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                              required:
                                              - key
                                              - name
                                              type: object
                                          required:
                                          - secretKeyRef
                                          type: object
                                      required:
                                      - name
                                      type: object
                                    maxItems: 100
                                    type: array
                                  initialDelay:
                                    description: The time before the first reading. The default is 0s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  json:
                                    description: Reads one number from the JSON that `address` answers with.
                                    nullable: true
                                    properties:
                                      body:
                                        description: JSON to send, as text. It may use variables such as ${start}.
                                        nullable: true
                                        pattern: >-
                                          ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                        type: string
                                      lag:
                                        description: How long ago ${end} is. The default is 0s.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                      method:
                                        description: The default is GET, or POST with a body.
                                        enum:
                                        - GET
                                        - POST
                                        - PUT
                                        - null
                                        nullable: true
                                        type: string
                                      path:
                                        description: A JSONPath (RFC 9535) that gives one number.
                                        maxLength: 256
                                        type: string
                                      window:
                                        description: The time from ${start} to ${end}. The default is 5m.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                    required:
                                    - path
                                    type: object
                                  max:
                                    description: The highest good value.
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  min:
                                    description: The lowest good value.
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  noDataTimeout:
                                    description: How long readings may give no number before the check fails. The default is 5m.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  query:
                                    description: >-
                                      PromQL that gives a scalar or one series. It may use variables such as
                                      ${newPods}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  timeout:
                                    description: How long each query may take. The default is 30s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                type: object
                                x-kubernetes-validations:
                                - message: "needs exactly one of: address, addressFrom"
                                  rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                                - message: "needs exactly one of: query, json, datadog"
                                  rule: "[has(self.query), has(self.json), has(self.datadog)].exists_one(given, given)"
                              name:
                                description: A name to show.
                                maxLength: 63
                                nullable: true
                                type: string
                              pod:
                                description: Runs a pod made from the new template. It passes when its container exits 0.
                                nullable: true
                                properties:
                                  annotations:
                                    additionalProperties:
                                      type: string
                                    description: The pod's annotations. It inherits none.
                                    type: object
                                  command:
                                    description: What to run. The default is the image's entrypoint.
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  container:
                                    description: >-
                                      The template's container to take the image, env and resources from. The default
                                      is the first.
                                    nullable: true
                                    type: string
                                  env:
                                    description: Added to the container's env. Values may use variables such as ${rollout}.
                                    items:
                                      description: An environment variable, as in a container.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          nullable: true
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        valueFrom:
                                          nullable: true
                                          properties:
                                            configMapKeyRef:
                                              nullable: true
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                                optional:
                                                  nullable: true
                                                  type: boolean
                                              required:
                                              - key
                                              - name
                                              type: object
                                            fieldRef:
                                              nullable: true
                                              properties:
                                                apiVersion:
                                                  nullable: true
                                                  type: string
                                                fieldPath:
                                                  type: string
                                              required:
                                              - fieldPath
                                              type: object
                                            secretKeyRef:
                                              nullable: true
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                                optional:
                                                  nullable: true
                                                  type: boolean
                                              required:
                                              - key
                                              - name
                                              type: object
                                          type: object
                                      required:
                                      - name
                                      type: object
                                    maxItems: 100
                                    type: array
                                  envFrom:
                                    description: Added to the container's envFrom.
                                    items:
                                      description: A ConfigMap or a Secret whose keys become variables.
                                      properties:
                                        configMapRef:
                                          nullable: true
                                          properties:
                                            name:
                                              type: string
                                            optional:
                                              nullable: true
                                              type: boolean
                                          required:
                                          - name
                                          type: object
                                        prefix:
                                          nullable: true
                                          type: string
                                        secretRef:
                                          nullable: true
                                          properties:
                                            name:
                                              type: string
                                            optional:
                                              nullable: true
                                              type: boolean
                                          required:
                                          - name
                                          type: object
                                      type: object
                                    maxItems: 100
                                    type: array
                                  image:
                                    description: Another image than that container's.
                                    nullable: true
                                    type: string
                                  labels:
                                    additionalProperties:
                                      type: string
                                    description: The pod's labels. It inherits none.
                                    type: object
                                  onFailure:
                                    description: >-
                                      Abort (the default) fails the rollout. Retry runs a new pod until the timeout.
                                      Ignore goes on.
                                    enum:
                                    - Abort
                                    - Retry
                                    - Ignore
                                    - null
                                    nullable: true
                                    type: string
                                  serviceAccountName:
                                    description: Another service account than the template's.
                                    nullable: true
                                    type: string
                                  sidecars:
                                    description: >-
                                      The template's containers to run beside it, such as a database proxy. They
                                      bring their volumes along.
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  timeout:
                                    description: >-
                                      How long the gate may take in all. Left out, the pod has 10m to start and the
                                      gate 6h to pass.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  volumes:
                                    description: The template's volumes to bring along, mounted as the container mounts them.
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  workload:
                                    description: Which of the plan's `workloads` gives the template. The default is the first.
                                    nullable: true
                                    type: string
                                type: object
                              wait:
                                description: Waits this long, such as 90s or 1h30m.
                                maxLength: 32
                                nullable: true
                                type: string
                                x-kubernetes-validations:
                                - message: must be a duration such as 90s or 1h30m, of at most 720h
                                  rule: >-
                                    self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                    duration('720h')
                              webhook:
                                description: Posts JSON to a URL. It passes on an expected status.
                                nullable: true
                                properties:
                                  caFrom:
                                    description: The certificates to trust instead of the system's, as PEM.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  expectedStatus:
                                    description: The status codes that pass. The default is any 2xx.
                                    items:
                                      maxLength: 7
                                      maximum: 1000000.0
                                      minimum: 0.0
                                      pattern: ^([0-9]{1,6}|1000000)$
                                      x-kubernetes-int-or-string: true
                                    maxItems: 100
                                    type: array
                                  headers:
                                    items:
                                      description: An HTTP header.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          description: It may use variables such as ${rollout}.
                                          nullable: true
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        valueFrom:
                                          description: >-
                                            A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                            Secret must have the label tranche.dev/secret.
                                          nullable: true
                                          properties:
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                              required:
                                              - key
                                              - name
                                              type: object
                                          required:
                                          - secretKeyRef
                                          type: object
                                      required:
                                      - name
                                      type: object
                                    maxItems: 100
                                    type: array
                                  metadata:
                                    additionalProperties:
                                      pattern: >-
                                        ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                      type: string
                                    description: Sent in the body. Values may use variables.
                                    type: object
                                  poll:
                                    description: Asks again until the answer passes, in place of `retries`.
                                    nullable: true
                                    properties:
                                      deadline:
                                        description: How long to go on asking. The default is 24h.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                      every:
                                        description: The time between calls. The default is 30s.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                      failStatus:
                                        description: The status codes that fail the gate at once.
                                        items:
                                          maxLength: 7
                                          maximum: 1000000.0
                                          minimum: 0.0
                                          pattern: ^([0-9]{1,6}|1000000)$
                                          x-kubernetes-int-or-string: true
                                        maxItems: 100
                                        type: array
                                    type: object
                                  retries:
                                    description: How often to try again after no answer, 408, 429 or 5xx. The default is 3.
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  timeout:
                                    description: How long each attempt may take. The default is 30s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  url:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  urlFrom:
                                    description: The URL, where that is a secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: "needs exactly one of: url, urlFrom"
                                  rule: "[has(self.url), has(self.urlFrom)].exists_one(given, given)"
                              when:
                                description: >-
                                  Always (the default), or ImageChanged to skip it when the images are the stable
                                  version's.
                                enum:
                                - Always
                                - ImageChanged
                                - null
                                nullable: true
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: "needs exactly one of: approval, wait, pod, webhook, metric, follows, compare"
                              rule: "[has(self.approval), has(self.wait), has(self.pod), has(self.webhook), has(self.metric), has(self.follows), has(self.compare)].exists_one(given, given)"
                          maxItems: 10
                          type: array
                        before:
                          description: Gates that run before this batch.
                          items:
                            description: A check that must pass before the rollout goes on.
                            properties:
                              approval:
                                description: Waits for `tranche approve`.
                                nullable: true
                                properties:
                                  count:
                                    description: How many different users must approve. The default is 1.
                                    maxLength: 7
                                    maximum: 10.0
                                    minimum: 1.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  excludeReleaser:
                                    description: Whoever made the release may not approve it.
                                    nullable: true
                                    type: boolean
                                  groups:
                                    description: >-
                                      Each must be in one of these Kubernetes groups. Left out, anyone with the verb
                                      approve will do.
                                    items:
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                    maxItems: 10
                                    type: array
                                  timeout:
                                    description: The gate fails if it has not passed in this time. Left out, it waits for ever.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                type: object
                              compare:
                                description: >-
                                  Compares the new pods' share of bad requests with the stable ones', by
                                  Prometheus's counters.
                                nullable: true
                                properties:
                                  address:
                                    description: The server's URL, without /api/v1/query.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  addressFrom:
                                    description: The address, where that is a secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  auth:
                                    description: >-
                                      At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                      with any.
                                    nullable: true
                                    properties:
                                      basic:
                                        nullable: true
                                        properties:
                                          passwordFrom:
                                            description: The password.
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                          username:
                                            nullable: true
                                            type: string
                                          usernameFrom:
                                            description: In place of `username`.
                                            nullable: true
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                        required:
                                        - passwordFrom
                                        type: object
                                      bearerFrom:
                                        description: A token, without the word Bearer.
                                        nullable: true
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                            required:
                                            - key
                                            - name
                                            type: object
                                        required:
                                        - secretKeyRef
                                        type: object
                                      clientCertificate:
                                        nullable: true
                                        properties:
                                          secretName:
                                            description: A Secret with the keys tls.crt and tls.key.
                                            type: string
                                        required:
                                        - secretName
                                        type: object
                                      oauth2:
                                        description: The client credentials grant.
                                        nullable: true
                                        properties:
                                          clientId:
                                            type: string
                                          clientSecretFrom:
                                            description: The client's secret.
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                          scopes:
                                            items:
                                              type: string
                                            maxItems: 100
                                            type: array
                                          tokenUrl:
                                            type: string
                                        required:
                                        - clientId
                                        - clientSecretFrom
                                        - tokenUrl
                                        type: object
                                    type: object
                                  bad:
                                    description: A selector for the counters of bad requests. ${pods} is each side in turn.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                  caFrom:
                                    description: The certificates to trust instead of the system's, as PEM.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  confidence:
                                    description: How sure a verdict must be. The default is 95%.
                                    nullable: true
                                    pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                                    type: string
                                  every:
                                    description: The time between readings. The default is 30s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  fromBatch:
                                    description: >-
                                      In `during`, readings begin once this batch is available. The default is the
                                      first that gets requests.
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  good:
                                    description: In place of `bad`, such as a histogram's bucket.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                  headers:
                                    items:
                                      description: An HTTP header.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          description: It may use variables such as ${rollout}.
                                          nullable: true
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        valueFrom:
                                          description: >-
                                            A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                            Secret must have the label tranche.dev/secret.
                                          nullable: true
                                          properties:
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                              required:
                                              - key
                                              - name
                                              type: object
                                          required:
                                          - secretKeyRef
                                          type: object
                                      required:
                                      - name
                                      type: object
                                    maxItems: 100
                                    type: array
                                  initialDelay:
                                    description: >-
                                      The time that is left out at first, for the new pods to warm up. The default is
                                      30s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  lag:
                                    description: >-
                                      How long ago a reading's interval ends, so that its samples have arrived. The
                                      default is 10s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  negligible:
                                    description: >-
                                      It also passes once their own rate is shown to be under this. The default is
                                      0.1%.
                                    nullable: true
                                    pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                                    type: string
                                  noDataTimeout:
                                    description: How long readings may give no numbers before the check fails. The default is 5m.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  timeout:
                                    description: How long it may read with no verdict before it fails. The default is 1h.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  tolerance:
                                    description: >-
                                      It passes once the new pods are shown to be less than this many times as bad.
                                      The default is 2.
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  total:
                                    description: A selector for the counters of all requests.
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                required:
                                - total
                                type: object
                                x-kubernetes-validations:
                                - message: "needs exactly one of: address, addressFrom"
                                  rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                                - message: "needs exactly one of: bad, good"
                                  rule: "[has(self.bad), has(self.good)].exists_one(given, given)"
                              follows:
                                description: >-
                                  Waits until another plan has completed a release of the same images, and fails
                                  if that release did.
                                nullable: true
                                properties:
                                  caFrom:
                                    description: The certificates to trust instead of the system's, as PEM.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  namespace:
                                    description: The other plan's namespace. The default is this one's.
                                    maxLength: 63
                                    nullable: true
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  plan:
                                    description: Its name. The default is this one's.
                                    maxLength: 52
                                    nullable: true
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  server:
                                    description: The scheduler of another cluster, as in https://tranche.eu-1.example:7470.
                                    maxLength: 253
                                    nullable: true
                                    pattern: ^https?://[^/?#@$\s]+/?$
                                    type: string
                                  soak:
                                    description: How long ago that release must have completed.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  tokenFrom:
                                    description: A token of that cluster, which may get the plan.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: needs a `namespace`, a `plan` or a `server`, or the plan would follow itself
                                  rule: has(self.__namespace__) || has(self.plan) || has(self.server)
                                - fieldPath: .server
                                  message: "`tokenFrom` and `caFrom` need a `server` that starts with https://"
                                  rule: "!has(self.tokenFrom) && !has(self.caFrom) || has(self.server) && self.server.startsWith('https://')"
                              metric:
                                anyOf:
                                - required:
                                  - min
                                - required:
                                  - max
                                nullable: true
                                properties:
                                  address:
                                    description: The server's URL, without /api/v1/query. With `json`, the whole URL.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                    type: string
                                  addressFrom:
                                    description: The address, where that is a secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  auth:
                                    description: >-
                                      At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                      with any.
                                    nullable: true
                                    properties:
                                      basic:
                                        nullable: true
                                        properties:
                                          passwordFrom:
                                            description: The password.
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                          username:
                                            nullable: true
                                            type: string
                                          usernameFrom:
                                            description: In place of `username`.
                                            nullable: true
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                        required:
                                        - passwordFrom
                                        type: object
                                      bearerFrom:
                                        description: A token, without the word Bearer.
                                        nullable: true
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                            required:
                                            - key
                                            - name
                                            type: object
                                        required:
                                        - secretKeyRef
                                        type: object
                                      clientCertificate:
                                        nullable: true
                                        properties:
                                          secretName:
                                            description: A Secret with the keys tls.crt and tls.key.
                                            type: string
                                        required:
                                        - secretName
                                        type: object
                                      oauth2:
                                        description: The client credentials grant.
                                        nullable: true
                                        properties:
                                          clientId:
                                            type: string
                                          clientSecretFrom:
                                            description: The client's secret.
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                required:
                                                - key
                                                - name
                                                type: object
                                            required:
                                            - secretKeyRef
                                            type: object
                                          scopes:
                                            items:
                                              type: string
                                            maxItems: 100
                                            type: array
                                          tokenUrl:
                                            type: string
                                        required:
                                        - clientId
                                        - clientSecretFrom
                                        - tokenUrl
                                        type: object
                                    type: object
                                  caFrom:
                                    description: The certificates to trust instead of the system's, as PEM.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  count:
                                    description: How many good readings it takes to go on. The default is 1.
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  datadog:
                                    description: >-
                                      Reads one number from Datadog. `address` is the site's API, such as
                                      https://api.datadoghq.com.
                                    nullable: true
                                    properties:
                                      aggregator:
                                        description: How a query's points become one. The default is avg.
                                        enum:
                                        - avg
                                        - min
                                        - max
                                        - sum
                                        - last
                                        - percentile
                                        - mean
                                        - l2norm
                                        - area
                                        - null
                                        nullable: true
                                        type: string
                                      apiKeyFrom:
                                        description: The API key.
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                            required:
                                            - key
                                            - name
                                            type: object
                                        required:
                                        - secretKeyRef
                                        type: object
                                      applicationKeyFrom:
                                        description: The application key.
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
                                              name:
                                                type: string
                                            required:
                                            - key
                                            - name
                                            type: object
                                        required:
                                        - secretKeyRef
                                        type: object
                                      formula:
                                        description: What to make of them, such as errors / hits. One query needs none.
                                        nullable: true
                                        type: string
                                      lag:
                                        description: >-
                                          How long ago that time ends, since the newest points are incomplete. The
                                          default is 1m.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                      queries:
                                        additionalProperties:
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        description: Metric queries by name. They may use variables such as ${newHash}.
                                        type: object
                                      window:
                                        description: How much time a reading covers. The default is 5m.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                    required:
                                    - apiKeyFrom
                                    - applicationKeyFrom
                                    - queries
                                    type: object
                                  every:
                                    description: The time between readings. The default is 30s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  failureLimit:
                                    description: How many bad readings are put up with. The default is 0.
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  fromBatch:
                                    description: >-
                                      In `during`, readings begin once this batch is available. The default is 1. A
                                      blue-green begins them at its switch.
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  headers:
                                    items:
                                      description: An HTTP header.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          description: It may use variables such as ${rollout}.
                                          nullable: true
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        valueFrom:
                                          description: >-
                                            A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                            Secret must have the label tranche.dev/secret.
                                          nullable: true
                                          properties:
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                              required:
                                              - key
                                              - name
                                              type: object
                                          required:
                                          - secretKeyRef
                                          type: object
                                      required:
                                      - name
                                      type: object
                                    maxItems: 100
                                    type: array
                                  initialDelay:
                                    description: The time before the first reading. The default is 0s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  json:
                                    description: Reads one number from the JSON that `address` answers with.
                                    nullable: true
                                    properties:
                                      body:
                                        description: JSON to send, as text. It may use variables such as ${start}.
                                        nullable: true
                                        pattern: >-
                                          ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                        type: string
                                      lag:
                                        description: How long ago ${end} is. The default is 0s.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                      method:
                                        description: The default is GET, or POST with a body.
                                        enum:
                                        - GET
                                        - POST
                                        - PUT
                                        - null
                                        nullable: true
                                        type: string
                                      path:
                                        description: A JSONPath (RFC 9535) that gives one number.
                                        maxLength: 256
                                        type: string
                                      window:
                                        description: The time from ${start} to ${end}. The default is 5m.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                    required:
                                    - path
                                    type: object
                                  max:
                                    description: The highest good value.
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  min:
                                    description: The lowest good value.
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  noDataTimeout:
                                    description: How long readings may give no number before the check fails. The default is 5m.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  query:
                                    description: >-
                                      PromQL that gives a scalar or one series. It may use variables such as
                                      ${newPods}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  timeout:
                                    description: How long each query may take. The default is 30s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                type: object
                                x-kubernetes-validations:
                                - message: "needs exactly one of: address, addressFrom"
                                  rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                                - message: "needs exactly one of: query, json, datadog"
                                  rule: "[has(self.query), has(self.json), has(self.datadog)].exists_one(given, given)"
                              name:
                                description: A name to show.
                                maxLength: 63
                                nullable: true
                                type: string
                              pod:
                                description: Runs a pod made from the new template. It passes when its container exits 0.
                                nullable: true
                                properties:
                                  annotations:
                                    additionalProperties:
                                      type: string
                                    description: The pod's annotations. It inherits none.
                                    type: object
                                  command:
                                    description: What to run. The default is the image's entrypoint.
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  container:
                                    description: >-
                                      The template's container to take the image, env and resources from. The default
                                      is the first.
                                    nullable: true
                                    type: string
                                  env:
                                    description: Added to the container's env. Values may use variables such as ${rollout}.
                                    items:
                                      description: An environment variable, as in a container.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          nullable: true
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        valueFrom:
                                          nullable: true
                                          properties:
                                            configMapKeyRef:
                                              nullable: true
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                                optional:
                                                  nullable: true
                                                  type: boolean
                                              required:
                                              - key
                                              - name
                                              type: object
                                            fieldRef:
                                              nullable: true
                                              properties:
                                                apiVersion:
                                                  nullable: true
                                                  type: string
                                                fieldPath:
                                                  type: string
                                              required:
                                              - fieldPath
                                              type: object
                                            secretKeyRef:
                                              nullable: true
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                                optional:
                                                  nullable: true
                                                  type: boolean
                                              required:
                                              - key
                                              - name
                                              type: object
                                          type: object
                                      required:
                                      - name
                                      type: object
                                    maxItems: 100
                                    type: array
                                  envFrom:
                                    description: Added to the container's envFrom.
                                    items:
                                      description: A ConfigMap or a Secret whose keys become variables.
                                      properties:
                                        configMapRef:
                                          nullable: true
                                          properties:
                                            name:
                                              type: string
                                            optional:
                                              nullable: true
                                              type: boolean
                                          required:
                                          - name
                                          type: object
                                        prefix:
                                          nullable: true
                                          type: string
                                        secretRef:
                                          nullable: true
                                          properties:
                                            name:
                                              type: string
                                            optional:
                                              nullable: true
                                              type: boolean
                                          required:
                                          - name
                                          type: object
                                      type: object
                                    maxItems: 100
                                    type: array
                                  image:
                                    description: Another image than that container's.
                                    nullable: true
                                    type: string
                                  labels:
                                    additionalProperties:
                                      type: string
                                    description: The pod's labels. It inherits none.
                                    type: object
                                  onFailure:
                                    description: >-
                                      Abort (the default) fails the rollout. Retry runs a new pod until the timeout.
                                      Ignore goes on.
                                    enum:
                                    - Abort
                                    - Retry
                                    - Ignore
                                    - null
                                    nullable: true
                                    type: string
                                  serviceAccountName:
                                    description: Another service account than the template's.
                                    nullable: true
                                    type: string
                                  sidecars:
                                    description: >-
                                      The template's containers to run beside it, such as a database proxy. They
                                      bring their volumes along.
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  timeout:
                                    description: >-
                                      How long the gate may take in all. Left out, the pod has 10m to start and the
                                      gate 6h to pass.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  volumes:
                                    description: The template's volumes to bring along, mounted as the container mounts them.
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  workload:
                                    description: Which of the plan's `workloads` gives the template. The default is the first.
                                    nullable: true
                                    type: string
                                type: object
                              wait:
                                description: Waits this long, such as 90s or 1h30m.
                                maxLength: 32
                                nullable: true
                                type: string
                                x-kubernetes-validations:
                                - message: must be a duration such as 90s or 1h30m, of at most 720h
                                  rule: >-
                                    self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                    duration('720h')
                              webhook:
                                description: Posts JSON to a URL. It passes on an expected status.
                                nullable: true
                                properties:
                                  caFrom:
                                    description: The certificates to trust instead of the system's, as PEM.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                  expectedStatus:
                                    description: The status codes that pass. The default is any 2xx.
                                    items:
                                      maxLength: 7
                                      maximum: 1000000.0
                                      minimum: 0.0
                                      pattern: ^([0-9]{1,6}|1000000)$
                                      x-kubernetes-int-or-string: true
                                    maxItems: 100
                                    type: array
                                  headers:
                                    items:
                                      description: An HTTP header.
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          description: It may use variables such as ${rollout}.
                                          nullable: true
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        valueFrom:
                                          description: >-
                                            A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                            Secret must have the label tranche.dev/secret.
                                          nullable: true
                                          properties:
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
                                                name:
                                                  type: string
                                              required:
                                              - key
                                              - name
                                              type: object
                                          required:
                                          - secretKeyRef
                                          type: object
                                      required:
                                      - name
                                      type: object
                                    maxItems: 100
                                    type: array
                                  metadata:
                                    additionalProperties:
                                      pattern: >-
                                        ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                      type: string
                                    description: Sent in the body. Values may use variables.
                                    type: object
                                  poll:
                                    description: Asks again until the answer passes, in place of `retries`.
                                    nullable: true
                                    properties:
                                      deadline:
                                        description: How long to go on asking. The default is 24h.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                      every:
                                        description: The time between calls. The default is 30s.
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                        x-kubernetes-validations:
                                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                                          rule: >-
                                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                            duration('720h')
                                      failStatus:
                                        description: The status codes that fail the gate at once.
                                        items:
                                          maxLength: 7
                                          maximum: 1000000.0
                                          minimum: 0.0
                                          pattern: ^([0-9]{1,6}|1000000)$
                                          x-kubernetes-int-or-string: true
                                        maxItems: 100
                                        type: array
                                    type: object
                                  retries:
                                    description: How often to try again after no answer, 408, 429 or 5xx. The default is 3.
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  timeout:
                                    description: How long each attempt may take. The default is 30s.
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                                      rule: >-
                                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                        duration('720h')
                                  url:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  urlFrom:
                                    description: The URL, where that is a secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                type: object
                                x-kubernetes-validations:
                                - message: "needs exactly one of: url, urlFrom"
                                  rule: "[has(self.url), has(self.urlFrom)].exists_one(given, given)"
                              when:
                                description: >-
                                  Always (the default), or ImageChanged to skip it when the images are the stable
                                  version's.
                                enum:
                                - Always
                                - ImageChanged
                                - null
                                nullable: true
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: "needs exactly one of: approval, wait, pod, webhook, metric, follows, compare"
                              rule: "[has(self.approval), has(self.wait), has(self.pod), has(self.webhook), has(self.metric), has(self.follows), has(self.compare)].exists_one(given, given)"
                          maxItems: 10
                          type: array
                        to:
                          description: "The running total of new pods: a count, or a percentage that rounds up."
                          maxLength: 7
                          maximum: 1000000.0
                          minimum: 0.0
                          nullable: true
                          pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                          x-kubernetes-int-or-string: true
                        tolerate:
                          description: How many of the new pods so far may be unready. The default is 0.
                          maxLength: 7
                          maximum: 1000000.0
                          minimum: 0.0
                          nullable: true
                          pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                          x-kubernetes-int-or-string: true
                        traffic:
                          description: Which requests this batch's pods get. They run on top of the stable pods.
                          nullable: true
                          properties:
                            headers:
                              description: They get every request that has all of these headers.
                              items:
                                description: A header that a request must have.
                                properties:
                                  name:
                                    description: Its name, in any case.
                                    maxLength: 256
                                    minLength: 1
                                    pattern: ^[-A-Za-z0-9!#$%&'*+.^_`|~]+$
                                    type: string
                                  type:
                                    description: Exact (the default), or RegularExpression if the router supports that.
                                    enum:
                                    - Exact
                                    - RegularExpression
                                    - null
                                    nullable: true
                                    type: string
                                  value:
                                    description: Its value.
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              maxItems: 8
                              type: array
                            weight:
                              description: Their share of the routes' requests, such as 10% or 0.5%.
                              maxLength: 6
                              nullable: true
                              pattern: ^(100([.]0)?|[0-9]{1,2}([.][0-9])?)%$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: needs a weight, headers, or both
                            rule: has(self.weight) || has(self.headers) && size(self.headers) > 0
                      type: object
                      x-kubernetes-validations:
                      - message: "needs exactly one of: to, add"
                        rule: "[has(self.to), has(self.add)].exists_one(given, given)"
                    maxItems: 50
                    type: array
                    x-kubernetes-validations:
                    - message: with 50 batches, the last `to` must be 100%
                      rule: >-
                        size(self) < 50 || !has(self[49].to) || type(self[49].to) == string &&
                        self[49].to == '100%'
                    - message: a plan uses `to` or `add`, not both
                      rule: self.all(b, has(b.to)) || self.all(b, has(b.add))
                    - message: "`to` is a running total, so it cannot fall"
                      rule: "self.map(b, has(b.to) && !(type(b.to) == string && b.to.endsWith('%')), int(b.to)).isSorted() && self.map(b, has(b.to) && (type(b.to) == string && b.to.endsWith('%')), size(b.to) == 2 ? int(b.to.charAt(0)) : size(b.to) == 3 ? int(b.to.charAt(0)) * 10 + int(b.to.charAt(1)) : 100).isSorted()"
                    - message: the percentages add up to more than 100%
                      rule: "self.map(b, has(b.add) && (type(b.add) == string && b.add.endsWith('%')), size(b.add) == 2 ? int(b.add.charAt(0)) : size(b.add) == 3 ? int(b.add.charAt(0)) * 10 + int(b.add.charAt(1)) : 100).sum() <= 100"
                  before:
                    items:
                      description: A check that must pass before the rollout goes on.
                      properties:
                        approval:
                          description: Waits for `tranche approve`.
                          nullable: true
                          properties:
                            count:
                              description: How many different users must approve. The default is 1.
                              maxLength: 7
                              maximum: 10.0
                              minimum: 1.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            excludeReleaser:
                              description: Whoever made the release may not approve it.
                              nullable: true
                              type: boolean
                            groups:
                              description: >-
                                Each must be in one of these Kubernetes groups. Left out, anyone with the verb
                                approve will do.
                              items:
                                maxLength: 253
                                minLength: 1
                                type: string
                              maxItems: 10
                              type: array
                            timeout:
                              description: The gate fails if it has not passed in this time. Left out, it waits for ever.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                        compare:
                          description: >-
                            Compares the new pods' share of bad requests with the stable ones', by
                            Prometheus's counters.
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            bad:
                              description: A selector for the counters of bad requests. ${pods} is each side in turn.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            confidence:
                              description: How sure a verdict must be. The default is 95%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is the
                                first that gets requests.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            good:
                              description: In place of `bad`, such as a histogram's bucket.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: >-
                                The time that is left out at first, for the new pods to warm up. The default is
                                30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            lag:
                              description: >-
                                How long ago a reading's interval ends, so that its samples have arrived. The
                                default is 10s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            negligible:
                              description: >-
                                It also passes once their own rate is shown to be under this. The default is
                                0.1%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            noDataTimeout:
                              description: How long readings may give no numbers before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            timeout:
                              description: How long it may read with no verdict before it fails. The default is 1h.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            tolerance:
                              description: >-
                                It passes once the new pods are shown to be less than this many times as bad.
                                The default is 2.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            total:
                              description: A selector for the counters of all requests.
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                          required:
                          - total
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: bad, good"
                            rule: "[has(self.bad), has(self.good)].exists_one(given, given)"
                        follows:
                          description: >-
                            Waits until another plan has completed a release of the same images, and fails
                            if that release did.
                          nullable: true
                          properties:
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            namespace:
                              description: The other plan's namespace. The default is this one's.
                              maxLength: 63
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            plan:
                              description: Its name. The default is this one's.
                              maxLength: 52
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            server:
                              description: The scheduler of another cluster, as in https://tranche.eu-1.example:7470.
                              maxLength: 253
                              nullable: true
                              pattern: ^https?://[^/?#@$\s]+/?$
                              type: string
                            soak:
                              description: How long ago that release must have completed.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            tokenFrom:
                              description: A token of that cluster, which may get the plan.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: needs a `namespace`, a `plan` or a `server`, or the plan would follow itself
                            rule: has(self.__namespace__) || has(self.plan) || has(self.server)
                          - fieldPath: .server
                            message: "`tokenFrom` and `caFrom` need a `server` that starts with https://"
                            rule: "!has(self.tokenFrom) && !has(self.caFrom) || has(self.server) && self.server.startsWith('https://')"
                        metric:
                          anyOf:
                          - required:
                            - min
                          - required:
                            - max
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query. With `json`, the whole URL.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            count:
                              description: How many good readings it takes to go on. The default is 1.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            datadog:
                              description: >-
                                Reads one number from Datadog. `address` is the site's API, such as
                                https://api.datadoghq.com.
                              nullable: true
                              properties:
                                aggregator:
                                  description: How a query's points become one. The default is avg.
                                  enum:
                                  - avg
                                  - min
                                  - max
                                  - sum
                                  - last
                                  - percentile
                                  - mean
                                  - l2norm
                                  - area
                                  - null
                                  nullable: true
                                  type: string
                                apiKeyFrom:
                                  description: The API key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                applicationKeyFrom:
                                  description: The application key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                formula:
                                  description: What to make of them, such as errors / hits. One query needs none.
                                  nullable: true
                                  type: string
                                lag:
                                  description: >-
                                    How long ago that time ends, since the newest points are incomplete. The
                                    default is 1m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                queries:
                                  additionalProperties:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  description: Metric queries by name. They may use variables such as ${newHash}.
                                  type: object
                                window:
                                  description: How much time a reading covers. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - apiKeyFrom
                              - applicationKeyFrom
                              - queries
                              type: object
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            failureLimit:
                              description: How many bad readings are put up with. The default is 0.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is 1. A
                                blue-green begins them at its switch.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: The time before the first reading. The default is 0s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            json:
                              description: Reads one number from the JSON that `address` answers with.
                              nullable: true
                              properties:
                                body:
                                  description: JSON to send, as text. It may use variables such as ${start}.
                                  nullable: true
                                  pattern: >-
                                    ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                  type: string
                                lag:
                                  description: How long ago ${end} is. The default is 0s.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                method:
                                  description: The default is GET, or POST with a body.
                                  enum:
                                  - GET
                                  - POST
                                  - PUT
                                  - null
                                  nullable: true
                                  type: string
                                path:
                                  description: A JSONPath (RFC 9535) that gives one number.
                                  maxLength: 256
                                  type: string
                                window:
                                  description: The time from ${start} to ${end}. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - path
                              type: object
                            max:
                              description: The highest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            min:
                              description: The lowest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            noDataTimeout:
                              description: How long readings may give no number before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            query:
                              description: >-
                                PromQL that gives a scalar or one series. It may use variables such as
                                ${newPods}.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            timeout:
                              description: How long each query may take. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: query, json, datadog"
                            rule: "[has(self.query), has(self.json), has(self.datadog)].exists_one(given, given)"
                        name:
                          description: A name to show.
                          maxLength: 63
                          nullable: true
                          type: string
                        pod:
                          description: Runs a pod made from the new template. It passes when its container exits 0.
                          nullable: true
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: The pod's annotations. It inherits none.
                              type: object
                            command:
                              description: What to run. The default is the image's entrypoint.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            container:
                              description: >-
                                The template's container to take the image, env and resources from. The default
                                is the first.
                              nullable: true
                              type: string
                            env:
                              description: Added to the container's env. Values may use variables such as ${rollout}.
                              items:
                                description: An environment variable, as in a container.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    nullable: true
                                    properties:
                                      configMapKeyRef:
                                        nullable: true
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                      fieldRef:
                                        nullable: true
                                        properties:
                                          apiVersion:
                                            nullable: true
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                      secretKeyRef:
                                        nullable: true
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            envFrom:
                              description: Added to the container's envFrom.
                              items:
                                description: A ConfigMap or a Secret whose keys become variables.
                                properties:
                                  configMapRef:
                                    nullable: true
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        nullable: true
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    nullable: true
                                    type: string
                                  secretRef:
                                    nullable: true
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        nullable: true
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                type: object
                              maxItems: 100
                              type: array
                            image:
                              description: Another image than that container's.
                              nullable: true
                              type: string
                            labels:
                              additionalProperties:
                                type: string
                              description: The pod's labels. It inherits none.
                              type: object
                            onFailure:
                              description: >-
                                Abort (the default) fails the rollout. Retry runs a new pod until the timeout.
                                Ignore goes on.
                              enum:
                              - Abort
                              - Retry
                              - Ignore
                              - null
                              nullable: true
                              type: string
                            serviceAccountName:
                              description: Another service account than the template's.
                              nullable: true
                              type: string
                            sidecars:
                              description: >-
                                The template's containers to run beside it, such as a database proxy. They
                                bring their volumes along.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            timeout:
                              description: >-
                                How long the gate may take in all. Left out, the pod has 10m to start and the
                                gate 6h to pass.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            volumes:
                              description: The template's volumes to bring along, mounted as the container mounts them.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            workload:
                              description: Which of the plan's `workloads` gives the template. The default is the first.
                              nullable: true
                              type: string
                          type: object
                        wait:
                          description: Waits this long, such as 90s or 1h30m.
                          maxLength: 32
                          nullable: true
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration such as 90s or 1h30m, of at most 720h
                            rule: >-
                              self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                              duration('720h')
                        webhook:
                          description: Posts JSON to a URL. It passes on an expected status.
                          nullable: true
                          properties:
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            expectedStatus:
                              description: The status codes that pass. The default is any 2xx.
                              items:
                                maxLength: 7
                                maximum: 1000000.0
                                minimum: 0.0
                                pattern: ^([0-9]{1,6}|1000000)$
                                x-kubernetes-int-or-string: true
                              maxItems: 100
                              type: array
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            metadata:
                              additionalProperties:
                                pattern: >-
                                  ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                type: string
                              description: Sent in the body. Values may use variables.
                              type: object
                            poll:
                              description: Asks again until the answer passes, in place of `retries`.
                              nullable: true
                              properties:
                                deadline:
                                  description: How long to go on asking. The default is 24h.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                every:
                                  description: The time between calls. The default is 30s.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                failStatus:
                                  description: The status codes that fail the gate at once.
                                  items:
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  maxItems: 100
                                  type: array
                              type: object
                            retries:
                              description: How often to try again after no answer, 408, 429 or 5xx. The default is 3.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            timeout:
                              description: How long each attempt may take. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            url:
                              description: It may use variables such as ${rollout}.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            urlFrom:
                              description: The URL, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: url, urlFrom"
                            rule: "[has(self.url), has(self.urlFrom)].exists_one(given, given)"
                        when:
                          description: >-
                            Always (the default), or ImageChanged to skip it when the images are the stable
                            version's.
                          enum:
                          - Always
                          - ImageChanged
                          - null
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: "needs exactly one of: approval, wait, pod, webhook, metric, follows, compare"
                        rule: "[has(self.approval), has(self.wait), has(self.pod), has(self.webhook), has(self.metric), has(self.follows), has(self.compare)].exists_one(given, given)"
                    maxItems: 10
                    type: array
                  config:
                    description: A pair gets none.
                    nullable: true
                    properties:
                      configMaps:
                        description: >-
                          Ignore is the default. With Restart, a change starts a release. Versioned also
                          keeps copies for stable pods.
                        enum:
                        - Ignore
                        - Restart
                        - Versioned
                        - null
                        nullable: true
                        type: string
                      secrets:
                        description: >-
                          Ignore is the default. With Restart, a change starts a release. Secrets are
                          never copied.
                        enum:
                        - Ignore
                        - Restart
                        - null
                        nullable: true
                        type: string
                    type: object
                  during:
                    items:
                      description: A check that reads for as long as the rollout runs.
                      properties:
                        compare:
                          description: >-
                            Compares the new pods' share of bad requests with the stable ones', by
                            Prometheus's counters.
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            bad:
                              description: A selector for the counters of bad requests. ${pods} is each side in turn.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            confidence:
                              description: How sure a verdict must be. The default is 95%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is the
                                first that gets requests.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            good:
                              description: In place of `bad`, such as a histogram's bucket.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: >-
                                The time that is left out at first, for the new pods to warm up. The default is
                                30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            lag:
                              description: >-
                                How long ago a reading's interval ends, so that its samples have arrived. The
                                default is 10s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            negligible:
                              description: >-
                                It also passes once their own rate is shown to be under this. The default is
                                0.1%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            noDataTimeout:
                              description: How long readings may give no numbers before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            timeout:
                              description: How long it may read with no verdict before it fails. The default is 1h.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            tolerance:
                              description: >-
                                It passes once the new pods are shown to be less than this many times as bad.
                                The default is 2.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            total:
                              description: A selector for the counters of all requests.
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                          required:
                          - total
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: bad, good"
                            rule: "[has(self.bad), has(self.good)].exists_one(given, given)"
                        metric:
                          anyOf:
                          - required:
                            - min
                          - required:
                            - max
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query. With `json`, the whole URL.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            count:
                              description: How many good readings it takes to go on. The default is 1.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            datadog:
                              description: >-
                                Reads one number from Datadog. `address` is the site's API, such as
                                https://api.datadoghq.com.
                              nullable: true
                              properties:
                                aggregator:
                                  description: How a query's points become one. The default is avg.
                                  enum:
                                  - avg
                                  - min
                                  - max
                                  - sum
                                  - last
                                  - percentile
                                  - mean
                                  - l2norm
                                  - area
                                  - null
                                  nullable: true
                                  type: string
                                apiKeyFrom:
                                  description: The API key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                applicationKeyFrom:
                                  description: The application key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                formula:
                                  description: What to make of them, such as errors / hits. One query needs none.
                                  nullable: true
                                  type: string
                                lag:
                                  description: >-
                                    How long ago that time ends, since the newest points are incomplete. The
                                    default is 1m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                queries:
                                  additionalProperties:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  description: Metric queries by name. They may use variables such as ${newHash}.
                                  type: object
                                window:
                                  description: How much time a reading covers. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - apiKeyFrom
                              - applicationKeyFrom
                              - queries
                              type: object
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            failureLimit:
                              description: How many bad readings are put up with. The default is 0.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is 1. A
                                blue-green begins them at its switch.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: The time before the first reading. The default is 0s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            json:
                              description: Reads one number from the JSON that `address` answers with.
                              nullable: true
                              properties:
                                body:
                                  description: JSON to send, as text. It may use variables such as ${start}.
                                  nullable: true
                                  pattern: >-
                                    ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                  type: string
                                lag:
                                  description: How long ago ${end} is. The default is 0s.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                method:
                                  description: The default is GET, or POST with a body.
                                  enum:
                                  - GET
                                  - POST
                                  - PUT
                                  - null
                                  nullable: true
                                  type: string
                                path:
                                  description: A JSONPath (RFC 9535) that gives one number.
                                  maxLength: 256
                                  type: string
                                window:
                                  description: The time from ${start} to ${end}. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - path
                              type: object
                            max:
                              description: The highest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            min:
                              description: The lowest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            noDataTimeout:
                              description: How long readings may give no number before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            query:
                              description: >-
                                PromQL that gives a scalar or one series. It may use variables such as
                                ${newPods}.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            timeout:
                              description: How long each query may take. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: query, json, datadog"
                            rule: "[has(self.query), has(self.json), has(self.datadog)].exists_one(given, given)"
                        name:
                          description: A name to show.
                          maxLength: 63
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: "needs exactly one of: metric, compare"
                        rule: "[has(self.metric), has(self.compare)].exists_one(given, given)"
                    maxItems: 10
                    type: array
                  failEarly:
                    nullable: true
                    properties:
                      after:
                        description: How long the trouble must last. The default is 1m.
                        maxLength: 32
                        nullable: true
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                          rule: >-
                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                            duration('720h')
                      enabled:
                        description: The default is true.
                        nullable: true
                        type: boolean
                    type: object
                  gather:
                    maxLength: 32
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                      rule: >-
                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                        duration('720h')
                  historyDays:
                    maxLength: 7
                    maximum: 3650.0
                    minimum: 0.0
                    nullable: true
                    pattern: ^([0-9]{1,6}|1000000)$
                    x-kubernetes-int-or-string: true
                  historyLimit:
                    maxLength: 7
                    maximum: 100.0
                    minimum: 0.0
                    nullable: true
                    pattern: ^([0-9]{1,6}|1000000)$
                    x-kubernetes-int-or-string: true
                  notify:
                    items:
                      description: Where to send messages about rollouts, and which.
                      properties:
                        events:
                          description: Left out, all but Step, which sends every step of every rollout.
                          items:
                            enum:
                            - Failed
                            - ApprovalNeeded
                            - Complete
                            - Step
                            type: string
                          maxItems: 10
                          type: array
                        format:
                          description: The default is json.
                          enum:
                          - json
                          - slack
                          - null
                          nullable: true
                          type: string
                        urlFrom:
                          description: >-
                            A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                            Secret must have the label tranche.dev/secret.
                          properties:
                            secretKeyRef:
                              properties:
                                key:
                                  type: string
                                name:
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                          required:
                          - secretKeyRef
                          type: object
                      required:
                      - urlFrom
                      type: object
                    maxItems: 10
                    type: array
                  onFailure:
                    enum:
                    - Revert
                    - Hold
                    - null
                    nullable: true
                    type: string
                  progressDeadline:
                    maxLength: 32
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                      rule: >-
                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                        duration('720h')
                type: object
                x-kubernetes-validations:
                - message: "`follows` applies only in the top-level `before`"
                  rule: >-
                    (!has(self.after) || self.after.all(g, !has(g.follows))) && (!has(self.batches)
                    || self.batches.all(b, (!has(b.before) || b.before.all(g, !has(g.follows))) &&
                    (!has(b.after) || b.after.all(g, !has(g.follows)))))
              enforce:
                description: Getting around it takes the verb override.
                nullable: true
                type: boolean
              maxConcurrent:
                description: How many of its plans may have pods between versions at once. The others queue.
                maxLength: 7
                maximum: 1000000.0
                minimum: 1.0
                nullable: true
                pattern: ^([0-9]{1,6}|1000000)$
                x-kubernetes-int-or-string: true
              namespaceSelector:
                description: The namespaces that it covers. Left out, all.
                nullable: true
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key:
                          type: string
                        operator:
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          items:
                            type: string
                          maxItems: 100
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values, and Exists and DoesNotExist take none
                        rule: >-
                          (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                          0)
                    maxItems: 20
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    maxProperties: 20
                    type: object
                type: object
              planSelector:
                description: The plans that it covers there, besides those that name it. Left out, all.
                nullable: true
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key:
                          type: string
                        operator:
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          items:
                            type: string
                          maxItems: 100
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values, and Exists and DoesNotExist take none
                        rule: >-
                          (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                          0)
                    maxItems: 20
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    maxProperties: 20
                    type: object
                type: object
              priority:
                description: >-
                  Where policies have defaults for the same field, the highest wins, and then the
                  first by name. The default is 0.
                format: int32
                nullable: true
                type: integer
              require:
                description: Gates that are added to every plan's own.
                nullable: true
                properties:
                  after:
                    description: They run once the plan's own `after` have.
                    items:
                      description: A check that must pass before the rollout goes on.
                      properties:
                        approval:
                          description: Waits for `tranche approve`.
                          nullable: true
                          properties:
                            count:
                              description: How many different users must approve. The default is 1.
                              maxLength: 7
                              maximum: 10.0
                              minimum: 1.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            excludeReleaser:
                              description: Whoever made the release may not approve it.
                              nullable: true
                              type: boolean
                            groups:
                              description: >-
                                Each must be in one of these Kubernetes groups. Left out, anyone with the verb
                                approve will do.
                              items:
                                maxLength: 253
                                minLength: 1
                                type: string
                              maxItems: 10
                              type: array
                            timeout:
                              description: The gate fails if it has not passed in this time. Left out, it waits for ever.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                        compare:
                          description: >-
                            Compares the new pods' share of bad requests with the stable ones', by
                            Prometheus's counters.
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            bad:
                              description: A selector for the counters of bad requests. ${pods} is each side in turn.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            confidence:
                              description: How sure a verdict must be. The default is 95%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is the
                                first that gets requests.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            good:
                              description: In place of `bad`, such as a histogram's bucket.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: >-
                                The time that is left out at first, for the new pods to warm up. The default is
                                30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            lag:
                              description: >-
                                How long ago a reading's interval ends, so that its samples have arrived. The
                                default is 10s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            negligible:
                              description: >-
                                It also passes once their own rate is shown to be under this. The default is
                                0.1%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            noDataTimeout:
                              description: How long readings may give no numbers before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            timeout:
                              description: How long it may read with no verdict before it fails. The default is 1h.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            tolerance:
                              description: >-
                                It passes once the new pods are shown to be less than this many times as bad.
                                The default is 2.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            total:
                              description: A selector for the counters of all requests.
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                          required:
                          - total
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: bad, good"
                            rule: "[has(self.bad), has(self.good)].exists_one(given, given)"
                        follows:
                          description: >-
                            Waits until another plan has completed a release of the same images, and fails
                            if that release did.
                          nullable: true
                          properties:
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            namespace:
                              description: The other plan's namespace. The default is this one's.
                              maxLength: 63
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            plan:
                              description: Its name. The default is this one's.
                              maxLength: 52
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            server:
                              description: The scheduler of another cluster, as in https://tranche.eu-1.example:7470.
                              maxLength: 253
                              nullable: true
                              pattern: ^https?://[^/?#@$\s]+/?$
                              type: string
                            soak:
                              description: How long ago that release must have completed.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            tokenFrom:
                              description: A token of that cluster, which may get the plan.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: needs a `namespace`, a `plan` or a `server`, or the plan would follow itself
                            rule: has(self.__namespace__) || has(self.plan) || has(self.server)
                          - fieldPath: .server
                            message: "`tokenFrom` and `caFrom` need a `server` that starts with https://"
                            rule: "!has(self.tokenFrom) && !has(self.caFrom) || has(self.server) && self.server.startsWith('https://')"
                        metric:
                          anyOf:
                          - required:
                            - min
                          - required:
                            - max
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query. With `json`, the whole URL.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            count:
                              description: How many good readings it takes to go on. The default is 1.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            datadog:
                              description: >-
                                Reads one number from Datadog. `address` is the site's API, such as
                                https://api.datadoghq.com.
                              nullable: true
                              properties:
                                aggregator:
                                  description: How a query's points become one. The default is avg.
                                  enum:
                                  - avg
                                  - min
                                  - max
                                  - sum
                                  - last
                                  - percentile
                                  - mean
                                  - l2norm
                                  - area
                                  - null
                                  nullable: true
                                  type: string
                                apiKeyFrom:
                                  description: The API key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                applicationKeyFrom:
                                  description: The application key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                formula:
                                  description: What to make of them, such as errors / hits. One query needs none.
                                  nullable: true
                                  type: string
                                lag:
                                  description: >-
                                    How long ago that time ends, since the newest points are incomplete. The
                                    default is 1m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                queries:
                                  additionalProperties:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  description: Metric queries by name. They may use variables such as ${newHash}.
                                  type: object
                                window:
                                  description: How much time a reading covers. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - apiKeyFrom
                              - applicationKeyFrom
                              - queries
                              type: object
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            failureLimit:
                              description: How many bad readings are put up with. The default is 0.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is 1. A
                                blue-green begins them at its switch.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: The time before the first reading. The default is 0s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            json:
                              description: Reads one number from the JSON that `address` answers with.
                              nullable: true
                              properties:
                                body:
                                  description: JSON to send, as text. It may use variables such as ${start}.
                                  nullable: true
                                  pattern: >-
                                    ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                  type: string
                                lag:
                                  description: How long ago ${end} is. The default is 0s.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                method:
                                  description: The default is GET, or POST with a body.
                                  enum:
                                  - GET
                                  - POST
                                  - PUT
                                  - null
                                  nullable: true
                                  type: string
                                path:
                                  description: A JSONPath (RFC 9535) that gives one number.
                                  maxLength: 256
                                  type: string
                                window:
                                  description: The time from ${start} to ${end}. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - path
                              type: object
                            max:
                              description: The highest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            min:
                              description: The lowest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            noDataTimeout:
                              description: How long readings may give no number before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            query:
                              description: >-
                                PromQL that gives a scalar or one series. It may use variables such as
                                ${newPods}.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            timeout:
                              description: How long each query may take. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: query, json, datadog"
                            rule: "[has(self.query), has(self.json), has(self.datadog)].exists_one(given, given)"
                        name:
                          description: A name to show.
                          maxLength: 63
                          nullable: true
                          type: string
                        pod:
                          description: Runs a pod made from the new template. It passes when its container exits 0.
                          nullable: true
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: The pod's annotations. It inherits none.
                              type: object
                            command:
                              description: What to run. The default is the image's entrypoint.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            container:
                              description: >-
                                The template's container to take the image, env and resources from. The default
                                is the first.
                              nullable: true
                              type: string
                            env:
                              description: Added to the container's env. Values may use variables such as ${rollout}.
                              items:
                                description: An environment variable, as in a container.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    nullable: true
                                    properties:
                                      configMapKeyRef:
                                        nullable: true
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                      fieldRef:
                                        nullable: true
                                        properties:
                                          apiVersion:
                                            nullable: true
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                      secretKeyRef:
                                        nullable: true
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            envFrom:
                              description: Added to the container's envFrom.
                              items:
                                description: A ConfigMap or a Secret whose keys become variables.
                                properties:
                                  configMapRef:
                                    nullable: true
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        nullable: true
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    nullable: true
                                    type: string
                                  secretRef:
                                    nullable: true
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        nullable: true
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                type: object
                              maxItems: 100
                              type: array
                            image:
                              description: Another image than that container's.
                              nullable: true
                              type: string
                            labels:
                              additionalProperties:
                                type: string
                              description: The pod's labels. It inherits none.
                              type: object
                            onFailure:
                              description: >-
                                Abort (the default) fails the rollout. Retry runs a new pod until the timeout.
                                Ignore goes on.
                              enum:
                              - Abort
                              - Retry
                              - Ignore
                              - null
                              nullable: true
                              type: string
                            serviceAccountName:
                              description: Another service account than the template's.
                              nullable: true
                              type: string
                            sidecars:
                              description: >-
                                The template's containers to run beside it, such as a database proxy. They
                                bring their volumes along.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            timeout:
                              description: >-
                                How long the gate may take in all. Left out, the pod has 10m to start and the
                                gate 6h to pass.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            volumes:
                              description: The template's volumes to bring along, mounted as the container mounts them.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            workload:
                              description: Which of the plan's `workloads` gives the template. The default is the first.
                              nullable: true
                              type: string
                          type: object
                        wait:
                          description: Waits this long, such as 90s or 1h30m.
                          maxLength: 32
                          nullable: true
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration such as 90s or 1h30m, of at most 720h
                            rule: >-
                              self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                              duration('720h')
                        webhook:
                          description: Posts JSON to a URL. It passes on an expected status.
                          nullable: true
                          properties:
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            expectedStatus:
                              description: The status codes that pass. The default is any 2xx.
                              items:
                                maxLength: 7
                                maximum: 1000000.0
                                minimum: 0.0
                                pattern: ^([0-9]{1,6}|1000000)$
                                x-kubernetes-int-or-string: true
                              maxItems: 100
                              type: array
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            metadata:
                              additionalProperties:
                                pattern: >-
                                  ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                type: string
                              description: Sent in the body. Values may use variables.
                              type: object
                            poll:
                              description: Asks again until the answer passes, in place of `retries`.
                              nullable: true
                              properties:
                                deadline:
                                  description: How long to go on asking. The default is 24h.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                every:
                                  description: The time between calls. The default is 30s.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                failStatus:
                                  description: The status codes that fail the gate at once.
                                  items:
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  maxItems: 100
                                  type: array
                              type: object
                            retries:
                              description: How often to try again after no answer, 408, 429 or 5xx. The default is 3.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            timeout:
                              description: How long each attempt may take. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            url:
                              description: It may use variables such as ${rollout}.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            urlFrom:
                              description: The URL, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: url, urlFrom"
                            rule: "[has(self.url), has(self.urlFrom)].exists_one(given, given)"
                        when:
                          description: >-
                            Always (the default), or ImageChanged to skip it when the images are the stable
                            version's.
                          enum:
                          - Always
                          - ImageChanged
                          - null
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: "needs exactly one of: approval, wait, pod, webhook, metric, follows, compare"
                        rule: "[has(self.approval), has(self.wait), has(self.pod), has(self.webhook), has(self.metric), has(self.follows), has(self.compare)].exists_one(given, given)"
                    maxItems: 10
                    type: array
                  before:
                    description: They run ahead of the plan's own `before`.
                    items:
                      description: A check that must pass before the rollout goes on.
                      properties:
                        approval:
                          description: Waits for `tranche approve`.
                          nullable: true
                          properties:
                            count:
                              description: How many different users must approve. The default is 1.
                              maxLength: 7
                              maximum: 10.0
                              minimum: 1.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            excludeReleaser:
                              description: Whoever made the release may not approve it.
                              nullable: true
                              type: boolean
                            groups:
                              description: >-
                                Each must be in one of these Kubernetes groups. Left out, anyone with the verb
                                approve will do.
                              items:
                                maxLength: 253
                                minLength: 1
                                type: string
                              maxItems: 10
                              type: array
                            timeout:
                              description: The gate fails if it has not passed in this time. Left out, it waits for ever.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                        compare:
                          description: >-
                            Compares the new pods' share of bad requests with the stable ones', by
                            Prometheus's counters.
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            bad:
                              description: A selector for the counters of bad requests. ${pods} is each side in turn.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            confidence:
                              description: How sure a verdict must be. The default is 95%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is the
                                first that gets requests.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            good:
                              description: In place of `bad`, such as a histogram's bucket.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: >-
                                The time that is left out at first, for the new pods to warm up. The default is
                                30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            lag:
                              description: >-
                                How long ago a reading's interval ends, so that its samples have arrived. The
                                default is 10s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            negligible:
                              description: >-
                                It also passes once their own rate is shown to be under this. The default is
                                0.1%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            noDataTimeout:
                              description: How long readings may give no numbers before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            timeout:
                              description: How long it may read with no verdict before it fails. The default is 1h.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            tolerance:
                              description: >-
                                It passes once the new pods are shown to be less than this many times as bad.
                                The default is 2.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            total:
                              description: A selector for the counters of all requests.
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                          required:
                          - total
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: bad, good"
                            rule: "[has(self.bad), has(self.good)].exists_one(given, given)"
                        follows:
                          description: >-
                            Waits until another plan has completed a release of the same images, and fails
                            if that release did.
                          nullable: true
                          properties:
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            namespace:
                              description: The other plan's namespace. The default is this one's.
                              maxLength: 63
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            plan:
                              description: Its name. The default is this one's.
                              maxLength: 52
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            server:
                              description: The scheduler of another cluster, as in https://tranche.eu-1.example:7470.
                              maxLength: 253
                              nullable: true
                              pattern: ^https?://[^/?#@$\s]+/?$
                              type: string
                            soak:
                              description: How long ago that release must have completed.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            tokenFrom:
                              description: A token of that cluster, which may get the plan.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: needs a `namespace`, a `plan` or a `server`, or the plan would follow itself
                            rule: has(self.__namespace__) || has(self.plan) || has(self.server)
                          - fieldPath: .server
                            message: "`tokenFrom` and `caFrom` need a `server` that starts with https://"
                            rule: "!has(self.tokenFrom) && !has(self.caFrom) || has(self.server) && self.server.startsWith('https://')"
                        metric:
                          anyOf:
                          - required:
                            - min
                          - required:
                            - max
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query. With `json`, the whole URL.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            count:
                              description: How many good readings it takes to go on. The default is 1.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            datadog:
                              description: >-
                                Reads one number from Datadog. `address` is the site's API, such as
                                https://api.datadoghq.com.
                              nullable: true
                              properties:
                                aggregator:
                                  description: How a query's points become one. The default is avg.
                                  enum:
                                  - avg
                                  - min
                                  - max
                                  - sum
                                  - last
                                  - percentile
                                  - mean
                                  - l2norm
                                  - area
                                  - null
                                  nullable: true
                                  type: string
                                apiKeyFrom:
                                  description: The API key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                applicationKeyFrom:
                                  description: The application key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                formula:
                                  description: What to make of them, such as errors / hits. One query needs none.
                                  nullable: true
                                  type: string
                                lag:
                                  description: >-
                                    How long ago that time ends, since the newest points are incomplete. The
                                    default is 1m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                queries:
                                  additionalProperties:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  description: Metric queries by name. They may use variables such as ${newHash}.
                                  type: object
                                window:
                                  description: How much time a reading covers. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - apiKeyFrom
                              - applicationKeyFrom
                              - queries
                              type: object
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            failureLimit:
                              description: How many bad readings are put up with. The default is 0.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is 1. A
                                blue-green begins them at its switch.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: The time before the first reading. The default is 0s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            json:
                              description: Reads one number from the JSON that `address` answers with.
                              nullable: true
                              properties:
                                body:
                                  description: JSON to send, as text. It may use variables such as ${start}.
                                  nullable: true
                                  pattern: >-
                                    ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                  type: string
                                lag:
                                  description: How long ago ${end} is. The default is 0s.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                method:
                                  description: The default is GET, or POST with a body.
                                  enum:
                                  - GET
                                  - POST
                                  - PUT
                                  - null
                                  nullable: true
                                  type: string
                                path:
                                  description: A JSONPath (RFC 9535) that gives one number.
                                  maxLength: 256
                                  type: string
                                window:
                                  description: The time from ${start} to ${end}. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - path
                              type: object
                            max:
                              description: The highest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            min:
                              description: The lowest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            noDataTimeout:
                              description: How long readings may give no number before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            query:
                              description: >-
                                PromQL that gives a scalar or one series. It may use variables such as
                                ${newPods}.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            timeout:
                              description: How long each query may take. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: query, json, datadog"
                            rule: "[has(self.query), has(self.json), has(self.datadog)].exists_one(given, given)"
                        name:
                          description: A name to show.
                          maxLength: 63
                          nullable: true
                          type: string
                        pod:
                          description: Runs a pod made from the new template. It passes when its container exits 0.
                          nullable: true
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: The pod's annotations. It inherits none.
                              type: object
                            command:
                              description: What to run. The default is the image's entrypoint.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            container:
                              description: >-
                                The template's container to take the image, env and resources from. The default
                                is the first.
                              nullable: true
                              type: string
                            env:
                              description: Added to the container's env. Values may use variables such as ${rollout}.
                              items:
                                description: An environment variable, as in a container.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    nullable: true
                                    properties:
                                      configMapKeyRef:
                                        nullable: true
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                      fieldRef:
                                        nullable: true
                                        properties:
                                          apiVersion:
                                            nullable: true
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                      secretKeyRef:
                                        nullable: true
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            nullable: true
                                            type: boolean
                                        required:
                                        - key
                                        - name
                                        type: object
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            envFrom:
                              description: Added to the container's envFrom.
                              items:
                                description: A ConfigMap or a Secret whose keys become variables.
                                properties:
                                  configMapRef:
                                    nullable: true
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        nullable: true
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    nullable: true
                                    type: string
                                  secretRef:
                                    nullable: true
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        nullable: true
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                type: object
                              maxItems: 100
                              type: array
                            image:
                              description: Another image than that container's.
                              nullable: true
                              type: string
                            labels:
                              additionalProperties:
                                type: string
                              description: The pod's labels. It inherits none.
                              type: object
                            onFailure:
                              description: >-
                                Abort (the default) fails the rollout. Retry runs a new pod until the timeout.
                                Ignore goes on.
                              enum:
                              - Abort
                              - Retry
                              - Ignore
                              - null
                              nullable: true
                              type: string
                            serviceAccountName:
                              description: Another service account than the template's.
                              nullable: true
                              type: string
                            sidecars:
                              description: >-
                                The template's containers to run beside it, such as a database proxy. They
                                bring their volumes along.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            timeout:
                              description: >-
                                How long the gate may take in all. Left out, the pod has 10m to start and the
                                gate 6h to pass.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            volumes:
                              description: The template's volumes to bring along, mounted as the container mounts them.
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            workload:
                              description: Which of the plan's `workloads` gives the template. The default is the first.
                              nullable: true
                              type: string
                          type: object
                        wait:
                          description: Waits this long, such as 90s or 1h30m.
                          maxLength: 32
                          nullable: true
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration such as 90s or 1h30m, of at most 720h
                            rule: >-
                              self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                              duration('720h')
                        webhook:
                          description: Posts JSON to a URL. It passes on an expected status.
                          nullable: true
                          properties:
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            expectedStatus:
                              description: The status codes that pass. The default is any 2xx.
                              items:
                                maxLength: 7
                                maximum: 1000000.0
                                minimum: 0.0
                                pattern: ^([0-9]{1,6}|1000000)$
                                x-kubernetes-int-or-string: true
                              maxItems: 100
                              type: array
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            metadata:
                              additionalProperties:
                                pattern: >-
                                  ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                type: string
                              description: Sent in the body. Values may use variables.
                              type: object
                            poll:
                              description: Asks again until the answer passes, in place of `retries`.
                              nullable: true
                              properties:
                                deadline:
                                  description: How long to go on asking. The default is 24h.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                every:
                                  description: The time between calls. The default is 30s.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                failStatus:
                                  description: The status codes that fail the gate at once.
                                  items:
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  maxItems: 100
                                  type: array
                              type: object
                            retries:
                              description: How often to try again after no answer, 408, 429 or 5xx. The default is 3.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            timeout:
                              description: How long each attempt may take. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            url:
                              description: It may use variables such as ${rollout}.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            urlFrom:
                              description: The URL, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: url, urlFrom"
                            rule: "[has(self.url), has(self.urlFrom)].exists_one(given, given)"
                        when:
                          description: >-
                            Always (the default), or ImageChanged to skip it when the images are the stable
                            version's.
                          enum:
                          - Always
                          - ImageChanged
                          - null
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: "needs exactly one of: approval, wait, pod, webhook, metric, follows, compare"
                        rule: "[has(self.approval), has(self.wait), has(self.pod), has(self.webhook), has(self.metric), has(self.follows), has(self.compare)].exists_one(given, given)"
                    maxItems: 10
                    type: array
                  during:
                    description: They run beside the plan's own `during`.
                    items:
                      description: A check that reads for as long as the rollout runs.
                      properties:
                        compare:
                          description: >-
                            Compares the new pods' share of bad requests with the stable ones', by
                            Prometheus's counters.
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            bad:
                              description: A selector for the counters of bad requests. ${pods} is each side in turn.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            confidence:
                              description: How sure a verdict must be. The default is 95%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is the
                                first that gets requests.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            good:
                              description: In place of `bad`, such as a histogram's bucket.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: >-
                                The time that is left out at first, for the new pods to warm up. The default is
                                30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            lag:
                              description: >-
                                How long ago a reading's interval ends, so that its samples have arrived. The
                                default is 10s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            negligible:
                              description: >-
                                It also passes once their own rate is shown to be under this. The default is
                                0.1%.
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            noDataTimeout:
                              description: How long readings may give no numbers before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            timeout:
                              description: How long it may read with no verdict before it fails. The default is 1h.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            tolerance:
                              description: >-
                                It passes once the new pods are shown to be less than this many times as bad.
                                The default is 2.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            total:
                              description: A selector for the counters of all requests.
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                          required:
                          - total
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: bad, good"
                            rule: "[has(self.bad), has(self.good)].exists_one(given, given)"
                        metric:
                          anyOf:
                          - required:
                            - min
                          - required:
                            - max
                          nullable: true
                          properties:
                            address:
                              description: The server's URL, without /api/v1/query. With `json`, the whole URL.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                              type: string
                            addressFrom:
                              description: The address, where that is a secret.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            auth:
                              description: >-
                                At most one of `basic`, `bearerFrom` and `oauth2`. A client certificate goes
                                with any.
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      description: The password.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    username:
                                      nullable: true
                                      type: string
                                    usernameFrom:
                                      description: In place of `username`.
                                      nullable: true
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                  required:
                                  - passwordFrom
                                  type: object
                                bearerFrom:
                                  description: A token, without the word Bearer.
                                  nullable: true
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                clientCertificate:
                                  nullable: true
                                  properties:
                                    secretName:
                                      description: A Secret with the keys tls.crt and tls.key.
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  description: The client credentials grant.
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      description: The client's secret.
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - key
                                          - name
                                          type: object
                                      required:
                                      - secretKeyRef
                                      type: object
                                    scopes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    tokenUrl:
                                      type: string
                                  required:
                                  - clientId
                                  - clientSecretFrom
                                  - tokenUrl
                                  type: object
                              type: object
                            caFrom:
                              description: The certificates to trust instead of the system's, as PEM.
                              nullable: true
                              properties:
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                  required:
                                  - key
                                  - name
                                  type: object
                              required:
                              - secretKeyRef
                              type: object
                            count:
                              description: How many good readings it takes to go on. The default is 1.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            datadog:
                              description: >-
                                Reads one number from Datadog. `address` is the site's API, such as
                                https://api.datadoghq.com.
                              nullable: true
                              properties:
                                aggregator:
                                  description: How a query's points become one. The default is avg.
                                  enum:
                                  - avg
                                  - min
                                  - max
                                  - sum
                                  - last
                                  - percentile
                                  - mean
                                  - l2norm
                                  - area
                                  - null
                                  nullable: true
                                  type: string
                                apiKeyFrom:
                                  description: The API key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                applicationKeyFrom:
                                  description: The application key.
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                      required:
                                      - key
                                      - name
                                      type: object
                                  required:
                                  - secretKeyRef
                                  type: object
                                formula:
                                  description: What to make of them, such as errors / hits. One query needs none.
                                  nullable: true
                                  type: string
                                lag:
                                  description: >-
                                    How long ago that time ends, since the newest points are incomplete. The
                                    default is 1m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                queries:
                                  additionalProperties:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  description: Metric queries by name. They may use variables such as ${newHash}.
                                  type: object
                                window:
                                  description: How much time a reading covers. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - apiKeyFrom
                              - applicationKeyFrom
                              - queries
                              type: object
                            every:
                              description: The time between readings. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            failureLimit:
                              description: How many bad readings are put up with. The default is 0.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            fromBatch:
                              description: >-
                                In `during`, readings begin once this batch is available. The default is 1. A
                                blue-green begins them at its switch.
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            headers:
                              items:
                                description: An HTTP header.
                                properties:
                                  name:
                                    type: string
                                  value:
                                    description: It may use variables such as ${rollout}.
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  valueFrom:
                                    description: >-
                                      A key of a Secret in the plan's namespace, or for a policy in Tranche's. The
                                      Secret must have the label tranche.dev/secret.
                                    nullable: true
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - key
                                        - name
                                        type: object
                                    required:
                                    - secretKeyRef
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 100
                              type: array
                            initialDelay:
                              description: The time before the first reading. The default is 0s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            json:
                              description: Reads one number from the JSON that `address` answers with.
                              nullable: true
                              properties:
                                body:
                                  description: JSON to send, as text. It may use variables such as ${start}.
                                  nullable: true
                                  pattern: >-
                                    ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                  type: string
                                lag:
                                  description: How long ago ${end} is. The default is 0s.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                                method:
                                  description: The default is GET, or POST with a body.
                                  enum:
                                  - GET
                                  - POST
                                  - PUT
                                  - null
                                  nullable: true
                                  type: string
                                path:
                                  description: A JSONPath (RFC 9535) that gives one number.
                                  maxLength: 256
                                  type: string
                                window:
                                  description: The time from ${start} to ${end}. The default is 5m.
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 90s or 1h30m, of at most 720h
                                    rule: >-
                                      self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                      duration('720h')
                              required:
                              - path
                              type: object
                            max:
                              description: The highest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            min:
                              description: The lowest good value.
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            noDataTimeout:
                              description: How long readings may give no number before the check fails. The default is 5m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                            query:
                              description: >-
                                PromQL that gives a scalar or one series. It may use variables such as
                                ${newPods}.
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            timeout:
                              description: How long each query may take. The default is 30s.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: address, addressFrom"
                            rule: "[has(self.address), has(self.addressFrom)].exists_one(given, given)"
                          - message: "needs exactly one of: query, json, datadog"
                            rule: "[has(self.query), has(self.json), has(self.datadog)].exists_one(given, given)"
                        name:
                          description: A name to show.
                          maxLength: 63
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: "needs exactly one of: metric, compare"
                        rule: "[has(self.metric), has(self.compare)].exists_one(given, given)"
                    maxItems: 10
                    type: array
                type: object
                x-kubernetes-validations:
                - message: "`follows` applies only in the top-level `before`"
                  rule: (!has(self.after) || self.after.all(g, !has(g.follows)))
              windows:
                description: >-
                  When rollouts may go forward, by the clock on the wall. An abort, a revert and
                  an undo always may.
                nullable: true
                properties:
                  allow:
                    description: The open times of each week. Left out, all are.
                    items:
                      properties:
                        days:
                          description: The days on which it opens. Left out, all.
                          items:
                            enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                            type: string
                          maxItems: 7
                          minItems: 1
                          type: array
                        from:
                          description: When it opens, as in 09:00. The default is 00:00.
                          maxLength: 5
                          nullable: true
                          pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                          type: string
                        to:
                          description: >-
                            When it closes. The default is 24:00, and a time before `from` is on the next
                            day.
                          maxLength: 5
                          nullable: true
                          pattern: ^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .to
                        message: must differ from `from`; leave both out for the whole day
                        rule: "!has(self.to) || self.to != (has(self.from) ? self.from : '00:00')"
                    maxItems: 50
                    type: array
                  deny:
                    description: Times that are closed, whatever `allow` says.
                    items:
                      properties:
                        end:
                          description: When it opens again.
                          maxLength: 19
                          pattern: ^20[0-9]{2}-[0-9]{2}-[0-9]{2}T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?$
                          type: string
                        name:
                          description: A name to show.
                          maxLength: 63
                          nullable: true
                          type: string
                        start:
                          description: When it closes, as in 2026-12-20T00:00.
                          maxLength: 19
                          pattern: ^20[0-9]{2}-[0-9]{2}-[0-9]{2}T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?$
                          type: string
                      required:
                      - end
                      - start
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .end
                        message: must be later than `start`
                        rule: "timestamp(self.start + (size(self.start) == 16 ? ':00Z' : 'Z')) < timestamp(self.end + (size(self.end) == 16 ? ':00Z' : 'Z'))"
                    maxItems: 50
                    type: array
                  timeZone:
                    description: An IANA name, such as Europe/Berlin.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: must be an IANA time zone, such as Europe/Berlin or UTC
                      rule: >-
                        self.matches('^[A-Z]') && self != 'Local' &&
                        timestamp('2026-01-01T00:00:00Z').getHours(self) >= 0
                required:
                - timeZone
                type: object
                x-kubernetes-validations:
                - message: needs `allow` or `deny`
                  rule: has(self.allow) && size(self.allow) > 0 || has(self.deny) && size(self.deny) > 0
            type: object
            x-kubernetes-validations:
            - fieldPath: .planSelector
              message: >-
                cannot be enforced, since a plan's author chooses its labels; select namespaces
                instead
              rule: "!has(self.planSelector) || !has(self.enforce) || !self.enforce"
        required:
        - spec
        title: ClusterRolloutPolicy
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be at most 40 characters, without dots
          rule: size(self.metadata.name) <= 40 && !self.metadata.name.contains('.')
    served: true
    storage: true
