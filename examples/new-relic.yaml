# Reverts a version whose new pods fail more than 1% of transactions, by New Relic's counts. Put in your account's id.
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: web
spec:
  workload: {name: web}
  batches:
    - to: 25%
      after:
        - name: errors
          metric:
            address: https://api.newrelic.com/graphql
            headers:
              - {name: API-Key, valueFrom: {secretKeyRef: {name: new-relic, key: user-key}}}
            json:
              body: >-
                {"query": "query($id: Int!, $q: Nrql!) { actor { account(id: $id) { nrql(query: $q) { results } } } }",
                "variables": {"id": 1234567, "q": "SELECT percentage(count(*), WHERE error IS true) AS 'failed'
                FROM Transaction WHERE host RLIKE '${newPods}' SINCE ${startMillis} UNTIL ${endMillis}"}}
              path: $.data.actor.account.nrql.results[0].failed
              lag: 1m
            max: 1
            initialDelay: 6m
