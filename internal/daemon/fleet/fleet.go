// Package fleet shows several hosts' agents in one place, through NATS JetStream.
//
// A host publishes its state, not its events: two messages, one of its live
// agents and one of its ended ones, each replacing the last. So a message that
// is lost or repeated does no harm, and catching up is publishing once.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/meanwhile/meanwhile/internal/system/config"
)

const (
	streamName    = "MEANWHILE"
	statePrefix   = "meanwhile.state."
	commandPrefix = "meanwhile.command."
	// Inboxes apart let the server confine each host to its own replies.
	hostInboxPrefix = "_INBOX."
	viewerInbox     = hostInboxPrefix + "_viewer" // no host's token is this

	heartbeat = 5 * time.Second
	// StaleAfter is how long a host may be silent before it is shown as stale.
	StaleAfter = 3 * heartbeat
	// retention is how long a silent host stays in the fleet.
	retention = 24 * time.Hour

	requestTimeout = 3 * time.Second
	retryInterval  = time.Second
)

// Config is the fleet's settings. It is comparable.
type Config struct {
	URL, Host                 string
	ShareText, AcceptCommands bool

	Creds, NKey, Token, User, Password string
	CA, Cert, Key                      string
}

// ConfigFrom returns the fleet's part of the settings. Its URL is empty if the fleet is off.
func ConfigFrom(s config.Settings) Config {
	c := Config{
		URL: s.Get(config.FleetURL), Host: s.Get(config.FleetHost),
		ShareText: s.Get(config.FleetShareText) != config.Off, AcceptCommands: s.Get(config.FleetAcceptCommands) != config.Off,
		Creds: s.Get(config.FleetCreds), NKey: s.Get(config.FleetNKey), Token: s.Get(config.FleetToken),
		User: s.Get(config.FleetUser), Password: s.Get(config.FleetPassword),
		CA: s.Get(config.FleetCA), Cert: s.Get(config.FleetCert), Key: s.Get(config.FleetKey),
	}
	if c.Host == "" {
		c.Host, _ = os.Hostname()
	}
	return c
}

// token is a host's name as one token of a subject. No two names share one.
func token(host string) string {
	var b strings.Builder
	for _, c := range []byte(host) {
		if c == '-' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "_%02X", c)
		}
	}
	return b.String()
}

// connect reconnects for ever, and buffers nothing meanwhile: what is sent
// late is stale, and a command must not outlive its sender's patience.
func (c Config) connect(options ...nats.Option) (*nats.Conn, jetstream.JetStream, error) {
	options = append(options,
		nats.Name("meanwhile "+c.Host), nats.Timeout(requestTimeout), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(retryInterval), nats.ReconnectBufSize(-1), nats.PingInterval(heartbeat), nats.MaxPingsOutstanding(2),
		// The default prints to stderr. Callers read LastError instead.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if c.Creds != "" {
		options = append(options, nats.UserCredentials(c.Creds))
	}
	if c.NKey != "" {
		option, err := nats.NkeyOptionFromSeed(c.NKey)
		if err != nil {
			return nil, nil, fmt.Errorf("fleet.nkey: %w", err)
		}
		options = append(options, option)
	}
	if c.Token != "" {
		options = append(options, nats.Token(c.Token))
	}
	// As with the NATS tools, a user without a password is a token.
	if c.User != "" && c.Password == "" {
		options = append(options, nats.Token(c.User))
	} else if c.User != "" {
		options = append(options, nats.UserInfo(c.User, c.Password))
	}
	if c.CA != "" {
		options = append(options, nats.RootCAs(c.CA))
	}
	if c.Cert != "" {
		options = append(options, nats.ClientCert(c.Cert, c.Key))
	}
	conn, err := nats.Connect(c.URL, options...)
	if invalid := (*url.Error)(nil); errors.As(err, &invalid) {
		// Not its own message, which quotes the URL, password and all.
		return nil, nil, errors.New("fleet.url is not a valid URL; a password in it must be percent-encoded")
	} else if err != nil {
		return nil, nil, fmt.Errorf("connecting to %s: %w", config.MaskURLs(c.URL), err)
	}
	js, err := jetstream.New(conn)
	if err != nil {
		conn.Close()
	}
	return conn, js, err
}

// createStream leaves an existing stream as its owner has configured it.
func createStream(ctx context.Context, js jetstream.JetStream) error {
	_, err := js.CreateStream(ctx, jetstream.StreamConfig{
		Name: streamName, Subjects: []string{statePrefix + ">"}, MaxMsgsPerSubject: 1, MaxAge: retention,
	})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return fmt.Errorf("creating the stream %s (is JetStream on, and may this user?): %w", streamName, err)
	}
	return nil
}
