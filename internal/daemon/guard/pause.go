package guard

import (
	"context"
	"slices"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/store"
	"xhs-mcp/internal/base/xhs"
)

// If throttleThreshold notes in a row fail to open, the site is taken to be throttling the account.
const throttleThreshold = 3

type Pause struct {
	Reason  xhs.Reason    `json:"reason"`
	Message messages.Text `json:"message"`
	Since   time.Time     `json:"since"`
}

type pauseState struct {
	Pause *Pause `json:"pause,omitempty"`
	// ChallengePage is the URL that showed a challenge, such as a captcha. The URL can hold a token, so it is not in the public Pause.
	ChallengePage string `json:"challengePage,omitempty"`
	// Unopenable lists the notes that failed to open since a note last opened successfully.
	Unopenable []string `json:"unopenable,omitempty"`
}

const pauseKey store.Key[pauseState] = "alarm"

// CurrentPause returns nil if the account is not paused.
func (g *Guard) CurrentPause() *Pause {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.state.Pause
}

// Refusal is the error for any use of the site during the pause. It is nil for a nil pause.
func (p *Pause) Refusal() error {
	if p == nil {
		return nil
	}
	return xhs.Errorf(xhs.NotAllowed, "the account is paused, because %s", p.Message).Because(xhs.ReasonPaused).Then("%v", p.nextStep())
}

func (p *Pause) nextStep() messages.Text {
	if p.Reason == xhs.ReasonChallenge {
		return messages.New("Stop and tell the user. "+
			"The account is paused until they complete the check, in the browser window or in %v, or run %v.",
			messages.Console, messages.Resume)
	}
	return messages.New("Stop and tell the user. The account is paused until they have checked it in the phone app and run %v.",
		messages.Resume)
}

// PauseIfWarning returns err. If err is a warning from the site, it pauses the account and adds to err what to do about the pause.
func (g *Guard) PauseIfWarning(ctx context.Context, err error) error {
	if !xhs.IsSiteWarning(err) || IsExempt(ctx) {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	e := xhs.AsError(err)
	g.pause(e.Context.Reason, e.Message)
	return e.Then("%v", g.state.Pause.nextStep())
}

// SetChallengePage records the first page that showed the challenge during this pause.
func (g *Guard) SetChallengePage(pageURL string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if state := g.state; state.Pause != nil && state.ChallengePage == "" {
		state.ChallengePage = pageURL
		g.setState(state)
	}
}

func (g *Guard) ChallengePage() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.state.ChallengePage
}

// RecordNoteOpened resets the count of notes that would not open.
func (g *Guard) RecordNoteOpened() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.state.Unopenable) > 0 {
		g.setState(pauseState{Pause: g.state.Pause, ChallengePage: g.state.ChallengePage})
	}
}

// RecordNoteFailed records that a note did not open, although its xsec_token came from the site.
// One failure means that the note was removed. Several in a row mean throttling, so RecordNoteFailed then pauses the account.
// It returns err, and in that case adds what to do about the pause.
func (g *Guard) RecordNoteFailed(noteID string, err error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch failedIDs := g.state.Unopenable; {
	case slices.Contains(failedIDs, noteID):
		// The same note does not count twice.
	case len(failedIDs)+1 < throttleThreshold:
		g.setState(pauseState{Pause: g.state.Pause, ChallengePage: g.state.ChallengePage, Unopenable: append(failedIDs, noteID)})
	default:
		g.pause(xhs.ReasonUnopenable, messages.New("the site would not open three notes in a row, which is how it throttles reading"))
		return xhs.AsError(err).Then("%v", g.state.Pause.nextStep())
	}
	return err
}

// pause starts a pause. If the account is already paused, the first reason stays.
// The exception is a challenge: any other reason replaces it, so that passing the challenge does not lift the more serious pause.
func (g *Guard) pause(reason xhs.Reason, message messages.Text) {
	if p := g.state.Pause; p == nil || (p.Reason == xhs.ReasonChallenge && reason != xhs.ReasonChallenge) {
		g.log.Warn("account paused", "reason", reason)
		g.setState(pauseState{Pause: &Pause{Reason: reason, Message: message, Since: time.Now().Truncate(time.Second)}})
	}
}

// setState changes the state and saves it. A failure to save is only logged, since the state still applies in this daemon.
func (g *Guard) setState(state pauseState) {
	g.state = state
	if err := pauseKey.Set(context.Background(), g.store, state); err != nil {
		g.log.Error("saving the pause", "error", err)
	}
}

// Resume lifts a pause that has the given reason, and reports whether there was one. An empty reason matches any pause.
// Call it only in response to an action by the user.
func (g *Guard) Resume(reason xhs.Reason) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if p := g.state.Pause; p == nil || (reason != "" && p.Reason != reason) {
		return false
	}
	g.log.Info("account resumed")
	g.setState(pauseState{})
	close(g.resumed)
	g.resumed = make(chan struct{})
	return true
}

func (g *Guard) AwaitResume(ctx context.Context) error {
	g.mu.Lock()
	isPaused := g.state.Pause != nil
	resumed := g.resumed
	g.mu.Unlock()
	if !isPaused {
		return nil
	}
	select {
	case <-resumed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
