package extract

// The reasons for which a part goes unread. They never quote the input, so
// they are safe in logs, replies and metric labels.
const (
	ReasonEncrypted         = "encrypted"
	ReasonUnsupportedFormat = "unsupported-format"
	ReasonUnknownCharset    = "unknown-charset"
	ReasonUnknownEncoding   = "unknown-encoding"
	ReasonTooLarge          = "too-large"
	ReasonTooDeep           = "too-deep"
	ReasonTooManyParts      = "too-many-parts"
	ReasonCorrupt           = "corrupt"
	ReasonInternalError     = "internal-error"
	ReasonTimeout           = "timeout"
)
