package policy_test

import (
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/policy"
)

func TestMinLevelAndReasons(t *testing.T) {
	mail := policy.Mail{Rules: []policy.MailRule{
		{Rule: policy.Rule{Category: policy.Marking, Action: policy.Hold}},
		{Rule: policy.Rule{Category: policy.Marking, MinLevel: "secret", Action: policy.Reject}},
		{Rule: policy.Rule{Category: policy.Unscannable, Reasons: []string{"encrypted"}, Action: policy.Tag}},
	}}
	if err := mail.Check([]string{policy.Marking}); err != nil {
		t.Fatal(err)
	}
	marked := func(verdict engine.Verdict, rank string) engine.Result {
		return engine.Result{Categories: map[string]engine.Finding{policy.Marking: {Verdict: verdict, Markings: []engine.Marking{{Rank: rank}}}}}
	}
	for _, test := range []struct {
		result engine.Result
		want   policy.Action
	}{
		{marked(engine.Clean, "official"), policy.Accept},
		{marked(engine.Flagged, "confidential"), policy.Hold},
		{marked(engine.Flagged, "secret"), policy.Reject},
		{marked(engine.Flagged, "top-secret"), policy.Reject},
		{engine.Result{Unscannable: []engine.Unscannable{{Reason: "corrupt"}}}, policy.Accept},
		{engine.Result{Unscannable: []engine.Unscannable{{Reason: "corrupt"}, {Reason: "encrypted"}}}, policy.Tag},
	} {
		if got := mail.Decide(test.result, policy.Envelope{}).Action; got != test.want {
			t.Errorf("%+v: got %s, want %s", test.result, got, test.want)
		}
	}
	for want, rule := range map[string]policy.Rule{
		`min_level: "high" is not a level`:     {Category: policy.Marking, MinLevel: "high"},
		"min_level: only a rule for marking":   {Category: policy.Unscannable, MinLevel: "secret"},
		`reasons[0]: "locked" is not a reason`: {Category: policy.Unscannable, Reasons: []string{"locked"}},
		"reasons: only a rule for unscannable": {Category: policy.Marking, Reasons: []string{"encrypted"}},
	} {
		rule.Action = policy.Hold
		err := policy.Mail{Rules: []policy.MailRule{{Rule: rule}}}.Check([]string{policy.Marking})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
