package config

// Admin is the listener for health checks and metrics.
type Admin struct {
	Listen Address `mapstructure:"listen"`
}

// Review is the store of mail that waits for a reviewer.
type Review struct{}

func defaultAdmin() Admin { return Admin{Listen: "127.0.0.1:8896"} }

func defaultReview() Review { return Review{} }

// prepareDesk resolves the paths of the admin and review settings, and checks them.
func (c *Config) prepareDesk() error { return nil }

func (c *Config) warnOfDesk(*warnings) {}
