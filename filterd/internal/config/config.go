// Package config reads and checks the configuration file.
package config

import (
	"log/slog"
	"time"

	"filterd/engine"
)

// Config is every setting, with the defaults filled in.
type Config struct {
	Monitor         bool                 `mapstructure:"monitor"`
	Log             Log                  `mapstructure:"log"`
	Milter          Milter               `mapstructure:"milter"`
	Proxy           Proxy                `mapstructure:"proxy"`
	Admin           Admin                `mapstructure:"admin"`
	Review          Review               `mapstructure:"review"`
	StateDir        string               `mapstructure:"state_dir"`
	ModelsDir       string               `mapstructure:"models_dir"`
	Categories      map[string]Category  `mapstructure:"categories"`
	Marking         engine.MarkingParser `mapstructure:"marking"`
	Mail            Mail                 `mapstructure:"mail"`
	Web             Web                  `mapstructure:"web"`
	Limits          Limits               `mapstructure:"limits"`
	ShutdownTimeout time.Duration        `mapstructure:"shutdown_timeout"`

	source source
}

// Log says what is logged, and how.
type Log struct {
	Level  slog.Level `mapstructure:"level"`
	Format string     `mapstructure:"format"`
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

// Default returns the settings that apply when there is no file.
func Default() *Config {
	return &Config{
		Log:             Log{Level: slog.LevelInfo, Format: "json"},
		Milter:          defaultMilter(),
		Proxy:           defaultProxy(),
		Admin:           defaultAdmin(),
		Review:          defaultReview(),
		StateDir:        "/var/lib/filterd",
		ModelsDir:       "/etc/filterd/models",
		Marking:         engine.MarkingParser{FlagLevel: "sensitive"},
		Mail:            defaultMail(),
		Web:             defaultWeb(),
		Limits:          defaultLimits(),
		ShutdownTimeout: 30 * time.Second,
	}
}
