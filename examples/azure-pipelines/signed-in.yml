# A step that runs a script as a service connection's identity, through OIDC,
# and attaches what the script wrote to $SUMMARY to the run.
parameters:
  - { name: title, type: string }
  - { name: connection, type: string }
  - { name: script, type: string }
  - { name: env, type: object, default: {} }

steps:
  - task: AzureCLI@2
    displayName: ${{ parameters.title }}
    env:
      SYSTEM_ACCESSTOKEN: $(System.AccessToken)
      ${{ insert }}: ${{ parameters.env }}
    inputs:
      azureSubscription: ${{ parameters.connection }}
      addSpnToEnvironment: true
      workingDirectory: $(Pipeline.Workspace)/infra
      scriptType: bash
      scriptLocation: inlineScript
      inlineScript: |
        set -euo pipefail
        export ARM_USE_OIDC=true ARM_USE_AZUREAD=true ARM_CLIENT_ID="$servicePrincipalId" ARM_TENANT_ID="$tenantId"
        export ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID="$AZURESUBSCRIPTION_SERVICE_CONNECTION_ID"
        ARM_SUBSCRIPTION_ID=$(az account show --query id --output tsv)
        export ARM_SUBSCRIPTION_ID TF_PLUGIN_CACHE_DIR="$AGENT_TEMPDIRECTORY/plugins"
        mkdir -p "$TF_PLUGIN_CACHE_DIR"

        # A shard reads the other shards' states when an adoption or a deletion is in question.
        init_every_target() {
          for dir in clusters/*/; do
            terraform -chdir="$dir" init -input=false || echo "init failed in $dir"
          done
        }

        SUMMARY="$AGENT_TEMPDIRECTORY/statemend.md"
        set +e
        (
          set -e
          ${{ parameters.script }}
        )
        status=$?
        if [ -s "$SUMMARY" ]; then echo "##vso[task.uploadsummary]$SUMMARY"; fi
        exit "$status"
