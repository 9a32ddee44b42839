package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/gabriel-vasile/mimetype"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"xhs-mcp/internal/base/access"
	"xhs-mcp/internal/base/cookies"
	"xhs-mcp/internal/base/files"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/catalogue"
)

// framework is the value of the "framework" key in the config and status resources.
const framework = "MCP Go"

type resource struct {
	uri, name, about string
	read             func(*Gateway, context.Context) any
}

func resources() []resource {
	return []resource{
		{"xhs://cookies", "XHS Authentication Cookies", "Where the login's cookies are kept and how many there are. Never their values.",
			func(g *Gateway, _ context.Context) any { return g.cookieFile() }},
		{"xhs://config", "XHS Server Configuration", "This server's settings, without its secrets.",
			func(g *Gateway, _ context.Context) any { return g.settings() }},
		{"xhs://status", "XHS Server Status", "What the server offers and who is logged in. Reading it loads the site's home page.",
			func(g *Gateway, ctx context.Context) any { return g.status(ctx) }},
	}
}

func (g *Gateway) registerResources(server *mcp.Server) {
	const mimeType = "application/json"
	for _, r := range resources() {
		server.AddResource(&mcp.Resource{URI: r.uri, Name: r.name, Description: r.about, MIMEType: mimeType},
			func(ctx context.Context, _ *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
				value, err := json.Marshal(r.read(g, ctx))
				if err != nil {
					return nil, err
				}
				text, err := json.MarshalIndent(g.withoutPaths(value), "", "  ")
				return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: r.uri, MIMEType: mimeType, Text: string(text)}}}, err
			})
	}
	if g.OriginOf != nil { // An HTTP client may be unable to read this machine's files directly.
		template := &mcp.ResourceTemplate{URITemplate: files.URIPrefix + "{id}", Name: "A file that a result named"}
		server.AddResourceTemplate(template, g.readFile)
	}
}

// maxResourceBytes is enough for a picture, such as a rendered text card or a photo. Videos must be fetched with GET /files.
const maxResourceBytes = 8 << 20

// UploadStore returns the API client's file store, or the user's own if this gateway has no API client.
func (g *Gateway) UploadStore() files.Store {
	return files.Store(g.Config.UploadStoreDir(cmp.Or(g.APIClient, new(access.APIClient)).ID))
}

func (g *Gateway) readFile(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	id, _ := files.IDIn(uri)
	file, info, err := g.UploadStore().Open(id)
	if err != nil {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	defer file.Close()
	if info.Size() > maxResourceBytes {
		message := fmt.Sprintf("the file is larger than the limit of %d MiB for a resource; GET its url instead", maxResourceBytes>>20)
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
	}
	data, err := io.ReadAll(file)
	if err != nil {
		// Do not pass the error on, since it contains the file's path.
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the server could not read the file"}
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: mimetype.Detect(data).String(), Blob: data}}}, nil
}

type cookieFile struct {
	FilePath     string `json:"filePath"`
	FileExists   bool   `json:"fileExists"`
	CookieCount  int    `json:"cookieCount"`
	LastModified int64  `json:"lastModified,omitempty"`
}

// cookieFile describes the earlier Node.js version's cookies.json if that exists, and otherwise our copy of the browser's cookies.
func (g *Gateway) cookieFile() cookieFile {
	for _, path := range []string{g.Config.NodeJSCookiesFile(), g.Config.CookieJarFile()} {
		if info, err := os.Stat(path); err == nil {
			data, _ := os.ReadFile(path)
			return cookieFile{FilePath: path, FileExists: true, CookieCount: cookies.Count(data), LastModified: info.ModTime().UnixMilli()}
		}
	}
	return cookieFile{FilePath: g.Config.NodeJSCookiesFile()}
}

type settings struct {
	Browser struct {
		DefaultTimeout  int64 `json:"defaultTimeout"`
		LoginTimeout    int   `json:"loginTimeout"`
		IdleTimeout     int   `json:"idleTimeout"`
		HeadlessDefault bool  `json:"headlessDefault"`
	} `json:"browser"`
	Server struct {
		Name             string `json:"name"`
		Version          string `json:"version"`
		DefaultHost      string `json:"defaultHost"`
		DefaultPort      int    `json:"defaultPort"`
		DefaultTransport string `json:"defaultTransport"`
	} `json:"server"`
	Logging struct {
		Enabled  bool   `json:"enabled"`
		Level    string `json:"level"`
		FilePath string `json:"filePath"`
	} `json:"logging"`
	Paths struct {
		AppDataDir  string `json:"appDataDir"`
		CookiesFile string `json:"cookiesFile"`
	} `json:"paths"`
	XHS struct {
		Account string   `json:"account"`
		Site    xhs.Site `json:"site,omitempty"`
		Sandbox bool     `json:"sandbox"`
	} `json:"xhs"`
	Framework string `json:"framework"`
	Version   string `json:"version"`
}

func (g *Gateway) settings() settings {
	c := g.Config
	s := settings{Framework: framework, Version: xhs.Version}
	s.Browser.DefaultTimeout = c.Daemon.StepTimeout.Milliseconds()
	s.Browser.HeadlessDefault = c.Daemon.Headless
	s.Browser.LoginTimeout = int(c.LoginTimeout.Seconds())
	s.Browser.IdleTimeout = int(c.Daemon.IdleTimeout.Seconds())
	s.Server.Name, s.Server.Version = c.ServerName, xhs.Version
	s.Server.DefaultTransport = "stdio"
	s.Server.DefaultHost, s.Server.DefaultPort = c.HTTP.Host, c.HTTP.Port
	s.Logging.Enabled = c.Logging
	s.Logging.Level = c.LogLevel.String()
	s.Logging.FilePath = c.LogFile()
	s.Paths.AppDataDir, s.Paths.CookiesFile = c.Home, c.NodeJSCookiesFile()
	s.XHS.Account, s.XHS.Site, s.XHS.Sandbox = c.Account, c.Daemon.Site, c.Sandbox
	return s
}

type serverStatus struct {
	Server struct {
		Status    string `json:"status"`
		Name      string `json:"name"`
		Version   string `json:"version"`
		Framework string `json:"framework"`
	} `json:"server"`
	Authentication json.RawMessage `json:"authentication"`
	Cookies        cookieFile      `json:"cookies"`
	Capabilities   struct {
		Tools     int `json:"toolsAvailable"`
		Prompts   int `json:"promptsAvailable"`
		Resources int `json:"resourcesAvailable"`
	} `json:"capabilities"`
}

func (g *Gateway) status(ctx context.Context) serverStatus {
	s := serverStatus{
		Authentication: protocol.ResultJSON(g.Call(ctx, protocol.Request{Name: catalogue.AuthStatusTool})),
		Cookies:        g.cookieFile(),
	}
	s.Server.Status, s.Server.Framework = "running", framework
	s.Server.Name, s.Server.Version = g.Config.ServerName, xhs.Version
	s.Capabilities.Tools, s.Capabilities.Resources = len(g.Tools()), len(resources())
	s.Capabilities.Prompts = len(g.offeredPrompts())
	return s
}
