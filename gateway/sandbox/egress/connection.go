package egress

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"time"
)

// How long a client may be silent before the proxy takes it that the server speaks first, as in MySQL and SMTP.
const (
	silenceIfGranted = 100 * time.Millisecond
	silenceOtherwise = 3 * time.Second
)

const tlsHandshakeRecord = 0x16

// connection is a program's connection, with what is known of it so far.
type connection struct {
	net.Conn
	reader *bufio.Reader // has what was looked at and not yet used

	command   *Command
	to        destination
	decrypted bool
}

func newConnection(conn net.Conn, command *Command, to destination) *connection {
	return &connection{Conn: conn, reader: bufio.NewReader(conn), command: command, to: to}
}

func (c *connection) Read(b []byte) (int, error) { return c.reader.Read(b) }

// CloseWrite ends what is sent, and goes on reading.
func (c *connection) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return c.Close()
}

// Serve serves a connection that a command made to a host and port, and closes it in the end.
// The connection may also ask for other hosts, as a client does of an HTTP proxy.
func (p *Proxy) Serve(command *Command, conn net.Conn, host string, port uint16) {
	p.serve(newConnection(conn, command, destination{host: host, port: port}))
}

func (p *Proxy) serve(c *connection) {
	stop := context.AfterFunc(p.ctx, func() { c.Close() })
	defer stop()
	first, err := p.firstByte(c)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		p.tunnel(c)
	case err != nil:
		c.Close()
	case first == tlsHandshakeRecord && !c.decrypted:
		p.serveTLS(c)
	case c.speaksHTTP():
		p.accepted.give(c)
	default:
		p.tunnel(c)
	}
}

// firstByte waits for the client to speak. On the web's own ports it always speaks first.
func (p *Proxy) firstByte(c *connection) (byte, error) {
	if c.to.port != 80 && c.to.port != 443 {
		defer c.SetReadDeadline(time.Time{}) //nolint:errcheck // the next read fails too
		if !c.speaksWithin(silenceIfGranted) && (p.mayTunnel(c) || !c.speaksWithin(silenceOtherwise)) {
			return 0, os.ErrDeadlineExceeded
		}
	}
	first, err := c.reader.Peek(1)
	if err != nil {
		return 0, err
	}
	return first[0], nil
}

// speaksWithin reports whether the client sends something, or hangs up, in time.
func (c *connection) speaksWithin(limit time.Duration) bool {
	_ = c.SetReadDeadline(time.Now().Add(limit))
	_, err := c.reader.Peek(1)
	return !errors.Is(err, os.ErrDeadlineExceeded)
}

// speaksHTTP looks for a method and the start of a target. A mistake either way is safe: what is taken for HTTP
// goes on only if it parses, and a tunnel needs all that any request could.
func (c *connection) speaksHTTP() bool {
	const longestMethod = 24
	for size := 1; size <= longestMethod; size++ {
		start, err := c.reader.Peek(size)
		if err != nil {
			return false
		}
		switch last := start[size-1]; {
		case last == ' ' && size > 1:
			method := string(start[:size-1])
			start, err = c.reader.Peek(size + 1)
			isHTTP2 := method == "PRI" && c.decrypted
			return err == nil && (start[size] == '/' || start[size] == 'h' || method == "CONNECT" || isHTTP2)
		case last|0x20 < 'a' || last|0x20 > 'z':
			return false
		}
	}
	return false
}

// serveTLS passes TLS on unread where the manifest allows anything, and otherwise decrypts it.
func (p *Proxy) serveTLS(c *connection) {
	hello := c.peekHello()
	if hello != nil && hello.ServerName != "" {
		name, err := plainHost(hello.ServerName)
		if err == nil {
			c.to, err = c.to.called(name)
		}
		if err != nil {
			p.refuseConnection(c, err)
			return
		}
	}
	if hello == nil || !mayBeHTTP(hello.SupportedProtos) || p.mayTunnel(c) {
		p.tunnel(c)
		return
	}
	certificate, err := p.issue(c.to.host)
	if err != nil {
		p.refuseConnection(c, err)
		return
	}
	config := &tls.Config{Certificates: []tls.Certificate{*certificate}, NextProtos: []string{"h2", "http/1.1"}}
	decrypted := tls.Server(c, config)
	if err := decrypted.HandshakeContext(p.ctx); err != nil {
		p.distrusted(c, err)
		c.Close()
		return
	}
	inner := newConnection(decrypted, c.command, c.to)
	inner.decrypted = true
	p.serve(inner)
}

func mayBeHTTP(protocols []string) bool {
	return len(protocols) == 0 || slices.Contains(protocols, "h2") || slices.Contains(protocols, "http/1.1")
}

// distrusted explains a handshake that the client ended because of the proxy's certificate.
func (p *Proxy) distrusted(c *connection, err error) {
	if text := err.Error(); strings.Contains(text, "certificate") || strings.Contains(text, "bad record MAC") {
		p.tell(c.command, "a program did not accept the sandbox's certificate for "+c.to.host+
			"\nhint: have it trust "+bundleFile+", or ask a person to grant rw-d on web/"+c.to.host+
			", whose TLS then passes unread")
	}
}

// peekHello returns the client's first TLS message, or nil, and leaves it to be read again.
func (c *connection) peekHello() *tls.ClientHelloInfo {
	var seen bytes.Buffer
	var hello *tls.ClientHelloInfo
	config := &tls.Config{GetConfigForClient: func(info *tls.ClientHelloInfo) (*tls.Config, error) {
		hello = info
		return nil, errors.ErrUnsupported // which ends the handshake
	}}
	_ = tls.Server(listenOnly{c, io.TeeReader(c.reader, &seen)}, config).Handshake()
	c.reader = bufio.NewReaderSize(io.MultiReader(&seen, c.reader), bufferBytes) // several records at each read
	return hello
}

// listenOnly is a connection that sends nothing.
type listenOnly struct {
	net.Conn
	reader io.Reader
}

func (l listenOnly) Read(b []byte) (int, error) { return l.reader.Read(b) }
func (listenOnly) Write(b []byte) (int, error)  { return len(b), nil }

// handover is the listener through which the HTTP server gets its connections.
type handover struct {
	ctx         context.Context
	connections chan net.Conn
}

func newHandover(ctx context.Context) *handover { return &handover{ctx, make(chan net.Conn)} }

func (h *handover) give(c *connection) {
	select {
	case h.connections <- c:
	case <-h.ctx.Done():
		c.Close()
	}
}

func (h *handover) Accept() (net.Conn, error) {
	select {
	case c := <-h.connections:
		return c, nil
	case <-h.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (*handover) Close() error   { return nil }
func (*handover) Addr() net.Addr { return &net.TCPAddr{} }

type connectionKey struct{}

func withConnection(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, c)
}

func connectionOf(ctx context.Context) *connection { return ctx.Value(connectionKey{}).(*connection) }
