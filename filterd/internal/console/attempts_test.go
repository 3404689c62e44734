package console

import (
	"fmt"
	"testing"
	"time"
)

func TestAttemptsAreLimited(t *testing.T) {
	for what, c := range map[string]struct {
		client, name func(int) string
		want         int
	}{
		"one client":  {func(int) string { return "192.0.2.1" }, func(i int) string { return fmt.Sprint(i) }, perClient},
		"one network": {func(i int) string { return fmt.Sprintf("2001:db8::%x", i) }, func(i int) string { return fmt.Sprint(i) }, perClient},
		"one name":    {func(i int) string { return fmt.Sprintf("2001:db8:%x::1", i) }, func(i int) string { return []string{"duty", " DUTY"}[i%2] }, perName},
		"all":         {func(i int) string { return fmt.Sprintf("2001:db8:%x::1", i) }, func(i int) string { return fmt.Sprint(i) }, inAll},
	} {
		var a attempts
		now, got := time.Now(), 0
		for i := range 2 * inAll {
			if _, allowed := a.begin(c.client(i), c.name(i), now); allowed {
				got++
			}
		}
		if _, later := a.begin(c.client(0), c.name(0), now.Add(attemptPeriod)); got != c.want || !later {
			t.Errorf("%s: %d allowed, want %d; allowed later: %v", what, got, c.want, later)
		}
	}
}
