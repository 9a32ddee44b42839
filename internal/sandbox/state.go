package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/natefinch/atomic"
)

const stateFile = "site.json"

// state is everything that survives a restart. Other people's notes are generated from Epoch and Keywords.
type state struct {
	Epoch    time.Time // when the site was first started; the times of generated data count back from here
	Keywords []string  // the keywords searched so far; each has its own notes

	Sessions        map[string]session // by web_session cookie
	CreatorSessions map[string]session // by creator cookie

	Own                                []*Note  // the notes of [Site.Account] and [Site.OtherAccount]
	Deleted, Edited, VisibilityChanged []string // note ids
	Posts                              []Post
	// Collections holds the names of the collections that were added to the initial [Collections].
	Collections []string
	// Articles holds every article that [Site.drawArticle] has turned into pictures, published or not.
	Articles []Article
	Uploads  map[string]Upload    // by file id
	Comments map[string][]Comment // the comments that are not generated, by note id

	// These map a user id to the ids of what that user likes, collects or follows, newest first.
	Liked, Collected, LikedComments, Following map[string][]string

	RemovedComments []string

	ReadUpTo   map[Tab]int64     // the id of the newest notification that was read
	ShortLinks map[string]string // target URLs, by the last part of the short link

	Activity map[string]Activity // the sums from [Site.AddActivity]; a key is a note id or an author id
}

// copyUnderLock copies a field of the state. It takes a pointer, so that the field is read only while the lock is held.
func (s *Site) copyUnderLock(ids *[]string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(*ids)
}

func (s *Site) load() error {
	s.state = state{
		Epoch:    time.Now().Truncate(time.Second),
		Sessions: map[string]session{}, CreatorSessions: map[string]session{},
		Uploads: map[string]Upload{}, Comments: map[string][]Comment{},
		Liked: map[string][]string{}, Collected: map[string][]string{},
		LikedComments: map[string][]string{}, Following: map[string][]string{},
		ReadUpTo: map[Tab]int64{}, ShortLinks: map[string]string{},
		Activity: map[string]Activity{},
	}
	restored, err := s.restore()
	if err != nil {
		return err
	}
	s.catalogue = newCatalogue(s.state.Epoch)
	for _, keyword := range s.state.Keywords {
		s.catalogue.addResults(keyword)
	}
	if !restored {
		s.seedAccounts()
		s.seedNotifications()
		s.save()
	}
	return s.saveErr
}

func (s *Site) restore() (found bool, err error) {
	if s.opts.Dir == "" {
		return false, nil
	}
	path := filepath.Join(s.opts.Dir, stateFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, os.MkdirAll(s.opts.Dir, 0o700)
	}
	if err == nil {
		err = json.Unmarshal(data, &s.state)
	}
	if err != nil {
		return false, fmt.Errorf("read %s: %w; delete the file to start afresh", path, err)
	}
	return true, nil
}

// save requires the caller to hold s.mu.
func (s *Site) save() {
	if s.opts.Dir == "" || s.closed {
		return
	}
	data, err := json.Marshal(s.state)
	if err == nil {
		err = atomic.WriteFile(filepath.Join(s.opts.Dir, stateFile), bytes.NewReader(data))
	}
	if err != nil && s.saveErr == nil {
		s.saveErr = fmt.Errorf("save state: %w", err)
	}
}
