package harness

// Feature is something that meanwhile can do on some harnesses.
type Feature string

// The features, worded for the table in the docs.
const (
	ChildCheckins Feature = "Check-ins from subagents"
	MainCheckins  Feature = "Check-ins from main agents"
	Asides        Feature = "Asides, and so questions"
	RowOnScreen   Feature = "The row in its own screen"
	CardOnScreen  Feature = "Cards in its own screen"
	NeedsInput    Feature = "Sees a wait for you"
	StatusFiles   Feature = "Status files"
	StepTables    Feature = "Steps from a definition's table"
	TodoSteps     Feature = "Steps from its todo tool"
	Steer         Feature = "`steer`"
	Stop          Feature = "`stop`"
	StopAtOnce    Feature = "`stop` without waiting for a boundary"
)

// AllFeatures lists the features in the table's order.
func AllFeatures() []Feature {
	return []Feature{
		ChildCheckins, MainCheckins, Asides, RowOnScreen, CardOnScreen, NeedsInput,
		StatusFiles, StepTables, TodoSteps, Steer, Stop, StopAtOnce,
	}
}

// Features holds those that work on a harness, each with a short condition or
// "". Every one of them has an end-to-end scenario.
type Features map[Feature]string

// Has reports whether a feature works.
func (f Features) Has(feature Feature) bool {
	_, ok := f[feature]
	return ok
}
