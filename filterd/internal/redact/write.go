package redact

import (
	"cmp"
	"io"
	"mime/quotedprintable"
	"net/mail"
	"slices"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"
)

// header copies only the fields that address, thread and mark a message. Others,
// such as Thread-Topic, repeat its text, and signatures no longer hold.
func (r *redactor) header(old message.Header, subject string) message.Header {
	var header message.Header
	// Fields are written in the reverse of the order that they are set in.
	header.Set("MIME-Version", "1.0")
	for _, name := range []string{
		"X-Protective-Marking", "Msip_Labels", "SIO-Label", "Sensitivity", "Importance", "X-Priority", "Auto-Submitted",
		"References", "In-Reply-To", "Message-Id", "Date",
	} {
		if value := old.Get(name); value != "" && !r.in(decodeWords(value)) {
			header.Set(name, value)
		}
	}
	header.SetText("Subject", strings.Join(strings.Fields(r.strike(subject)), " "))
	for _, name := range []string{"Reply-To", "Cc", "To", "Sender", "From"} {
		if value := r.addresses(old.Get(name)); value != "" {
			header.Set(name, value)
		}
	}
	return header
}

// addresses drops the display names if they hold a passage. The addresses stay,
// as they do in the envelope.
func (r *redactor) addresses(value string) string {
	list, err := (&mail.AddressParser{WordDecoder: wordDecoder()}).ParseList(value)
	if err != nil {
		// Without knowing its charset, a field cannot be shown to be harmless.
		words := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \t<>\",;()", r) })
		return strings.Join(slices.DeleteFunc(words, func(word string) bool { return !strings.Contains(word, "@") }), ", ")
	}
	var names, full, bare []string
	for _, address := range list {
		names, full = append(names, address.Name), append(full, address.String())
		bare = append(bare, (&mail.Address{Address: address.Address}).String())
	}
	if r.in(strings.Join(names, " ")) {
		full = bare
	}
	return strings.Join(full, ", ")
}

func write(w io.Writer, header message.Header, text string, files []*node) error {
	parts := textproto.NewMultipartWriter(w)
	var inner message.Header
	textHeader := &header
	if len(files) > 0 {
		header.SetContentType("multipart/mixed", map[string]string{"boundary": parts.Boundary()})
		textHeader = &inner
	}
	textHeader.Set("Content-Transfer-Encoding", "quoted-printable")
	textHeader.Set("Content-Type", "text/plain; charset=utf-8")
	err := textproto.WriteHeader(w, header.Header)
	if len(files) > 0 && err == nil {
		w, err = parts.CreatePart(inner.Header)
	}
	if err != nil {
		return err
	}
	encoder := quotedprintable.NewWriter(w)
	_, err = io.WriteString(encoder, strings.TrimRight(text, "\n")+"\n")
	if err = cmp.Or(err, encoder.Close()); err != nil || len(files) == 0 {
		return err
	}
	for _, file := range files {
		fields, _ := file.entity()
		if w, err = parts.CreatePart(fields); err != nil {
			return err
		}
		if _, err = w.Write(file.body); err != nil {
			return err
		}
	}
	return parts.Close()
}
