//go:build ignore

// This program writes a picture of the page at the given URL to stdout, at the
// moment when it shows all five of the demo's situations.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/chromedp/chromedp"

	"github.com/meanwhile/meanwhile/internal/testkit/chromium"
)

const complete = `["busy", "no local CPU for", "same call", "A pin in", "41 files"]
	.every((text) => document.querySelector("#board").textContent.includes(text))`

func main() {
	if err := photograph(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func photograph(url string) error {
	tab, stop, err := chromium.Start(context.Background())
	if err != nil {
		return err
	}
	defer stop()
	err = chromedp.Do(tab,
		chromedp.EmulateViewport(1440, 920, chromedp.EmulateScale(1.5)),
		chromedp.Navigate(url),
		chromedp.Click(chromedp.CSS(`[data-id="docs"] button`)),
		chromedp.Poll[chromedp.Void](complete),
	)
	if err != nil {
		return fmt.Errorf("waiting for all five situations: %w", err)
	}
	picture, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
	if err == nil {
		_, err = os.Stdout.Write(picture)
	}
	return err
}
