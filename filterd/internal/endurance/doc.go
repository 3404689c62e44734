// Package endurance holds the tests that run the real program behind a real
// Postfix under load, break things, and account for every message and page.
package endurance
