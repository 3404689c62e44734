package config

import "filterd/engine/extract"

// Limits converts to extract.Limits. Its int64 fields are written as sizes.
type Limits struct {
	MessageSize int64 `mapstructure:"message_size"`
	PageSize    int64 `mapstructure:"page_size"`
	DecodedSize int64 `mapstructure:"decoded_size"`
	Depth       int   `mapstructure:"depth"`
	Parts       int   `mapstructure:"parts"`

	ReportPictures   bool `mapstructure:"report_pictures"`
	ReportSignatures bool `mapstructure:"report_signatures"`
}

func defaultLimits() Limits { return Limits(extract.DefaultLimits()) }
