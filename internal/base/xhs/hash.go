package xhs

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// SHA256 returns the SHA-256 of data in hexadecimal.
func SHA256[Data string | []byte](data Data) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(data)))
}

// CopyHashed is like [io.Copy], but also returns the [SHA256] of what it copied.
func CopyHashed(to io.Writer, from io.Reader) (hash string, size int64, err error) {
	sum := sha256.New()
	buffer := make([]byte, 256<<10)
	size, err = io.CopyBuffer(io.MultiWriter(to, sum), from, buffer)
	return hex.EncodeToString(sum.Sum(nil)), size, err
}

// HashFile returns a file's [SHA256], or "" if the file is unreadable. Pass [os.Open] or [os.Root.Open].
func HashFile(open func(string) (*os.File, error), path string) string {
	file, err := open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash, _, err := CopyHashed(io.Discard, file)
	if err != nil {
		return ""
	}
	return hash
}
