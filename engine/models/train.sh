#!/usr/bin/env bash
# Remakes the built-in models. docs/models.md lists the corpora.
set -euo pipefail

if [ $# -ne 1 ] || [ ! -d "$1" ]; then
	echo "usage: $0 CORPORA_FOLDER" >&2
	exit 2
fi
corpora=$(cd "$1" && pwd)
cd "$(dirname "$0")"

train() {
	local category=$1
	shift
	go run ../../cmd/filterd train --category "$category" --output "$category.model" --hints "$category.yaml" \
		--vectors "$corpora/word-vectors/glove-100d.txt.gz" \
		--benign "$corpora/benign-pages/train.jsonl.gz" \
		--benign "$corpora/hard-negatives/train.jsonl.gz" \
		--benign "$corpora/gov-prose/train.jsonl.gz" \
		--calibrate "$corpora/gov-mail-released/train.jsonl.gz" \
		"$@"
}

# Informal text must be among the benign, or any chatty mail would look like the
# examples. Fiction, which is full of secrets, would set the limit on false
# alarms for in-confidence, so that limit is looser than the default.
train in-confidence --false-alarms 0.004 \
	--benign "$corpora/web-snippets/train.jsonl.gz" \
	--benign "$corpora/toxic-spans/train.jsonl.gz" \
	"$corpora/frus-confidence/train.jsonl.gz" "$corpora/modern-mail/train.jsonl.gz"

# One passage blocks a page, and real pages are longer than these corpora's, so
# the limit for adult is stricter.
train adult --false-alarms 0.001 --min-documents 4 \
	--benign "$corpora/toxic-spans/train.jsonl.gz" \
	--benign "$corpora/stormfront/train.jsonl.gz" \
	--benign "$corpora/modern-mail/train.jsonl.gz" \
	"$corpora/web-snippets/train.jsonl.gz" "$corpora/moderation/train.jsonl.gz"
