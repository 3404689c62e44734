package extract

// Reasons that a front end gives too.
const (
	// ReasonTooLarge is for a part that lies past a size limit.
	ReasonTooLarge = "too-large"
	// ReasonTooSlow is for text that was still arriving when it had to be judged.
	ReasonTooSlow = "too-slow"
	// ReasonStream is for a stream that is passed on unread.
	ReasonStream = "stream"
)

// The other reasons for which a part goes unread.
const (
	reasonEncrypted         = "encrypted"
	reasonUnsupportedFormat = "unsupported-format"
	reasonNoTextLayer       = "no-text-layer"
	reasonPicture           = "picture"
	reasonSignature         = "signature"
	reasonUnknownCharset    = "unknown-charset"
	reasonUnknownEncoding   = "unknown-encoding"
	reasonTooDeep           = "too-deep"
	reasonTooManyParts      = "too-many-parts"
	reasonCorrupt           = "corrupt"
	reasonInternalError     = "internal-error"
	reasonTimeout           = "timeout"
)

// Reasons lists every reason for which a part may be unscannable. None quotes
// the input, so all are safe in logs, replies and metric labels.
func Reasons() []string {
	return []string{
		reasonEncrypted, reasonUnsupportedFormat, reasonNoTextLayer, reasonPicture, reasonSignature,
		reasonUnknownCharset, reasonUnknownEncoding, reasonCorrupt, ReasonTooLarge, reasonTooDeep, reasonTooManyParts,
		ReasonTooSlow, ReasonStream, reasonTimeout, reasonInternalError,
	}
}
