package model

import (
	"bytes"
	"context"
	"os"
	"slices"
	"time"

	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/media"
	"xhs-mcp/internal/content/post"
	"xhs-mcp/internal/daemon/reads"
	"xhs-mcp/internal/site/creator"
)

// creatorSite is a fake of the creator site's driver. The embedded interface is nil, and supplies the methods that the model never calls.
type creatorSite struct {
	reads.CreatorSite
	*browser
}

func (creatorSite) EditorURL(post.Type) string { return "https://creator.example/publish" }

func (d creatorSite) uploadFiles(ctx context.Context, files []media.File) (uploads []upload, err error) {
	for _, file := range files {
		if err := d.waitLatency(ctx); err != nil {
			return nil, err
		}
		data, err := os.ReadFile(file.Path)
		if err != nil {
			d.addViolation("a job has lost its media: %v", err)
			return nil, err
		}
		uploads = append(uploads, d.site.upload(slices.IndexFunc(pictures, func(p []byte) bool { return bytes.Equal(p, data) })))
	}
	return uploads, nil
}

func (d creatorSite) fill(ctx context.Context, entry creator.FormContent) ([]upload, error) {
	if err := d.loadPages(ctx, 1); err != nil {
		return nil, err
	}
	images, err := d.uploadFiles(ctx, entry.Files)
	if problems := post.CheckSchedule(entry.ScheduledAt, time.Now()); len(problems) > 0 {
		return nil, xhs.Invalid(problems...)
	}
	if entry.Article != nil {
		images = []upload{d.site.upload(articleCard)}
	}
	return images, err
}

func (d creatorSite) Publish(
	ctx context.Context,
	entry creator.FormContent,
	attempt xhs.Attempt,
) (posted creator.PublishResult, err error) {
	defer d.lock()()
	images, err := d.fill(ctx, entry)
	if err == nil {
		err = d.chooseCollection(ctx, attempt, entry.Collection, entry.CreateCollection)
	}
	if err != nil {
		return posted, err
	}
	err = d.send(ctx, attempt, xhs.Intent{FileIDs: []string{images[0].id}}, func(c *call) {
		n := &note{id: d.site.newID(), owner: me, postedAt: time.Now(), scheduled: entry.ScheduledAt, listPage: 1, createdBy: c}
		n.content = content{entry.Title, entry.Body, entry.Topics, images, entry.Visibility, entry.Collection}
		d.checkMentions(c, entry.Body, entry.Mentions)
		d.checkArticle(c, entry.Article)
		d.checkPost(c, n)
		d.site.notes, posted.ID, c.createdID = append(d.site.notes, n), n.id, n.id
		posted.ScheduledAt = n.scheduled
	})
	return posted, err
}

func (d creatorSite) HandOver(context.Context, creator.FormContent, xhs.Attempt, time.Duration) (creator.PublishResult, error) {
	panic("the model's browser has no window")
}

func (d creatorSite) DryRun(ctx context.Context, entry creator.FormContent, _ xhs.Attempt) (creator.PublishResult, error) {
	defer d.lock()()
	_, err := d.fill(ctx, entry)
	return creator.PublishResult{}, err
}

// locate loads the user's list as far as the note.
func (d creatorSite) locate(ctx context.Context, which creator.NoteChoice) (*note, error) {
	choose := func() *note {
		own := d.site.ownNotes()
		if i := slices.IndexFunc(own, func(n *note) bool { return n.id == which.ID || which.ID == "" && !n.isScheduled() }); i >= 0 {
			return own[i]
		}
		return nil
	}
	pages := 1
	if n := choose(); n != nil {
		pages = n.listPage
	}
	if err := d.loadPages(ctx, pages); err != nil {
		return nil, err
	} else if n := choose(); n != nil {
		return n, nil
	}
	return nil, errNoSuch("note")
}

func (d creatorSite) FindNote(ctx context.Context, which creator.NoteChoice) (xhs.OwnNote, error) {
	defer d.lock()()
	n, err := d.locate(ctx, which)
	if err != nil {
		return xhs.OwnNote{}, err
	}
	return n.listed(), nil
}

func (d creatorSite) EditableSnapshot(ctx context.Context, which creator.NoteChoice) (xhs.NoteSnapshot, error) {
	listed, err := d.FindNote(ctx, which)
	if err != nil {
		return xhs.NoteSnapshot{}, err
	}
	return d.Snapshot(ctx, listed)
}

func (d creatorSite) Snapshot(ctx context.Context, listed xhs.OwnNote) (xhs.NoteSnapshot, error) {
	defer d.lock()()
	if err := d.loadPages(ctx, 1); err != nil {
		return xhs.NoteSnapshot{}, err
	} else if n := d.site.find(listed.ID); n != nil {
		return n.snapshot(), nil
	}
	return xhs.NoteSnapshot{}, errNoSuch("note")
}

func (d creatorSite) Edit(ctx context.Context, edit creator.Edit, attempt xhs.Attempt) (edited creator.Edited, err error) {
	defer d.lock()()
	n, err := d.locate(ctx, edit.Note)
	if err != nil {
		return edited, err
	}
	edited.Before = n.snapshot()
	change, err := edit.Plan(edited.Before)
	if err != nil {
		return edited, err
	}
	var problems []xhs.Problem
	edited.After, problems = change.Apply(edited.Before, len(edit.Add))
	if len(problems) > 0 {
		return edited, xhs.Invalid(problems...)
	} else if !post.EditableFieldsDiffer(edited.Before, edited.After) {
		return edited, nil
	}
	added, err := d.uploadFiles(ctx, edit.Add)
	if err != nil || edit.DryRun {
		return edited, err
	}
	if err := d.chooseCollection(ctx, attempt, change.Collection, change.CreateCollection); err != nil {
		return edited, err
	}
	edited.After.CollectionID = edited.After.Collection
	after := content{edited.After.Title, edited.After.Content, edited.After.Topics, nil, n.visibility, edited.After.Collection}
	for i, image := range n.images {
		if !slices.Contains(change.Remove, i+1) {
			after.images = append(after.images, image)
		}
	}
	for _, image := range added {
		after.images, edited.After.Files = append(after.images, image), append(edited.After.Files, xhs.StoredImage{ID: image.id})
	}
	return edited, d.send(ctx, attempt, xhs.Intent{NoteID: n.id, Title: n.title, Revision: new(edited.Revision)}, func(c *call) {
		d.checkEdit(c, n, after)
		d.changeNote(n, after, c)
	})
}

func (d creatorSite) SetVisibility(
	ctx context.Context,
	which creator.NoteChoice,
	to post.Visibility,
	attempt xhs.Attempt,
) (xhs.OwnNote, error) {
	defer d.lock()()
	n, err := d.locate(ctx, which)
	if err != nil {
		return xhs.OwnNote{}, err
	}
	before, after := n.listed(), n.content
	if n.visibility == to {
		return before, nil
	}
	after.visibility = to
	return before, d.send(ctx, attempt, xhs.Intent{NoteID: n.id, Title: n.title, Visibility: before.Visibility}, func(c *call) {
		d.checkVisibility(c, n, to)
		d.changeNote(n, after, c)
	})
}

func (d creatorSite) Delete(ctx context.Context, which creator.NoteChoice, attempt xhs.Attempt) (xhs.OwnNote, error) {
	defer d.lock()()
	n, err := d.locate(ctx, which)
	if err != nil {
		return xhs.OwnNote{}, err
	}
	return n.listed(), d.send(ctx, attempt, xhs.Intent{NoteID: n.id, Title: n.title}, func(c *call) {
		d.checkDelete(c, n)
		n.deleted, n.editedBy = true, c
	})
}

func (d creatorSite) Labels(ctx context.Context, _ xhs.OwnNote) (creator.Labels, error) {
	defer d.lock()()
	return creator.Labels{}, d.loadPages(ctx, 1)
}

// Recent lists the notes newest first, ten at a time, until hasEnough is true. If hasEnough is nil, it lists them all.
func (d creatorSite) Recent(ctx context.Context, hasEnough func([]xhs.OwnNote) bool) (notes []xhs.OwnNote, complete bool, err error) {
	defer d.lock()()
	if err := d.loadPages(ctx, 1); err != nil {
		return nil, false, err
	}
	for _, n := range d.site.ownNotes() {
		notes = append(notes, n.listed())
	}
	const pageSize = 10
	for count := pageSize; hasEnough != nil && count < len(notes); count += pageSize {
		slices.SortStableFunc(notes, func(a, b xhs.OwnNote) int { return b.Time.Compare(a.Time) })
		if hasEnough(notes[:count]) {
			return notes[:count], false, nil
		}
	}
	return notes, true, nil
}

func (d creatorSite) Notes(ctx context.Context, review xhs.ReviewStatus, _ xhs.PageRequest) (creator.Listing, error) {
	notes, _, err := d.Recent(ctx, nil)
	if review == xhs.Rejected {
		defer d.lock()()
		for i, listed := range notes {
			if n := d.site.find(listed.ID); n != nil {
				notes[i].RejectReason = n.rejection
			}
		}
	}
	return creator.Listing{Page: xhs.Page[xhs.OwnNote]{Items: notes}, Total: len(notes)}, err
}
