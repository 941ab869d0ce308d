# Generated from crates/core. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rollouts.tranche.dev
spec:
  group: tranche.dev
  names:
    categories:
    - tranche
    kind: Rollout
    plural: rollouts
    singular: rollout
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cause
      name: Cause
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.targets[0].upgraded
      name: Upgraded
      type: integer
    - jsonPath: .status.targets[0].upgradedReady
      name: Ready
      type: integer
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: One release of a RolloutPlan's workloads. Only Tranche writes it.
        properties:
          spec:
            description: What one release puts where, and by which plan. It never changes.
            properties:
              cause:
                description: Why it started.
                enum:
                - Adoption
                - Update
                - Retry
                - Revert
                - Undo
                - Install
                - Restart
                type: string
              commit:
                description: The source commit, where the workload names one.
                nullable: true
                type: string
              number:
                description: Its place in the plan's history, from 1.
                format: uint32
                minimum: 0.0
                type: integer
              plan:
                description: The plan as it was, with defaults filled in.
                properties:
                  after:
                    items:
                      properties:
                        approval:
                          nullable: true
                          properties:
                            count:
                              maxLength: 7
                              maximum: 10.0
                              minimum: 1.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            excludeReleaser:
                              nullable: true
                              type: boolean
                            groups:
                              items:
                                maxLength: 253
                                minLength: 1
                                type: string
                              maxItems: 10
                              type: array
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                          type: object
                        compare:
                          nullable: true
                          properties:
                            address:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            addressFrom:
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
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            caFrom:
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
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            every:
                              maxLength: 32
                              nullable: true
                              type: string
                            fromBatch:
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            good:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            headers:
                              items:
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
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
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
                              maxLength: 32
                              nullable: true
                              type: string
                            lag:
                              maxLength: 32
                              nullable: true
                              type: string
                            negligible:
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            noDataTimeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            tolerance:
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            total:
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                          required:
                          - total
                          type: object
                        follows:
                          nullable: true
                          properties:
                            caFrom:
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
                              maxLength: 63
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            plan:
                              maxLength: 52
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            server:
                              maxLength: 253
                              nullable: true
                              pattern: ^https?://[^/?#@$\s]+/?$
                              type: string
                            soak:
                              maxLength: 32
                              nullable: true
                              type: string
                            tokenFrom:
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
                        metric:
                          anyOf:
                          - required:
                            - min
                          - required:
                            - max
                          nullable: true
                          properties:
                            address:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                              type: string
                            addressFrom:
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
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            datadog:
                              nullable: true
                              properties:
                                aggregator:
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
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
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
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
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
                                  nullable: true
                                  type: string
                                lag:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                queries:
                                  additionalProperties:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  type: object
                                window:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                              required:
                              - apiKeyFrom
                              - applicationKeyFrom
                              - queries
                              type: object
                            every:
                              maxLength: 32
                              nullable: true
                              type: string
                            failureLimit:
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            fromBatch:
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            headers:
                              items:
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
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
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
                              maxLength: 32
                              nullable: true
                              type: string
                            json:
                              nullable: true
                              properties:
                                body:
                                  nullable: true
                                  pattern: >-
                                    ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                  type: string
                                lag:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                method:
                                  enum:
                                  - GET
                                  - POST
                                  - PUT
                                  - null
                                  nullable: true
                                  type: string
                                path:
                                  maxLength: 256
                                  type: string
                                window:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            max:
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            min:
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            noDataTimeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            query:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                          type: object
                        name:
                          maxLength: 63
                          nullable: true
                          type: string
                        pod:
                          nullable: true
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              type: object
                            command:
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            container:
                              nullable: true
                              type: string
                            env:
                              items:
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
                              items:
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
                              nullable: true
                              type: string
                            labels:
                              additionalProperties:
                                type: string
                              type: object
                            onFailure:
                              enum:
                              - Abort
                              - Retry
                              - Ignore
                              - null
                              nullable: true
                              type: string
                            serviceAccountName:
                              nullable: true
                              type: string
                            sidecars:
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            volumes:
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            workload:
                              nullable: true
                              type: string
                          type: object
                        wait:
                          maxLength: 32
                          nullable: true
                          type: string
                        webhook:
                          nullable: true
                          properties:
                            caFrom:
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
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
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
                              type: object
                            poll:
                              nullable: true
                              properties:
                                deadline:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                every:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                failStatus:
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
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            url:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            urlFrom:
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
                        when:
                          enum:
                          - Always
                          - ImageChanged
                          - null
                          nullable: true
                          type: string
                      type: object
                    maxItems: 10
                    type: array
                  batches:
                    items:
                      properties:
                        add:
                          maxLength: 7
                          maximum: 1000000.0
                          minimum: 0.0
                          nullable: true
                          pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                          x-kubernetes-int-or-string: true
                        after:
                          items:
                            properties:
                              approval:
                                nullable: true
                                properties:
                                  count:
                                    maxLength: 7
                                    maximum: 10.0
                                    minimum: 1.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  excludeReleaser:
                                    nullable: true
                                    type: boolean
                                  groups:
                                    items:
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                    maxItems: 10
                                    type: array
                                  timeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                type: object
                              compare:
                                nullable: true
                                properties:
                                  address:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  addressFrom:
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
                                    nullable: true
                                    properties:
                                      basic:
                                        nullable: true
                                        properties:
                                          passwordFrom:
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                            type: string
                                        required:
                                        - secretName
                                        type: object
                                      oauth2:
                                        nullable: true
                                        properties:
                                          clientId:
                                            type: string
                                          clientSecretFrom:
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                  caFrom:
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
                                    nullable: true
                                    pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                                    type: string
                                  every:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  fromBatch:
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  good:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                  headers:
                                    items:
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
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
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
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  lag:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  negligible:
                                    nullable: true
                                    pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                                    type: string
                                  noDataTimeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  timeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  tolerance:
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  total:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                required:
                                - total
                                type: object
                              follows:
                                nullable: true
                                properties:
                                  caFrom:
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
                                    maxLength: 63
                                    nullable: true
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  plan:
                                    maxLength: 52
                                    nullable: true
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  server:
                                    maxLength: 253
                                    nullable: true
                                    pattern: ^https?://[^/?#@$\s]+/?$
                                    type: string
                                  soak:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  tokenFrom:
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
                              metric:
                                anyOf:
                                - required:
                                  - min
                                - required:
                                  - max
                                nullable: true
                                properties:
                                  address:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                    type: string
                                  addressFrom:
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
                                    nullable: true
                                    properties:
                                      basic:
                                        nullable: true
                                        properties:
                                          passwordFrom:
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                            type: string
                                        required:
                                        - secretName
                                        type: object
                                      oauth2:
                                        nullable: true
                                        properties:
                                          clientId:
                                            type: string
                                          clientSecretFrom:
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  datadog:
                                    nullable: true
                                    properties:
                                      aggregator:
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
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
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
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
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
                                        nullable: true
                                        type: string
                                      lag:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                      queries:
                                        additionalProperties:
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        type: object
                                      window:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                    required:
                                    - apiKeyFrom
                                    - applicationKeyFrom
                                    - queries
                                    type: object
                                  every:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  failureLimit:
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  fromBatch:
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  headers:
                                    items:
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
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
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
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  json:
                                    nullable: true
                                    properties:
                                      body:
                                        nullable: true
                                        pattern: >-
                                          ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                        type: string
                                      lag:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                      method:
                                        enum:
                                        - GET
                                        - POST
                                        - PUT
                                        - null
                                        nullable: true
                                        type: string
                                      path:
                                        maxLength: 256
                                        type: string
                                      window:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                    required:
                                    - path
                                    type: object
                                  max:
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  min:
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  noDataTimeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  query:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  timeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                type: object
                              name:
                                maxLength: 63
                                nullable: true
                                type: string
                              pod:
                                nullable: true
                                properties:
                                  annotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  command:
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  container:
                                    nullable: true
                                    type: string
                                  env:
                                    items:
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
                                    items:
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
                                    nullable: true
                                    type: string
                                  labels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  onFailure:
                                    enum:
                                    - Abort
                                    - Retry
                                    - Ignore
                                    - null
                                    nullable: true
                                    type: string
                                  serviceAccountName:
                                    nullable: true
                                    type: string
                                  sidecars:
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  timeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  volumes:
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  workload:
                                    nullable: true
                                    type: string
                                type: object
                              wait:
                                maxLength: 32
                                nullable: true
                                type: string
                              webhook:
                                nullable: true
                                properties:
                                  caFrom:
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
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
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
                                    type: object
                                  poll:
                                    nullable: true
                                    properties:
                                      deadline:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                      every:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                      failStatus:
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
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  timeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  url:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  urlFrom:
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
                              when:
                                enum:
                                - Always
                                - ImageChanged
                                - null
                                nullable: true
                                type: string
                            type: object
                          maxItems: 10
                          type: array
                        before:
                          items:
                            properties:
                              approval:
                                nullable: true
                                properties:
                                  count:
                                    maxLength: 7
                                    maximum: 10.0
                                    minimum: 1.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  excludeReleaser:
                                    nullable: true
                                    type: boolean
                                  groups:
                                    items:
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                    maxItems: 10
                                    type: array
                                  timeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                type: object
                              compare:
                                nullable: true
                                properties:
                                  address:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  addressFrom:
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
                                    nullable: true
                                    properties:
                                      basic:
                                        nullable: true
                                        properties:
                                          passwordFrom:
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                            type: string
                                        required:
                                        - secretName
                                        type: object
                                      oauth2:
                                        nullable: true
                                        properties:
                                          clientId:
                                            type: string
                                          clientSecretFrom:
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                  caFrom:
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
                                    nullable: true
                                    pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                                    type: string
                                  every:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  fromBatch:
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  good:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                  headers:
                                    items:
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
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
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
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  lag:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  negligible:
                                    nullable: true
                                    pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                                    type: string
                                  noDataTimeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  timeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  tolerance:
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  total:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                    type: string
                                required:
                                - total
                                type: object
                              follows:
                                nullable: true
                                properties:
                                  caFrom:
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
                                    maxLength: 63
                                    nullable: true
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  plan:
                                    maxLength: 52
                                    nullable: true
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  server:
                                    maxLength: 253
                                    nullable: true
                                    pattern: ^https?://[^/?#@$\s]+/?$
                                    type: string
                                  soak:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  tokenFrom:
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
                              metric:
                                anyOf:
                                - required:
                                  - min
                                - required:
                                  - max
                                nullable: true
                                properties:
                                  address:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                    type: string
                                  addressFrom:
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
                                    nullable: true
                                    properties:
                                      basic:
                                        nullable: true
                                        properties:
                                          passwordFrom:
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                            type: string
                                        required:
                                        - secretName
                                        type: object
                                      oauth2:
                                        nullable: true
                                        properties:
                                          clientId:
                                            type: string
                                          clientSecretFrom:
                                            properties:
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  datadog:
                                    nullable: true
                                    properties:
                                      aggregator:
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
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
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
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              key:
                                                type: string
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
                                        nullable: true
                                        type: string
                                      lag:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                      queries:
                                        additionalProperties:
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                          type: string
                                        type: object
                                      window:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                    required:
                                    - apiKeyFrom
                                    - applicationKeyFrom
                                    - queries
                                    type: object
                                  every:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  failureLimit:
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  fromBatch:
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  headers:
                                    items:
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
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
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
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  json:
                                    nullable: true
                                    properties:
                                      body:
                                        nullable: true
                                        pattern: >-
                                          ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                        type: string
                                      lag:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                      method:
                                        enum:
                                        - GET
                                        - POST
                                        - PUT
                                        - null
                                        nullable: true
                                        type: string
                                      path:
                                        maxLength: 256
                                        type: string
                                      window:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                    required:
                                    - path
                                    type: object
                                  max:
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  min:
                                    maxLength: 32
                                    nullable: true
                                    pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                    x-kubernetes-preserve-unknown-fields: true
                                  noDataTimeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  query:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  timeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                type: object
                              name:
                                maxLength: 63
                                nullable: true
                                type: string
                              pod:
                                nullable: true
                                properties:
                                  annotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  command:
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  container:
                                    nullable: true
                                    type: string
                                  env:
                                    items:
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
                                    items:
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
                                    nullable: true
                                    type: string
                                  labels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  onFailure:
                                    enum:
                                    - Abort
                                    - Retry
                                    - Ignore
                                    - null
                                    nullable: true
                                    type: string
                                  serviceAccountName:
                                    nullable: true
                                    type: string
                                  sidecars:
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  timeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  volumes:
                                    items:
                                      type: string
                                    maxItems: 100
                                    type: array
                                  workload:
                                    nullable: true
                                    type: string
                                type: object
                              wait:
                                maxLength: 32
                                nullable: true
                                type: string
                              webhook:
                                nullable: true
                                properties:
                                  caFrom:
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
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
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
                                    type: object
                                  poll:
                                    nullable: true
                                    properties:
                                      deadline:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                      every:
                                        maxLength: 32
                                        nullable: true
                                        type: string
                                      failStatus:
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
                                    maxLength: 7
                                    maximum: 1000000.0
                                    minimum: 0.0
                                    nullable: true
                                    pattern: ^([0-9]{1,6}|1000000)$
                                    x-kubernetes-int-or-string: true
                                  timeout:
                                    maxLength: 32
                                    nullable: true
                                    type: string
                                  url:
                                    nullable: true
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  urlFrom:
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
                              when:
                                enum:
                                - Always
                                - ImageChanged
                                - null
                                nullable: true
                                type: string
                            type: object
                          maxItems: 10
                          type: array
                        to:
                          maxLength: 7
                          maximum: 1000000.0
                          minimum: 0.0
                          nullable: true
                          pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                          x-kubernetes-int-or-string: true
                        tolerate:
                          maxLength: 7
                          maximum: 1000000.0
                          minimum: 0.0
                          nullable: true
                          pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                          x-kubernetes-int-or-string: true
                        traffic:
                          nullable: true
                          properties:
                            headers:
                              items:
                                properties:
                                  name:
                                    maxLength: 256
                                    minLength: 1
                                    pattern: ^[-A-Za-z0-9!#$%&'*+.^_`|~]+$
                                    type: string
                                  type:
                                    enum:
                                    - Exact
                                    - RegularExpression
                                    - null
                                    nullable: true
                                    type: string
                                  value:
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
                              maxLength: 6
                              nullable: true
                              pattern: ^(100([.]0)?|[0-9]{1,2}([.][0-9])?)%$
                              type: string
                          type: object
                      type: object
                    maxItems: 50
                    type: array
                  before:
                    items:
                      properties:
                        approval:
                          nullable: true
                          properties:
                            count:
                              maxLength: 7
                              maximum: 10.0
                              minimum: 1.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            excludeReleaser:
                              nullable: true
                              type: boolean
                            groups:
                              items:
                                maxLength: 253
                                minLength: 1
                                type: string
                              maxItems: 10
                              type: array
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                          type: object
                        compare:
                          nullable: true
                          properties:
                            address:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            addressFrom:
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
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            caFrom:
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
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            every:
                              maxLength: 32
                              nullable: true
                              type: string
                            fromBatch:
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            good:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            headers:
                              items:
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
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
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
                              maxLength: 32
                              nullable: true
                              type: string
                            lag:
                              maxLength: 32
                              nullable: true
                              type: string
                            negligible:
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            noDataTimeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            tolerance:
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            total:
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                          required:
                          - total
                          type: object
                        follows:
                          nullable: true
                          properties:
                            caFrom:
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
                              maxLength: 63
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            plan:
                              maxLength: 52
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            server:
                              maxLength: 253
                              nullable: true
                              pattern: ^https?://[^/?#@$\s]+/?$
                              type: string
                            soak:
                              maxLength: 32
                              nullable: true
                              type: string
                            tokenFrom:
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
                        metric:
                          anyOf:
                          - required:
                            - min
                          - required:
                            - max
                          nullable: true
                          properties:
                            address:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                              type: string
                            addressFrom:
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
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            datadog:
                              nullable: true
                              properties:
                                aggregator:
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
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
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
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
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
                                  nullable: true
                                  type: string
                                lag:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                queries:
                                  additionalProperties:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  type: object
                                window:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                              required:
                              - apiKeyFrom
                              - applicationKeyFrom
                              - queries
                              type: object
                            every:
                              maxLength: 32
                              nullable: true
                              type: string
                            failureLimit:
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            fromBatch:
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            headers:
                              items:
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
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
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
                              maxLength: 32
                              nullable: true
                              type: string
                            json:
                              nullable: true
                              properties:
                                body:
                                  nullable: true
                                  pattern: >-
                                    ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                  type: string
                                lag:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                method:
                                  enum:
                                  - GET
                                  - POST
                                  - PUT
                                  - null
                                  nullable: true
                                  type: string
                                path:
                                  maxLength: 256
                                  type: string
                                window:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            max:
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            min:
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            noDataTimeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            query:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                          type: object
                        name:
                          maxLength: 63
                          nullable: true
                          type: string
                        pod:
                          nullable: true
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              type: object
                            command:
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            container:
                              nullable: true
                              type: string
                            env:
                              items:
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
                              items:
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
                              nullable: true
                              type: string
                            labels:
                              additionalProperties:
                                type: string
                              type: object
                            onFailure:
                              enum:
                              - Abort
                              - Retry
                              - Ignore
                              - null
                              nullable: true
                              type: string
                            serviceAccountName:
                              nullable: true
                              type: string
                            sidecars:
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            volumes:
                              items:
                                type: string
                              maxItems: 100
                              type: array
                            workload:
                              nullable: true
                              type: string
                          type: object
                        wait:
                          maxLength: 32
                          nullable: true
                          type: string
                        webhook:
                          nullable: true
                          properties:
                            caFrom:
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
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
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
                              type: object
                            poll:
                              nullable: true
                              properties:
                                deadline:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                every:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                failStatus:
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
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            url:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            urlFrom:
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
                        when:
                          enum:
                          - Always
                          - ImageChanged
                          - null
                          nullable: true
                          type: string
                      type: object
                    maxItems: 10
                    type: array
                  budget:
                    nullable: true
                    properties:
                      maxUnavailable:
                        maxLength: 7
                        maximum: 1000000.0
                        minimum: 0.0
                        pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                        x-kubernetes-int-or-string: true
                    required:
                    - maxUnavailable
                    type: object
                  config:
                    nullable: true
                    properties:
                      configMaps:
                        enum:
                        - Ignore
                        - Restart
                        - Versioned
                        - null
                        nullable: true
                        type: string
                      secrets:
                        enum:
                        - Ignore
                        - Restart
                        - null
                        nullable: true
                        type: string
                    type: object
                  deployer:
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      command:
                        items:
                          type: string
                        maxItems: 100
                        type: array
                      deadline:
                        maxLength: 32
                        nullable: true
                        type: string
                      env:
                        items:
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
                        nullable: true
                        type: boolean
                      image:
                        nullable: true
                        type: string
                      inheritSecurityContext:
                        nullable: true
                        type: boolean
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                      resources:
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
                        nullable: true
                        type: string
                      timeout:
                        maxLength: 32
                        nullable: true
                        type: string
                    type: object
                  during:
                    items:
                      properties:
                        compare:
                          nullable: true
                          properties:
                            address:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            addressFrom:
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
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            caFrom:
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
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            every:
                              maxLength: 32
                              nullable: true
                              type: string
                            fromBatch:
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            good:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                            headers:
                              items:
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
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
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
                              maxLength: 32
                              nullable: true
                              type: string
                            lag:
                              maxLength: 32
                              nullable: true
                              type: string
                            negligible:
                              nullable: true
                              pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                              type: string
                            noDataTimeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            tolerance:
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            total:
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                              type: string
                          required:
                          - total
                          type: object
                        metric:
                          anyOf:
                          - required:
                            - min
                          - required:
                            - max
                          nullable: true
                          properties:
                            address:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                              type: string
                            addressFrom:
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
                              nullable: true
                              properties:
                                basic:
                                  nullable: true
                                  properties:
                                    passwordFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                                      type: string
                                  required:
                                  - secretName
                                  type: object
                                oauth2:
                                  nullable: true
                                  properties:
                                    clientId:
                                      type: string
                                    clientSecretFrom:
                                      properties:
                                        secretKeyRef:
                                          properties:
                                            key:
                                              type: string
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
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            datadog:
                              nullable: true
                              properties:
                                aggregator:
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
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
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
                                  properties:
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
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
                                  nullable: true
                                  type: string
                                lag:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                queries:
                                  additionalProperties:
                                    pattern: >-
                                      ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                    type: string
                                  type: object
                                window:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                              required:
                              - apiKeyFrom
                              - applicationKeyFrom
                              - queries
                              type: object
                            every:
                              maxLength: 32
                              nullable: true
                              type: string
                            failureLimit:
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            fromBatch:
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              nullable: true
                              pattern: ^([0-9]{1,6}|1000000)$
                              x-kubernetes-int-or-string: true
                            headers:
                              items:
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
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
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
                              maxLength: 32
                              nullable: true
                              type: string
                            json:
                              nullable: true
                              properties:
                                body:
                                  nullable: true
                                  pattern: >-
                                    ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                  type: string
                                lag:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                method:
                                  enum:
                                  - GET
                                  - POST
                                  - PUT
                                  - null
                                  nullable: true
                                  type: string
                                path:
                                  maxLength: 256
                                  type: string
                                window:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                              required:
                              - path
                              type: object
                            max:
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            min:
                              maxLength: 32
                              nullable: true
                              pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                              x-kubernetes-preserve-unknown-fields: true
                            noDataTimeout:
                              maxLength: 32
                              nullable: true
                              type: string
                            query:
                              nullable: true
                              pattern: >-
                                ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                              type: string
                            timeout:
                              maxLength: 32
                              nullable: true
                              type: string
                          type: object
                        name:
                          maxLength: 63
                          nullable: true
                          type: string
                      type: object
                    maxItems: 10
                    type: array
                  failEarly:
                    nullable: true
                    properties:
                      after:
                        maxLength: 32
                        nullable: true
                        type: string
                      enabled:
                        nullable: true
                        type: boolean
                    type: object
                  gather:
                    maxLength: 32
                    nullable: true
                    type: string
                  historyDays:
                    maxLength: 7
                    maximum: 3650.0
                    minimum: 0.0
                    nullable: true
                    pattern: ^([0-9]{1,6}|1000000)$
                    x-kubernetes-int-or-string: true
                  historyLimit:
                    maxLength: 7
                    maximum: 1000000.0
                    minimum: 0.0
                    nullable: true
                    pattern: ^([0-9]{1,6}|1000000)$
                    x-kubernetes-int-or-string: true
                  notify:
                    items:
                      properties:
                        events:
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
                          enum:
                          - json
                          - slack
                          - null
                          nullable: true
                          type: string
                        urlFrom:
                          properties:
                            secretKeyRef:
                              properties:
                                key:
                                  type: string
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
                  onOverlap:
                    enum:
                    - Hold
                    - Warn
                    - null
                    nullable: true
                    type: string
                  paused:
                    nullable: true
                    type: boolean
                  progressDeadline:
                    maxLength: 32
                    nullable: true
                    type: string
                  release:
                    maxLength: 253
                    nullable: true
                    x-kubernetes-int-or-string: true
                  strategy:
                    nullable: true
                    properties:
                      blueGreen:
                        nullable: true
                        properties:
                          keepOld:
                            maxLength: 32
                            nullable: true
                            type: string
                        type: object
                      pair:
                        nullable: true
                        properties:
                          order:
                            enum:
                            - IncreaseFirst
                            - DecreaseFirst
                            - null
                            nullable: true
                            type: string
                          replicas:
                            maxLength: 7
                            maximum: 1000000.0
                            minimum: 0.0
                            nullable: true
                            pattern: ^([0-9]{1,6}|1000000)$
                            x-kubernetes-int-or-string: true
                          source:
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - source
                        type: object
                      recreate:
                        nullable: true
                        properties:
                          between:
                            items:
                              properties:
                                approval:
                                  nullable: true
                                  properties:
                                    count:
                                      maxLength: 7
                                      maximum: 10.0
                                      minimum: 1.0
                                      nullable: true
                                      pattern: ^([0-9]{1,6}|1000000)$
                                      x-kubernetes-int-or-string: true
                                    excludeReleaser:
                                      nullable: true
                                      type: boolean
                                    groups:
                                      items:
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                      maxItems: 10
                                      type: array
                                    timeout:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                  type: object
                                compare:
                                  nullable: true
                                  properties:
                                    address:
                                      nullable: true
                                      pattern: >-
                                        ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                      type: string
                                    addressFrom:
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
                                      nullable: true
                                      properties:
                                        basic:
                                          nullable: true
                                          properties:
                                            passwordFrom:
                                              properties:
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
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
                                              type: string
                                          required:
                                          - secretName
                                          type: object
                                        oauth2:
                                          nullable: true
                                          properties:
                                            clientId:
                                              type: string
                                            clientSecretFrom:
                                              properties:
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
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
                                      nullable: true
                                      pattern: >-
                                        ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                      type: string
                                    caFrom:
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
                                      nullable: true
                                      pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                                      type: string
                                    every:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    fromBatch:
                                      maxLength: 7
                                      maximum: 1000000.0
                                      minimum: 0.0
                                      nullable: true
                                      pattern: ^([0-9]{1,6}|1000000)$
                                      x-kubernetes-int-or-string: true
                                    good:
                                      nullable: true
                                      pattern: >-
                                        ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                      type: string
                                    headers:
                                      items:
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
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    lag:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    negligible:
                                      nullable: true
                                      pattern: ^[0-9]{1,2}([.][0-9]{1,6})?%$
                                      type: string
                                    noDataTimeout:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    timeout:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    tolerance:
                                      maxLength: 32
                                      nullable: true
                                      pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                      x-kubernetes-preserve-unknown-fields: true
                                    total:
                                      pattern: >-
                                        ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|pods)\})*\$*$
                                      type: string
                                  required:
                                  - total
                                  type: object
                                follows:
                                  nullable: true
                                  properties:
                                    caFrom:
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
                                      maxLength: 63
                                      nullable: true
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                    plan:
                                      maxLength: 52
                                      nullable: true
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                    server:
                                      maxLength: 253
                                      nullable: true
                                      pattern: ^https?://[^/?#@$\s]+/?$
                                      type: string
                                    soak:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    tokenFrom:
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
                                metric:
                                  anyOf:
                                  - required:
                                    - min
                                  - required:
                                    - max
                                  nullable: true
                                  properties:
                                    address:
                                      nullable: true
                                      pattern: >-
                                        ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                      type: string
                                    addressFrom:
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
                                      nullable: true
                                      properties:
                                        basic:
                                          nullable: true
                                          properties:
                                            passwordFrom:
                                              properties:
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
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
                                              type: string
                                          required:
                                          - secretName
                                          type: object
                                        oauth2:
                                          nullable: true
                                          properties:
                                            clientId:
                                              type: string
                                            clientSecretFrom:
                                              properties:
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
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
                                      maxLength: 7
                                      maximum: 1000000.0
                                      minimum: 0.0
                                      nullable: true
                                      pattern: ^([0-9]{1,6}|1000000)$
                                      x-kubernetes-int-or-string: true
                                    datadog:
                                      nullable: true
                                      properties:
                                        aggregator:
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
                                          properties:
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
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
                                          properties:
                                            secretKeyRef:
                                              properties:
                                                key:
                                                  type: string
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
                                          nullable: true
                                          type: string
                                        lag:
                                          maxLength: 32
                                          nullable: true
                                          type: string
                                        queries:
                                          additionalProperties:
                                            pattern: >-
                                              ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                            type: string
                                          type: object
                                        window:
                                          maxLength: 32
                                          nullable: true
                                          type: string
                                      required:
                                      - apiKeyFrom
                                      - applicationKeyFrom
                                      - queries
                                      type: object
                                    every:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    failureLimit:
                                      maxLength: 7
                                      maximum: 1000000.0
                                      minimum: 0.0
                                      nullable: true
                                      pattern: ^([0-9]{1,6}|1000000)$
                                      x-kubernetes-int-or-string: true
                                    fromBatch:
                                      maxLength: 7
                                      maximum: 1000000.0
                                      minimum: 0.0
                                      nullable: true
                                      pattern: ^([0-9]{1,6}|1000000)$
                                      x-kubernetes-int-or-string: true
                                    headers:
                                      items:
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
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    json:
                                      nullable: true
                                      properties:
                                        body:
                                          nullable: true
                                          pattern: >-
                                            ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService|start|end|startSeconds|endSeconds|startMillis|endMillis)\})*\$*$
                                          type: string
                                        lag:
                                          maxLength: 32
                                          nullable: true
                                          type: string
                                        method:
                                          enum:
                                          - GET
                                          - POST
                                          - PUT
                                          - null
                                          nullable: true
                                          type: string
                                        path:
                                          maxLength: 256
                                          type: string
                                        window:
                                          maxLength: 32
                                          nullable: true
                                          type: string
                                      required:
                                      - path
                                      type: object
                                    max:
                                      maxLength: 32
                                      nullable: true
                                      pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                      x-kubernetes-preserve-unknown-fields: true
                                    min:
                                      maxLength: 32
                                      nullable: true
                                      pattern: ^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$
                                      x-kubernetes-preserve-unknown-fields: true
                                    noDataTimeout:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    query:
                                      nullable: true
                                      pattern: >-
                                        ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                      type: string
                                    timeout:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                  type: object
                                name:
                                  maxLength: 63
                                  nullable: true
                                  type: string
                                pod:
                                  nullable: true
                                  properties:
                                    annotations:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    command:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    container:
                                      nullable: true
                                      type: string
                                    env:
                                      items:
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
                                      items:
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
                                      nullable: true
                                      type: string
                                    labels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    onFailure:
                                      enum:
                                      - Abort
                                      - Retry
                                      - Ignore
                                      - null
                                      nullable: true
                                      type: string
                                    serviceAccountName:
                                      nullable: true
                                      type: string
                                    sidecars:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    timeout:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    volumes:
                                      items:
                                        type: string
                                      maxItems: 100
                                      type: array
                                    workload:
                                      nullable: true
                                      type: string
                                  type: object
                                wait:
                                  maxLength: 32
                                  nullable: true
                                  type: string
                                webhook:
                                  nullable: true
                                  properties:
                                    caFrom:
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
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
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
                                      type: object
                                    poll:
                                      nullable: true
                                      properties:
                                        deadline:
                                          maxLength: 32
                                          nullable: true
                                          type: string
                                        every:
                                          maxLength: 32
                                          nullable: true
                                          type: string
                                        failStatus:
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
                                      maxLength: 7
                                      maximum: 1000000.0
                                      minimum: 0.0
                                      nullable: true
                                      pattern: ^([0-9]{1,6}|1000000)$
                                      x-kubernetes-int-or-string: true
                                    timeout:
                                      maxLength: 32
                                      nullable: true
                                      type: string
                                    url:
                                      nullable: true
                                      pattern: >-
                                        ^([^$]|\$+[^${]|\$\$+\{|\$\{([-a-z0-9.]+\.)?(namespace|workload|rollout|newHash|stableHash|newPods|previewService)\})*\$*$
                                      type: string
                                    urlFrom:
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
                                when:
                                  enum:
                                  - Always
                                  - ImageChanged
                                  - null
                                  nullable: true
                                  type: string
                              type: object
                            maxItems: 10
                            type: array
                        type: object
                      rolling:
                        nullable: true
                        properties:
                          canaryOwner:
                            enum:
                            - Rollout
                            - Deployment
                            - null
                            nullable: true
                            type: string
                        type: object
                    type: object
                  test:
                    nullable: true
                    type: boolean
                  traffic:
                    nullable: true
                    properties:
                      previewService:
                        maxLength: 63
                        minLength: 1
                        nullable: true
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      routes:
                        items:
                          properties:
                            kind:
                              enum:
                              - HTTPRoute
                              - GRPCRoute
                              - null
                              nullable: true
                              type: string
                            name:
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 8
                        type: array
                      service:
                        maxLength: 63
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      settle:
                        maxLength: 32
                        nullable: true
                        type: string
                    required:
                    - service
                    type: object
                  windows:
                    nullable: true
                    properties:
                      allow:
                        items:
                          properties:
                            days:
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
                              maxLength: 5
                              nullable: true
                              pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                              type: string
                            to:
                              maxLength: 5
                              nullable: true
                              pattern: ^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$
                              type: string
                          type: object
                        maxItems: 50
                        type: array
                      deny:
                        items:
                          properties:
                            end:
                              maxLength: 19
                              pattern: ^20[0-9]{2}-[0-9]{2}-[0-9]{2}T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?$
                              type: string
                            name:
                              maxLength: 63
                              nullable: true
                              type: string
                            start:
                              maxLength: 19
                              pattern: ^20[0-9]{2}-[0-9]{2}-[0-9]{2}T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?$
                              type: string
                          required:
                          - end
                          - start
                          type: object
                        maxItems: 50
                        type: array
                      timeZone:
                        maxLength: 63
                        type: string
                    required:
                    - timeZone
                    type: object
                  workload:
                    nullable: true
                    properties:
                      apiVersion:
                        maxLength: 63
                        nullable: true
                        type: string
                      kind:
                        maxLength: 63
                        nullable: true
                        type: string
                      name:
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  workloads:
                    items:
                      properties:
                        apiVersion:
                          maxLength: 63
                          nullable: true
                          type: string
                        budget:
                          nullable: true
                          properties:
                            maxUnavailable:
                              maxLength: 7
                              maximum: 1000000.0
                              minimum: 0.0
                              pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                              x-kubernetes-int-or-string: true
                          required:
                          - maxUnavailable
                          type: object
                        kind:
                          maxLength: 63
                          nullable: true
                          type: string
                        name:
                          maxLength: 253
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        recreate:
                          nullable: true
                          type: boolean
                        traffic:
                          nullable: true
                          properties:
                            previewService:
                              maxLength: 63
                              minLength: 1
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            routes:
                              items:
                                properties:
                                  kind:
                                    enum:
                                    - HTTPRoute
                                    - GRPCRoute
                                    - null
                                    nullable: true
                                    type: string
                                  name:
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                type: object
                              maxItems: 8
                              type: array
                            service:
                              maxLength: 63
                              minLength: 1
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            settle:
                              maxLength: 32
                              nullable: true
                              type: string
                          required:
                          - service
                          type: object
                        wave:
                          maxLength: 7
                          maximum: 20.0
                          minimum: 1.0
                          nullable: true
                          pattern: ^([0-9]{1,6}|1000000)$
                          x-kubernetes-int-or-string: true
                      required:
                      - name
                      type: object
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
              planName:
                description: The plan that this belongs to.
                type: string
              planUid:
                description: That plan's UID, which a pair's claims hold.
                type: string
              policies:
                description: The policies that covered the plan, with what each gave and required.
                items:
                  properties:
                    defaults:
                      items:
                        enum:
                        - before
                        - batches
                        - during
                        - after
                        - onFailure
                        - progressDeadline
                        - failEarly
                        - config
                        - gather
                        - historyLimit
                        - historyDays
                        - notify
                        type: string
                      type: array
                    enforced:
                      type: boolean
                    name:
                      type: string
                    require:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  type: object
                type: array
              requested:
                description: Who released it, by a command or by changing the workload, and why.
                nullable: true
                properties:
                  reason:
                    nullable: true
                    type: string
                  time:
                    format: date-time
                    type: string
                  user:
                    type: string
                required:
                - time
                - user
                type: object
              targets:
                description: One for each of the plan's workloads, in its order.
                items:
                  properties:
                    annotated:
                      description: >-
                        What the workload's annotations said, even if that was left from an earlier
                        release.
                      nullable: true
                      properties:
                        changeCause:
                          nullable: true
                          type: string
                        commit:
                          nullable: true
                          type: string
                      type: object
                    config:
                      description: >-
                        The ConfigMaps and Secrets that its pods go out with, as far as the plan's
                        `config` follows those.
                      items:
                        properties:
                          digest:
                            description: >-
                              A digest of its data, which for a Secret is keyed. It is empty for an object
                              that did not exist.
                            type: string
                          kind:
                            enum:
                            - ConfigMap
                            - Secret
                            type: string
                          left:
                            description: |-
                              The digest of other data that the ConfigMap had by then. A rollback leaves that behind, so it starts no release.
                              It is empty if that data was not known.
                            nullable: true
                            type: string
                          name:
                            type: string
                        required:
                        - digest
                        - kind
                        - name
                        type: object
                      type: array
                    found:
                      description: >-
                        After a restore from a backup, the pods that were found running. They stay
                        while the gates are passed again.
                      nullable: true
                      properties:
                        new:
                          description: Those of the workload's template.
                          format: uint32
                          minimum: 0.0
                          type: integer
                        old:
                          description: All the others.
                          format: uint32
                          minimum: 0.0
                          type: integer
                      required:
                      - new
                      - old
                      type: object
                    hasStableImages:
                      description: Its images are those of the stable version.
                      type: boolean
                    idle:
                      description: Why it stands still, if it does.
                      enum:
                      - Unchanged
                      - Unreleased
                      - null
                      nullable: true
                      type: string
                    name:
                      description: The workload's name.
                      type: string
                    pair:
                      description: For a pair, where its members start.
                      nullable: true
                      properties:
                        source:
                          description: The source's replicas.
                          format: uint32
                          minimum: 0.0
                          type: integer
                        target:
                          description: The replicas that the workload keeps when it is claimed.
                          format: uint32
                          minimum: 0.0
                          type: integer
                      required:
                      - source
                      - target
                      type: object
                    replaces:
                      description: >-
                        In place, the revision to fall back on. For an undo, the one being left. For an
                        adoption, the one that comes next.
                      nullable: true
                      properties:
                        digest:
                          description: A digest of the template as the API server returned it.
                          type: string
                        hash:
                          description: The pod-template-hash label of its pods.
                          type: string
                      required:
                      - digest
                      - hash
                      type: object
                    revision:
                      description: The revision released.
                      properties:
                        digest:
                          description: A digest of the template as the API server returned it.
                          type: string
                        hash:
                          description: The pod-template-hash label of its pods.
                          type: string
                      required:
                      - digest
                      - hash
                      type: object
                    template:
                      description: Its pod template.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    uid:
                      description: The workload's UID.
                      type: string
                  required:
                  - name
                  - revision
                  - template
                  - uid
                  type: object
                minItems: 1
                type: array
            required:
            - cause
            - number
            - plan
            - planName
            - planUid
            - targets
            type: object
            x-kubernetes-validations:
            - message: a Rollout's spec is immutable
              rule: self == oldSelf
          status:
            description: How far the rollout has come. Only the scheduler writes it.
            nullable: true
            properties:
              aborted:
                description: Who aborted it.
                nullable: true
                properties:
                  reason:
                    nullable: true
                    type: string
                  time:
                    format: date-time
                    type: string
                  user:
                    type: string
                required:
                - time
                - user
                type: object
                x-kubernetes-preserve-unknown-fields: true
              asked:
                description: How far the deployer has asked to go, each time.
                items:
                  maxLength: 7
                  maximum: 1000000.0
                  minimum: 0.0
                  pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                  x-kubernetes-int-or-string: true
                type: array
              batchesDone:
                description: How many batches have been available, over all waves.
                format: uint32
                minimum: 0.0
                type: integer
              batchesReverted:
                description: How many of a failed pair's batches have been moved back.
                format: uint32
                minimum: 0.0
                type: integer
              crash:
                description: The first container of the new version that was seen to keep crashing.
                nullable: true
                properties:
                  container:
                    type: string
                  logTail:
                    description: The end of its log when it last exited. It is empty if that could not be read.
                    type: string
                  pod:
                    type: string
                required:
                - container
                - logTail
                - pod
                type: object
                x-kubernetes-preserve-unknown-fields: true
              deployer:
                description: The deployer's pod, once the rollout has reached it.
                nullable: true
                properties:
                  completedAt:
                    format: date-time
                    nullable: true
                    type: string
                  createdAt:
                    format: date-time
                    nullable: true
                    type: string
                  exitCode:
                    format: int32
                    nullable: true
                    type: integer
                  logTail:
                    description: The end of its log, once it has finished.
                    nullable: true
                    type: string
                  message:
                    description: Why it failed, or why it cannot be created.
                    nullable: true
                    type: string
                  name:
                    type: string
                  phase:
                    description: That of the container whose exit decides. It only moves forward.
                    enum:
                    - Pending
                    - Running
                    - Succeeded
                    - Failed
                    type: string
                  reason:
                    description: Why it failed, in CamelCase.
                    enum:
                    - PodFailed
                    - PodVanished
                    - PodConflict
                    - PodCancelled
                    - FailedCreate
                    - RolloutTimeout
                    - null
                    nullable: true
                    type: string
                  requestedAt:
                    description: When the rollout asked for it.
                    format: date-time
                    type: string
                  startedAt:
                    format: date-time
                    nullable: true
                    type: string
                  uid:
                    description: The pod is not let start until this is recorded, so that it runs at most once.
                    nullable: true
                    type: string
                required:
                - name
                - phase
                - requestedAt
                type: object
                x-kubernetes-preserve-unknown-fields: true
              failingSince:
                description: Since when new pods have been crashing or unable to pull their image.
                format: date-time
                nullable: true
                type: string
              finishedAt:
                description: When it became Complete or Failed.
                format: date-time
                nullable: true
                type: string
              gates:
                description: The gates reached so far.
                items:
                  properties:
                    answer:
                      description: The text of a webhook's latest answer, or what a comparison has found so far.
                      nullable: true
                      type: string
                    approvals:
                      description: Each approval so far, for a gate that needs several.
                      items:
                        description: Who gave a command, and when.
                        properties:
                          reason:
                            nullable: true
                            type: string
                          time:
                            format: date-time
                            type: string
                          user:
                            type: string
                        required:
                        - time
                        - user
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    comparison:
                      description: Where a comparison stands.
                      nullable: true
                      properties:
                        againstPast:
                          description: >-
                            No stable pod was in service, so the new ones are compared with the time before
                            the rollout.
                          type: boolean
                        evidence:
                          description: What the readings so far add up to.
                          properties:
                            all:
                              properties:
                                bad:
                                  format: double
                                  type: number
                                expectedBad:
                                  description: How many of those would have been bad at the stable pods' rate of the time.
                                  format: double
                                  type: number
                                pairedRequests:
                                  description: The new pods' requests in readings when the stable ones had some too.
                                  format: double
                                  type: number
                                requests:
                                  format: double
                                  type: number
                                stableRequests:
                                  format: double
                                  type: number
                              required:
                              - bad
                              - expectedBad
                              - pairedRequests
                              - requests
                              - stableRequests
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            contests:
                              description: Those in which both sides had requests, and one had an error.
                              format: uint32
                              minimum: 0.0
                              type: integer
                            ifIntolerable:
                              description: The same if they are as bad as the tolerance.
                              items:
                                format: double
                                type: number
                              type: array
                            ifTolerable:
                              description: >-
                                For each size of burst, the log of the readings' likelihood if the new pods are
                                as they seem, or no worse than halfway.
                              items:
                                format: double
                                type: number
                              type: array
                            lately:
                              description: Of the readings in which both sides had requests, with the older ones fading.
                              properties:
                                bad:
                                  format: double
                                  type: number
                                expectedBad:
                                  description: How many of those would have been bad at the stable pods' rate of the time.
                                  format: double
                                  type: number
                                pairedRequests:
                                  description: The new pods' requests in readings when the stable ones had some too.
                                  format: double
                                  type: number
                                requests:
                                  format: double
                                  type: number
                                stableRequests:
                                  format: double
                                  type: number
                              required:
                              - bad
                              - expectedBad
                              - pairedRequests
                              - requests
                              - stableRequests
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            quiet:
                              description: The wealth against "not negligible".
                              format: double
                              type: number
                            readings:
                              format: uint32
                              minimum: 0.0
                              type: integer
                            worse:
                              description: The wealth against "no worse", for each stake.
                              items:
                                format: double
                                type: number
                              type: array
                          required:
                          - all
                          - contests
                          - ifIntolerable
                          - ifTolerable
                          - lately
                          - quiet
                          - readings
                          - worse
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        passed:
                          description: The new pods have been shown to be good enough.
                          type: boolean
                        rounds:
                          description: How many readings with data the rollout has waited for.
                          format: uint32
                          minimum: 0.0
                          type: integer
                        until:
                          description: Requests up to this time have been counted.
                          format: date-time
                          type: string
                      required:
                      - againstPast
                      - evidence
                      - passed
                      - rounds
                      - until
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    failures:
                      description: >-
                        How many pods or webhook calls have not passed, or how many readings were out
                        of bounds.
                      format: uint32
                      minimum: 0.0
                      type: integer
                    finishedAt:
                      format: date-time
                      nullable: true
                      type: string
                    id:
                      type: string
                    message:
                      description: What last went wrong.
                      nullable: true
                      type: string
                    nextAt:
                      description: When the next pod, call or reading is due.
                      format: date-time
                      nullable: true
                      type: string
                    noDataSince:
                      description: Since when readings have given no number.
                      format: date-time
                      nullable: true
                      type: string
                    pod:
                      description: A pod gate's latest pod.
                      nullable: true
                      properties:
                        completedAt:
                          format: date-time
                          nullable: true
                          type: string
                        createdAt:
                          format: date-time
                          nullable: true
                          type: string
                        exitCode:
                          format: int32
                          nullable: true
                          type: integer
                        logTail:
                          description: The end of its log, once it has finished.
                          nullable: true
                          type: string
                        message:
                          description: Why it failed, or why it cannot be created.
                          nullable: true
                          type: string
                        name:
                          type: string
                        phase:
                          description: That of the container whose exit decides. It only moves forward.
                          enum:
                          - Pending
                          - Running
                          - Succeeded
                          - Failed
                          type: string
                        reason:
                          description: Why it failed, in CamelCase.
                          enum:
                          - PodFailed
                          - PodVanished
                          - PodConflict
                          - PodCancelled
                          - FailedCreate
                          - RolloutTimeout
                          - null
                          nullable: true
                          type: string
                        requestedAt:
                          description: When the rollout asked for it.
                          format: date-time
                          type: string
                        startedAt:
                          format: date-time
                          nullable: true
                          type: string
                        uid:
                          description: The pod is not let start until this is recorded, so that it runs at most once.
                          nullable: true
                          type: string
                      required:
                      - name
                      - phase
                      - requestedAt
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    readings:
                      description: The last 20 readings.
                      items:
                        properties:
                          good:
                            description: There was a number, and it was within bounds.
                            type: boolean
                          stable:
                            description: >-
                              In a comparison, the stable pods' share of bad requests. `value` is the new
                              pods'.
                            nullable: true
                            type: string
                          time:
                            format: date-time
                            type: string
                          value:
                            description: The number, as text. Left out when there was none.
                            nullable: true
                            type: string
                        required:
                        - good
                        - time
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    reason:
                      description: Why it was approved or skipped.
                      nullable: true
                      type: string
                    startedAt:
                      format: date-time
                      type: string
                    state:
                      enum:
                      - Waiting
                      - Passed
                      - Skipped
                      - Failed
                      - Ignored
                      type: string
                    successes:
                      description: How many readings were within bounds, or were weighed in a comparison.
                      format: uint32
                      minimum: 0.0
                      type: integer
                    user:
                      description: Who approved or skipped it.
                      nullable: true
                      type: string
                  required:
                  - id
                  - startedAt
                  - state
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              halfDone:
                description: The first half of a pair's current batch is done.
                type: boolean
              keep:
                description: The plan is being deleted, and the workload is to be left at this version.
                enum:
                - Stable
                - New
                - null
                nullable: true
                type: string
              lastProgress:
                description: The progress deadline's clock, while it runs.
                nullable: true
                properties:
                  score:
                    description: Available pods of the wanted version, less the pods that still have to go.
                    format: int64
                    type: integer
                  size:
                    description: The workload's size then. Scores at different sizes cannot be compared.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  time:
                    format: date-time
                    type: string
                required:
                - score
                - size
                - time
                type: object
                x-kubernetes-preserve-unknown-fields: true
              laterWavesPrepared:
                description: How many waves after the first have been prepared too.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              letIn:
                description: The step under way began while the windows were open, and so may end.
                type: boolean
              message:
                description: Why it ended, in words.
                nullable: true
                type: string
              milestones:
                description: The last 100 things that happened.
                items:
                  properties:
                    message:
                      type: string
                    reason:
                      type: string
                    sequence:
                      format: uint32
                      minimum: 0.0
                      type: integer
                    time:
                      format: date-time
                      type: string
                    user:
                      description: Who did it, if a person did.
                      nullable: true
                      type: string
                    warning:
                      type: boolean
                  required:
                  - message
                  - reason
                  - sequence
                  - time
                  - warning
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              overflow:
                description: >-
                  Progress stalled, so the surge may be passed to get around pods that do not
                  come up.
                type: boolean
              overridden:
                description: Who last promoted it past what is enforced, and why.
                nullable: true
                properties:
                  reason:
                    nullable: true
                    type: string
                  time:
                    format: date-time
                    type: string
                  user:
                    type: string
                required:
                - time
                - user
                type: object
                x-kubernetes-preserve-unknown-fields: true
              paused:
                description: Who paused it, while it is paused.
                nullable: true
                properties:
                  reason:
                    nullable: true
                    type: string
                  time:
                    format: date-time
                    type: string
                  user:
                    type: string
                required:
                - time
                - user
                type: object
                x-kubernetes-preserve-unknown-fields: true
              phase:
                description: It only moves forward.
                enum:
                - New
                - Pending
                - Running
                - Complete
                - Failed
                type: string
              prepared:
                description: A pair is claimed, or a recreate's old pods have stopped.
                type: boolean
              promoted:
                description: Who promoted it, and why.
                nullable: true
                properties:
                  reason:
                    nullable: true
                    type: string
                  time:
                    format: date-time
                    type: string
                  user:
                    type: string
                required:
                - time
                - user
                type: object
                x-kubernetes-preserve-unknown-fields: true
              queuedAt:
                description: When it joined the queue under a policy's maxConcurrent, until it goes on.
                format: date-time
                nullable: true
                type: string
              reason:
                description: Why it ended.
                enum:
                - Released
                - Adopted
                - RolledBack
                - Aborted
                - Superseded
                - ProgressDeadlineExceeded
                - PodsFailing
                - HoldLifted
                - WorkloadDeleted
                - PlanDeleted
                - Tested
                - FailedCancellation
                - GateFailed
                - DeployerFailed
                - RolloutTimeout
                - RolloutCancelled
                - Restarted
                - null
                nullable: true
                type: string
              restoredAt:
                description: When it was first seen beside its plan, after a restore from a backup.
                format: date-time
                nullable: true
                type: string
              settled:
                description: It has ended, and its pods have stopped moving.
                type: boolean
              startedAt:
                description: When it left Pending.
                format: date-time
                nullable: true
                type: string
              targets:
                description: Each workload's pods, until the rollout has settled.
                items:
                  properties:
                    hasSurge:
                      description: The workload may run more pods than its size.
                      type: boolean
                    old:
                      description: Old pods asked for.
                      format: uint32
                      minimum: 0.0
                      type: integer
                    oldReady:
                      description: Old pods available.
                      format: uint32
                      minimum: 0.0
                      type: integer
                    size:
                      description: How many pods there will be in the end.
                      format: uint32
                      minimum: 0.0
                      type: integer
                    upgraded:
                      description: New pods asked for.
                      format: uint32
                      minimum: 0.0
                      type: integer
                    upgradedReady:
                      description: New pods available.
                      format: uint32
                      minimum: 0.0
                      type: integer
                  required:
                  - hasSurge
                  - old
                  - oldReady
                  - size
                  - upgraded
                  - upgradedReady
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              traffic:
                additionalProperties:
                  enum:
                  - OnTop
                  - Switched
                  - InPlace
                  type: string
                description: >-
                  By workload, whether its new pods run on top, have been switched to, or get
                  requests like any other.
                type: object
            required:
            - batchesDone
            - batchesReverted
            - gates
            - halfDone
            - milestones
            - overflow
            - phase
            - prepared
            - settled
            - targets
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        title: Rollout
        type: object
    served: true
    storage: true
    subresources:
      status: {}
