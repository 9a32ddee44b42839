package metadata

import (
	"bytes"
	"testing"
)

func FuzzExif(f *testing.F) {
	f.Add([]byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"))
	f.Add([]byte("II*\x00\x08\x00\x00\x00\x01\x00\x69\x87\x04\x00\x01\x00\x00\x00\x16\x00\x00\x00" +
		"\x01\x00\x00\xa5\x05\x00\x01\x00\x00\x00\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, block []byte) {
		once := reduceExif(block)
		if twice := reduceExif(once); !bytes.Equal(once, twice) || len(once)%2 != 0 || len(once) > 300 {
			t.Errorf("got %q, and then %q", once, twice)
		}
	})
}
