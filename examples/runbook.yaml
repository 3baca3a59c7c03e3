# yaml-language-server: $schema=../docs/runbook.schema.json
version: 1
targets:
  - dir: clusters/*
fixes: [normalize-ids, forget-deleted-pool, reconcile-deleted-cluster, untaint-healthy]
limits:
  max_removed: 50
  max_changed: 10
