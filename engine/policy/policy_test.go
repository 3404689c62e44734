package policy

import (
	"regexp"
	"strings"
	"testing"

	"filterd/engine"
)

// judged returns a result with this verdict in the category "x".
func judged(verdict engine.Verdict) engine.Result {
	return engine.Result{Verdict: verdict, Categories: map[string]engine.Finding{"x": {Verdict: verdict}, "y": {Verdict: engine.Clean}}}
}

func mailWith(rules ...Rule) Mail {
	var m Mail
	for _, rule := range rules {
		m.Rules = append(m.Rules, MailRule{Rule: rule})
	}
	return m
}

func webWith(rules ...Rule) Web {
	var w Web
	for _, rule := range rules {
		w.Rules = append(w.Rules, WebRule{Rule: rule})
	}
	return w
}

func TestCategoryAndVerdict(t *testing.T) {
	unread := engine.Result{Verdict: engine.Unsure, Unscannable: []engine.Unscannable{{Part: "a.zip", Reason: "encrypted"}}}
	for _, test := range []struct {
		category string
		verdict  engine.Verdict
		result   engine.Result
		fires    bool
	}{
		{"x", "", judged(engine.Flagged), true},
		{"x", "", judged(engine.Unsure), false},
		{"x", engine.Flagged, judged(engine.Unsure), false},
		{"x", engine.Unsure, judged(engine.Flagged), true},
		{"x", engine.Unsure, judged(engine.Unsure), true},
		{"x", engine.Unsure, judged(engine.Clean), false},
		{"x", engine.Unsure, unread, false},
		{"y", engine.Unsure, judged(engine.Flagged), false},
		{"disabled", engine.Unsure, judged(engine.Flagged), false},
		{Unscannable, "", unread, true},
		{Unscannable, engine.Unsure, judged(engine.Flagged), false},
	} {
		mail := mailWith(Rule{Category: test.category, Verdict: test.verdict, Action: Hold}).Decide(test.result, Envelope{})
		web := webWith(Rule{Category: test.category, Verdict: test.verdict, Action: Block}).Decide(test.result, Request{})
		wantMail, wantWeb := Match{Action: Accept}, Match{Action: Allow}
		if test.fires {
			wantMail, wantWeb = Match{Hold, "mail.rules[0]", test.category}, Match{Block, "web.rules[0]", test.category}
		}
		if mail != (Outcome{Match: wantMail}) || web != (Outcome{Match: wantWeb}) {
			t.Errorf("%+v: got %+v and %+v", test, mail, web)
		}
	}
}

func TestStrictestActionWins(t *testing.T) {
	check := func(strictestFirst []Action, decide func(...Rule) Outcome) {
		for i, a := range strictestFirst {
			for j, b := range strictestFirst {
				want := Match{a, "first", "x"}
				if j < i {
					want = Match{b, "second", "x"}
				}
				got := decide(Rule{Name: "first", Category: "x", Action: a}, Rule{Name: "second", Category: "x", Action: b})
				if got != (Outcome{Match: want}) {
					t.Errorf("%s, then %s: got %+v", a, b, got)
				}
			}
		}
	}
	flagged := judged(engine.Flagged)
	check([]Action{Reject, Tempfail, Hold, Tag, Accept}, func(r ...Rule) Outcome { return mailWith(r...).Decide(flagged, Envelope{}) })
	check([]Action{Block, Log, Allow}, func(r ...Rule) Outcome { return webWith(r...).Decide(flagged, Request{}) })
}

func TestMonitor(t *testing.T) {
	tag, reject := Match{Tag, "mail.rules[0]", "x"}, Match{Reject, "mail.rules[1]", "x"}
	for _, test := range []struct {
		tag, reject, all bool
		want             Outcome
	}{
		{reject: true, want: Outcome{tag, reject}},
		{tag: true, want: Outcome{Match: reject}},
		{tag: true, reject: true, want: Outcome{Match{Action: Accept}, reject}},
		{all: true, want: Outcome{Match{Action: Accept}, reject}},
	} {
		m := mailWith(Rule{Category: "x", Action: Tag, Monitor: test.tag}, Rule{Category: "x", Action: Reject, Monitor: test.reject})
		m.Monitor = test.all
		if got := m.Decide(judged(engine.Flagged), Envelope{}); got != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
	w := webWith(Rule{Category: "x", Action: Block})
	w.Monitor = true
	if got := w.Decide(judged(engine.Flagged), Request{}); got != (Outcome{Match{Action: Allow}, Match{Block, "web.rules[0]", "x"}}) {
		t.Errorf("web: got %+v", got)
	}
}

// wantError checks the start of an error, or that there is none.
func wantError(t *testing.T, err error, start string) {
	t.Helper()
	if (err == nil) != (start == "") || err != nil && !strings.HasPrefix(err.Error(), start) {
		t.Errorf("got the error %v, want %q", err, start)
	}
}

func TestCheckRule(t *testing.T) {
	good := Rule{Category: Unscannable, Verdict: engine.Unsure, Action: Hold}
	for want, rule := range map[string]Rule{
		"": {Category: "x", Action: Tag},
		`mail.rules[1].category: missing; name one of x, unscannable`:          {Action: Hold},
		`mail.rules[1].category: "z" is not a category; use one of x, unsc`:    {Category: "z", Action: Hold},
		`mail.rules[1].verdict: a rule cannot fire on "clean"; use flagged`:    {Category: "x", Verdict: engine.Clean, Action: Hold},
		`mail.rules[1].action: missing; name one of accept, tag, hold`:         {Category: "x"},
		`mail.rules[1].action: "block" is not an action here; use one of acce`: {Category: "x", Action: Block},
	} {
		wantError(t, mailWith(good, rule).Check([]string{"x"}), want)
	}
	wantError(t, webWith(good).Check(nil), `web.rules[0].action: "hold" is not an action here; use one of allow, log, block`)
}

func TestNewID(t *testing.T) {
	if a, b := NewID(), NewID(); a == b || !regexp.MustCompile(`^[0-9a-f]{12}$`).MatchString(a) {
		t.Errorf("got %q and %q", a, b)
	}
}
