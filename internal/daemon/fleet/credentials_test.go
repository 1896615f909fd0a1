package fleet_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/meanwhile/meanwhile/internal/daemon/fleet"
)

func TestCredentials(t *testing.T) {
	t.Parallel()
	write := func(data []byte) string {
		path := filepath.Join(t.TempDir(), "file")
		must(0, os.WriteFile(path, data, 0o600))
		return path
	}
	user := must(nkeys.CreateUser())

	operatorKey, accountKey, systemKey := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount())
	account, system := jwt.NewAccountClaims(must(accountKey.PublicKey())), jwt.NewAccountClaims(must(systemKey.PublicKey()))
	account.Limits.DiskStorage, account.Limits.MemoryStorage = -1, -1
	accounts := &server.MemAccResolver{}
	must(0, accounts.Store(account.Subject, must(account.Encode(operatorKey))))
	must(0, accounts.Store(system.Subject, must(system.Encode(operatorKey))))
	operator := must(jwt.DecodeOperatorClaims(must(jwt.NewOperatorClaims(must(operatorKey.PublicKey())).Encode(operatorKey))))
	creds := must(jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(accountKey)), must(user.Seed())))

	// Only for its certificate, which is valid for loopback.
	https := httptest.NewTLSServer(nil)
	https.Close()
	tlsConfig := https.TLS.Clone()
	tlsConfig.NextProtos, tlsConfig.ClientAuth = nil, tls.RequireAnyClientCert
	cert := write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: https.Certificate().Raw}))
	key := write(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(tlsConfig.Certificates[0].PrivateKey))}))

	for name, c := range map[string]struct {
		server *server.Options
		config fleet.Config
	}{
		"token":         {&server.Options{Authorization: "s3cret"}, fleet.Config{Token: "s3cret"}},
		"token as user": {&server.Options{Authorization: "s3cret"}, fleet.Config{User: "s3cret"}},
		"nkey":          {&server.Options{Nkeys: []*server.NkeyUser{{Nkey: must(user.PublicKey())}}}, fleet.Config{NKey: write(must(user.Seed()))}},
		"creds": {
			&server.Options{TrustedOperators: []*jwt.OperatorClaims{operator}, AccountResolver: accounts, SystemAccount: system.Subject},
			fleet.Config{Creds: write(creds)},
		},
		"tls": {&server.Options{TLSConfig: tlsConfig, TLSTimeout: 30}, fleet.Config{CA: cert, Cert: cert, Key: key}},
	} {
		t.Run(name, func(t *testing.T) {
			c.config.URL = serve(t, c.server)
			wrong := strings.Replace(c.config.URL, "://", "://someone:wrong-password@", 1)
			if _, err := fleet.Open(t.Context(), fleet.Config{URL: wrong}); err == nil || strings.Contains(err.Error(), "wrong-password") {
				t.Errorf("without the credentials: %v", err)
			}
			view(t, c.config, 0)
		})
	}
}

func TestABrokenURLIsNotQuoted(t *testing.T) {
	_, err := fleet.Open(t.Context(), fleet.Config{URL: "nats://bob:hunter%zzSECRET@127.0.0.1:4222"})
	if err == nil || !strings.Contains(err.Error(), "not a valid URL") || strings.Contains(err.Error(), "%zz") {
		t.Errorf("error = %v", err)
	}
}
