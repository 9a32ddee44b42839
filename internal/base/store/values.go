package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"xhs-mcp/internal/base/database"
	"xhs-mcp/internal/base/xhs"
)

// Key names one stored value of type T.
type Key[T any] string

// Get returns the value, or the zero value if none was set.
func (k Key[T]) Get(ctx context.Context, s *Store) (value T, err error) {
	err = s.scanJSON(ctx, "fact", &value, string(k))
	if errors.Is(err, sql.ErrNoRows) {
		return value, nil
	}
	return value, err
}

func (k Key[T]) Set(ctx context.Context, s *Store, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	s.backupIsStale.Store(true)
	return s.exec(ctx, "setFact", string(k), string(data))
}

// SaveTokens saves the site's tokens for opening notes and profiles. See [xhs.Ref].
func (s *Store) SaveTokens(ctx context.Context, refs ...xhs.Ref) error {
	if len(refs) == 0 {
		return nil
	}
	return s.exec(ctx, "saveTokens", database.JSON(refs), time.Now().UnixMilli())
}

// SavedToken returns the saved [xhs.Ref] for an id. Its token is empty if none was saved.
func (s *Store) SavedToken(ctx context.Context, id string) (xhs.Ref, error) {
	ref := xhs.Ref{ID: id}
	err := s.db.QueryRowContext(ctx, query("tokenByID"), id).Scan(&ref.Token, &ref.Source)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return ref, s.explain(err)
}
