# Applies a plan only if statemend guard passes it, and explains a failed apply.
trigger:
  branches:
    include: [main]
  paths:
    include: [clusters/prod]
pr: none

resources:
  repositories:
    - repository: statemend
      type: git
      name: tools/statemend # your copy of it; pin a tag with ref

pool:
  vmImage: ubuntu-latest

jobs:
  - deployment: deploy
    environment: production # give it an exclusive lock, which the repair shares
    strategy:
      runOnce:
        deploy:
          steps:
            - template: setup.yml
            - template: signed-in.yml
              parameters:
                title: Plan, guard and apply
                connection: aks-deploy
                script: |
                  dir=clusters/prod plan="$AGENT_TEMPDIRECTORY/plan.bin" log="$AGENT_TEMPDIRECTORY/apply.log"
                  terraform -chdir="$dir" init -input=false
                  terraform -chdir="$dir" plan -input=false -out="$plan"
                  statemend guard "$plan" --dir "$dir" --format markdown >"$SUMMARY"
                  if ! terraform -chdir="$dir" apply -input=false "$plan" 2>&1 | tee "$log"; then
                    statemend explain "$log" --dir "$dir" --format markdown >>"$SUMMARY"
                    exit 1
                  fi
