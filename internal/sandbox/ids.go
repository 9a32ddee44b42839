package sandbox

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"time"
)

const (
	tokenLength = 46
	// A token in a page and a token in a share link start differently. The prefix is never checked.
	pageTokenPrefix, shareTokenPrefix = "AB", "CB"
	nonceLength                       = 8
)

// digest returns the same bytes for the same parts, so data derived from it survives a restart without being stored.
func digest(parts ...any) []byte {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return sum[:]
}

func hexDigest(digits int, parts ...any) string {
	return hex.EncodeToString(digest(parts...))[:digits]
}

// hashMod returns a number below n that depends only on parts.
func hashMod(n int, parts ...any) int {
	return int(binary.BigEndian.Uint32(digest(parts...))>>1) % n
}

func randomHex(digits int) string { return hexDigest(digits, rand.Text()) }

// objectID returns an id of 24 hex digits. The first eight are the creation time in Unix seconds.
func objectID(created time.Time, parts ...any) string {
	return fmt.Sprintf("%08x00000000%s", created.Unix(), hexDigest(8, parts...))
}

// newToken returns an xsec_token that is valid only for this note or user id. Each call returns a different token.
func newToken(prefix, id string) string {
	return prefix + tokenBody(digest(rand.Text())[:nonceLength], id)
}

// tokenBody encodes the nonce, followed by a digest that ties it to id. The 32 bytes fill the 44 characters after a token's prefix.
func tokenBody(nonce []byte, id string) string {
	return base64.URLEncoding.EncodeToString(append(nonce[:nonceLength:nonceLength], digest(nonce, id)[:24]...))
}

func isTokenFor(token, id string) bool {
	if len(token) != tokenLength {
		return false
	}
	body := token[len(pageTokenPrefix):]
	raw, err := base64.URLEncoding.DecodeString(body)
	return err == nil && body == tokenBody(raw[:nonceLength], id)
}
