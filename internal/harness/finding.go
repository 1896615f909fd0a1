package harness

import (
	"errors"
	"fmt"
)

// Finding is something wrong, and what to do about it. It quotes no value
// from a settings file.
type Finding struct {
	Severity Severity `json:"severity"`
	// Code is stable, for programs.
	Code    string `json:"code"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Err returns the finding and its fix as an error.
func (f Finding) Err() error { return errors.New(f.Message + "; " + f.Fix) }

// Forbidden returns the problem that an organisation's setting forbids something.
func Forbidden(code, path, key, what string) Finding {
	return Finding{
		Severity: Problem, Code: code, Fix: "ask your administrator to allow it",
		Message: fmt.Sprintf("the managed setting %s in %s forbids %s", key, path, what),
	}
}

// Severity is how much a Finding matters.
type Severity string

// The severities.
const (
	// Problem means that something does not work.
	Problem Severity = "problem"
	// Warning means that something works less well than it could.
	Warning Severity = "warning"
)
