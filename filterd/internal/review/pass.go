package review

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"filterd/engine/policy"
)

// Admits reports whether the pass is live, and was made for this message.
func (d *Desk) Admits(ctx context.Context, pass string, envelope policy.Envelope, raw []byte) (bool, error) {
	return d.Store.ShowPass(ctx, passDigest(pass, envelope, raw))
}

var subjectField = regexp.MustCompile(`(?im)^subject[ \t]*:(.*(?:\n[ \t].*)*)`)

// passDigest binds a pass to the envelope, subject and body. It leaves out what
// Postfix may change: other header fields, folding, and the case, order and
// repeats of addresses.
func passDigest(pass string, envelope policy.Envelope, raw []byte) string {
	var recipients []string
	for _, recipient := range envelope.Recipients {
		recipients = append(recipients, strings.ToLower(recipient))
	}
	slices.Sort(recipients)
	header, body := cutHeader(raw)

	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q %q", pass, strings.ToLower(envelope.Sender), slices.Compact(recipients))
	for _, field := range subjectField.FindAllSubmatch(header, -1) {
		fmt.Fprintf(sum, " %q", bytes.Fields(field[1]))
	}
	for line := range bytes.Lines(bytes.TrimRight(body, "\r\n")) {
		sum.Write([]byte{'\n'})
		sum.Write(bytes.TrimRight(line, "\r\n"))
	}
	return hex.EncodeToString(sum.Sum(nil))
}
