package post

import "time"

// LastTimeToSchedule returns the last moment at which the site accepts a note that is scheduled for at.
func LastTimeToSchedule(at time.Time) time.Time { return at.Add(-minLeadTime) }
