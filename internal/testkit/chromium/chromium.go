// Package chromium starts a browser for the page's tests and its picture. The
// program does not link it.
package chromium

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// ForeignHost is the one name that the browser resolves, to loopback.
const ForeignHost = "foreign.test"

// Start returns a tab of a headless Chromium from PATH, which gets a throwaway
// home and reaches nothing but loopback. stop ends it and removes its files.
func Start(ctx context.Context) (tab context.Context, stop func(), err error) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		return nil, nil, fmt.Errorf("%w; `scripts/need chromium` installs it", err)
	}
	home, err := os.MkdirTemp("", "chromium")
	if err != nil {
		return nil, nil, err
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program),
		chromedp.UserDataDir(home),
		chromedp.NoInheritEnv,
		chromedp.Env("HOME="+home, "TMPDIR="+home, "PATH="+os.Getenv("PATH")),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP "+ForeignHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Chromium refuses to start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	})...)
	tab, _ = chromedp.NewContext(ctx)
	stop = func() {
		_ = chromedp.Cancel(tab) // a graceful exit, so that nothing still writes to home
		stopBrowser()
		os.RemoveAll(home)
	}
	if err := chromedp.Do(tab); err != nil {
		stop()
		return nil, nil, fmt.Errorf("starting %s: %w", program, err)
	}
	return tab, stop, nil
}

// SetScheme makes the tab prefer the colour scheme "light" or "dark".
func SetScheme(tab context.Context, scheme string) error {
	_, err := chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	return err
}
