package store

import (
	"context"
	"strings"
	"time"

	"filterd/engine"
)

// Score is a finding without its text.
type Score struct {
	Verdict engine.Verdict `json:"v"`
	Score   float64        `json:"s"`
	// Light is the light score of the strongest window.
	Light float64      `json:"l"`
	Stage engine.Stage `json:"t"`
	Model string       `json:"m"`
}

// Scores is by category.
type Scores map[string]Score

// ScoresOf drops all that quotes the document.
func ScoresOf(result engine.Result) Scores {
	scores := make(Scores, len(result.Categories))
	for name, f := range result.Categories {
		scores[name] = Score{Verdict: f.Verdict, Score: f.Score, Light: f.LightScore, Stage: f.Stage, Model: f.Model}
	}
	return scores
}

// Decision is what was done with a message or page. It holds none of its text.
type Decision struct {
	At                                 time.Time
	ID, Service, QueueID, Host, Client string
	// Monitored is the action of a rule that only monitors.
	Action, Monitored, Rule, Category string
	// Remark says what went unread or wrong.
	Remark string
	Scores Scores
}

const historyColumns = "at, id, service, queue_id, host, client, action, monitored, rule, category, remark, scores"

// AddDecisions writes a batch.
func (s *Store) AddDecisions(ctx context.Context, batch []Decision) error {
	const insert = "INSERT INTO history (" + historyColumns + ") "
	row := func(t *tx, d Decision) []any {
		return storable([]any{d.At, d.ID, d.Service, d.QueueID, d.Host, d.Client, d.Action, d.Monitored, d.Rule, d.Category, d.Remark, string(t.json(d.Scores))})
	}
	return s.write(ctx, func(t *tx) {
		if s.place.URL != "" {
			// One statement, since each is a trip to the server.
			rows := make([][]any, len(batch))
			for i, d := range batch {
				rows[i] = row(t, d)
			}
			t.exec(insert+`SELECT (r->>0)::bigint, r->>1, r->>2, r->>3, r->>4, r->>5, r->>6, r->>7, r->>8, r->>9, r->>10, r->>11
				FROM json_array_elements($1::json) r`, string(t.json(rows)))
			return
		}
		statement, err := t.sql.PrepareContext(ctx, insert+"VALUES (?"+strings.Repeat(", ?", 11)+")")
		for t.err = err; t.err == nil && len(batch) > 0; batch = batch[1:] {
			// With a context, the driver would start a goroutine for each row.
			_, t.err = statement.Exec(row(t, batch[0])...)
		}
	})
}

// Search selects decisions. Its zero value selects all.
type Search struct {
	// Key is a reference or a queue id. With one, the rest but the page is ignored.
	Key string
	// Service is "mail", or "web" for all others.
	Service string
	// Stopped keeps to what was not simply let through.
	Stopped       bool
	Offset, Limit int
}

// byKey is the rows with the reference $3 or the queue id $4. The indexes of
// both are led by the minute, so it steps through the minutes that have rows.
const byKey = `(WITH RECURSIVE minutes (minute) AS (
		SELECT MIN(at) / 60000000 FROM history
		UNION ALL
		SELECT (SELECT MIN(at) / 60000000 FROM history WHERE at >= (minute + 1) * 60000000) FROM minutes WHERE minute IS NOT NULL)
	SELECT history.* FROM minutes CROSS JOIN history WHERE at / 60000000 = minute AND id = $3
	UNION ALL
	SELECT history.* FROM minutes CROSS JOIN history WHERE at / 60000000 = minute AND queue_id = $4 AND queue_id <> '' AND id <> $3) found`

// Decisions returns the history, newest first.
func (s *Store) Decisions(ctx context.Context, q Search) ([]Decision, error) {
	from, args := "history WHERE TRUE", []any{q.Limit, q.Offset}
	switch q.Service {
	case "mail":
		from += " AND service = 'mail'"
	case "web":
		from += " AND service <> 'mail'"
	}
	if q.Stopped {
		// These are the very words of the index history_stopped.
		from += " AND (action NOT IN ('accept', 'allow') OR monitored <> '')"
	}
	if q.Key != "" {
		from, args = byKey, append(args, strings.ToLower(q.Key), q.Key)
	}
	return collect(ctx, s, func(d *Decision) []any {
		return []any{timeColumn(&d.At), &d.ID, &d.Service, &d.QueueID, &d.Host, &d.Client, &d.Action, &d.Monitored, &d.Rule, &d.Category, &d.Remark, jsonColumn(&d.Scores)}
	}, "SELECT "+historyColumns+" FROM "+from+" ORDER BY at DESC LIMIT $1 OFFSET $2", args...)
}

// Sample is one category's score for a message or page.
type Sample struct {
	At      time.Time
	Service string
	Score
}

// Samples returns the latest scores in a category, newest first.
func (s *Store) Samples(ctx context.Context, category string, limit int) ([]Sample, error) {
	score := `scores -> ('$."' || $1 || '"')`
	if s.place.URL != "" {
		score = "(scores::json -> $1::text)::text"
	}
	return collect(ctx, s, func(s *Sample) []any { return []any{timeColumn(&s.At), &s.Service, jsonColumn(&s.Score)} },
		"SELECT at, service, score FROM (SELECT at, service, "+score+" AS score FROM history WHERE scores <> '{}' ORDER BY at DESC LIMIT $2) latest WHERE score IS NOT NULL",
		category, limit)
}
