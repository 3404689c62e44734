#!/bin/sh
# Builds a .deb and an .rpm into dist/, or into the folder given.
#
#   VERSION  defaults to the latest tag, or 0.0.COMMITS if there is none
#   GOARCH   defaults to this machine's
set -eu

nfpm=github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "${1:-$root/dist}"
out=$(cd "${1:-$root/dist}" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$root"

if [ -z "${VERSION:-}" ]; then
	# v1.2.0-3-gabc becomes 1.2.0+3.gabc, which sorts after 1.2.0.
	VERSION=$(git describe --tags --match 'v[0-9]*' 2>/dev/null | sed -E 's/-([0-9]+)-g/+\1.g/')
	VERSION=${VERSION:-0.0.$(git rev-list --count HEAD)}
fi
VERSION=${VERSION#v}
ARCH=$(go env GOARCH)
export VERSION ARCH CGO_ENABLED=0
unset GOARCH GOOS

build() {
	go build -trimpath -ldflags "-s -w -X main.version=v$VERSION" -o "$1" ./cmd/filterd
}
GOOS=linux GOARCH=$ARCH build "$stage/filterd"
# The manual and completions come from a binary that runs on this machine.
build "$stage/native"
"$stage/native" manual "$stage/man"
gzip -9n "$stage"/man/*
for shell in bash zsh fish; do
	"$stage/native" completion "$shell" >"$stage/completion.$shell"
done

ln -s "$root" "$stage/source"
cd "$stage"
for format in deb rpm; do
	go run "$nfpm" package --config source/configs/package/nfpm.yaml --packager "$format" --target "$out"
done
