# Plans in four shards, waits for a reviewer, and applies exactly the reviewed patches.
name: Approved repair

on:
  workflow_dispatch:
    inputs:
      reason:
        description: Why, for the journal
        required: true

concurrency: aks-state # shared with the deploy, so that the two never overlap

permissions:
  contents: read
  id-token: write # OIDC sign-in

env:
  ARM_USE_OIDC: "true"
  ARM_USE_AZUREAD: "true"
  ARM_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}
  ARM_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}

jobs:
  plan:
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
      - name: Plan the repairs
        # Exit code 2 means that there is something to review.
        run: statemend run runbook.yaml --shard "$SHARD" --out patches --format markdown >>"$GITHUB_STEP_SUMMARY" || [ $? -eq 2 ]
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: patches-${{ matrix.shard }}
          path: patches
          overwrite: true

  apply:
    needs: plan
    if: ${{ !cancelled() }} # one target's failure stops no other
    runs-on: ubuntu-latest
    environment: state-repair # give it required reviewers: that is the approval
    env:
      ARM_CLIENT_ID: ${{ vars.AZURE_REPAIR_CLIENT_ID }}
      AZURE_STORAGE_ACCOUNT: ${{ vars.JOURNAL_STORAGE_ACCOUNT }}
      AZURE_STORAGE_AUTH_MODE: login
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
      - uses: actions/download-artifact@v4
        with:
          pattern: patches-*
          merge-multiple: true
          path: patches
      - uses: azure/login@v2
        with:
          client-id: ${{ vars.AZURE_REPAIR_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          subscription-id: ${{ vars.AZURE_SUBSCRIPTION_ID }}
      - name: Fetch the journal
        id: journal
        # Its backups are whole states, so it is kept beside them, and never as an artifact.
        run: |
          umask 077
          mkdir "$RUNNER_TEMP/statemend"
          az storage blob download-batch --source statemend-journal --destination "$RUNNER_TEMP/statemend" --output none
      - name: Apply the reviewed patches
        env:
          STATEMEND_HOME: ${{ runner.temp }}/statemend
          REASON: ${{ inputs.reason }} (run ${{ github.run_id }})
        run: statemend run runbook.yaml --apply --yes --patches patches --reason "$REASON" --format markdown >>"$GITHUB_STEP_SUMMARY" || [ $? -eq 2 ]
      - name: Keep the journal
        if: always() && steps.journal.outcome == 'success'
        run: az storage blob upload-batch --source "$RUNNER_TEMP/statemend" --destination statemend-journal --overwrite --output none
