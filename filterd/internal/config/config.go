// Package config reads and checks the configuration file.
package config

import (
	"io/fs"
	"log/slog"
	"net/netip"
	"time"

	"filterd/engine/extract"
	"filterd/engine/policy"
)

// Config is every setting, with the defaults filled in.
type Config struct {
	Monitor         bool                `mapstructure:"monitor"`
	Log             Log                 `mapstructure:"log"`
	Milter          Milter              `mapstructure:"milter"`
	Proxy           Proxy               `mapstructure:"proxy"`
	Admin           Admin               `mapstructure:"admin"`
	StateDir        string              `mapstructure:"state_dir"`
	ModelsDir       string              `mapstructure:"models_dir"`
	Categories      map[string]Category `mapstructure:"categories"`
	Mail            Mail                `mapstructure:"mail"`
	Web             Web                 `mapstructure:"web"`
	Limits          Limits              `mapstructure:"limits"`
	ShutdownTimeout time.Duration       `mapstructure:"shutdown_timeout"`

	source source
}

// Log says what is logged, and how.
type Log struct {
	Level  slog.Level `mapstructure:"level"`
	Format string     `mapstructure:"format"`
}

// Milter is the listener for Postfix.
type Milter struct {
	Listen     Address     `mapstructure:"listen"`
	SocketMode fs.FileMode `mapstructure:"socket_mode"`
}

// Proxy is the listener for browsers, and its guards.
type Proxy struct {
	Listen            Address        `mapstructure:"listen"`
	AllowClients      []netip.Prefix `mapstructure:"allow_clients"`
	AllowDestinations []netip.Prefix `mapstructure:"allow_destinations"`
	ConnectPorts      []uint16       `mapstructure:"connect_ports"`
}

// Admin is the listener for health checks and metrics.
type Admin struct {
	Listen Address `mapstructure:"listen"`
}

// Category is what the file says of a category. A nil threshold is the model's.
type Category struct {
	Enabled    bool     `mapstructure:"enabled"`
	EscalateAt *float64 `mapstructure:"escalate_at"`
	CertainAt  *float64 `mapstructure:"certain_at"`
	UnsureAt   *float64 `mapstructure:"unsure_at"`
	FlagAt     *float64 `mapstructure:"flag_at"`
	Phrases    []string `mapstructure:"phrases"`
	Patterns   []string `mapstructure:"patterns"`
}

// Mail is the mail policy, and what to do when it cannot be applied.
type Mail struct {
	policy.Mail `mapstructure:",squash"`
	OnError     policy.Action `mapstructure:"on_error"`
	Timeout     time.Duration `mapstructure:"timeout"`
}

// Web is the web policy, and what to do when it cannot be applied.
type Web struct {
	policy.Web `mapstructure:",squash"`
	OnError    policy.Action `mapstructure:"on_error"`
	Timeout    time.Duration `mapstructure:"timeout"`
}

// Limits converts to extract.Limits. Its int64 fields are written as sizes.
type Limits struct {
	MessageSize int64 `mapstructure:"message_size"`
	PageSize    int64 `mapstructure:"page_size"`
	DecodedSize int64 `mapstructure:"decoded_size"`
	Depth       int   `mapstructure:"depth"`
	Parts       int   `mapstructure:"parts"`
}

// Default returns the settings that apply when there is no file.
func Default() *Config {
	holdOutgoing := func(category string) policy.MailRule {
		return policy.MailRule{
			Rule:       policy.Rule{Category: category, Action: policy.Hold},
			Recipients: []string{"external"},
		}
	}
	return &Config{
		Log:    Log{Level: slog.LevelInfo, Format: "json"},
		Milter: Milter{Listen: "127.0.0.1:8895", SocketMode: 0o660},
		Proxy: Proxy{
			Listen:       "127.0.0.1:3128",
			AllowClients: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")},
			ConnectPorts: []uint16{443},
		},
		Admin:     Admin{Listen: "127.0.0.1:8896"},
		StateDir:  "/var/lib/filterd",
		ModelsDir: "/etc/filterd/models",
		Mail: Mail{
			Mail:    policy.Mail{Rules: []policy.MailRule{holdOutgoing("in-confidence"), holdOutgoing(policy.Unscannable)}},
			OnError: policy.Tempfail,
			Timeout: time.Minute,
		},
		Web: Web{
			Web:     policy.Web{Rules: []policy.WebRule{{Rule: policy.Rule{Category: "adult", Action: policy.Block}}}},
			OnError: policy.Block,
			Timeout: 30 * time.Second,
		},
		Limits:          Limits(extract.DefaultLimits()),
		ShutdownTimeout: 30 * time.Second,
	}
}
