# Applies a plan only if statemend guard passes it, and explains a failed apply.
name: Guarded deploy

on:
  push:
    branches: [main]
    paths: ["clusters/prod/**"]

concurrency: aks-state # shared with the repair, so that the two never overlap

permissions:
  contents: read
  id-token: write # OIDC sign-in

env:
  ARM_USE_OIDC: "true"
  ARM_USE_AZUREAD: "true"
  ARM_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}
  ARM_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}

defaults:
  run:
    shell: bash # which sets pipefail

jobs:
  deploy:
    runs-on: ubuntu-latest
    environment: production
    env:
      ARM_CLIENT_ID: ${{ vars.AZURE_DEPLOY_CLIENT_ID }}
      DIR: clusters/prod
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
      - name: Plan
        run: |
          terraform -chdir="$DIR" init -input=false
          terraform -chdir="$DIR" plan -input=false -out="$RUNNER_TEMP/plan.bin"
      - name: Guard
        run: statemend guard "$RUNNER_TEMP/plan.bin" --dir "$DIR" --format markdown >>"$GITHUB_STEP_SUMMARY"
      - name: Apply
        id: apply
        run: terraform -chdir="$DIR" apply -input=false "$RUNNER_TEMP/plan.bin" 2>&1 | tee "$RUNNER_TEMP/apply.log"
      - name: Explain the failure
        if: failure() && steps.apply.outcome == 'failure'
        run: statemend explain "$RUNNER_TEMP/apply.log" --dir "$DIR" --format markdown >>"$GITHUB_STEP_SUMMARY"
