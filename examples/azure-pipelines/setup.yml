# Steps that check both repositories out, build statemend and install Terraform.
steps:
  - checkout: self
    path: infra
  - checkout: statemend
    path: statemend
  - task: GoTool@0
    inputs:
      version: 1.26.6
  - bash: |
      set -eu
      GOBIN="$AGENT_TEMPDIRECTORY/bin" go -C "$PIPELINE_WORKSPACE/statemend" install .
      echo "##vso[task.prependpath]$AGENT_TEMPDIRECTORY/bin"
    displayName: Build statemend
  - task: TerraformInstaller@1 # from Microsoft DevLabs' Terraform extension
    inputs:
      terraformVersion: 1.15.5
