package redact

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"mime"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-message/textproto"
	"golang.org/x/net/html/charset"
)

// maxDepth bounds the copies that splitting makes. Ordinary mail nests three deep.
const maxDepth = 8

// node is a MIME entity. A multipart that cannot be split is a leaf.
type node struct {
	header    message.Header
	mediaType string
	body      []byte
	children  []*node
	// whole is set if body is all of a message whose header could not be read.
	whole bool
	// number counts the attachments from 1, and is 0 for anything else.
	number int
}

// parse returns the tree of a message, and its attachments.
func parse(raw []byte) (root *node, attachments []*node) {
	in := bufio.NewReader(bytes.NewReader(raw))
	header, err := textproto.ReadHeader(in)
	body, _ := io.ReadAll(in)
	root = newNode(header, body, "text/plain", 0)
	if err != nil {
		// Extraction is more lenient, so leave the whole message to it.
		root = &node{header: root.header, mediaType: "multipart/mixed", body: raw, whole: true}
	}
	var walk func(*node)
	walk = func(n *node) {
		if n.isAttachment() {
			attachments = append(attachments, n)
			n.number = len(attachments)
		}
		for _, child := range n.children {
			walk(child)
		}
	}
	walk(root)
	return root, attachments
}

func newNode(header textproto.Header, body []byte, defaultType string, depth int) *node {
	n := &node{header: message.Header{Header: header}, body: body}
	mediaType, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	n.mediaType = cmp.Or(strings.ToLower(strings.TrimSpace(mediaType)), defaultType)
	if _, params, _ := n.header.ContentType(); n.isMultipart() && depth < maxDepth {
		if defaultType = "text/plain"; n.mediaType == "multipart/digest" {
			defaultType = "message/rfc822"
		}
		for parts := textproto.NewMultipartReader(bytes.NewReader(body), params["boundary"]); ; {
			part, err := parts.NextPart()
			if err == io.EOF {
				break
			} else if err == nil {
				body, err = io.ReadAll(part)
			}
			if err != nil {
				n.children = nil
				break
			}
			n.children = append(n.children, newNode(part.Header, body, defaultType, depth+1))
		}
	}
	if !header.Has("Content-Type") {
		n.header.Set("Content-Type", n.mediaType)
	}
	return n
}

func (n *node) isMultipart() bool { return strings.HasPrefix(n.mediaType, "multipart/") }

func (n *node) isAttachment() bool {
	disposition, _, _ := n.header.ContentDisposition()
	isText := n.mediaType == "text/plain" || n.mediaType == "text/html" || !strings.Contains(n.mediaType, "/")
	return !n.isMultipart() && (!isText || disposition == "attachment" || n.fileName() != "")
}

func (n *node) fileName() string {
	name, _ := (&mail.AttachmentHeader{Header: n.header}).Filename()
	return decodeWords(name)
}

// entity returns a leaf with only the fields that are needed to open it.
func (n *node) entity() (header textproto.Header, whole []byte) {
	for _, name := range []string{"Content-Id", "Content-Disposition", "Content-Transfer-Encoding", "Content-Type"} {
		if value := n.header.Get(name); value != "" {
			header.Set(name, value)
		}
	}
	var out bytes.Buffer
	textproto.WriteHeader(&out, header)
	return header, append(out.Bytes(), n.body...)
}

// data undoes the transfer encoding, as far as it can.
func (n *node) data() []byte {
	var header message.Header
	header.Set("Content-Transfer-Encoding", n.header.Get("Content-Transfer-Encoding"))
	entity, _ := message.New(header, bytes.NewReader(n.body))
	data, _ := io.ReadAll(entity.Body)
	return data
}

func wordDecoder() *mime.WordDecoder {
	return &mime.WordDecoder{CharsetReader: charset.NewReaderLabel}
}

func decodeWords(value string) string {
	decoded, _ := wordDecoder().DecodeHeader(value)
	return cmp.Or(decoded, value)
}
