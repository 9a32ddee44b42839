package sandbox

import (
	"bytes"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// ownPrefix starts the paths that have no counterpart on the real site. They
// are served on every host, and neither logged nor delayed.
const ownPrefix = "/_sandbox/"

func (s *Site) routes() http.Handler {
	site := http.NewServeMux()
	for _, d := range []deployment{mainland, international} {
		s.mainPages(site, d)
		s.mainAPI(site, d)
		s.creatorRoutes(site, d)
	}
	site.Handle("GET xhslink.com/", s.document(s.followShortLink))
	site.Handle("GET xhslink.cn/", s.document(s.followShortLink))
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
	root.HandleFunc("GET "+ownPrefix+"static/{file...}", s.serveStatic)
	root.HandleFunc("POST "+ownPrefix+"press/{kind}", s.countPress)
	root.Handle("POST "+ownPrefix+"sms", s.api(withBody(s.checkSMS)))
	root.Handle("POST "+ownPrefix+"challenge", s.api(withBody(s.passChallenge)))
	return root
}

func (s *Site) mainPages(mux *http.ServeMux, d deployment) {
	for path, h := range map[string]pageHandler{
		"/{$}":                        func(*call) page { return redirect("/explore") },
		"/explore":                    s.faultable(s.explorePage),
		"/explore/{note}":             s.faultable(s.notePage),
		"/discovery/item/{note}":      s.faultable(s.notePage),
		"/search_result/{note}":       s.faultable(s.notePage),
		"/user/profile/{user}/{note}": s.faultable(s.notePage),
		"/search_result":              s.faultable(s.searchPage),
		"/search_result/{$}":          s.faultable(s.searchPage),
		"/user/profile/{user}":        s.faultable(s.profilePage),
		"/notification":               s.faultable(s.notificationPage),
		"/login":                      s.loginPage,
		"/login/arrive":               s.arriveOverseas,
		"/website-login/error":        securityErrorPage,
		"/website-login/captcha":      challengePage,
		"/404/{source}":               unavailableRedirect,
		"/404":                        s.notFoundPage,
		"/":                           s.notFoundPage,
	} {
		mux.Handle("GET "+d.WWW+path, s.document(h))
	}
	mux.Handle("GET "+d.Domain+"/", s.document(func(c *call) page {
		return redirect("https://" + d.WWW + c.URL.RequestURI())
	}))
}

func (s *Site) mainAPI(mux *http.ServeMux, d deployment) {
	const prefix = "/api/sns/web"
	write := func(h apiHandler) apiHandler { return membersOnly(s.write(refuse, h)) }
	search := membersOnly(withBody(s.search))
	s.handleAPI(mux, d.API+prefix, map[string]apiHandler{
		"GET /v2/user/me":                whoAmI,
		"POST /v1/login/qrcode/create":   s.createQR,
		"GET /v1/login/qrcode/status":    s.finishLogin,
		"GET /v1/login/logout":           s.logOut,
		"POST /v1/homefeed":              withBody(s.homeFeed),
		"POST /v1/homefeed/initial_load": withBody(s.homeFeed),
		"POST /v1/note/metrics_report":   func(*call) reply { return succeed(nil) },
		"POST /v1/feed":                  withBody(s.noteOverlay),
		"POST /v1/search/notes":          search,
		"GET /v1/search/recommend":       membersOnly(suggest),
		"GET /v1/search/trending/query":  membersOnly(fixedReply("trending")),
		"GET /v2/comment/page":           s.commentPage,
		"GET /v2/comment/sub/page":       membersOnly(s.commentPage),
		"GET /v1/user_posted":            membersOnly(s.profileList(postedTab)),
		"GET /v2/note/collect/page":      membersOnly(s.profileList(collectedTab)),
		"GET /v1/note/like/page":         membersOnly(s.profileList(likedTab)),
		"GET /unread_count":              membersOnly(s.unreadCounts),
		"GET /v1/you/{tab}":              membersOnly(s.notificationList),
		"POST /v1/comment/post":          write(withBody(s.postComment)),
		"POST /v1/comment/delete":        write(withBody(s.deleteComment)),
		"POST /v1/user/follow":           write(s.follow(true)),
		"POST /v1/user/unfollow":         write(s.follow(false)),
		"POST /v1/search/usersearch":     membersOnly(withBody(s.searchUsers)),
		"POST /v1/comment/like":          write(s.likeComment(true)),
		"POST /v1/comment/dislike":       write(s.likeComment(false)),
		"POST /v1/note/like":             write(s.like(true)),
		"POST /v1/note/dislike":          write(s.like(false)),
		"POST /v1/note/collect":          write(s.collect(true)),
		"POST /v1/note/uncollect":        write(s.collect(false)),
	})
	mux.Handle("POST "+d.Search+prefix+"/v2/search/notes", s.api(search))
	mux.Handle("POST "+d.API+"/api/qrcode/userinfo", s.api(withBody(s.pollQR)))
}

func (s *Site) creatorRoutes(mux *http.ServeMux, d deployment) {
	for path, h := range map[string]pageHandler{
		"/{$}":              s.creatorLogin,
		"/login":            s.creatorLogin,
		"/new/home":         s.creatorPage("home"),
		"/new/note-manager": s.creatorPage("manager"),
		"/publish/publish":  s.creatorPage("publish"),
		"/publish/update":   s.creatorPage("update"),
		"/publish/success":  func(*call) page { return redirect("/publish/publish") },

		"/statistics/account/v2":    s.creatorPage("overview"),
		"/statistics/data-analysis": s.creatorPage("analysis"),
		"/statistics/note-detail":   s.creatorPage("note"),
		"/statistics/fans-data":     s.creatorPage("followers"),
		"/new/inspiration":          s.creatorPage("inspiration"),
	} {
		mux.Handle("GET "+d.Creator+path, s.document(h))
	}
	s.handleAPI(mux, d.Creator+"/api", map[string]apiHandler{
		"POST /cas/customer/web/service-ticket":   withBody(s.serviceTicket),
		"GET /galaxy/user/info":                   s.creatorInfo,
		"GET /galaxy/v2/creator/note/user/posted": s.creatorsOnly(s.postedNotes),
		"GET /media/v1/upload/creator/permit":     s.creatorsOnly(uploadPermit),

		"GET /galaxy/creator/home/personal_info":           s.accountTotals("account totals"),
		"GET /galaxy/creator/datacenter/permission/query":  s.creatorsOnly(s.dataPermission),
		"GET /galaxy/sandbox/terms":                        s.creatorsOnly(s.pendingTerms),
		"GET /galaxy/v2/creator/datacenter/account/base":   s.creatorsOnly(s.accountOverview),
		"GET /galaxy/creator/datacenter/note/analyze/list": s.creatorsOnly(s.analysedNotes),

		"GET /galaxy/creator/datacenter/note/base":                   s.creatorsOnly(s.noteFigures),
		"GET /galaxy/creator/datacenter/note/audience/source":        s.ifAnalysed("note sources"),
		"GET /galaxy/creator/datacenter/note/audience/source/detail": s.ifAnalysed("demographics"),
		"GET /galaxy/v2/creator/datacenter/audience/source/account":  s.creatorsOnly(fixedReply("account sources")),
		"GET /galaxy/v2/creator/datacenter/audience/view/periods":    s.creatorsOnly(viewingHours),
		"GET /galaxy/creator/data/fans/overall_new":                  s.accountTotals("follower counts"),
		"GET /galaxy/creator/data/fans_portrait_new":                 s.creatorsOnly(fixedReply("demographics")),
		"GET /galaxy/creator/select/topic/detail":                    s.creatorsOnly(fixedReply("inspiration")),
	})
	mux.Handle("GET ark."+d.Domain+"/api/edith/bridge/trade_note/permission", s.api(s.shopRights))
	s.handleAPI(mux, d.API, map[string]apiHandler{
		"POST /web_api/sns/v2/note":                            s.creatorsOnly(s.write(refusePost, withBody(s.createNote))),
		"GET /web_api/sns/capa/postgw/note/detail":             s.creatorsOnly(s.noteToEdit("note to edit")),
		"GET /web_api/sns/capa/postgw/note/business_bind":      s.creatorsOnly(s.noteToEdit("settings to edit")),
		"PUT /web_api/sns/capa/postgw/note/update":             s.creatorsOnly(s.write(refusePost, withBody(s.updateNote))),
		"POST /web_api/sns/v1/note/privacy":                    s.creatorsOnly(s.write(refuse, s.setPrivacy)),
		"POST /web_api/sns/v1/local/poi/creator/search":        s.creatorsOnly(withBody(searchPlaces)),
		"POST /web_api/sns/capa/postgw/note/delete":            s.creatorsOnly(s.write(refuse, s.deleteByQueryOrBody)),
		"POST /web_api/sns/capa/postgw/permission/validate":    s.creatorsOnly(func(*call) reply { return succeed(nil) }),
		"POST /web_api/sns/v1/search/topic":                    s.creatorsOnly(withBody(s.searchTopics)),
		"POST /web_api/sns/capa/postgw/topic/batch_customized": s.creatorsOnly(withBody(createTopic)),
		"POST /api/sns/v1/note/collection/pc/list_v2":          s.creatorsOnly(listCollections),
	})
}

// handleAPI registers "METHOD /path" routes under base, a host and path prefix.
func (s *Site) handleAPI(mux *http.ServeMux, base string, routes map[string]apiHandler) {
	for route, h := range routes {
		method, path, _ := strings.Cut(route, " ")
		mux.Handle(method+" "+base+path, s.api(h))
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
	pause(r.Context(), s.delayFor(r))
	s.mu.Lock()
	for old, renamed := range s.faults.Rename {
		file = bytes.ReplaceAll(file, []byte(old), []byte(renamed))
	}
	s.mu.Unlock()
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(file)
}

func isStatic(text string) bool {
	shared, _ := fs.Glob(web, "web/static/*")
	bySite, _ := fs.Glob(web, "web/static/*/*")
	return slices.ContainsFunc(append(shared, bySite...), func(path string) bool {
		file, _ := web.ReadFile(path)
		return bytes.Contains(file, []byte(text))
	})
}
