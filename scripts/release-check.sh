#!/usr/bin/env bash
# Releases HEAD from a fresh clone, for this Linux machine alone. The archive,
# the .deb and `go install` must each give a statemend that runs the demo with
# the clone gone. Run it with `make release-check`.
set -euo pipefail

repo=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "release-check: $*" >&2
  exit 1
}

[ "$(go env GOHOSTOS)" = linux ] || fail "it runs the Linux release, so it needs Linux"
command -v dpkg-deb >/dev/null || fail "it needs dpkg-deb to unpack the .deb"

git clone --quiet "$repo" "$work/clone"
cd "$work/clone"
commit=$(git rev-parse HEAD)
sed "s/targets: .*/targets: [linux_$(go env GOHOSTARCH)]/" .goreleaser.yaml >"$work/goreleaser.yaml"
"$STATEMEND_TOOLS/bin/goreleaser" release --snapshot --config "$work/goreleaser.yaml"
# With the release's settings, this finds the packages already compiled.
GOBIN=$work/installed CGO_ENABLED=0 go install -trimpath -buildvcs=true .
mv dist "$work"
cd "$work"
rm -rf clone

(cd dist && sha256sum --check --quiet checksums.txt)
mkdir archive elsewhere
tar -xzf dist/*.tar.gz -C archive --strip-components=1
dpkg-deb --extract dist/*.deb deb
for file in archive/{docs/reference.md,man/statemend-apply.1.gz,completions/{statemend.{bash,fish,ps1},_statemend}} \
  deb/usr/share/{doc/statemend/reference.md,man/man1/statemend-apply.1.gz,bash-completion/completions/statemend}; do
  [ -s "$file" ] || fail "the release lacks $file"
done
if ldd archive/statemend >/dev/null 2>&1; then fail "the binary is not static"; fi

cd elsewhere
for binary in archive/statemend deb/usr/bin/statemend installed/statemend; do
  version=$(env -i "$work/$binary" version)
  [[ $version == "statemend v"*"$commit"* ]] || fail "$binary does not name its version and commit: $version"
  demo=$(env -i HOME="$PWD" TMPDIR="$PWD" "$work/$binary" demo) || fail "$binary failed its demo"
  [[ $demo == *"Applied the patch"* ]] || fail "the demo of $binary repaired nothing"
  echo "release-check: $binary (${version%%$'\n'*}) runs the demo"
done
