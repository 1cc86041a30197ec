package fetch

import (
	"context"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
)

// Linux leaves a connection unanswered while the listener's queue is full, and gives up only after two minutes.
func TestAConnectionThatIsNeverAnsweredIsRetried(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	testkit.Check(t, testkit.Must(listener.(*net.TCPListener).SyscallConn()).Control(func(fd uintptr) {
		testkit.Check(t, syscall.Listen(int(fd), 0))
	}))
	defer testkit.Must(net.Dial("tcp", listener.Addr().String())).Close()

	client := newRetryingClient()
	client.HTTPClient.Timeout = testkit.Patience
	var retried bool
	client.CheckRetry = func(ctx context.Context, response *http.Response, err error) (bool, error) {
		retried, _ = shouldRetry(ctx, response, err)
		return false, nil
	}
	response, err := client.Get("http://" + listener.Addr().String())
	if err == nil {
		response.Body.Close()
	}
	if err == nil || !strings.HasSuffix(err.Error(), "dial tcp "+listener.Addr().String()+": i/o timeout") || !retried {
		t.Errorf("got %v, retried: %t", err, retried)
	}
}
