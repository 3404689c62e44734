package extract

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
)

// kind is what some bytes are, whatever they are said to be.
type kind int

const (
	kindText      kind = iota
	kindUnknown        // binary data of no known format
	kindDocument       // a known format that may hold text
	kindEncrypted      // ciphertext
	kindMedia          // a picture, sound, video or font
	kindSignature      // a signature that is apart from what it signs
)

func (k kind) recognised() bool { return k != kindText && k != kindUnknown }

func identify(data []byte, mediaType string) kind {
	if isEncryptedZip(data) {
		return kindEncrypted
	}
	if isTextDocument(data) {
		return kindDocument
	}
	// Text comes first, since many magic numbers are also words.
	if !isBinary(data) {
		return kindText
	}
	if k, ok := identifyCrypto(data, mediaType); ok {
		return k
	}
	detected := mimetype.Detect(data).String()
	switch family, _, _ := strings.Cut(detected, "/"); {
	case detected == "application/octet-stream", family == "text":
		return kindUnknown
	case data[0] == 0xff && family == "audio", detected == "audio/mpeg" && !bytes.HasPrefix(data, []byte("ID3")):
		// Ciphertext matches these short magic numbers by chance. In real sound
		// they start every frame.
		if head := bytes.TrimLeft(data[:min(len(data), 4096)], "\x00"); len(head) > 2 && bytes.Count(head, head[:2]) >= 3 {
			return kindMedia
		}
		return kindUnknown
	case detected == "image/vnd.djvu", detected == "image/vnd.dwg", detected == "image/vnd.dxf":
		return kindDocument
	case family == "image", family == "audio", family == "video", family == "font", detected == "application/ogg":
		return kindMedia
	}
	return kindDocument
}

// isBinary allows for the few control characters that stray into real text.
func isBinary(data []byte) bool {
	const maxNULs, maxControls = 8, 4
	var nuls, controls int
	// Some programs pad text with NULs.
	for _, c := range bytes.TrimRight(data, "\x00") {
		if c >= ' ' || '\b' <= c && c <= '\r' || c == '\x1b' {
			continue
		}
		if controls++; c == 0 {
			if nuls++; nuls > maxNULs {
				return true
			}
		}
	}
	return controls > maxControls && controls > len(data)/100
}

// isGarbled recognises decoded data that was never text. Writing in any script
// has some ASCII, if only spaces and line ends, and few broken characters.
func isGarbled(text []byte) bool {
	var all, ascii, broken int
	for _, r := range string(text) {
		if all++; r < utf8.RuneSelf && r != 0 {
			ascii++
		} else if r == utf8.RuneError {
			broken++
		}
	}
	return isBinary(text) || ascii*100 < all || broken > 1+all/100
}

// isTextDocument recognises formats that can be all ASCII, yet hide their words.
func isTextDocument(data []byte) bool {
	head := bytes.TrimLeft(data[:min(len(data), 1024)], " \t\r\n")
	has := func(s string) bool { return bytes.Contains(head, []byte(s)) }
	starts := func(s string) bool { return bytes.HasPrefix(head, []byte(s)) }
	return starts(`{\rt`) || starts("%!PS") || starts("%PDF-") || starts("PK\x03\x04") ||
		has("%PDF-") && bytes.Contains(data, []byte("endobj")) || // readers allow junk before it
		starts("<?xml") && (has("<?mso-application") || has("<office:document"))
}

// identifyCrypto recognises ciphertext, and signatures that hold no content.
func identifyCrypto(data []byte, mediaType string) (k kind, ok bool) {
	const (
		pkcs7         = "\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07" // 1.2.840.113549.1.7
		plainData     = pkcs7 + "\x01"
		signedData    = pkcs7 + "\x02"
		envelopedData = pkcs7 + "\x03"
		authEnveloped = "\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17"
		contentTag    = "\xa0"
	)
	isCMS := func(oid string) bool {
		return data[0] == 0x30 && bytes.Contains(data[:min(len(data), 20)], []byte(oid))
	}
	switch {
	case isCMS(envelopedData), isCMS(authEnveloped),
		bytes.HasPrefix(data, []byte("Salted__")), bytes.HasPrefix(data, []byte("age-encryption.org/")):
		return kindEncrypted, true
	case isCMS(signedData):
		_, after, found := bytes.Cut(data[:min(len(data), 256)], []byte(plainData))
		// With no content, the certificates come next, under the same tag. The
		// length of the sequence around the type tells the two apart.
		empty := bytes.Contains(data[:min(len(data), 256)], []byte("\x30\x0b"+plainData))
		if found && (empty || !bytes.HasPrefix(after, []byte(contentTag))) {
			return kindSignature, true
		}
		return kindDocument, true
	case mediaType == "application/pgp-signature" && len(data) < 8192 && (data[0]&0xfc == 0x88 || data[0] == 0xc2):
		return kindSignature, true
	}
	return 0, false
}

// isEncryptedZip reports whether the first file of a zip needs a password.
func isEncryptedZip(data []byte) bool {
	return len(data) > 6 && bytes.HasPrefix(data, []byte("PK\x03\x04")) && data[6]&1 != 0
}
