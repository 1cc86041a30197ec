package gateway

import (
	"os"
	"testing"
	"time"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/testdata/testkit"
)

func TestAnOpenAskIsClosedOnce(t *testing.T) {
	ctx, file := t.Context(), openAskFile(home.Dirs{State: t.TempDir()}, "make deploy")
	sample := testkit.Must(os.ReadFile(testkit.Root("testdata", "formats", "open-ask-v1.json")))
	testkit.Check(t, home.WriteBytes(string(file), sample))
	first := testkit.Must(file.open(ctx))
	if first.Nonce != "K3QW7ZP2M5XR4T6VYB2NDH7JCA" || !testkit.Must(file.close(ctx, first)) {
		t.Fatalf("the sample was not taken up and closed: %+v", first)
	}
	second := testkit.Must(file.open(ctx))
	if second.Nonce == first.Nonce || testkit.Must(file.close(ctx, first)) {
		t.Error("an ask was closed twice")
	}
	second.Expires = time.Now()
	testkit.Check(t, home.Write(string(file), second))
	if testkit.Must(file.open(ctx)).Nonce == second.Nonce {
		t.Error("an expired ask was taken up")
	}
}
