// Package meanwhile is the vocabulary shared by harnesses, the supervisor and
// viewers. A harness sends an [Event] and applies each [Directive] that it
// brings; a viewer reads a [Snapshot].
//
// Readers must tolerate fields, states, phases, signal codes and directive
// kinds that they do not know: later releases add to all of them.
package meanwhile
