package model

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
	"xhs-mcp/internal/content/post"
)

const (
	publishTool       = "xhs_publish_content"
	editTool          = "xhs_edit_note"
	visibilityTool    = "xhs_set_visibility"
	deleteTool        = "xhs_delete_note"
	commentTool       = "xhs_comment_on_note"
	deleteCommentTool = "xhs_delete_comment"
	likeTool          = "xhs_like"
	collectTool       = "xhs_collect_note"
	saveDraftTool     = "xhs_save_draft"
	followTool        = "xhs_follow"
)

// arguments is the union of the arguments of all tools that the model calls.
type arguments struct {
	NoteID           string           `json:"note_id,omitempty"`
	FeedID           string           `json:"feed_id,omitempty"`
	UserID           string           `json:"user_id,omitempty"`
	Token            string           `json:"xsec_token,omitempty"`
	CommentID        string           `json:"comment_id,omitempty"`
	ReplyTo          string           `json:"reply_to,omitempty"`
	JobID            string           `json:"job_id,omitempty"`
	Type             string           `json:"type,omitempty"`
	Title            string           `json:"title,omitempty"`
	Content          string           `json:"content,omitempty"`
	Text             string           `json:"note,omitempty"`
	Tags             string           `json:"tags,omitempty"`
	Visibility       post.Visibility  `json:"visibility,omitempty"`
	ScheduleAt       time.Time        `json:"schedule_at,omitzero"`
	MediaPaths       []string         `json:"media_paths,omitempty"`
	AddMedia         []string         `json:"add_media,omitempty"`
	RemoveImages     []string         `json:"remove_images,omitempty"`
	File             string           `json:"file,omitempty"`
	Mode             string           `json:"mode,omitempty"`
	RepeatKey        string           `json:"repeat_key,omitempty"`
	Before           string           `json:"before,omitempty"`
	LastPublished    bool             `json:"last_published,omitempty"`
	DraftID          string           `json:"draft_id,omitempty"`
	Revision         int              `json:"revision,omitempty"`
	FirstComment     string           `json:"first_comment,omitempty"`
	Discard          *bool            `json:"discard,omitempty"`
	PlannedAt        string           `json:"planned_at,omitempty"`
	Clear            []string         `json:"clear,omitempty"`
	Markdown         string           `json:"markdown,omitempty"`
	Mentions         []string         `json:"mentions,omitempty"`
	Collection       string           `json:"collection,omitempty"`
	CreateCollection bool             `json:"create_collection,omitempty"`
	Status           xhs.ReviewStatus `json:"status,omitempty"`
	Undo             bool             `json:"undo,omitempty"`
}

// request is a tool call to make, with the delay and the fault to inject.
type request struct {
	tool string
	arguments
	// pictures are the indexes of the pictures to post or add. remove is the position of an image to remove, from 1, or 0 for none.
	pictures   []int
	remove     int
	mediaDelay time.Duration
	fault      fault
}

// result has the keys of a tool's result that the model reads.
type result struct {
	Success, Repeated bool
	Changed           *bool
	JobID, NoteID     string
	DraftID           string
	Revision          int
	Status            xhs.Status
	Kind              xhs.ErrorKind
	Message, Tags     string
	Context           struct{ Reason string }
	Warnings          []string
}

// call is a request that has been started, and its outcome so far.
type call struct {
	request
	id     string
	number int
	client *client
	// neededApproval is set if the client needed approval when the call was made.
	neededApproval bool
	pagesLoaded    int

	// knownStates are the states of the note that the caller, or the approving user, may have seen.
	// The list grows until shownToUser is set.
	knownStates []content
	shownToUser bool

	result                        *result
	approved, committed, received bool
	// wasOpenAtCrash is set if the daemon crashed before the call's job had ended.
	wasOpenAtCrash bool
	// createdID is the id of the note or comment that the call created.
	createdID string
	// isConfirmedWithoutID is set if the user said that the job succeeded, without giving createdID.
	isConfirmedWithoutID bool
	// job is the last seen state of the call's job, if the call created one.
	job xhs.Job
	// hadJobAt and doneAt are logical times, counted in calls made so far.
	// hadJobAt is when the job was first seen with its media, and doneAt is when it was first seen done.
	hadJobAt, doneAt int
}

func (c *call) String() string {
	return fmt.Sprintf(
		"call %d (%s by %s: %s, pictures %v, remove %d)",
		c.number,
		c.tool,
		c.client.name,
		must(xhs.EncodeJSON(c.arguments)),
		c.pictures,
		c.remove,
	)
}

func (c *call) isWrite() bool { return catalogue.Lookup(c.tool).Effect.JobAction != "" }
func (c *call) jobID() string { return xhs.JobID(c.id) }

type callKey struct{}

func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

func (w *world) picturePath(index int) string {
	return filepath.Join(w.root, "pictures", fmt.Sprint(index, ".png"))
}

// start makes a call without waiting for its result.
func (w *world) start(from *client, r request) *call {
	defer w.lock()()
	c := &call{request: r, number: len(w.calls) + 1, client: from, neededApproval: from.policy.Approval || w.approvalIsOn}
	c.id = fmt.Sprintf("%012d", c.number)
	args := r.arguments
	for _, picture := range r.pictures {
		if r.tool != editTool {
			args.Type, args.MediaPaths = "image", append(args.MediaPaths, w.picturePath(picture))
		} else {
			args.AddMedia = append(args.AddMedia, w.picturePath(picture))
		}
	}
	if r.tool == publishTool && r.DraftID != "" {
		// The request has the draft's content only for the checks to compare with. The tool does not get that content.
		args.Title, args.Content, args.Tags, args.MediaPaths = "", "", "", nil
	}
	if r.remove > 0 {
		args.RemoveImages = []string{strconv.Itoa(r.remove)}
	}
	w.initKnownStates(c)
	w.calls, w.openCalls, w.callByID[c.id] = append(w.calls, c), append(w.openCalls, c), c

	d := w.daemon
	sent := protocol.Request{
		Arguments: must(json.Marshal(args)), Progress: func(protocol.Progress) {},
		Caller: protocol.Caller{CallID: c.id, Client: from.name, Policy: from.policy},
	}
	d.calls.Go(func() {
		answer := protocol.DecodeResult[result](catalogue.Lookup(c.tool).Run(context.WithValue(d.ctx, callKey{}, c), d.Account, sent))
		defer w.lock()()
		c.result = &answer
		if d.ctx.Err() == nil {
			w.checkResult(c)
		}
	})
	return c
}

// initKnownStates fills a new call's knownStates. The caller may not know yet about a change whose job is still open.
func (w *world) initKnownStates(c *call) {
	if n := w.site.find(c.NoteID); n != nil {
		c.knownStates = append(c.knownStates, n.content)
		for _, other := range w.openCalls {
			if before, changed := w.contentBefore[other]; changed && other.NoteID == c.NoteID {
				c.knownStates = append(c.knownStates, before)
			}
		}
	}
}

// changeNote sets a note's content. The call is nil for a change that the user made in the phone app.
func (w *world) changeNote(n *note, to content, by *call) {
	if by != nil {
		w.contentBefore[by], n.editedBy = n.content, by
	}
	n.content, n.changedInApp = to, n.changedInApp || by == nil
	for _, c := range w.openCalls {
		if c.NoteID == n.id && c.neededApproval && !c.shownToUser {
			c.knownStates = append(c.knownStates, to)
		}
	}
}

// do makes a call, and lets time pass until it has its result.
func (w *world) do(from *client, r request) result {
	c := w.start(from, r)
	for !w.isAnswered(c) {
		w.advance(latency)
	}
	return *c.result
}

func (w *world) isAnswered(c *call) bool {
	defer w.lock()()
	return c.result != nil
}

// callsWithStatus returns the calls whose jobs were last seen in the state.
func (w *world) callsWithStatus(status xhs.Status) []*call {
	return slices.DeleteFunc(slices.Clone(w.openCalls), func(c *call) bool { return c.job.Status != status })
}
