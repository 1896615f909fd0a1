// Package pi is the adapter for the Pi coding agent.
package pi

const name = "pi"
