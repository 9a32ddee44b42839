package post

import (
	"strings"
	"time"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
)

// Post is a draft in normalized form. Its JSON is stored and hashed to recognise a post that is sent twice,
// so a new field must go last and be omitted when unset. The golden tests check that.
type Post struct {
	Type  Type   `json:"type"`
	Title string `json:"title"`
	// Body has LF line breaks only, and no trailing topics.
	Body string `json:"body"`
	// Topics are names without their #.
	Topics []string `json:"topics,omitempty"`

	// The fields from here to Location hold the values of [Options].
	Visibility Visibility `json:"visibility"`
	// ScheduledAt is zero, or a whole minute in [xhs.Beijing].
	ScheduledAt time.Time   `json:"scheduledAt,omitzero"`
	Declaration Declaration `json:"declaration,omitempty"`
	Original    bool        `json:"original,omitempty"`
	Collection  string      `json:"collection,omitempty"`
	Products    []string    `json:"products,omitempty"`
	// Location is a place's name, perhaps followed by ", " and words of its address.
	Location string `json:"location,omitempty"`

	// InlineTopics holds the byte offsets of the topics that appear within Body as #name.
	// They correspond to the first entries of Topics. Only a [Draft] with Verbatim set gives inline topics.
	InlineTopics []int `json:"inlineTopics,omitempty"`

	// Article is set only if Type is [Article].
	Article *LongArticle `json:"article,omitempty"`
	// The fields below also hold the values of [Options].
	Template         string    `json:"template,omitempty"`
	Mentions         []Mention `json:"mentions,omitempty"`
	CreateCollection bool      `json:"createCollection,omitempty"`
}

// RawOptions holds options as the caller wrote them, keyed by name. Each value is a list of strings; a boolean is "true" or "false".
type RawOptions map[string][]string

// Option is one setting of a post. It defines a tool argument, a command flag, a key in a post file, and the line shown to a user
// who approves the post or posts by hand.
// Package creator, which fills in the site's form, must have an option of the same name. Otherwise it refuses a post that sets the option.
type Option struct {
	Name string
	// Type is the argument's JSON Schema type. Choices lists its values, if they are a fixed set.
	Type    string
	Choices []string
	// About describes the option in the user's help text. Hint is the shorter description for an AI model.
	About, Hint string
	Label       messages.Text
	// Default is shown if the option is unset. It may be empty.
	Default messages.Text
	// NeedsSite is set if only the site can tell whether a value is valid.
	NeedsSite bool
	// Values returns the option's values in a post, or nil if the post does not set it.
	Values func(Post) []messages.Text
	read   func(r *Report, given []string, now time.Time)
}

// Options are the settings of a post, in the order in which they are read and shown.
var Options = []Option{
	{
		Name: "visibility", Type: "string", Choices: []string{"public", "private", "friends"},
		About: "Who can see it (default public).", Hint: "Who can see it.",
		Label: messages.New("Visible to"), Default: Public.Label(),
		Values: func(p Post) []messages.Text {
			return valueIf(p.Visibility == Private || p.Visibility == Friends, p.Visibility.Label())
		},
		read: func(r *Report, given []string, _ time.Time) {
			r.Post.Visibility = choose(r, "visibility", singleValue(given), visibilities, messages.New("public, private or friends"))
		},
	},
	{
		Name: "schedule_at", Type: "string",
		About: "Have the site publish it 1 hour to 13 days from now, as 2027-01-31 19:00. Without a zone it is Beijing time.",
		Hint:  "As 2027-01-31 19:00, Beijing; 1 hour to 13 days ahead.",
		Label: messages.New("When"), Default: messages.New("now"),
		Values: func(p Post) []messages.Text { return valueIf(!p.ScheduledAt.IsZero(), TimeLabel(p.ScheduledAt)) },
		read:   func(r *Report, given []string, now time.Time) { r.readSchedule(singleValue(given), now) },
	},
	{
		Name: "declaration", Type: "string", Choices: []string{"ai", "fiction", "ad"},
		Hint:  "By law, ai if a model made any of it.",
		About: "The label on the content. Give ai if a model generated any of it.",
		Label: messages.New("Declared as"),
		Values: func(p Post) []messages.Text {
			return map[Declaration][]messages.Text{
				AI:      {messages.New("ai (has AI-made content)")},
				Fiction: {messages.New("fiction")},
				Ad:      {messages.New("ad (has advertising)")},
			}[p.Declaration]
		},
		read: func(r *Report, given []string, _ time.Time) {
			choices := messages.New("ai, fiction or ad, or leave it out")
			r.Post.Declaration = choose(r, "declaration", singleValue(given), declarations, choices)
		},
	},
	{
		Name: "original", Type: "boolean", Hint: "Declares it original.", About: "Declare it your original work.",
		Label: messages.New("Original"),
		Values: func(p Post) []messages.Text {
			return valueIf(p.Original, messages.New("declared as your own work"))
		},
		read: func(r *Report, given []string, _ time.Time) { r.Post.Original = singleValue(given) == "true" },
	},
	{
		Name: "collection", Type: "string", NeedsSite: true, Hint: "Its exact name.",
		About:  "The exact name of one of your collections. Not for a private note.",
		Label:  messages.New("Collection"),
		Values: func(p Post) []messages.Text { return valueIf(p.Collection != "", messages.Untranslated(p.Collection)) },
		read: func(r *Report, given []string, _ time.Time) {
			r.readCollection(singleValue(given))
			if r.Post.Collection != "" && r.Post.Visibility == Private {
				r.refuse("collection", "the site silently drops the collection of a private note; leave it out or change visibility")
			}
		},
	},
	{
		Name: "create_collection", Type: "boolean", Hint: "If it is missing.",
		About:  "Create the collection if you have none of that name.",
		Label:  messages.New("New collection"),
		Values: func(p Post) []messages.Text { return valueIf(p.CreateCollection, CreateCollectionLabel) },
		read:   func(r *Report, given []string, _ time.Time) { r.readCreateCollection(singleValue(given) == "true") },
	},
	{
		Name: "products", Type: "array", NeedsSite: true,
		Hint: "Names or ids of goods.", About: "Exact names or ids of goods from your shop.",
		Label: messages.New("Products"),
		Values: func(p Post) (names []messages.Text) {
			for _, product := range p.Products {
				names = append(names, messages.Untranslated(product))
			}
			return names
		},
		read: func(r *Report, given []string, _ time.Time) {
			var products []string
			for _, product := range given {
				product = tidy(product)
				if product != "" {
					products = append(products, product)
				}
			}
			r.Post.Products = r.removeRepeats("products", products)
			r.requireOneLine("products", strings.Join(r.Post.Products, " "))
		},
	},
	{
		Name: "location", Type: "string", NeedsSite: true,
		About:  "A place's exact name. For a common one, add a comma and its city or street.",
		Hint:   "Name, or name, city.",
		Label:  messages.New("Place"),
		Values: func(p Post) []messages.Text { return valueIf(p.Location != "", messages.Untranslated(p.Location)) },
		read: func(r *Report, given []string, _ time.Time) {
			location := tidy(singleValue(given))
			r.requireOneLine("location", location)
			name, area, _ := strings.Cut(strings.ReplaceAll(location, "，", ","), ",")
			r.Post.Location = tidy(name)
			if location != "" && isBlank(name) {
				r.refuse("location", "has no name before its comma; write it as 人民公园, 成都")
			} else if tidy(area) != "" {
				r.Post.Location += ", " + tidy(area)
			}
		},
	},
	{
		Name: "mentions", Type: "array", NeedsSite: true, Hint: "Ids or 小红书号; put @nickname in the text.",
		About: "Users to mention, by id, profile link or Xiaohongshu number. Write each in the text as @nickname.",
		Label: messages.New("Mentions"),
		Values: func(p Post) (users []messages.Text) {
			for _, mention := range p.Mentions {
				users = append(users, mention.Label())
			}
			return users
		},
		read: func(r *Report, given []string, _ time.Time) {
			mentions, problems := ReadMentions(given)
			r.Post.Mentions, r.Problems = mentions, append(r.Problems, problems...)
			if len(mentions) > strings.Count(r.Post.Body, "@") {
				r.refuse("mentions", "names more users than the text has @ signs; write each user in the text as @nickname")
			}
		},
	},
	{
		Name: "template", Type: "string", NeedsSite: true, Hint: "An article's layout, as 清晰明朗.",
		About:  "The site's name for the layout of an article, such as 清晰明朗. By default the site chooses.",
		Label:  messages.New("Template"),
		Values: func(p Post) []messages.Text { return valueIf(p.Template != "", messages.Untranslated(p.Template)) },
		read: func(r *Report, given []string, _ time.Time) {
			r.Post.Template = tidy(singleValue(given))
			r.requireOneLine("template", r.Post.Template)
			if r.Post.Template != "" && r.Post.Type != Article {
				r.refuse("template", "is only for an article; give type article, or choose the look of cards with theme")
			}
		},
	},
}

// Settings describes the options that the post sets, for a user who posts by hand in the app.
func (p Post) Settings() (settings []messages.Text) {
	for _, option := range Options {
		if values := option.Values(p); len(values) > 0 {
			settings = append(settings, messages.New("%v: %v", option.Label, messages.Join(", ", values...)))
		}
	}
	return settings
}

func TimeLabel(due time.Time) messages.Text {
	return messages.New("%s, Beijing time", due.In(xhs.Beijing).Format(minuteLayout))
}

// singleValue returns the value of an option that is not a list.
func singleValue(given []string) string { return strings.Join(given, " ") }

func valueIf(isSet bool, value messages.Text) []messages.Text {
	if isSet {
		return []messages.Text{value}
	}
	return nil
}
