package checkin

import "testing"

func TestForecastsAreCut(t *testing.T) {
	for _, forecast := range []string{
		"80% done", "I'm about 80 percent complete", "Progress: 60%", "I'm at 90%", "75%", "Roughly 50% of the way", "20% remaining",
		"About 5 more minutes", "5 minutes left", "~10 min remaining", "A few more minutes", "Another 2 minutes", "Two minutes to go", "5m more",
		"Almost finished", "Nearly there", "I’m almost done with the parser", "Halfway through", "The refactor is mostly complete", "In the home stretch",
		"ETA: 5m", "ETA 10 minutes", "ETA is noon", "Estimated time is short", "This should take approx. 3 minutes", "It will probably take 2-3 hours", "Shouldn't take long",
		"Should be done in 5 minutes", "I'll be finished soon", "I expect to finish within an hour", "Give me a minute", "Will have results shortly", "Done in 2 minutes",
		"Finishing in about 5 minutes", "Expected to take 10 minutes",
		"The API tests are near the end", "The worker should reach the merge shortly", "Nearing the end of the review", "The migration is close to done",
		"The suite is about to finish", "I'm close to finishing the parser", "Getting close", "The build is almost over", "The end is in sight", "Not long now",
		"Results should land in about ten minutes", "The deploy will be live soon", "CI should go green any minute now", "It will soon be merged",
		"I'm most of the way through the files", "The run is about halfway", "Most of the work is done", "The build might take another 5 minutes",
		"I expect results within the hour", "This shouldn't be much longer", "Should be wrapped up by end of day", "The build has about 5 minutes left",
		"I'm almost done reading each file", "The token refactor should be done in 5 minutes", "I need a few minutes to verify it", "On track to finish in 20m",
		"The download needs 3 more minutes", "The indexer is nearing completion", "The linker ought to get there before long", `"Almost done"`,
		"Every test should finish shortly", "The retry tests are near the end", "The disk scan is almost finished", "It took a while but should finish soon",
		"Only a little left", "The import is about 3/4 done", "The fix is coming soon", "The merge is imminent", "The worker is expected to reach the merge within minutes",
		"Done", "All done", "The task is complete", "I have finished the task", "Everything is done",
		"Casi terminado", "Faltan 5 minutos", "Quase pronto", "Fast fertig", "Noch etwa 5 Minuten", "Presque terminé", "Encore 5 minutes",
		"Neredeyse bitti", "5 dakika kaldı", "快完成了", "已完成80%", "还需要5分钟", "ほぼ完了です", "あと5分", "거의 완료", "5분 남았습니다",
	} {
		if got := cutForecasts("Reading x.go. " + forecast + ". It has a race."); got != "Reading x.go. It has a race." {
			t.Errorf("%q left %q", forecast, got)
		}
	}
	for text, want := range map[string]string{"Reading x.go; almost done": "Reading x.go", "运行测试。快完成了。": "运行测试。"} {
		if got := cutForecasts(text); got != want {
			t.Errorf("cutForecasts(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMeasurementsStay(t *testing.T) {
	for _, text := range []string{
		"Coverage fell to 71%", "3 of 12 tests fail", "The suite took 4 minutes", "The build finished in 40s", "The build takes 5 minutes", "The token expires in 5 minutes",
		"CPU is at 100%", "The disk has 5% left on the volume", "Finished reading the parser", "The migration is complete, but the index is missing",
		"The request fails halfway through the upload", "The timeout should be 30 seconds", "It is 2 seconds longer than before", "Almost all tests pass",
		"Reading beta: the eta parameter is unused", "Two more files to read", "The done channel is never closed", "Run 3 more suites", "The job is done twice on retry",
		"The work is done by a worker pool", "Completed in 4.2s", "Checking the fast path", "The second run took 3 more seconds",
		"The new role might need a moment to apply", "DNS changes may take a few minutes to propagate", "Each retry will take 2 seconds", "I need a second fixture",
		"The function will take a second argument", "It should take as input a reader", "The token will expire soon", "The certificate has 3 days left",
		"The new query takes 2 seconds longer", "Validation is mostly done in the middleware", "The bug is near the end of the file", "The ETA is computed on the server",
		"The estimated time column is null", "The upload stalls at 80% complete", "Only 40% of the work happens on the main thread", "The job completed successfully",
		"The bar renders `80% done` twice", `The label reads "almost there"`, "It should return as soon as the lock is free", "The crash will come shortly after login",
		"The client should retry in 30 seconds", "The v1 API will be removed soon", "The handler sits near completion callbacks", "The spec says it should finish within 2 seconds",
		"A half finished migration broke staging", "The parser is nearly over the size limit", "I expect 30 seconds of backoff",
		"The job fails halfway through", "The import crashes halfway through", "The upload stops at 40% complete", "The disk has 5% left",
		"覆盖率降到71%", "测试耗时4分钟", "Die Suite dauerte 4 Minuten", "La cobertura bajó al 71%", "テストは4分かかった",
	} {
		if got := cutForecasts(text); got != text {
			t.Errorf("cutForecasts(%q) = %q", text, got)
		}
	}
}
