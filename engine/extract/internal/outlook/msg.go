package outlook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"filterd/engine/extract/internal/compound"
	"filterd/engine/extract/internal/sink"
)

const (
	fixedStream    = "__properties_version1.0"
	propertyPrefix = "__substg1.0_"
	objectStorage  = propertyPrefix + "3701000D"
)

// IsMsg reports whether a storage is a message.
func IsMsg(root *compound.Entry) bool { return root.Has(fixedStream) }

// ReadMsg reads a .msg file (MS-OXMSG). An attachment may be a storage, such as
// another message, which is given to readStorage.
func ReadMsg(s sink.Sink, root *compound.Entry, readStorage func(sink.Sink, *compound.Entry) error) {
	message := objectOf(root)
	// Entries of 16 bytes follow a header of 32 or, in an attached message, 24.
	fixed := root.Child(fixedStream).Data
	for c := sink.At(fixed, 32-len(fixed)%16); len(c.Data) >= 16; {
		typ, id := c.U16(), c.U16()
		if value := c.Take(12); typ == typeInt32 && (id == idMessagePage || id == idInternetPage) {
			message.properties = append(message.properties, property{id, typ, value[4:]})
		}
	}
	message.codePage = message.number(idMessagePage)
	message.readMessage(s)

	attachments := slices.DeleteFunc(slices.Clone(root.Children), func(e *compound.Entry) bool {
		return !strings.HasPrefix(strings.ToLower(e.Name), "__attach")
	})
	slices.SortFunc(attachments, func(a, b *compound.Entry) int { return strings.Compare(a.Name, b.Name) })
	for _, e := range attachments {
		if s.Stopped() {
			return
		}
		attachment := objectOf(e)
		attachment.codePage = message.codePage
		attachment.readAttachment(s, func(s sink.Sink) error {
			if e.Has(objectStorage) {
				return readStorage(s, e.Child(objectStorage))
			}
			return nil
		})
	}
}

// objectOf gathers the properties that have a stream of their own.
func objectOf(storage *compound.Entry) (o object) {
	for _, e := range storage.Children {
		hex, found := strings.CutPrefix(strings.ToLower(e.Name), propertyPrefix)
		hex, _, listed := strings.Cut(hex, "-") // the values of a list are numbered
		if tag, err := strconv.ParseUint(hex, 16, 32); found && err == nil && len(e.Data) > 0 {
			if listed {
				tag &^= typeList
			}
			o.properties = append(o.properties, property{int(tag >> 16), int(tag & 0xffff), e.Data})
		}
	}
	slices.SortStableFunc(o.properties, func(a, b property) int { return cmp.Compare(a.id, b.id) })
	return o
}
