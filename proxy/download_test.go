package proxy

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"filterd/engine/extract"
	"filterd/engine/policy"
)

// letter is a document that is read only as a download.
const letter = "From: a@example.org\r\nDate: Tue, 3 Mar 2026 09:15:00 +0000\r\nSubject: hello\r\n\r\n" + banned

// video starts like an MP4 file.
const video = "\x00\x00\x00\x18ftypmp42\x00\x00\x00\x00mp42isom"

func TestDownloads(t *testing.T) {
	for name, c := range map[string]struct {
		body         string
		header       []string
		status       int
		notInspected string
	}{
		"named type":     {letter, []string{"Content-Type", "message/rfc822"}, 403, ""},
		"vague type":     {numbers(20_000) + banned, []string{"Content-Type", "application/octet-stream"}, 403, ""},
		"attachment":     {banned, []string{"Content-Type", "application/x-thing", "Content-Disposition", "attachment"}, 403, ""},
		"clean":          {numbers(20_000), []string{"Content-Type", "application/octet-stream"}, 200, ""},
		"video, vaguely": {strings.Repeat(video, 5000), []string{"Content-Type", "application/octet-stream"}, 200, "content-type"},
		"program":        {"\x7fELF\x02\x01\x01\x00\x00" + banned, []string{"Content-Type", "application/octet-stream"}, 200, "content-type"},
		"magic word":     {"BMW " + banned, []string{"Content-Type", "application/octet-stream"}, 403, ""},
		"stray control":  {"\x01" + numbers(100) + banned, []string{"Content-Type", "application/octet-stream"}, 403, ""},
		"unknown type":   {banned, []string{"Content-Type", "application/x-thing"}, 403, ""},
		"script":         {banned, []string{"Content-Type", "application/javascript"}, 200, "content-type"},
		"coded text":     {encode("gzip", banned), []string{"Content-Type", "application/x-thing", "Content-Encoding", "gzip"}, 403, ""},
		"coded video":    {encode("gzip", video+banned), []string{"Content-Type", "application/x-thing", "Content-Encoding", "gzip"}, 200, "content-type"},
		"packed":         {encode("gzip", banned), []string{"Content-Type", "application/x-thing"}, 403, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got := newRig(t, pageOrigin(t, c.body, c.header...)).get().want(c.status, c.notInspected)
			equal(t, "passed intact", got.body == c.body, c.status == 200)
		})
	}
}

func TestDocumentsThatCannotBeHadWhole(t *testing.T) {
	document := "%PDF-1.4\n" + numbers(20_000)
	origin := httpOrigin(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(document))
	})
	r := newRig(t, origin)
	equal(t, "whole for a range", r.get("Range: bytes=9-12").want(200, "").body, document)

	r.change(func(s *Settings) { s.Limits.PageSize = 1000 })
	got := r.get().want(200, "")
	wantUnread(t, got.decision, extract.ReasonTooLarge)
	equal(t, "body", got.body, document)
	wantUnread(t, r.get("Range: bytes=9-12").want(206, "").decision, extract.ReasonPartial)

	origin, pieces := drip(t, "Content-Type", "application/pdf")
	r = newRig(t, origin, func(_ *network, t *timeouts) { t.document = time.Millisecond })
	pieces <- "%PDF-"
	response, d := r.open("GET", site+"/")
	wantUnread(t, d, extract.ReasonTooSlow)
	expect(t, response.Body, "%PDF-")
}

func TestScriptsAreScannedWhenVisited(t *testing.T) {
	for contentType, status := range map[string]int{"text/css": 403, "text/javascript": 403, "application/javascript": 403, "image/png": 200} {
		r := newRig(t, pageOrigin(t, banned, "Content-Type", contentType))
		r.get("Accept: */*").want(200, "content-type")
		equal(t, contentType, r.get("Accept: text/html,*/*;q=0.8").StatusCode, status)
	}
}

func TestVagueDownloadsNeverPassInSilence(t *testing.T) {
	const vague = "application/octet-stream"
	archive := "7z\xbc\xaf\x27\x1c\x00\x04" + strings.Repeat("\x00\x91", 100)
	wantUnread(t, newRig(t, pageOrigin(t, archive, "Content-Type", vague)).get().decision, "unsupported-format")

	origin, _ := drip(t, "Content-Type", vague)
	_, d := newRig(t, origin, shortWait).open("GET", site+"/")
	wantUnread(t, d, extract.ReasonTooSlow)

	r := newRig(t, httpOrigin(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", vague)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader("Well, "+banned))
	}))
	r.get("Range: bytes=6-").want(403, "")
	r.get("Range: bytes=0-9,10-").want(403, "")
}

// Only a picture that has no type at all is shown as one.
func TestLongPageThatStartsLikeAPicture(t *testing.T) {
	r := newRig(t, pageOrigin(t, "GIF89a\x00"+banned+numbers(1000), "Content-Type", "", "Content-Type", "text/html"))
	r.change(func(s *Settings) { s.Limits.PageSize = 1000 })
	r.get().want(403, "")
}

func TestWebSocketsCanBeBlocked(t *testing.T) {
	r := newRig(t, rawOrigin(t, switched))
	r.change(func(s *Settings) { s.Policy.WebSockets, s.Policy.AllowHosts = policy.Block, []string{"chat.site.test"} })
	upgrade := []string{"Connection: Upgrade", "Upgrade: WebSocket"}
	equal(t, "rule", r.get(upgrade...).want(403, "upgrade").decision.Outcome.Rule, "web.websockets")
	r.do("GET", "http://chat.site.test/", upgrade...).want(101, "upgrade")
}
