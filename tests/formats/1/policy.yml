schema: 1
branches:
  rel:
    exclude:
      - {change: 2, reason: too risky}
    labels: for rel
    paths:
      - {match: docs/, rule: skip}
  0.9.x: {state: retired}
generate:
  - {name: copy, run: 'sed -n 3p a.txt >out', inputs: a.txt, outputs: out}
verify:
  - {name: test, run: grep -q fixed out, timeout: 5m}
pull_request:
  branch: bp/{target}/{pr}
  title: '{title} ({target})'
  labels: backport
  require: test
resolve: {dependents: join}
components:
  widget:
    files: {path: version.py, pattern: 'VERSION = "{version}"'}
