package post

import "time"

// LastTimeToSchedule returns the last moment at which a note can still be submitted with this scheduled time.
func LastTimeToSchedule(scheduledAt time.Time) time.Time { return scheduledAt.Add(-minLeadTime) }
