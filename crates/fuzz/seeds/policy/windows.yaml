namespaceSelector:
  matchExpressions: [{key: env, operator: In, values: [production, canary]}]
windows:
  timeZone: Europe/Berlin
  allow:
    - {days: [Mon, Tue, Wed, Thu], from: "09:00", to: "17:00"}
    - {days: [Sun], from: "02:30", to: "01:00"}
  deny:
    - {name: the sale, start: "2027-03-27T00:00", end: "2027-03-28T02:45"}
maxConcurrent: 5
enforce: true
