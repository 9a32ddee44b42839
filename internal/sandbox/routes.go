package sandbox

import (
	"bytes"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// sandboxPrefix is the prefix of paths that the real site does not have. These paths are served on every host.
// Requests for them are not logged or delayed, except that [Faults].Delay applies to the static files.
const sandboxPrefix = "/_sandbox/"

func (s *Site) routes() http.Handler {
	site := http.NewServeMux()
	for _, d := range []deployment{mainland, international} {
		s.mainPageRoutes(site, d)
		s.mainAPIRoutes(site, d)
		s.creatorRoutes(site, d)
	}
	site.Handle("GET xhslink.com/", s.pageServer(s.followShortLink))
	site.Handle("GET xhslink.cn/", s.pageServer(s.followShortLink))
	site.HandleFunc("PUT "+uploadHost+"/{file...}", s.receiveUpload)
	site.HandleFunc("POST "+uploadHost+"/{file...}", s.receiveUpload)
	crossOrigin := cors.New(cors.Options{
		AllowedOrigins:   []string{"https://*." + mainland.Domain, "https://*." + international.Domain},
		AllowedMethods:   []string{http.MethodGet, http.MethodPost, http.MethodPut},
		AllowedHeaders:   []string{"*"},
		ExposedHeaders:   []string{"Verifytype", "Verifyuuid"},
		AllowCredentials: true,
	})
	site.HandleFunc("GET sns-webpic-qc.xhscdn.com/{time}/{signature}/{name...}", servePicture)
	site.HandleFunc("GET sns-avatar-qc.xhscdn.com/avatar/", serveThumbnail)
	site.HandleFunc("GET sns-na-i2.xhscdn.com/", serveThumbnail)
	site.HandleFunc("GET ci.xiaohongshu.com/", serveThumbnail)
	site.HandleFunc("GET sns-video-qc.xhscdn.com/stream/", serveClip)
	site.HandleFunc("GET sns-bak-v1.xhscdn.com/stream/", serveClip)
	site.HandleFunc("GET sns-subtitle-s1.xhscdn.com/subtitle/", serveSubtitles)

	root := http.NewServeMux()
	root.Handle("/", s.observe(crossOrigin.Handler(site)))
	root.Handle("/favicon.ico", http.NotFoundHandler())
	root.HandleFunc("GET "+sandboxPrefix+"static/{file...}", s.serveStatic)
	root.HandleFunc("POST "+sandboxPrefix+"press/{kind}", s.countPress)
	root.Handle("POST "+sandboxPrefix+"sms", s.api(withBody(s.checkSMS)))
	root.Handle("POST "+sandboxPrefix+"challenge", s.api(withBody(s.passChallenge)))
	return root
}

func (s *Site) mainPageRoutes(mux *http.ServeMux, d deployment) {
	serve := func(h pageHandler, paths ...string) {
		for _, path := range paths {
			mux.Handle("GET "+d.WWW+path, s.pageServer(h))
		}
	}
	serve(func(*call) page { return redirect("/explore") }, "/{$}")
	serve(s.withPageFaults(s.explorePage), "/explore")
	serve(s.withPageFaults(s.notePage), "/explore/{note}", "/discovery/item/{note}", "/search_result/{note}", "/user/profile/{user}/{note}")
	serve(s.withPageFaults(s.searchPage), "/search_result", "/search_result/{$}")
	serve(s.withPageFaults(s.profilePage), "/user/profile/{user}")
	serve(s.withPageFaults(s.notificationPage), "/notification")
	serve(s.loginPage, "/login")
	serve(s.arriveOverseas, "/login/arrive")
	serve(securityErrorPage, "/website-login/error")
	serve(challengePage, "/website-login/captcha")
	serve(unavailableRedirect, "/404/{source}")
	serve(s.notFoundPage, "/404", "/")
	mux.Handle("GET "+d.Domain+"/", s.pageServer(func(c *call) page {
		return redirect("https://" + d.WWW + c.URL.RequestURI())
	}))
}

func (s *Site) mainAPIRoutes(mux *http.ServeMux, d deployment) {
	const prefix = "/api/sns/web"
	anyone := func(h apiHandler) apiHandler { return h }
	write := func(h apiHandler) apiHandler { return loggedInOnly(s.writeHandler(refuse, h)) }
	s.handleAPI(mux, d.API+prefix, anyone, apiRoutes{
		"GET /v2/user/me":                whoAmI,
		"POST /v1/login/qrcode/create":   s.createQR,
		"GET /v1/login/qrcode/status":    s.serveLoginStatus,
		"GET /v1/login/logout":           s.logOut,
		"POST /v1/homefeed":              withBody(s.homeFeed),
		"POST /v1/homefeed/initial_load": withBody(s.homeFeed),
		"POST /v1/note/metrics_report":   func(*call) response { return succeed(nil) },
		"POST /v1/feed":                  withBody(s.noteOverlay),
		"GET /v2/comment/page":           s.commentList,
	})
	s.handleAPI(mux, d.API+prefix, loggedInOnly, apiRoutes{
		"POST /v1/search/notes":                 withBody(s.search),
		"GET /v1/search/recommend":              suggestKeywords,
		"GET /v1/search/trending/query":         fixedResponse("trending"),
		"GET /v2/comment/sub/page":              s.commentList,
		"GET /v1/user_posted":                   s.profileList(postedTab),
		"GET /v2/note/collect/page":             s.profileList(collectedTab),
		"GET /v1/note/like/page":                s.profileList(likedTab),
		"GET /v1/intimacy/intimacy_list":        usersToMentionInComment,
		"GET /v1/intimacy/intimacy_list/search": usersToMentionInComment,
		"GET /unread_count":                     s.unreadCounts,
		"GET /v1/you/{tab}":                     s.notificationList,
		"POST /v1/search/usersearch":            withBody(s.searchUsers),
	})
	s.handleAPI(mux, d.API+prefix, write, apiRoutes{
		"POST /v1/comment/post":    withBody(s.postComment),
		"POST /v1/comment/delete":  s.withComment(s.deleteComment),
		"POST /v1/user/follow":     s.follow(true),
		"POST /v1/user/unfollow":   s.follow(false),
		"POST /v1/comment/like":    s.likeComment(true),
		"POST /v1/comment/dislike": s.likeComment(false),
		"POST /v1/note/like":       s.like(true),
		"POST /v1/note/dislike":    s.like(false),
		"POST /v1/note/collect":    s.collect(true),
		"POST /v1/note/uncollect":  s.collect(false),
	})
	mux.Handle("POST "+d.Search+prefix+"/v2/search/notes", s.api(loggedInOnly(withBody(s.search))))
	mux.Handle("POST "+d.API+"/api/qrcode/userinfo", s.api(withBody(s.pollQR)))
}

func (s *Site) creatorRoutes(mux *http.ServeMux, d deployment) {
	serve := func(path string, h pageHandler) { mux.Handle("GET "+d.Creator+path, s.pageServer(h)) }
	serve("/{$}", s.creatorLoginPage)
	serve("/login", s.creatorLoginPage)
	serve("/website-login/error", securityErrorPage)
	serve("/publish/success", func(*call) page { return redirect("/publish/publish") })
	for path, script := range fromTemplate[map[string]string]("creator scripts", nil) {
		serve(path, s.creatorPageHandler(script))
	}
	mux.Handle("POST "+d.Creator+"/api/cas/customer/web/service-ticket", s.api(withBody(s.serviceTicket)))
	mux.Handle("GET "+d.Creator+"/api/galaxy/user/info", s.api(s.creatorInfo))
	mux.Handle("GET "+d.Creator+"/api/media/v1/upload/creator/permit", s.api(s.creatorsOnly(uploadPermit)))
	s.handleAPI(mux, d.API+"/api/sns/v1/note/collection/pc", s.creatorsOnly, apiRoutes{
		"POST /list_v2": withBody(s.listCollections),
		"POST /create":  s.writeHandler(refuse, withBody(s.createCollection)),
	})
	s.handleAPI(mux, d.API+"/web_api/sns/v6/creator/long_text", s.creatorsOnly, apiRoutes{
		"POST /edit/summary/generate": func(*call) response {
			return succeed(map[string]string{"summary": "这是网站自动生成的摘要。"})
		},
		"POST /template/preview": listTemplates,
		"POST /article/images":   withBody(s.drawArticle),
	})
	mux.Handle("GET ark."+d.Domain+"/api/edith/bridge/trade_note/permission", s.api(s.refuseShopRights))
	s.handleAPI(mux, d.Creator+"/api/galaxy/creator/datacenter", s.creatorsOnly, apiRoutes{
		"GET /permission/query":            s.dataPermission,
		"GET /note/analyze/list":           s.noteTable,
		"GET /note/base":                   s.noteAnalysis,
		"GET /note/audience/source":        s.ifAnalysed("note sources"),
		"GET /note/audience/source/detail": s.ifAnalysed("demographics"),
	})
	s.handleAPI(mux, d.Creator+"/api/galaxy", s.creatorsOnly, apiRoutes{
		"GET /v2/creator/note/user/posted":                   s.managerList,
		"GET /creator/home/personal_info":                    s.accountTotals("account totals"),
		"GET /sandbox/rejection":                             s.rejectionReason,
		"GET /sandbox/terms":                                 s.pendingTerms,
		"GET /v2/creator/datacenter/account/base":            s.accountOverview,
		"GET /v2/creator/datacenter/audience/source/account": fixedResponse("account sources"),
		"GET /v2/creator/datacenter/audience/view/periods":   viewingHours,
		"GET /creator/data/fans/overall_new":                 s.accountTotals("follower counts"),
		"GET /creator/data/fans_portrait_new":                fixedResponse("demographics"),
		"GET /creator/select/topic/detail":                   fixedResponse("inspiration"),
	})
	s.handleAPI(mux, d.API+"/web_api/sns/capa/postgw", s.creatorsOnly, apiRoutes{
		"GET /note/detail":             s.noteToEdit("note to edit"),
		"GET /note/business_bind":      s.noteToEdit("settings to edit"),
		"PUT /note/update":             s.writeHandler(refusePost, withBody(s.updateNote)),
		"POST /note/delete":            s.writeHandler(refuse, s.deleteByQueryOrBody),
		"POST /permission/validate":    func(*call) response { return succeed(nil) },
		"POST /topic/batch_customized": withBody(createTopic),
	})
	s.handleAPI(mux, d.API+"/web_api/sns", s.creatorsOnly, apiRoutes{
		"POST /v2/note":                     s.writeHandler(refusePost, withBody(s.createNote)),
		"POST /v1/note/privacy":             s.writeHandler(refuse, s.setPrivacy),
		"POST /v1/local/poi/creator/search": withBody(searchPlaces),
		"POST /v1/search/user_info":         withBody(s.usersToMentionInNote),
		"POST /v1/search/topic":             withBody(s.searchTopics),
	})
}

// apiRoutes maps "METHOD /path" to a handler.
type apiRoutes map[string]apiHandler

// handleAPI wraps each route in the middleware, and registers it under the base (a host and a path prefix).
func (s *Site) handleAPI(mux *http.ServeMux, base string, middleware func(apiHandler) apiHandler, routes apiRoutes) {
	for route, h := range routes {
		method, path, _ := strings.Cut(route, " ")
		mux.Handle(method+" "+base+path, s.api(middleware(h)))
	}
}

func (s *Site) serveStatic(w http.ResponseWriter, r *http.Request) {
	// Do not use the system's MIME table: on Windows it can map a script to plain text.
	contentType := "text/css; charset=utf-8"
	if strings.HasSuffix(r.URL.Path, ".js") {
		contentType = "text/javascript; charset=utf-8"
	}
	file, err := web.ReadFile("web/static/" + r.PathValue("file"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	sleep(r.Context(), s.faultDelay(r))
	s.mu.Lock()
	for old, renamed := range s.faults.Rename {
		file = bytes.ReplaceAll(file, []byte(old), []byte(renamed))
	}
	s.mu.Unlock()
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(file)
}

func inStaticFiles(text string) bool {
	topLevel, _ := fs.Glob(web, "web/static/*")
	nested, _ := fs.Glob(web, "web/static/*/*")
	return slices.ContainsFunc(append(topLevel, nested...), func(path string) bool {
		file, _ := web.ReadFile(path)
		return bytes.Contains(file, []byte(text))
	})
}
