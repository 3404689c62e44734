package mimepart

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"filterd/engine/extract/internal/charset"
)

// maxParams bounds the work that one field can cause.
const maxParams = 100

// Value is a parsed Content-Type or Content-Disposition.
type Value struct {
	// Type is the first word, in lower case.
	Type string
	// Overlong is set if there were too many parameters to keep.
	Overlong bool
	params   []param
}

type param struct {
	key, value string
	// RFC 2231 cuts a value into numbered segments and may percent-encode them.
	segment          int
	starred, escaped bool
}

// ParseValue accepts what mime.ParseMediaType refuses: repeated parameters,
// unquoted spaces and specials, and missing semicolons or closing quotes.
func ParseValue(field []byte) Value {
	s := skipFiller(string(unfold(field)))
	end := indexAnyOrEnd(s, "; \t(,")
	v := Value{Type: strings.ToLower(strings.Trim(s[:end], `"`))}
	for s = skipFiller(s[end:]); s != ""; s = skipFiller(s) {
		end := indexAnyOrEnd(s, "=; \t")
		key := strings.ToLower(s[:end])
		var assigned bool
		if s, assigned = strings.CutPrefix(strings.TrimLeft(s[end:], " \t"), "="); !assigned {
			continue
		}
		if len(v.params) == maxParams {
			v.Overlong = true
			break
		}
		p := param{escaped: strings.HasSuffix(key, "*")}
		var number string
		p.key, number, p.starred = strings.Cut(key, "*")
		p.segment, _ = strconv.Atoi(strings.TrimSuffix(number, "*")) // absent means 0
		p.value, s = cutValue(strings.TrimLeft(s, " \t"))
		v.params = append(v.params, p)
	}
	return v
}

// skipFiller skips separators and comments.
func skipFiller(s string) string {
	for {
		if s = strings.TrimLeft(s, "; \t,"); !strings.HasPrefix(s, "(") {
			return s
		}
		_, s, _ = strings.Cut(s, ")")
	}
}

func cutValue(s string) (value, rest string) {
	if !strings.HasPrefix(s, `"`) {
		// Spaces belong to the value, unless another parameter follows them.
		for i, space := 0, -1; i < len(s); i++ {
			switch {
			case s[i] == ';':
				return strings.TrimSpace(s[:i]), s[i:]
			case isBlank(s[i]):
				space = i
			case s[i] == '=' && space >= 0 && space < i-1:
				return strings.TrimSpace(s[:space]), s[space:]
			}
		}
		return strings.TrimSpace(s), ""
	}
	var b strings.Builder
	for i := 1; i < len(s); i++ {
		if s[i] == '"' {
			return b.String(), s[i+1:]
		}
		// Other backslashes are Windows paths, not escapes.
		if s[i] == '\\' && i+1 < len(s) && (s[i+1] == '"' || s[i+1] == '\\') {
			i++
		}
		b.WriteByte(s[i])
	}
	return b.String(), ""
}

func indexAnyOrEnd(s, chars string) int {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return i
	}
	return len(s)
}

// Token returns the first word of a parameter such as charset, in lower case.
func (v Value) Token(key string) string {
	values, _ := v.All(key)
	if len(values) == 0 {
		return ""
	}
	s := strings.TrimSpace(values[0])
	return strings.ToLower(strings.Trim(s[:indexAnyOrEnd(s, " \t(,")], `'"`))
}

// All returns each value given for key, with the RFC 2231 form first. Known is
// false if that form needs a charset that we lack.
func (v Value) All(key string) (values []string, known bool) {
	var segments []param
	for _, p := range v.params {
		switch {
		case p.key != key || p.value == "":
		case p.starred:
			segments = append(segments, p)
		case !slices.Contains(values, p.value):
			values = append(values, p.value)
		}
	}
	if segments == nil {
		return values, true
	}
	slices.SortStableFunc(segments, func(a, b param) int { return cmp.Compare(a.segment, b.segment) })
	var joined, label []byte
	for i, p := range segments {
		value := []byte(p.value)
		if !p.escaped {
			joined = append(joined, value...)
			continue
		}
		if f := bytes.SplitN(value, []byte("'"), 3); i == 0 && len(f) == 3 {
			label, value = f[0], f[2]
		}
		joined = appendUnescaped(joined, value, '%')
	}
	text, known := charset.Decode(joined, string(label))
	if !slices.Contains(values, string(text)) {
		values = slices.Insert(values, 0, string(text))
	}
	return values, known
}
