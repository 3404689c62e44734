package extract

// Reasons that a front end gives or names too.
const (
	// ReasonTooLarge is for a part that lies past a size limit.
	ReasonTooLarge = "too-large"
	// ReasonTooSlow is for a download that was still arriving when it had to be judged.
	ReasonTooSlow = "too-slow"
	// ReasonPartial is for a byte range of a document whose whole could not be had.
	ReasonPartial = "partial"
	// ReasonBinaryData is for an upload of no known format that is not a named
	// file, such as a web application's own protocol.
	ReasonBinaryData = "binary-data"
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
		ReasonTooSlow, ReasonPartial, ReasonBinaryData, reasonTimeout, reasonInternalError,
	}
}
