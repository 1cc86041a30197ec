// Command webbench is the two programs that stand beside the sandbox's proxy in a benchmark.
//
//	webbench client URL           sends 50 requests for each line of its input, and prints their times in nanoseconds
//	webbench proxy URL CA-FILE    is Go's own reverse proxy with TLS; it writes its certificate and prints its URL
package main

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"time"
)

const requestsPerLine = 50

func main() {
	switch {
	case len(os.Args) == 3 && os.Args[1] == "client":
		client(os.Args[2])
	case len(os.Args) == 4 && os.Args[1] == "proxy":
		proxy(os.Args[2], os.Args[3])
	default:
		log.Fatal("usage: webbench client URL, or webbench proxy URL CA-FILE")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// transport offers HTTP/2 only if the variable HTTP2 is set.
func transport() *http.Transport {
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	protocols.SetHTTP2(os.Getenv("HTTP2") != "")
	return &http.Transport{Protocols: protocols, DisableCompression: true}
}

// client sends the variable KEY as its token, and stops unless the server accepts it.
func client(address string) {
	kept := transport()
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		times := make([]any, requestsPerLine)
		for i := range times {
			request, err := http.NewRequest(http.MethodGet, address, nil)
			check(err)
			request.Header.Set("Authorization", "Bearer "+os.Getenv("KEY"))
			began := time.Now()
			response, err := kept.RoundTrip(request)
			check(err)
			_, err = io.Copy(io.Discard, response.Body)
			check(err)
			check(response.Body.Close())
			times[i] = time.Since(began).Nanoseconds()
			if response.StatusCode != http.StatusOK {
				log.Fatal(response.Status)
			}
		}
		fmt.Println(times...)
	}
}

// proxy serves until its input ends.
func proxy(address, caFile string) {
	target, err := url.Parse(address)
	check(err)
	reverse := httputil.NewSingleHostReverseProxy(target)
	reverse.Transport = transport()
	server := httptest.NewUnstartedServer(reverse)
	server.EnableHTTP2 = os.Getenv("HTTP2") != ""
	server.StartTLS()
	check(os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}
