package policy

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"net/netip"
	"time"

	"filterd/engine"
)

// Scanner judges a document. *engine.Engine is one.
type Scanner interface {
	Scan(context.Context, engine.Document) (engine.Result, error)
}

// Decision is what a front end reports about each message or request.
type Decision struct {
	// ID is the reference that a sender or a blocked user can quote.
	ID string
	// QueueID is set for mail, and Host for the web.
	QueueID, Host string
	Client        netip.Addr
	// Result is zero if nothing was scanned; then NotInspected or Err says why.
	Result  engine.Result
	Outcome Outcome
	// NotInspected is a short fixed word, such as "tunnel".
	NotInspected string
	// Err never quotes the message or page.
	Err     error
	Elapsed time.Duration
}

// NewID returns a reference short enough to read out over the telephone.
func NewID() string {
	var id [6]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}
