# For versions that must never run side by side. Every old pod stops, someone confirms that the
# database is migrated, and then the new pods start in batches.
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: ledger
spec:
  workload:
    name: ledger
  strategy:
    recreate:
      between:
        - name: migrated
          approval: {}
  batches:
    - to: 1
      after:
        - wait: 30s
  # The old version may not be able to read the migrated data, so a failure waits for a person.
  onFailure: Hold
