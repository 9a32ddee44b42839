package catalogue

import "xhs-mcp/internal/base/files"

// sharedFiles lists a result's files for an HTTP client to fetch.
type sharedFiles struct {
	Files []files.File `json:"files,omitempty" about:"over HTTP"`
}

// shareFiles copies files to the caller's upload store, if the caller is an HTTP client.
// It also returns the paths to pass as media. An API client gets the copies' URIs, and others the original paths.
func (c *Call) shareFiles(paths []string) (mediaPaths []string, shared sharedFiles) {
	if c.Caller.BaseURL == "" {
		return paths, shared
	}
	for _, path := range paths {
		file, err := c.mediaRules().Uploads.Share(path, c.Caller.BaseURL)
		if err != nil {
			c.warn("The files cannot be fetched over HTTP: %v.", err)
			return paths, sharedFiles{}
		}
		shared.Files, mediaPaths = append(shared.Files, file), append(mediaPaths, file.URI)
	}
	if !c.isAPIClient() {
		return paths, shared
	}
	return mediaPaths, shared
}
