package cli

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"xhs-mcp/internal/base/messages"
	"xhs-mcp/internal/base/protocol"
	"xhs-mcp/internal/front/link"
)

func (a *app) libraryCommands() []*cobra.Command {
	stats := &cobra.Command{
		Use: "stats", Short: "Count what the library holds", Args: noArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.postAndShow(command.Context(), "holdings", protocol.RouteLibraryStats, nil)
		},
	}
	var all bool
	forget := &cobra.Command{
		Use:   "forget (ID | --all)",
		Short: "Erase a comment, a note with its comments, an author's content or everything from the library and downloads",
		Args:  argCount(0, 1),
		RunE: func(command *cobra.Command, words []string) error {
			id := strings.TrimSpace(strings.Join(words, ""))
			hasID := id != ""
			if all == hasID { // both, or neither
				return messages.Errorf("give either an id or link, or --all")
			}
			return a.postAndShow(command.Context(), "message", protocol.RouteForgetItems, []byte(id))
		},
	}
	forget.Flags().BoolVar(&all, "all", false, "erase the whole library of the user who is logged in")
	return []*cobra.Command{stats, forget}
}

func (a *app) backupCommand() *cobra.Command {
	var reread bool
	command := &cobra.Command{
		Use:   "backup DIR",
		Short: "Save your own notes as post files, with their pictures, video, comments and statistics",
		Args:  argCount(1, 1),
		RunE: func(command *cobra.Command, words []string) error {
			dir, err := filepath.Abs(words[0])
			if err != nil || words[0] == "" {
				return messages.Errorf("DIR must name a folder")
			}
			result, err := a.backUp(command.Context(), protocol.Backup{ID: rand.Text(), Dir: dir, Policy: a.config.Policy, Reread: reread})
			if command.Context().Err() != nil {
				a.printMessage("\nStopped. Run %v to continue from here.", messages.Backup.WithPositional(dir))
				return err
			}
			if err != nil {
				return a.showOutcome("backup", nil, err)
			}
			return a.showResult("backup", result)
		},
	}
	command.Flags().BoolVar(&reread, "reread", false, "read every note again, to find edits that the site's list does not show")
	return command
}

// backUp runs a backup to its end, and polls for progress by repeating the request.
// If the daemon dies, a new daemon continues the backup.
func (a *app) backUp(ctx context.Context, request protocol.Backup) (*mcp.CallToolResult, error) {
	body, _ := json.Marshal(request)
	bar := a.newProgressBar()
	defer bar.Clear() //nolint:errcheck // There is nowhere to report a broken terminal.
	for {
		result, err := a.daemonClient.PostUserAction(ctx, protocol.RouteBackup, body)
		if link.IsConnectionBroken(ctx, err) { // Posting again reconnects.
			result, err = a.daemonClient.PostUserAction(ctx, protocol.RouteBackup, body)
		}
		if err != nil {
			return nil, err
		}
		p := protocol.DecodeResult[protocol.BackupProgress](result)
		if result.IsError || p.Finished {
			return result, nil
		}
		doneCount := p.Saved + p.Unchanged + len(p.Unopened)
		a.showProgress(bar, p.Step, 100*float64(doneCount)/float64(max(p.Notes, 1)))
	}
}
