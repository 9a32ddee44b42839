package xhs

type LoginStep string

// The steps of a login. The site asks for the second scan and the SMS code only sometimes.
const (
	StepScan       LoginStep = "scan"
	StepConfirm    LoginStep = "confirm"
	StepSecondScan LoginStep = "second_scan"
	StepSMS        LoginStep = "sms"
	StepDone       LoginStep = "done"
)
