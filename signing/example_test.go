package signing_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/byleave/byleave/internal/sandbox/example"
	"github.com/byleave/byleave/signing"
)

// ssh-keygen signs, as it would for git. Verifying takes only the public key.
func Example() {
	clone := example.NewClone() // for ana's key
	defer clone.Remove()

	ana := signing.Settings{Format: "ssh", Key: clone.Ana.SigningKey, Env: clone.Env}
	signature, err := ana.Sign(context.Background(), []byte("pool = 50"))
	if err != nil {
		log.Fatal(err)
	}

	trusted, err := signing.ParseKeys(clone.Ana.Public)
	if err != nil {
		log.Fatal(err)
	}
	key, err := signing.Verify(trusted, []byte("pool = 50"), signature, time.Now())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("signed with a key of the format", key.Format())

	_, err = signing.Verify(trusted, []byte("pool = 500"), signature, time.Now())
	fmt.Println("another message is refused:", errors.Is(err, signing.ErrBadSignature))
	// Output:
	// signed with a key of the format ssh
	// another message is refused: true
}
