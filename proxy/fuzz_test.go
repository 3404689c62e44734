package proxy

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

func FuzzUsers(f *testing.F) {
	f.Add("\ufeff# staff\r\nAnn:{SHA}2jmj7l5rSw0yVb/vlWAYkK/YBwk=:a comment\r\nbo:$apr1$a$b\n")
	f.Add("ann:$5$rounds=1$a$b\nann:{SSHA}YQ==\nbo:$2y$05$short\ncy:plain")
	f.Fuzz(func(t *testing.T, file string) {
		users, err := ParseUsers([]byte(file))
		if err == nil && (users.Len() == 0 || users.accounts[""] != nil) {
			t.Errorf("accepted a file with the accounts %v", users.accounts)
		}
	})
}

// Whatever a client offers, the origin is offered only codings that we can read.
func FuzzHeaderList(f *testing.F) {
	f.Add(`gzip;q=0.5, sdch ,, BR`)
	f.Add(`gzip;a="b,\"c", dcb`)
	f.Add(`gzip;a="\`)
	f.Add(`*`)
	f.Fuzz(func(t *testing.T, field string) {
		for _, item := range listOf([]string{field}) {
			if item == "" || !strings.Contains(field, item) {
				t.Errorf("%q is no item of the field", item)
			}
		}
		h := http.Header{"Accept-Encoding": {field}}
		reduceEncodings(h)
		if slices.ContainsFunc(listOf(h["Accept-Encoding"]), func(offer string) bool { return !isReadable(withoutParameters(offer)) }) {
			t.Errorf("offered %q", h["Accept-Encoding"])
		}
	})
}
