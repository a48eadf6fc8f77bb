package install

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"
)

// hashBytes returns the hash of a file's content. It must tell an edit, not
// resist forgery: whoever can forge a file can rewrite its record too. SHA-256
// would be a tenth of a conversion's cost.
func hashBytes(data []byte) string { return hashText(xxhash.Sum64(data)) }

func hashStream(r io.Reader) (hash string, size int64, err error) {
	sum := xxhash.New()
	size, err = io.Copy(sum, r)
	return hashText(sum.Sum64()), size, err
}

func hashText(sum uint64) string { return fmt.Sprintf("%016x", sum) }

// digest returns a hash that gives nothing away, for a config value, which may
// hold a secret.
func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
