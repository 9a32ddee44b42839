package console

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/drafts"
)

const (
	maxPhotoBytes    = 100 << 20
	uploadTimeout    = 5 * time.Minute
	maxFileNameBytes = 100
	// formTimeLayout is the layout of a datetime-local field.
	formTimeLayout = "2006-01-02T15:04"
)

func draftPath(id string) string { return "/draft?id=" + url.QueryEscape(id) }

// draftForm is a submitted form, with two revisions of its draft: the one that the user saw, and the latest.
type draftForm struct {
	visit
	seen, latest drafts.Draft
}

// changeDraft handles a form that changes a draft. fill writes the change into a [drafts.Save], and returns the success message.
func (c *Console) changeDraft(fill func(draftForm, *drafts.Save) (messages.Text, error)) http.HandlerFunc {
	return c.formHandler(func(v visit) (next redirect, err error) {
		form, id := draftForm{visit: v}, v.PathValue("draft")
		next.path = draftPath(id)
		revision, _ := strconv.Atoi(v.PostFormValue("revision"))
		form.seen, err = c.account.Drafts.Get(v.Context(), drafts.AnyClient, id, revision)
		if err == nil {
			form.latest, err = c.latestRevision(v.Context(), id)
		}
		save := drafts.Save{CallID: rand.Text(), Input: draft.Input{Policy: draftPolicy, DraftID: id, Revision: form.latest.LoadedRevision}}
		if err == nil {
			next.message, err = fill(form, &save)
		}
		if err != nil {
			return next, err
		}
		isArrangingPictures := v.PostForm.Has("do")
		if isArrangingPictures {
			next.path += "#pictures" // Scroll to the pictures, since the user is likely to move another.
		}
		_, warnings, err := c.account.Drafts.Save(v.Context(), save)
		next.message = messages.Join(" ", append([]messages.Text{next.message}, warnings...)...)
		return next, rewordForUser(err)
	})
}

func editableFields(d drafts.Document) map[string]string {
	c := d.Content
	form := map[string]string{
		"title": c.Title, "content": c.Text, "markdown": c.Markdown, "tags": c.Tags, "first_comment": c.FirstComment,
		"theme": strings.ToLower(c.Style.Theme), "planned_at": "",
	}
	if !d.PlannedAt.IsZero() {
		form["planned_at"] = d.PlannedAt.In(xhs.Beijing).Format(formTimeLayout)
	}
	for name, value := range form {
		form[name] = normalizeFormText(value)
	}
	return form
}

// normalizeFormText makes stored and submitted text comparable: it trims the text, and undoes a browser's CRLF line breaks.
func normalizeFormText(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
}

// editFields saves only the fields that the user changed. It fails if one of them was also changed elsewhere.
func (*Console) editFields(f draftForm, save *drafts.Save) (messages.Text, error) {
	save.Change.IsFromForm = true
	set, latest := &save.Change.Set, editableFields(f.latest.Document)
	targets := map[string]*string{
		"title": &set.Title, "content": &set.Text, "markdown": &set.Markdown, "tags": &set.Tags, "first_comment": &set.FirstComment,
		"theme": &set.Style.Theme, "planned_at": &save.PlannedAt,
	}
	for name, shown := range editableFields(f.seen.Document) {
		switch typed := normalizeFormText(f.PostFormValue(name)); {
		case !f.PostForm.Has(name) || typed == shown || typed == latest[name]: // There is nothing to save for this field.
		case latest[name] != shown:
			return messages.Text{}, errChangedMeanwhile()
		case typed == "":
			save.Change.Clear = append(save.Change.Clear, name)
		default:
			*targets[name] = typed
		}
	}
	return messages.New("Saved."), nil
}

func errChangedMeanwhile() error {
	return xhs.Errorf(xhs.NotAllowed, "the draft was changed while this page was open, so nothing was saved; "+
		"look at it as it is now, and try again").Because(xhs.ReasonDraftChanged)
}

// arrangePictures moves a photo by one place, or removes it.
func (*Console) arrangePictures(f draftForm, save *drafts.Save) (messages.Text, error) {
	photos := slices.Clone(f.latest.Document.Content.Media)
	action, number, _ := strings.Cut(f.PostFormValue("do"), " ") // For example, "later 2".
	i, _ := strconv.Atoi(number)
	i-- // The form counts from 1.
	if !slices.Equal(photos, f.seen.Document.Content.Media) || i < 0 || i >= len(photos) {
		return messages.Text{}, errChangedMeanwhile()
	}
	step := map[string]int{"earlier": -1, "later": 1}[action]
	if action == "remove" {
		photos = slices.Delete(photos, i, i+1)
	} else if j := i + step; j >= 0 && j < len(photos) {
		photos[i], photos[j] = photos[j], photos[i]
	}
	save.Change.Clear = []string{"media_paths"} // An empty Set.Media changes nothing, so removing the last photo needs this.
	save.Change.Set.Media = photos
	return messages.New("Saved."), nil
}

func (*Console) keepOrOmitSection(f draftForm, save *drafts.Save) (messages.Text, error) {
	// The form identifies sections by index, so the source text must be unchanged.
	seen, latest := f.seen.Document.Content.ParseReport, f.latest.Document.Content.ParseReport
	if seen == nil || latest == nil || seen.Source.Text != latest.Source.Text {
		return messages.Text{}, errChangedMeanwhile()
	}
	save.Change.Source.Keep, save.Change.Source.Omit = f.PostForm["keep"], f.PostForm["omit"]
	return messages.New("Saved."), nil
}

func (*Console) leaveFeedback(f draftForm, save *drafts.Save) (messages.Text, error) {
	save.Feedback = normalizeFormText(f.PostFormValue("feedback"))
	if save.Feedback == "" {
		save.Change.Clear = []string{"feedback"}
		return messages.New("Saved."), nil
	}
	return messages.New("Saved. Your assistant sees it when it next reads its drafts."), nil
}

func (c *Console) markPosted(f draftForm, save *drafts.Save) (messages.Text, error) {
	if f.PostFormValue("undo") != "" {
		save.Change.Clear = []string{"note_id"}
		return messages.New("Saved."), nil
	}
	save.IsPosted = true
	pasted := strings.TrimSpace(f.PostFormValue("note"))
	if pasted == "" {
		return messages.New("Marked as posted."), nil
	}
	link, err := c.account.Reads.ResolveLink(f.Context(), "note_id", pasted)
	switch {
	case xhs.IsKind(err, xhs.InvalidInput):
		return messages.Text{}, err
	case link.Note.ID == "":
		return messages.New("Marked as posted. " +
			"The link could not be opened, so the note will be searched for the next time your notes are listed."), nil
	}
	save.NoteID = link.Note.ID
	return messages.New("Marked as posted."), nil
}

func (*Console) moveToBin(f draftForm, save *drafts.Save) (messages.Text, error) {
	save.Discard = new(f.PostFormValue("undo") == "")
	if *save.Discard {
		return messages.New("Moved to the bin."), nil
	}
	return messages.New("Restored."), nil
}

// isPhotoUpload reports whether r is for addPhoto. It requires the CSRF header, which the upload script sets and an HTML form cannot.
func isPhotoUpload(r *http.Request) bool {
	return r.Header.Get(csrfHeader) != "" && strings.HasSuffix(r.URL.Path, "/photos")
}

// addPhoto appends the photo in the request's body to a draft. A script in the page calls it, so errors are plain text.
func (c *Console) addPhoto(w http.ResponseWriter, r *http.Request) {
	// An upload from a phone on a slow network needs a longer timeout.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTimeout))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), uploadTimeout)
	defer cancel()
	if err := c.savePhoto(ctx, r.PathValue("draft"), r.URL.Query().Get("name"), r.Body); err != nil {
		audience := c.account.Config.Audience
		audience.Lang = visitOf(r).visitor.Language
		http.Error(w, explain(audience, xhs.AsError(err)), statusOf(err))
	}
}

// unsafeInFileName matches leading dots, and anything other than letters, digits, ".", "_" and "-".
var unsafeInFileName = xhs.LazyRegexp(`[^\pL\pN._-]+|^\.+`)

func (c *Console) savePhoto(ctx context.Context, id, name string, photo io.Reader) error {
	dir, err := os.MkdirTemp("", "xhs-photo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	name = unsafeInFileName().ReplaceAllString(name, "_")
	if name == "" || len(name) > maxFileNameBytes {
		name = "photo"
	}
	file, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, photo)
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		err = xhs.Errorf(xhs.InvalidInput, "the photo is larger than %d MiB", maxPhotoBytes>>20)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	policy := draftPolicy
	policy.MediaDirs = []string{dir}
	save := drafts.Save{CallID: rand.Text(), Input: draft.Input{Policy: policy, DraftID: id}, AddPhoto: file.Name()}
	_, _, err = c.account.Drafts.Save(ctx, save)
	if xhs.IsKind(err, xhs.InvalidInput) {
		// The original error names the temporary file, which means nothing to the user.
		return xhs.Errorf(xhs.InvalidInput, "%s cannot be added: it is not a photo in a supported format, or it is too large", name)
	}
	return err
}
