# Diagnoses every target each night. It changes nothing, and fails if it finds something.
trigger: none
pr: none

schedules:
  - cron: "17 3 * * *"
    branches:
      include: [main]
    always: true

resources:
  repositories:
    - repository: statemend
      type: git
      name: tools/statemend # your copy of it; pin a tag with ref

pool:
  vmImage: ubuntu-latest

jobs:
  - job: diagnose
    strategy:
      parallel: 4
    steps:
      - template: setup.yml
      - template: signed-in.yml
        parameters:
          title: Diagnose
          connection: statemend-reader
          script: |
            init_every_target
            statemend run runbook.yaml --shard "$SYSTEM_JOBPOSITIONINPHASE/$SYSTEM_TOTALJOBSINPHASE" --format markdown >"$SUMMARY"
