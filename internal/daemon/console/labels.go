package console

import "xhs-mcp/internal/base/messages"

// labels holds the display text of each value, by group.
var labels = map[string]map[string]messages.Text{
	"draft status": draftStatusLabels, "field": postFieldLabels, "theme": themeLabels,
	"page": {
		"inbox":  messages.New("Inbox"),
		"drafts": messages.New("Drafts"), "draft": messages.New("Draft"),
		"overview":  messages.New("Overview"),
		"approvals": messages.New("Approvals"),
		"history":   messages.New("History"),
		"insights":  messages.New("Insights"),
		"live":      messages.New("Live"),
		"library":   messages.New("Library"),
		"kept":      messages.New("Saved note"),
		"analysis":  messages.New("A note's statistics"),
		"devices":   messages.New("Devices"),
		"clients":   messages.New("Clients"),
		"login":     messages.New("Account"),
		"correct":   messages.New("Correct the text"),
	},
	// describeProblems uses this group for the arguments that are not part of a post, and "field" for the others.
	"argument": {
		"note": messages.New("Comment"), "reason": messages.New("Reason"), "NAME": messages.New("Name"), "code": messages.New("Code"),
		"query": messages.New("Search"), "add_media": messages.New("Pictures"), "remove_images": messages.New("Pictures"),
		"done": messages.New("Note"), "original": messages.New("Original"),
	},
	"login ended": {
		"displaced": messages.New("A login in another browser ended this one. The site allows one web login at a time."),
		"expired":   messages.New("The site has ended the login. Log in again to continue."),
	},
	"reason": {
		"challenge":        messages.New("the site wants a check"),
		"too_frequent":     messages.New("too many requests"),
		"search_cap":       messages.New("the day's searches are used up"),
		"account_risk":     messages.New("the site sees a risk in the account"),
		"restricted":       messages.New("the account is restricted"),
		"address_blocked":  messages.New("the IP address is refused"),
		"browser_rejected": messages.New("the browser is refused"),
		"banned":           messages.New("the account is banned"),
		"unopenable":       messages.New("three notes in a row would not open"),
	},
	"per": {
		"second": messages.New("per second"),
		"minute": messages.New("per minute"),
		"hour":   messages.New("per hour"),
		"day":    messages.New("per day"),
	},
	"step": {
		"scan":        messages.New("Scan this with the Xiaohongshu app."),
		"confirm":     messages.New("Scanned. Confirm the login on your phone."),
		"second_scan": messages.New("The site asks for a second scan. This code lasts about a minute."),
		"sms":         messages.New("Enter the code that the site sent by SMS."),
		"other":       messages.New("The site is not showing a code. It may want a check first."),
	},
	"status": {
		"queued":            messages.New("Queued"),
		"awaiting_approval": messages.New("Needs approval"),
		"running":           messages.New("Running"),
		"awaiting_person":   messages.New("Waiting for you"),
		"done":              messages.New("Done"),
		"dry_run":           messages.New("Dry run, not posted"),
		"scheduled":         messages.New("Scheduled"),
		"deleted":           messages.New("Deleted since"),
		"unchanged":         messages.New("No change needed"),
		"refused":           messages.New("Refused by the site"),
		"unknown":           messages.New("Outcome unknown"),
		"failed":            messages.New("Failed, not sent"),
		"cancelled":         messages.New("Cancelled"),
	},
	"ended": {
		"rejected":         messages.New("You rejected it."),
		"job_cancelled":    messages.New("It was cancelled."),
		"approval_expired": messages.New("It was not approved in time."),
	},
	"figure": {
		"views":     messages.New("Views"),
		"likes":     messages.New("Likes"),
		"collects":  messages.New("Collects"),
		"comments":  messages.New("Comments"),
		"shares":    messages.New("Shares"),
		"gained":    messages.New("New followers"),
		"posted":    messages.New("Date posted"),
		"hours":     messages.New("Views by the hour"),
		"followers": messages.New("Total followers, at each update"),
	},
	"review": {
		"in_review": messages.New("In review"),
		"rejected":  messages.New("Did not pass review"),
		"scheduled": messages.New("Scheduled"),
	},
	"findings": {
		"topic": messages.New("By topic"),
		"type":  messages.New("By type"),
		"hour":  messages.New("By the hour of posting"),
	},
	"type": {
		"image": messages.New("Image notes"),
		"video": messages.New("Video notes"),
	},
	"entry": {
		"all":     messages.New("Everything"),
		"note":    messages.New("Notes"),
		"comment": messages.New("Comments"),
	},
	"order": {
		"relevance": messages.New("Best match"),
		"likes":     messages.New("Most liked"),
		"collects":  messages.New("Most collected"),
		"recent":    messages.New("Most recently read"),
	},
	"level": {
		"approval":  messages.New("With approval"),
		"read-only": messages.New("Read-only"),
		"full":      messages.New("Full"),
	},
	// The next two groups explain the access levels: first with approval on for the whole server, then with it off.
	"level help with approval on": {
		"approval":  messages.New("each write waits for you"),
		"read-only": messages.New("it cannot write"),
		"full":      messages.New("it can log you out; its writes still wait for you while approval is on for the whole server"),
	},
	"level help": {
		"approval":  messages.New("each write waits for you"),
		"read-only": messages.New("it cannot write"),
		"full":      messages.New("it can post and comment without asking, and can log you out"),
	},
}
