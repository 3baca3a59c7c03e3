version: 1
targets:
  - dir: clusters/*
  - {dir: platform, stack: [dev, prod]}
  - {dir: network, engine: tofu, workspace: blue, var_files: [blue.tfvars]}
  - name: legacy
    state: exports/legacy.json
    preview: exports/preview.json
    live: [snapshot.json]
    args:
      with-dependents: false
      address: extra=azurerm_kubernetes_cluster_node_pool.extra
      older-state: exports/older.json
fixes: [normalize-ids, reconcile-deleted-cluster]
args:
  with-dependents: true
limits:
  max_removed: 50
  max_changed: 5
  require_rehearsal: false
  run_program: true
