package relay

// These tests are about what is delivered, and not how soon.
func init() { patience = "1m" }
