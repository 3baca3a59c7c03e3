version: 2
project_name: statemend

before:
  hooks:
    - go run -tags docgen ./internal/docgen release
    - sh -c 'gzip -9n build/man/*.1'

builds:
  - env: [CGO_ENABLED=0]
    # scripts/release-check.sh replaces this line with the one target that it can run.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    flags: [-trimpath, -buildvcs=true] # statemend version prints the commit
    ldflags: ["-s -w -X github.com/statemend/statemend/cmd.releaseVersion=v{{ .Version }}"]

archives:
  - wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - README*
      - docs
      - { src: build/man/*, dst: man }
      - { src: build/completions/*, dst: completions }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: Statemend maintainers <maintainers@users.noreply.statemend.example>
    section: admin
    description: |-
      Repair stuck Pulumi and Terraform stacks that manage AKS
      statemend compares a stack with live Azure, and turns named fixes into a
      patch that is reviewed before it is applied, backed up and can be undone.
    contents:
      - { src: build/man/*, dst: /usr/share/man/man1/ }
      - { src: build/completions/statemend.bash, dst: /usr/share/bash-completion/completions/statemend }
      - { src: build/completions/_statemend, dst: /usr/share/zsh/vendor-completions/_statemend }
      - { src: build/completions/statemend.fish, dst: /usr/share/fish/vendor_completions.d/statemend.fish }
      - { src: docs, dst: /usr/share/doc/statemend, type: tree }

# Without a git remote, goreleaser reads neither the tag nor the commit.
snapshot:
  version_template: '{{ envOrDefault "STATEMEND_VERSION" (printf "%s-snapshot" (incpatch .Version)) }}'

checksum:
  name_template: checksums.txt

# The project has no public address to publish to.
release:
  disable: true
