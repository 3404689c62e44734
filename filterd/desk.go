package filterd

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"filterd/engine/policy"
	"filterd/filterd/internal/review"
	"filterd/filterd/internal/store"
)

// openStore refuses to start only if mail needs a store that will not come by
// waiting. A database server may be back soon, and until then such mail is
// deferred.
func (d *daemon) openStore(ctx context.Context, s *Snapshot) (closeStore func(), err error) {
	c := s.config
	if d.store, err = store.New(store.Place{URL: c.Review.Database, Dir: c.StateDir, Create: true}); err != nil {
		return nil, c.Locate(err)
	}
	switch err := d.store.Prepare(ctx); {
	case err != nil && c.Mail.Reviews() && c.Review.Database == "":
		d.store.Close()
		return nil, fmt.Errorf("a rule sends mail to review, but there is nowhere to keep it: %w", err)
	case err != nil:
		d.log.Warn("there is no store for now, so no history or console, and mail for review is deferred", "error", err)
	}
	d.metrics.registry.MustRegister(newBacklogCollector(d.store))
	d.history = store.NewRecorder(d.store, d.log)
	return func() {
		d.history.Close()
		d.store.Close()
	}, nil
}

func (d *daemon) newDesk(s *Snapshot) *review.Desk {
	return &review.Desk{Store: d.store, Config: s.config, Engine: s.engine}
}

// remember adds a decision to the history, unless it is too routine for the log.
func (d *daemon) remember(service string, decision policy.Decision) {
	if !d.current.Load().config.Review.History || decisionLevel(decision) < slog.LevelInfo {
		return
	}
	outcome := decision.Outcome
	entry := store.Decision{
		At: time.Now(), ID: decision.ID, Service: service, QueueID: decision.QueueID, Host: decision.Host,
		Action: string(outcome.Action), Monitored: string(outcome.Monitored.Action),
		Rule: cmp.Or(outcome.Rule, outcome.Monitored.Rule), Category: cmp.Or(outcome.Category, outcome.Monitored.Category),
		Scores: store.ScoresOf(decision.Result),
	}
	if decision.Client.IsValid() {
		entry.Client = decision.Client.String()
	}
	switch reasons := unscannableReasons(decision.Result); {
	case decision.Err != nil:
		entry.Remark = "error: " + decision.Err.Error()
	case decision.NotInspected != "":
		entry.Remark = "not inspected: " + decision.NotInspected
	case len(reasons) > 0:
		entry.Remark = "unscannable: " + strings.Join(reasons, ", ")
	}
	d.history.Record(entry)
}

// keepDesk does the desk's chores until ctx ends.
func (d *daemon) keepDesk(ctx context.Context) {
	var chores sync.WaitGroup
	every := func(pause time.Duration, what string, chore func(*review.Desk, context.Context) error) {
		chores.Go(func() {
			for failing := false; ctx.Err() == nil; {
				// A store that never opened was reported at start-up.
				if d.store.Prepare(ctx) == nil {
					err := chore(d.newDesk(d.current.Load().Snapshot), ctx)
					if err != nil && !failing && ctx.Err() == nil {
						d.log.Warn("cannot "+what+"; will keep trying", "error", err)
					}
					failing = err != nil
				}
				wait := pause
				if failing {
					wait = time.Minute
				}
				select {
				case <-ctx.Done():
				case <-time.After(wait):
				}
			}
		})
	}
	every(time.Minute, "purge the store", (*review.Desk).Purge)
	every(2*time.Second, "tell a sender that mail is waiting", (*review.Desk).Notify)
	chores.Wait()
}
