package writes

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/test/usertext"
)

func TestEveryApprovalShowsUserTextUnchanged(t *testing.T) {
	w := newOfflineWriter(t)
	fixed := regexp.MustCompile(`^(\w*ID|Token|Source|Path|Dir|Visibility|Type|Remove|User)$`)
	for action, request := range map[xhs.Action]any{
		PostKind.Action: publication{}, EditKind.Action: edit{}, DeleteKind.Action: deletion{},
		SetVisibilityKind.Action: visibilityChange{},
		CommentKind.Action:       comment{}, DeleteCommentKind.Action: commentDeletion{},
		LikeKind.Action: reaction{}, CollectKind.Action: reaction{},
		FollowKind.Action: followRequest{},
	} {
		t.Run(string(action), func(t *testing.T) {
			usertext.Check(t, func(language messages.Language, text string) string {
				job := xhs.Job{Action: action, Request: must(json.Marshal(usertext.Fill(reflect.TypeOf(request), text, fixed)))}
				approval := Approval{DescribedJob: w.Describe(job), Account: xhs.Account{Nickname: text}}
				question := must(approval.question(messages.Audience{Lang: language}))
				if !strings.Contains(question, text) {
					t.Fatalf("the question lacks %q:\n%s", text, question)
				}
				return question
			})
		})
	}
}
