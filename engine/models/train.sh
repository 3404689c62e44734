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

# The snippets and comments are the only informal benign text that may be
# learned from. Without them, any chatty mail would look like a confidence.
train in-confidence \
	--benign "$corpora/web-snippets/train.jsonl.gz" \
	--benign "$corpora/toxic-spans/train.jsonl.gz" \
	"$corpora/frus-confidence/train.jsonl.gz" "$corpora/modern-mail/train.jsonl.gz"

train adult "$corpora/web-snippets/train.jsonl.gz" "$corpora/moderation/train.jsonl.gz"
