package milter

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/policy"
)

func TestActions(t *testing.T) {
	const removed = "change 1 x-filterd-verdict:"
	for action, want := range map[policy.Action][]string{
		policy.Accept: {removed, "accept"},
		policy.Tag: {removed, "add X-Filterd-Verdict: flagged", "add X-Filterd-Categories: plans=flagged",
			"add X-Filterd-Id: ID", "accept"},
		policy.Hold:     {removed, "hold filterd reference ID", "accept"},
		policy.Reject:   {"550 5.7.1 Message refused by the content filter (category plans, reference ID)"},
		policy.Tempfail: {"451 4.7.1 Message deferred by the content filter, try again later (category plans, reference ID)"},
	} {
		t.Run(string(action), func(t *testing.T) {
			f := start(t, settingsFor(action))
			m := f.dial()
			got := m.message(secret, "X-Filterd-Verdict: clean")
			d := f.decision()
			for i := range want {
				want[i] = strings.Replace(want[i], "ID", d.ID, 1)
			}
			wantAnswers(t, got, want...)
			if d.Outcome.Action != action || d.Result.Verdict != engine.Flagged || d.Err != nil || d.ID == "" || d.Elapsed <= 0 {
				t.Errorf("reported %+v", d)
			}

			wantAnswers(t, m.message("nothing much"), "accept")
		})
	}
}

func TestMonitorOnlyRemovesForgedHeaders(t *testing.T) {
	settings := settingsFor(policy.Reject)
	settings.Policy.Monitor = true
	f := start(t, settings)
	wantAnswers(t, f.dial().message(secret, "X-Filterd-Id: 1"), "change 1 x-filterd-id:", "accept")
	if got := f.decision().Outcome; got.Action != policy.Accept || got.Monitored.Action != policy.Reject {
		t.Errorf("outcome %+v, want accept with reject monitored", got)
	}
}

func TestForgedHeadersGoLastFirst(t *testing.T) {
	m := start(t, settingsFor(policy.Accept)).dial()
	got := m.message("hello", "X-Filterd-Verdict: a", "X-Filterdam: stays", "x-FILTERD-verdict:", "X-F: stays",
		"X-Filterd-Novel: b", "X-FILTERD-VERDICT: c\n d")
	if i := slices.Index(got, "change 1 x-filterd-novel:"); i < 0 {
		t.Errorf("a header of a name that we never add was left: %q", got)
	} else {
		got = slices.Delete(got, i, i+1)
	}
	wantAnswers(t, got, "change 3 x-filterd-verdict:", "change 2 x-filterd-verdict:", "change 1 x-filterd-verdict:", "accept")
}

func TestTooManyForgedHeadersAreRefused(t *testing.T) {
	forged := func(n int) []string { return slices.Repeat([]string{"X-Filterd-Id: 1"}, n) }
	var distinct []string
	for i := range maxForged + 1 {
		distinct = append(distinct, fmt.Sprintf("X-Filterd-%d: 1", i))
	}
	padding := slices.Repeat([]string{"X-Pad: " + strings.Repeat("x", 1000)}, 1000)

	// Neither of these may let the forgeries through.
	settings := settingsFor(policy.Accept)
	settings.Policy.Monitor, settings.OnError = true, policy.Accept
	f := start(t, settings)
	m := f.dial()
	for name, headers := range map[string][]string{
		"one name":             forged(maxForged + 1),
		"many names":           distinct,
		"before a long header": slices.Concat(forged(100), padding),
		"after a long header":  slices.Concat(padding, forged(100)),
	} {
		got := m.message("hello", headers...)
		d := f.decision()
		wantAnswers(t, got, "550 5.7.1 Message refused for too many X-Filterd-* headers, remove them and send it again (reference "+d.ID+")")
		if d.Outcome.Action != policy.Reject || d.Outcome.Rule != "mail.forged_headers" || d.NotInspected != "refused" || d.Err != nil {
			t.Errorf("%s: reported %+v", name, d)
		}
	}
	for removals, headers := range map[int][]string{maxForged: forged(maxForged), 3: slices.Concat(padding, forged(3))} {
		if got := m.message("hello", headers...); len(got) != removals+1 || got[removals] != "accept" {
			t.Errorf("%d forgeries got %d answers, ending in %s", removals, len(got), got[len(got)-1])
		}
	}
}

func TestAwkwardCategoryStaysText(t *testing.T) {
	for _, name := range []string{"a\r\n250 ok", "100% wool", "nul\x00", "caffè\xff", strings.Repeat("%", 2000)} {
		f := start(t, nil)
		m := f.dial()
		answer := func(action policy.Action) []string {
			settings := settingsFor(action)
			settings.Policy.Rules[0].Category = name
			settings.Scanner = scanFunc(func(context.Context, engine.Document) (engine.Result, error) {
				return engine.Result{Verdict: engine.Flagged, Categories: map[string]engine.Finding{name: {Verdict: engine.Flagged}}}, nil
			})
			f.settings.Store(settings)
			return m.message("hello")
		}
		if got := answer(policy.Reject)[0]; !regexp.MustCompile(`\A550 5\.7\.1 ([ -$&-~]|%%)+reference \w+\)\z`).MatchString(got) || len(got) >= 500 {
			t.Errorf("category %q gave the reply %q", name, got)
		}
		if got := answer(policy.Tag)[1]; !regexp.MustCompile(`\Aadd X-Filterd-Categories: [ -~]{1,970}\z`).MatchString(got) {
			t.Errorf("category %q gave the header %q", name, got)
		}
	}
}

func TestCategoriesNameNoPart(t *testing.T) {
	got := categories(engine.Result{
		Categories:  map[string]engine.Finding{"c": {Verdict: engine.Flagged}, "b": {Verdict: engine.Clean}, "a": {Verdict: engine.Unsure}},
		Unscannable: []engine.Unscannable{{Part: "merger.zip", Reason: "encrypted"}},
	})
	if want := "a=unsure, c=flagged, unscannable"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
