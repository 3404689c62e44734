package store

import (
	"context"
	"time"
)

// Session is a sign-in to the console. It is stored, so that it holds on every
// daemon behind a balancer.
type Session struct {
	Who string
	// Credential stands for the password that was used, so that a change of
	// password ends the session.
	Credential string
}

// AddSession stores a session under the digest of its cookie.
func (s *Store) AddSession(ctx context.Context, digest string, session Session, until time.Time) error {
	_, err := s.exec(ctx, "INSERT INTO sessions VALUES ($1, $2, $3, $4)", digest, session.Who, session.Credential, until)
	return err
}

// Session finds a session that has not ended.
func (s *Store) Session(ctx context.Context, digest string) (Session, error) {
	return first(collect(ctx, s, func(s *Session) []any { return []any{&s.Who, &s.Credential} },
		"SELECT who, credential FROM sessions WHERE digest = $1 AND expires_at > $2", digest, time.Now()))
}

// EndSession signs out.
func (s *Store) EndSession(ctx context.Context, digest string) error {
	_, err := s.exec(ctx, "DELETE FROM sessions WHERE digest = $1", digest)
	return err
}
