package config

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"xhs-mcp/internal/base/netguard"
	"xhs-mcp/internal/base/xhs"
)

// Policy is what the user allows a front end's calls to do.
// It is sent with each call, in a field that no client can set. The zero value is the default for a local front end.
type Policy struct {
	// ClientID is the id of an API client, which can access only its own jobs and files. Its JSON key must match stored jobs.
	ClientID string `json:"access,omitempty"`
	ReadOnly bool   `json:"readOnly,omitempty"`
	// Approval makes each write to the site wait for the user's approval.
	Approval bool `json:"approval,omitempty"`
	// If MediaRestricted is set, local media may come only from the folders in MediaDirs.
	MediaRestricted  bool     `json:"mediaRestricted,omitempty"`
	MediaDirs        []string `json:"mediaDirs,omitempty"`
	AllowPrivateURLs bool     `json:"allowPrivateUrls,omitempty"`
	// Budgets are the front end's own budgets, which apply in addition to the daemon's budgets.
	Budgets []xhs.Budget `json:"budgets,omitempty"`
	Library LibraryMode  `json:"library,omitempty"`
	// IsConsole is set for a draft's page in the console. It changes only the advice about a file that may not be read.
	IsConsole bool `json:"-"`
}

// LibraryMode says which fetched notes and profiles the local library keeps. A greater value keeps less.
type LibraryMode int

const (
	KeepAll LibraryMode = iota
	KeepOwn
	KeepNothing
)

// Intersect returns the policy that allows only what both allow.
func (p Policy) Intersect(other Policy) Policy {
	p.ReadOnly = p.ReadOnly || other.ReadOnly
	p.Approval = p.Approval || other.Approval
	p.AllowPrivateURLs = p.AllowPrivateURLs && other.AllowPrivateURLs
	p.Budgets = xhs.MergeBudgets(p.Budgets, other.Budgets)
	p.ClientID = cmp.Or(p.ClientID, other.ClientID)
	p.Library = max(p.Library, other.Library)
	if other.MediaRestricted && len(p.MediaDirs) > 0 {
		p.MediaDirs = intersectFolders(p.MediaDirs, other.MediaDirs)
	} else if other.MediaRestricted && !p.MediaRestricted {
		p.MediaRestricted, p.MediaDirs = true, other.MediaDirs
	}
	return p
}

// FilePolicy rereads config.toml and returns the policy that it sets for every front end of the account.
func FilePolicy(paths Paths) (Policy, error) {
	c, err := Load(Flags{
		"home": {Value: paths.Home}, "account": {Value: filepath.Base(paths.Dir)},
		// Ignore the file's console_port. It is an error without a console_url, which may be in a variable that this Load does not see.
		"console_port": {Value: "0"},
	}, noVariables)
	if err != nil {
		return Policy{}, err
	}
	// The caller's own policy already has the file's budgets, combined with any from its environment.
	c.Policy.Budgets = nil
	// Do not restrict private URLs here, since an environment variable may allow them even if the file does not.
	c.Policy.AllowPrivateURLs = true
	return c.Policy, nil
}

// ForRemoteClients returns the policy for a server that other machines can reach. Its clients may read media only from MediaDirs.
func (p Policy) ForRemoteClients() Policy {
	p.MediaRestricted = true
	return p
}

// loadPolicy returns the strictest combination of the process's settings, the top level of config.toml and the account's table.
// So a flag or a variable cannot loosen the file, and an account's table cannot loosen the file's top level.
func loadPolicy(s *sources) Policy {
	read := func(from *sources, privateURLsDefault bool) Policy {
		p := Policy{
			ReadOnly: from.boolean("read_only", false), Approval: from.approval(), Library: from.libraryMode(),
			AllowPrivateURLs: from.boolean("allow_private_urls", privateURLsDefault),
		}
		p.MediaDirs, p.MediaRestricted = from.folders("media_dirs")
		return p
	}
	p := read(s, false)
	for _, table := range s.eachTable() {
		// A table that does not mention private URLs must not forbid them, so here the default is true.
		p = p.Intersect(read(table, true))
	}
	return p
}

func (s *sources) approval() bool {
	if on, isBool := xhs.ParseBool(s.text("approval")); isBool {
		return on
	}
	return s.choice("approval", "off", "writes") == "writes"
}

func (s *sources) libraryMode() LibraryMode {
	on, isBool := xhs.ParseBool(s.text("library"))
	switch {
	case isBool && on:
		return KeepAll
	case isBool:
		return KeepNothing
	case s.choice("library", "on", "own", "off") == "own":
		return KeepOwn
	}
	return KeepAll
}

// folders reads a list of folders, and resolves their symbolic links. The value "none" sets an empty list.
func (s *sources) folders(key string) (dirs []string, isSet bool) {
	text := s.text(key)
	if strings.EqualFold(text, "none") {
		return nil, true
	}
	for _, part := range splitFolders(text) {
		part = strings.Trim(part, " \t\r\"'")
		if part == "" {
			continue
		}
		dir, err := absolutePath(part)
		isRelative := !filepath.IsAbs(part) && !strings.HasPrefix(part, "~")
		if err != nil || isRelative {
			// A relative path would mean a different folder in each process.
			s.reject(key, "give the full path of each folder, or the word none")
			return nil, true
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
		dirs = append(dirs, dir)
	}
	return dirs, text != ""
}

// splitFolders splits a list of folders. A line that names an existing folder stays whole, since a folder's name may contain a comma.
func splitFolders(text string) (parts []string) {
	isSeparator := func(r rune) bool { return r == filepath.ListSeparator || strings.ContainsRune(",，;", r) }
	for line := range strings.SplitSeq(text, "\n") {
		dir, _ := absolutePath(line) // An invalid path is reported later.
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			parts = append(parts, line)
		} else {
			parts = append(parts, strings.FieldsFunc(line, isSeparator)...)
		}
	}
	return parts
}

// intersectFolders returns the folders that lie within both lists.
func intersectFolders(a, b []string) (both []string) {
	inside := func(dir, outer string) bool {
		relative, err := filepath.Rel(outer, dir)
		return err == nil && filepath.IsLocal(relative)
	}
	for _, x := range a {
		for _, y := range b {
			if inside(x, y) {
				both = append(both, x)
			} else if inside(y, x) {
				both = append(both, y)
			}
		}
	}
	slices.Sort(both)
	return slices.Compact(both)
}

func ErrReadOnly() error {
	return xhs.Errorf(xhs.NotAllowed, "this writes to the site, and the server is read-only; nothing was sent").Because(xhs.ReasonReadOnly).
		Then("Only the user can change that setting.")
}

// NetworkPolicy returns which addresses a caller's URLs may reach, and through which proxy.
func (c *Config) NetworkPolicy(policy Policy) netguard.Policy {
	network := netguard.Policy{AllowPrivate: policy.AllowPrivateURLs, NoNetwork: c.Sandbox}
	if c.Daemon.Proxy != "" {
		network.Proxy, _ = url.Parse(c.Daemon.Proxy) // The setting was checked when it was read.
	}
	return network
}
