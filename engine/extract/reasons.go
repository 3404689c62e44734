package extract

// ReasonTooLarge is the reason for a part that lies past a size limit.
const ReasonTooLarge = "too-large"

// The other reasons for which a part goes unread. None quotes the input, so
// all are safe in logs, replies and metric labels.
const (
	reasonEncrypted         = "encrypted"
	reasonUnsupportedFormat = "unsupported-format"
	reasonUnknownCharset    = "unknown-charset"
	reasonUnknownEncoding   = "unknown-encoding"
	reasonTooDeep           = "too-deep"
	reasonTooManyParts      = "too-many-parts"
	reasonCorrupt           = "corrupt"
	reasonInternalError     = "internal-error"
	reasonTimeout           = "timeout"
)
