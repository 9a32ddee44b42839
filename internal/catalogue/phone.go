package catalogue

import (
	"context"
	"time"

	"xhs-mcp/internal/base/config"
	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/xhs"
	"xhs-mcp/internal/content/draft"
	"xhs-mcp/internal/daemon/phone"
)

const SendToPhoneTool = "xhs_send_to_phone"

type phoneInput struct {
	DraftID string `json:"draft_id" arg:"required,positional" about:"The draft to send." hint:"A stored draft."`
}

type PhoneResult struct {
	Message   messages.Text `json:"message"`
	DraftID   string        `json:"draftId"`
	Revision  int           `json:"revision"`
	URL       string        `json:"url,omitempty" about:"a secret: it shows this revision to anyone who has it"`
	ExpiresAt time.Time     `json:"expiresAt,omitzero"`
	QRPath    string        `json:"qrPath,omitempty"`
	Folder    string        `json:"folder,omitempty" about:"instead of a link, if there is no way to reach a phone"`
	Next      messages.Text `json:"next,omitzero" about:"with folder, how to turn a link on"`
	sharedFiles
}

var _ = define(Tool{
	Name: SendToPhoneTool, Title: "Send a draft to your phone, to post it by hand", Command: "draft send", Toolset: toolsetPublish,
	About:  "Get a QR code to show the user: it opens a draft on their phone, to post by hand. Needs no login.",
	Effect: Effect{Offline: true}, AttachesPictures: true,
}, func(ctx context.Context, call *Call, in phoneInput) (PhoneResult, error) {
	input := draft.Input{Policy: call.Caller.Policy, DraftID: in.DraftID}
	route, hasRoute := phone.RouteFor(call.Caller.PhoneLink, call.ConsoleURL())
	if !hasRoute {
		return sendToFolder(ctx, call, input)
	}
	link, err := call.Phone.Send(ctx, input, route)
	if err != nil {
		return PhoneResult{}, err
	}
	call.reply.Warn(link.Warnings...)
	call.attach(xhs.Picture{Data: link.QR, MIME: "image/png"})
	message := messages.New("Scan the code with the phone. The link works for %d minutes.", int(xhs.PhoneLinkLifetime.Minutes()))
	if phone.IsOnlyLocal(link.URL) {
		call.warn("This address opens only on this computer. For a phone on the same Wi-Fi, the user can set XHS_PHONE_LINK=lan.")
	} else if route.ConsoleURL == nil {
		message = messages.New("%v The phone must be on the same network as this computer.", message)
	}
	return PhoneResult{
		Message:   message,
		DraftID:   link.DraftID,
		Revision:  link.Revision,
		URL:       link.URL,
		ExpiresAt: inBeijing(link.ExpiresAt),
		QRPath:    link.QRPath,
	}, nil
})

// sendToFolder writes the draft's pictures and caption to a folder. It is the fallback if there is no way to serve a link to a phone.
func sendToFolder(ctx context.Context, call *Call, input draft.Input) (PhoneResult, error) {
	request, err := call.Drafts.BuildManualPost(ctx, input)
	if err != nil {
		return PhoneResult{}, err
	}
	prepared, err := draft.Prepare(ctx, call.Config, request, call.Content.PreparedFolder(request.DraftID))
	if err != nil {
		return PhoneResult{}, err
	}
	call.reply.Warn(prepared.Warnings...)
	r := PhoneResult{
		Message: messages.New("There is no link to a phone, so the pictures and the caption were written to a folder."),
		DraftID: request.DraftID, Revision: request.Revision, Folder: prepared.Folder,
		Next: messages.New("For a QR code, the user can run %v in their own terminal, or set XHS_PHONE_LINK=lan "+
			"(phone_link in config.toml) to allow links on their local network.", messages.SendDraft.WithPositional(request.DraftID)),
	}
	if call.Caller.PhoneLink == config.PhoneLinkLAN {
		r.Next = messages.New("This computer has no address on a local network. The user can connect it to the phone's Wi-Fi, " +
			"or set XHS_PHONE_LINK to one of its IP addresses.")
	}
	_, r.sharedFiles = call.shareFiles(append(prepared.Paths, prepared.CaptionPath))
	return r, call.Drafts.MarkPrepared(ctx, request)
}
