package review

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/emersion/go-smtp"

	"filterd/engine/policy"
	"filterd/milter"
)

// letter is mail on its way to the relay.
type letter struct {
	envelope policy.Envelope
	raw      []byte
}

type receipt struct {
	reply string
	// seen is set if a milter honoured the pass.
	seen bool
}

// send gives a letter to Postfix, with a pass that lives until Postfix answers.
func (d *Desk) send(ctx context.Context, l letter) (receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, SendTimeout)
	defer cancel()
	pass := rand.Text()
	digest := passDigest(pass, l.envelope, l.raw)
	if err := d.Store.AddPass(ctx, digest, time.Now().Add(SendTimeout)); err != nil {
		return receipt{}, err
	}
	reply, err := d.submit(ctx, l, pass)
	// If this fails the pass expires by itself, and nothing is known against it.
	seen, retireErr := d.Store.RetirePass(context.WithoutCancel(ctx), digest)
	if err != nil {
		return receipt{}, fmt.Errorf("review.relay %s: %w", d.Config.Review.Relay, err)
	}
	return receipt{reply, seen || retireErr != nil}, nil
}

// submit sends to every recipient or to none.
func (d *Desk) submit(ctx context.Context, l letter, pass string) (reply string, err error) {
	network, address := d.Config.Review.Relay.Split()
	conn, err := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, network, address)
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	client := smtp.NewClient(conn)
	defer client.Close()

	host, _ := os.Hostname()
	if err := client.Hello(cmp.Or(host, "localhost")); err != nil {
		return "", err
	}
	addresses := l.envelope.Sender + strings.Join(l.envelope.Recipients, "")
	offered, _ := client.Extension("SMTPUTF8")
	options := smtp.MailOptions{UTF8: offered && utf8.ValidString(addresses) && utf8.RuneCountInString(addresses) < len(addresses)}
	if err := client.Mail(l.envelope.Sender, &options); err != nil {
		return "", err
	}
	for _, recipient := range l.envelope.Recipients {
		if err := client.Rcpt(recipient, nil); err != nil {
			return "", err
		}
	}
	data, err := client.Data()
	if err != nil {
		return "", err
	}
	if _, err := io.Copy(data, io.MultiReader(strings.NewReader(milter.PassHeader+": "+pass+"\r\n"), bytes.NewReader(l.raw))); err != nil {
		return "", err
	}
	response, err := data.CloseWithResponse()
	if _, refused := errors.AsType[*smtp.SMTPError](err); refused {
		return "", err
	} else if err != nil {
		return "", fmt.Errorf("no answer came, so it may have been delivered (%w)", err)
	}
	client.CommandTimeout = time.Second
	client.Quit()
	return response.StatusText, nil
}
