package creator

// Progress is how much of a job is done, from 0 to 1. Each step of a post or an edit starts at one of these values.
// A long step has a span: the amount by which the progress grows during that step.
const (
	progressStart       = 0.02
	progressLoadNote    = 0.04
	progressUpload      = 0.05
	uploadSpan          = 0.65
	progressTitle       = 0.72
	progressClearBody   = 0.73
	progressBody        = 0.75
	progressInlineNodes = 0.76
	progressTopics      = 0.77
	topicsSpan          = 0.1
	progressOptions     = 0.88
	progressReadBack    = 0.9
	progressCollection  = 0.92
	progressSchedule    = 0.97
)

// An article has these steps instead of the upload.
const (
	progressOpenEditor      = 0.05
	progressPictures        = 0.1
	picturesSpan            = 0.3
	progressReadBackArticle = 0.42
	progressLayout          = 0.45
	progressTemplate        = 0.5
	progressCards           = 0.55
)

// The steps of deleting a note or changing its visibility.
const (
	progressFindNote         = 0.1
	progressVisibilityDialog = 0.5
	progressDeleteDialog     = 0.6
)
