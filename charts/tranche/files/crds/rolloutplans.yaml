# Generated from crates/core. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rolloutplans.tranche.dev
spec:
  group: tranche.dev
  names:
    categories:
    - tranche
    kind: RolloutPlan
    plural: rolloutplans
    singular: rolloutplan
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec['workload','workloads']..name
      name: Workload
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.rollout
      name: Rollout
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.batches
      name: Batches
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: "Says how a workload is released, or several as one: in which batches, and behind which gates."
        properties:
          spec:
            description: How a workload is released, or several as one.
            properties:
              after:
                description: Gates that run after the last batch.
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
                description: The steps of a release. Left out, there is one.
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
                description: Gates that run before any pod changes.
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
              budget:
                description: For a StatefulSet or a DaemonSet, how many pods may be unavailable.
                nullable: true
                properties:
                  maxUnavailable:
                    description: >-
                      A count, or a percentage that rounds down to at least 1. The default is the
                      workload's own, or 1.
                    maxLength: 7
                    maximum: 1000000.0
                    minimum: 0.0
                    pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                    x-kubernetes-int-or-string: true
                required:
                - maxUnavailable
                type: object
              config:
                description: What a change to a ConfigMap or a Secret that the pods use leads to.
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
              deployer:
                description: A pod that sets the pace in place of batches.
                nullable: true
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: The pod's annotations.
                    type: object
                  command:
                    description: >-
                      What to run. The default is the image's entrypoint, or `tranche deploy` if no
                      image is given.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  deadline:
                    description: How long the pod may run. The default is 6h.
                    maxLength: 32
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                      rule: >-
                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                        duration('720h')
                  env:
                    description: >-
                      Wins over the installation's defaults. Values may use variables such as
                      ${rollout}.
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
                  external:
                    description: >-
                      Something else creates the pod, with the expected name and the rollout's UID in
                      an annotation.
                    nullable: true
                    type: boolean
                  image:
                    description: The default is the installation's deployer image.
                    nullable: true
                    type: string
                  inheritSecurityContext:
                    description: >-
                      Takes the security contexts of the template and its first container, for a
                      namespace that demands them.
                    nullable: true
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    description: The pod's labels.
                    type: object
                  resources:
                    description: The container's resources.
                    nullable: true
                    properties:
                      limits:
                        additionalProperties:
                          maxLength: 253
                          x-kubernetes-int-or-string: true
                        type: object
                      requests:
                        additionalProperties:
                          maxLength: 253
                          x-kubernetes-int-or-string: true
                        type: object
                    type: object
                  serviceAccountName:
                    description: The default is the installation's.
                    nullable: true
                    type: string
                  timeout:
                    description: How long the pod has to start. The default is 10m.
                    maxLength: 32
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                      rule: >-
                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                        duration('720h')
                type: object
              during:
                description: Checks that run all along. A failure stops the rollout.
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
                description: When crashing or unpullable pods fail the rollout ahead of the deadline.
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
                description: >-
                  How long nothing may change before a rollout starts. The default is 5s with
                  `config`, or several workloads and no `release`.
                maxLength: 32
                nullable: true
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s or 1h30m, of at most 720h
                  rule: >-
                    self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                    duration('720h')
              historyDays:
                description: Also keeps every rollout that is younger than this many days, up to 500.
                maxLength: 7
                maximum: 3650.0
                minimum: 0.0
                nullable: true
                pattern: ^([0-9]{1,6}|1000000)$
                x-kubernetes-int-or-string: true
              historyLimit:
                description: >-
                  How many rollouts to keep, and apart from those, how many successful ones. The
                  default is 10.
                maxLength: 7
                maximum: 1000000.0
                minimum: 0.0
                nullable: true
                pattern: ^([0-9]{1,6}|1000000)$
                x-kubernetes-int-or-string: true
              notify:
                description: >-
                  Where to send messages on failure, on a need for approval, on completion, or at
                  every step.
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
                description: >-
                  Revert (the default) takes a failed version back. Hold leaves its pods until
                  someone aborts.
                enum:
                - Revert
                - Hold
                - null
                nullable: true
                type: string
              onOverlap:
                description: >-
                  Hold (the default) waits while an older workload's selector overlaps. Warn goes
                  on.
                enum:
                - Hold
                - Warn
                - null
                nullable: true
                type: string
              paused:
                description: Holds the rollout in flight and any new one.
                nullable: true
                type: boolean
              progressDeadline:
                description: |-
                  How long pods may make no progress before the rollout fails. The default is 10m, or a Deployment's own
                  `progressDeadlineSeconds` if that is longer.
                maxLength: 32
                nullable: true
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s or 1h30m, of at most 720h
                  rule: >-
                    self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                    duration('720h')
              release:
                description: >-
                  Nothing starts, and the plan is not Ready, until the workload's
                  tranche.dev/release annotation has this text.
                maxLength: 253
                nullable: true
                x-kubernetes-int-or-string: true
              strategy:
                description: How pods are replaced. Left out, it follows the workload's own strategy.
                nullable: true
                properties:
                  blueGreen:
                    description: On top of the stable pods, with no live requests until the Service switches.
                    nullable: true
                    properties:
                      keepOld:
                        description: >-
                          How long the old pods stay after the last gate, so that an abort is only a
                          switch. Left out, they go then.
                        maxLength: 32
                        nullable: true
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 90s or 1h30m, of at most 720h
                          rule: >-
                            self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                            duration('720h')
                    type: object
                  pair:
                    description: From a source Deployment to the workload.
                    nullable: true
                    properties:
                      order:
                        description: >-
                          IncreaseFirst (the default) starts new pods before old ones stop. DecreaseFirst
                          does the reverse.
                        enum:
                        - IncreaseFirst
                        - DecreaseFirst
                        - null
                        nullable: true
                        type: string
                      replicas:
                        description: The size to end at. The default is the source's when the rollout starts.
                        maxLength: 7
                        maximum: 1000000.0
                        minimum: 0.0
                        nullable: true
                        pattern: ^([0-9]{1,6}|1000000)$
                        x-kubernetes-int-or-string: true
                      source:
                        description: The Deployment that gives up its replicas.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - source
                    type: object
                  recreate:
                    description: In place, with no pod running between the versions.
                    nullable: true
                    properties:
                      between:
                        description: Gates that run while no pod does.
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
                    type: object
                  rolling:
                    description: In place, within the workload's maxSurge and maxUnavailable.
                    nullable: true
                    properties:
                      canaryOwner:
                        description: >-
                          Who controls a Deployment's first new pods. The default is Deployment under a
                          disruption budget, or else Rollout.
                        enum:
                        - Rollout
                        - Deployment
                        - null
                        nullable: true
                        type: string
                    type: object
                type: object
                x-kubernetes-validations:
                - message: "needs exactly one of: rolling, recreate, pair, blueGreen"
                  rule: "[has(self.rolling), has(self.recreate), has(self.pair), has(self.blueGreen)].exists_one(given, given)"
              test:
                description: Takes the new version down again at the end, whatever the result.
                nullable: true
                type: boolean
              traffic:
                description: "For batches with `traffic`, and for blue-green: where the Deployment's requests come from."
                nullable: true
                properties:
                  previewService:
                    description: >-
                      A Service of your own, to point at the new pods. Left out, Tranche keeps one
                      named SERVICE-preview.
                    maxLength: 63
                    minLength: 1
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  routes:
                    description: The Gateway API routes that lead to it. Blue-green needs none.
                    items:
                      description: A route in the plan's namespace.
                      properties:
                        kind:
                          description: HTTPRoute (the default) or GRPCRoute.
                          enum:
                          - HTTPRoute
                          - GRPCRoute
                          - null
                          nullable: true
                          type: string
                        name:
                          description: The route's name.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 8
                    type: array
                  service:
                    description: The Service that selects the Deployment's pods.
                    maxLength: 63
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  settle:
                    description: How long routers get to act on a change. The default is 30s.
                    maxLength: 32
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                      rule: >-
                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                        duration('720h')
                required:
                - service
                type: object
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
              workload:
                description: The workload to release. For a pair, the one that gains the replicas.
                nullable: true
                properties:
                  apiVersion:
                    description: The default is apps/v1.
                    maxLength: 63
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: only apps/v1 is supported
                      rule: self == 'apps/v1'
                  kind:
                    description: Deployment (the default), StatefulSet or DaemonSet.
                    maxLength: 63
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: "must be one of: Deployment, StatefulSet, DaemonSet"
                      rule: self in ["Deployment", "StatefulSet", "DaemonSet"]
                  name:
                    description: The workload's name.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              workloads:
                description: "In place of `workload`: several, which go out and come back together."
                items:
                  description: One of several workloads in the plan's namespace.
                  properties:
                    apiVersion:
                      description: The default is apps/v1.
                      maxLength: 63
                      nullable: true
                      type: string
                      x-kubernetes-validations:
                      - message: only apps/v1 is supported
                        rule: self == 'apps/v1'
                    budget:
                      description: For a StatefulSet or a DaemonSet, how many pods may be unavailable.
                      nullable: true
                      properties:
                        maxUnavailable:
                          description: >-
                            A count, or a percentage that rounds down to at least 1. The default is the
                            workload's own, or 1.
                          maxLength: 7
                          maximum: 1000000.0
                          minimum: 0.0
                          pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                          x-kubernetes-int-or-string: true
                      required:
                      - maxUnavailable
                      type: object
                    kind:
                      description: Deployment (the default), StatefulSet or DaemonSet.
                      maxLength: 63
                      nullable: true
                      type: string
                      x-kubernetes-validations:
                      - message: "must be one of: Deployment, StatefulSet, DaemonSet"
                        rule: self in ["Deployment", "StatefulSet", "DaemonSet"]
                    name:
                      description: The workload's name.
                      maxLength: 253
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    recreate:
                      description: >-
                        For a Deployment, all its old pods stop before a new one starts. Left out, it
                        follows the plan's strategy, or its own.
                      nullable: true
                      type: boolean
                    traffic:
                      description: "For batches with `traffic`, and for blue-green: where the Deployment's requests come from."
                      nullable: true
                      properties:
                        previewService:
                          description: >-
                            A Service of your own, to point at the new pods. Left out, Tranche keeps one
                            named SERVICE-preview.
                          maxLength: 63
                          minLength: 1
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        routes:
                          description: The Gateway API routes that lead to it. Blue-green needs none.
                          items:
                            description: A route in the plan's namespace.
                            properties:
                              kind:
                                description: HTTPRoute (the default) or GRPCRoute.
                                enum:
                                - HTTPRoute
                                - GRPCRoute
                                - null
                                nullable: true
                                type: string
                              name:
                                description: The route's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          maxItems: 8
                          type: array
                        service:
                          description: The Service that selects the Deployment's pods.
                          maxLength: 63
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        settle:
                          description: How long routers get to act on a change. The default is 30s.
                          maxLength: 32
                          nullable: true
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration such as 90s or 1h30m, of at most 720h
                            rule: >-
                              self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                              duration('720h')
                      required:
                      - service
                      type: object
                    wave:
                      description: >-
                        It goes through the batches once those with a lower number have. The default is
                        1.
                      maxLength: 7
                      maximum: 20.0
                      minimum: 1.0
                      nullable: true
                      pattern: ^([0-9]{1,6}|1000000)$
                      x-kubernetes-int-or-string: true
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .budget
                    message: a Deployment has its own maxSurge and maxUnavailable; set those
                    rule: "!(self.?kind.orValue('Deployment') == 'Deployment' && has(self.budget))"
                  - fieldPath: .recreate
                    message: only a Deployment can be recreated, or be one of a pair
                    rule: >-
                      self.?kind.orValue('Deployment') == 'Deployment' ||
                      !self.?recreate.orValue(false)
                  - fieldPath: .traffic
                    message: only a Deployment's traffic can be steered
                    rule: self.?kind.orValue('Deployment') == 'Deployment' || !has(self.traffic)
                maxItems: 20
                minItems: 1
                type: array
            type: object
            x-kubernetes-validations:
            - fieldPath: .strategy.pair.source
              message: a pair's source cannot be its workload
              rule: "!has(self.workload) || (!(has(self.strategy) && has(self.strategy.pair)) || self.strategy.pair.source != self.workload.name)"
            - fieldPath: .batches
              message: the batches must add up to the pair's replicas
              rule: "!(has(self.strategy) && has(self.strategy.pair) && has(self.strategy.pair.replicas) && has(self.batches) && size(self.batches) > 0) || size(self.batches.map(b, has(b.add) && !(type(b.add) == string && b.add.endsWith('%')), int(b.add))) < size(self.batches) || self.batches.map(b, has(b.add) && !(type(b.add) == string && b.add.endsWith('%')), int(b.add)).sum() == int(self.strategy.pair.replicas)"
            - fieldPath: .batches
              message: a deployer sets the pace, so a plan with one has no batches
              rule: "!has(self.deployer) || !has(self.batches) || size(self.batches) == 0"
            - fieldPath: .strategy
              message: only a Deployment can be recreated, or be one of a pair
              rule: "!has(self.workload) || (self.workload.?kind.orValue('Deployment') == 'Deployment' || !has(self.strategy) || has(self.strategy.rolling))"
            - fieldPath: .budget
              message: a Deployment has its own maxSurge and maxUnavailable; set those
              rule: "!has(self.workload) || (!(self.workload.?kind.orValue('Deployment') == 'Deployment' && has(self.budget)))"
            - fieldPath: .progressDeadline
              message: must be at least 1s
              rule: "!has(self.progressDeadline) || duration(self.progressDeadline) >= duration('1s')"
            - fieldPath: .historyLimit
              message: must be at most 100
              rule: "!has(self.historyLimit) || int(self.historyLimit) <= 100"
            - message: "`follows` applies only in the top-level `before`"
              rule: >-
                (!has(self.after) || self.after.all(g, !has(g.follows))) && (!has(self.batches)
                || self.batches.all(b, (!has(b.before) || b.before.all(g, !has(g.follows))) &&
                (!has(b.after) || b.after.all(g, !has(g.follows)))))
            - fieldPath: .strategy
              message: "`follows` applies only in the top-level `before`"
              rule: "!has(self.strategy) || !has(self.strategy.recreate) || !has(self.strategy.recreate.between) || self.strategy.recreate.between.all(g, !has(g.follows))"
            - message: a plan may have at most 100 gates
              rule: "size(self.?before.orValue([])) + size(self.?after.orValue([])) + size(self.?during.orValue([])) + size(self.?strategy.?recreate.?between.orValue([])) + (has(self.batches) ? self.batches.map(b, size(b.?before.orValue([])) + size(b.?after.orValue([]))).sum() : 0) <= 100"
            - fieldPath: .traffic
              message: belongs on one of the `workloads`
              rule: "!has(self.workloads) || (!has(self.traffic))"
            - fieldPath: .budget
              message: belongs on one of the `workloads`
              rule: "!has(self.workloads) || (!has(self.budget))"
            - fieldPath: .strategy
              message: a pair has one `workload`, and not `workloads`
              rule: "!has(self.workloads) || (!self.?strategy.?pair.hasValue())"
            - fieldPath: .deployer
              message: a deployer sets the pace of one wave, so a plan with one has no later `wave`
              rule: "!has(self.workloads) || (!has(self.deployer) || self.workloads.all(it, !has(it.wave) || int(it.wave) == 1))"
            - fieldPath: .workloads
              message: each workload needs a name of its own, since variables and commands go by that
              rule: "!has(self.workloads) || (self.workloads.all(it, self.workloads.exists_one(other, other.name == it.name)))"
            - fieldPath: .gather
              message: must be at most 10m
              rule: "!has(self.gather) || (duration(self.gather) <= duration('10m'))"
            - fieldPath: .config
              message: a pair's members each have their own template, so `config` does not apply
              rule: "!has(self.config) || (!self.?strategy.?pair.hasValue())"
            - message: "needs exactly one of: workload, workloads"
              rule: "[has(self.workload), has(self.workloads)].exists_one(given, given)"
            - fieldPath: .traffic
              message: "blue-green needs the Service to switch, as in `traffic: {service: web}`"
              rule: "!self.?strategy.?blueGreen.hasValue() || (has(self.traffic) || has(self.workloads) && self.workloads.exists(it, has(it.traffic)))"
            - fieldPath: .traffic
              message: only a Deployment's traffic can be steered
              rule: "!has(self.traffic) || (self.?workload.?kind.orValue('Deployment') == 'Deployment')"
            - fieldPath: .workloads
              message: at most 8 workloads may have `traffic`, with 8 routes in all
              rule: "!has(self.workloads) || (self.workloads.map(it, has(it.traffic) ? 1 : 0).sum() <= 8 && self.workloads.map(it, (has(it.traffic) && has(it.traffic.routes) ? size(it.traffic.routes) : 0)).sum() <= 8)"
            - fieldPath: .traffic
              message: cannot be combined with `recreate`, a `pair` or a `deployer`
              rule: "!has(self.traffic) || (!self.?strategy.?recreate.hasValue() && !self.?strategy.?pair.hasValue() && !has(self.deployer))"
            - fieldPath: .batches
              message: >-
                a blue-green's pods get no requests before the switch, so its batches have no
                `traffic`
              rule: "!has(self.batches) || self.batches.all(it, !has(it.traffic)) || (!self.?strategy.?blueGreen.hasValue())"
            - fieldPath: .batches
              message: a batch with `traffic` needs the plan's `traffic.routes`
              rule: "!has(self.batches) || self.batches.all(it, !has(it.traffic)) || (self.?strategy.?blueGreen.hasValue() || size(self.?traffic.?routes.orValue([])) > 0 || has(self.workloads) && self.workloads.exists(it, has(it.traffic)) && self.workloads.all(it, !has(it.traffic) || (has(it.traffic) && has(it.traffic.routes) ? size(it.traffic.routes) : 0) > 0))"
            - fieldPath: .batches
              message: "pods that run on top are the rollout's, so `canaryOwner: Deployment` rules out batches with `traffic`"
              rule: "!has(self.batches) || self.batches.all(it, !has(it.traffic)) || (self.?strategy.?rolling.?canaryOwner.orValue('') != 'Deployment')"
            - fieldPath: .batches
              message: the batches with `traffic` must come before those without
              rule: "!has(self.batches) || self.batches.all(it, !has(it.traffic)) || (self.batches.map(it, has(it.traffic) ? 0 : 1).isSorted())"
          status:
            default:
              observedGeneration: -1
            description: Where the plan stands. Only the status service writes it.
            nullable: true
            properties:
              batches:
                description: Its batches that are done, as in 2/4.
                nullable: true
                type: string
              conditions:
                description: Ready, Reconciling, Stalled, Available, Progressing, Paused and ReplicaFailure.
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      description: The generation of the plan that this describes.
                      format: int64
                      type: integer
                    reason:
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: Ready, Reconciling, Stalled, Available, Progressing, Paused or ReplicaFailure.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - observedGeneration
                  - reason
                  - status
                  - type
                  type: object
                nullable: true
                type: array
              notified:
                description: The notifications that have been dealt with, so that a restart repeats none.
                items:
                  type: string
                type: array
              observedGeneration:
                description: The generation of the plan that this describes.
                format: int64
                type: integer
              phase:
                description: That rollout's phase.
                nullable: true
                type: string
              rollout:
                description: The newest rollout.
                nullable: true
                type: string
            required:
            - observedGeneration
            type: object
        required:
        - spec
        title: RolloutPlan
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be at most 52 characters, without dots
          rule: size(self.metadata.name) <= 52 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}
