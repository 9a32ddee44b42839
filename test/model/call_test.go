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

// arguments are those of every tool that the model calls.
type arguments struct {
	NoteID           string          `json:"note_id,omitempty"`
	FeedID           string          `json:"feed_id,omitempty"`
	UserID           string          `json:"user_id,omitempty"`
	Token            string          `json:"xsec_token,omitempty"`
	CommentID        string          `json:"comment_id,omitempty"`
	ReplyTo          string          `json:"reply_to,omitempty"`
	JobID            string          `json:"job_id,omitempty"`
	Type             string          `json:"type,omitempty"`
	Title            string          `json:"title,omitempty"`
	Content          string          `json:"content,omitempty"`
	Text             string          `json:"note,omitempty"`
	Tags             string          `json:"tags,omitempty"`
	Visibility       post.Visibility `json:"visibility,omitempty"`
	ScheduleAt       time.Time       `json:"schedule_at,omitzero"`
	MediaPaths       []string        `json:"media_paths,omitempty"`
	AddMedia         []string        `json:"add_media,omitempty"`
	RemoveImages     []string        `json:"remove_images,omitempty"`
	File             string          `json:"file,omitempty"`
	Mode             string          `json:"mode,omitempty"`
	RepeatKey        string          `json:"repeat_key,omitempty"`
	Before           string          `json:"before,omitempty"`
	LastPublished    bool            `json:"last_published,omitempty"`
	DraftID          string          `json:"draft_id,omitempty"`
	Revision         int             `json:"revision,omitempty"`
	FirstComment     string          `json:"first_comment,omitempty"`
	Discard          *bool           `json:"discard,omitempty"`
	Markdown         string          `json:"markdown,omitempty"`
	Mentions         []string        `json:"mentions,omitempty"`
	Collection       string          `json:"collection,omitempty"`
	CreateCollection bool            `json:"create_collection,omitempty"`
	Status           xhs.Review      `json:"status,omitempty"`
	Undo             bool            `json:"undo,omitempty"`
}

// request is what a client asks for, and what is to go wrong with it.
type request struct {
	tool string
	arguments
	// pictures are those to post or add, and remove is the position of one to take out.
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
	Kind              xhs.Kind
	Message, Tags     string
	Context           struct{ Reason string }
	Warnings          []string
}

// call is a request, and what has become of it.
type call struct {
	request
	id     string
	number int
	client *client
	// neededApproval is set if approval was on for it when it was made.
	neededApproval bool
	pagesLoaded    int

	// known are the states of its note that the caller or, with approval, the user can have seen. The list grows until shown is set.
	known []content
	shown bool

	result                        *result
	approved, committed, received bool
	// made is the id of the note or comment that it made.
	made string
	// job is its own job as last seen, if it has made one.
	job xhs.Job
	// hadJobAt and doneAt are the number of calls that had been made when its job was first seen with its media, and done.
	hadJobAt, doneAt int
}

func (c *call) String() string {
	return fmt.Sprintf(
		"call %d (%s by %s: %s, pictures %v, remove %d)",
		c.number,
		c.tool,
		c.client.name,
		must(xhs.JSON(c.arguments)),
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
		// The request holds the draft's content only to say what must be sent.
		args.Title, args.Content, args.Tags, args.MediaPaths = "", "", "", nil
	}
	if r.remove > 0 {
		args.RemoveImages = []string{strconv.Itoa(r.remove)}
	}
	w.noteWhatIsKnown(c)
	w.calls, w.open, w.callByID[c.id] = append(w.calls, c), append(w.open, c), c

	d := w.daemon
	sent := protocol.Request{
		Arguments: must(json.Marshal(args)), Progress: func(protocol.Progress) {},
		Caller: protocol.Caller{CallID: c.id, Client: from.name, Policy: from.policy},
	}
	d.calls.Go(func() {
		answer := protocol.Read[result](catalogue.Lookup(c.tool).Run(context.WithValue(d.life, callKey{}, c), d.Account, sent))
		defer w.lock()()
		c.result = &answer
		if d.life.Err() == nil {
			w.checkResult(c)
		}
	})
	return c
}

// noteWhatIsKnown starts a call's list of known states. A change whose job has not ended may not be known to the caller yet.
func (w *world) noteWhatIsKnown(c *call) {
	if n := w.site.find(c.NoteID); n != nil {
		c.known = append(c.known, n.content)
		for _, other := range w.open {
			if before, changed := w.replacedBy[other]; changed && other.NoteID == c.NoteID {
				c.known = append(c.known, before)
			}
		}
	}
}

// change changes a note, for a call or else in the app.
func (w *world) change(n *note, to content, by *call) {
	if by != nil {
		w.replacedBy[by], n.editedBy = n.content, by
	}
	n.content, n.changedInApp = to, n.changedInApp || by == nil
	for _, c := range w.open {
		if c.NoteID == n.id && c.neededApproval && !c.shown {
			c.known = append(c.known, to)
		}
	}
}

// do makes a call, and lets time pass until it has its result.
func (w *world) do(from *client, r request) result {
	c := w.start(from, r)
	for !w.isAnswered(c) {
		w.pass(latency)
	}
	return *c.result
}

func (w *world) isAnswered(c *call) bool {
	defer w.lock()()
	return c.result != nil
}

// callsWith returns the calls whose jobs were last seen in the state.
func (w *world) callsWith(status xhs.Status) []*call {
	return slices.DeleteFunc(slices.Clone(w.open), func(c *call) bool { return c.job.Status != status })
}
