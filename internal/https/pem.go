package https

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

// armour finds a block's first and last lines, which pasting indents and cat runs together.
var armour = regexp.MustCompile(`-----(BEGIN|END) [A-Z0-9 ]+-----`)

// readCertificates returns a file's certificates as clean PEM.
func readCertificates(path string) (chain []byte, err error) {
	blocks, err := readBlocks(path)
	if err != nil {
		return nil, err
	}
	for _, block := range blocks {
		if block.Type != "CERTIFICATE" {
			continue
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return nil, fmt.Errorf("%s holds a damaged certificate: %w", path, err)
		}
		chain = append(chain, pem.EncodeToMemory(block)...)
	}
	if chain == nil {
		return nil, fmt.Errorf("%s holds no certificate, but a %s", path, blocks[0].Type)
	}
	return chain, nil
}

// readKey returns a file's first private key as clean PEM.
func readKey(path string) ([]byte, error) {
	blocks, err := readBlocks(path)
	if err != nil {
		return nil, err
	}
	for _, block := range blocks {
		switch {
		case block.Type == "ENCRYPTED PRIVATE KEY" || strings.Contains(block.Headers["Proc-Type"], "ENCRYPTED"):
			return nil, fmt.Errorf("the key in %s has a passphrase: write a copy without one, with openssl pkey", path)
		case strings.HasSuffix(block.Type, "PRIVATE KEY"):
			return pem.EncodeToMemory(block), nil
		}
	}
	return nil, fmt.Errorf("%s holds no private key, but a %s", path, blocks[0].Type)
}

// readBlocks returns one block or more. It refuses a damaged one, which pem.Decode
// would skip, leaving a chain that only some clients accept.
func readBlocks(path string) (blocks []*pem.Block, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of 1 MiB", path)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	lines := bytes.FieldsFunc(armour.ReplaceAll(text, []byte("\n$0\n")), func(r rune) bool { return r == '\r' || r == '\n' })
	for block, rest := pem.Decode(bytes.Join(lines, []byte("\n"))); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	if len(blocks) < bytes.Count(text, []byte("-----BEGIN")) {
		return nil, fmt.Errorf("%s holds a PEM block that is damaged or cut short", path)
	}
	if blocks == nil {
		return nil, fmt.Errorf("%s is not PEM, the text form with -----BEGIN lines; openssl converts DER and PKCS #12 files to it", path)
	}
	return blocks, nil
}
