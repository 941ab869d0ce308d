planSelector: {matchLabels: {tier: front}}
priority: 10
defaults:
  batches:
    - {to: 10%, after: [{wait: 5m}]}
    - {to: 50%}
require:
  before:
    - approval: {groups: [release-team], excludeReleaser: true}
    - follows: {namespace: staging}
  after:
    - webhook: {url: "https://changes.example.com/done", timeout: 2m}
