# Diagnoses every target each night. It changes nothing, and fails if it finds something.
name: Nightly diagnosis

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read
  id-token: write # OIDC sign-in

env:
  ARM_USE_OIDC: "true"
  ARM_USE_AZUREAD: "true"
  ARM_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}
  ARM_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}

jobs:
  diagnose:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      ARM_CLIENT_ID: ${{ vars.AZURE_READER_CLIENT_ID }}
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.STATEMEND_REPOSITORY }}
          ref: ${{ vars.STATEMEND_REF }}
          token: ${{ secrets.STATEMEND_CHECKOUT_TOKEN || github.token }}
          path: .statemend
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: .statemend/go.mod
          cache-dependency-path: .statemend/go.sum
      - name: Build statemend
        run: go -C .statemend install .
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false # it would print each state to the log
      - name: Initialise every target
        # A shard reads the other shards' states when an adoption or a deletion is in question.
        run: |
          export TF_PLUGIN_CACHE_DIR="$RUNNER_TEMP/plugins"
          mkdir -p "$TF_PLUGIN_CACHE_DIR"
          for dir in clusters/*/; do
            terraform -chdir="$dir" init -input=false || echo "init failed in $dir"
          done
      - name: Diagnose
        run: statemend run runbook.yaml --shard "$SHARD" --format markdown >>"$GITHUB_STEP_SUMMARY"
