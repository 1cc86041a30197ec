package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/credential/issuer"
	"github.com/wombat/wombat/credential/issuer/otlp"
	"github.com/wombat/wombat/credential/issuer/server"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
)

type serveFlags struct {
	server.Config
	listen, certFile, keyFile string
	otlpURL                   string
	keepCalls, silentAfter    permission.Period
	level                     slog.Level
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve credentials to gateways, and the pages where people sign them",
		Long: "Serve credentials to gateways, and the pages where people sign them.\n\n" +
			"Until someone has joined, each start prints a one-time set-up link. Logs go to standard error as JSON.\n" +
			"If " + webhookVariable + " holds the address of a Slack webhook, each ask is announced there.",
		Example: "  wombat-issuer serve --db issuer.db",
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:7843", "`ADDR` to listen on; other than loopback, it needs --public-url")
	flags.StringVar(&f.PublicURL, "public-url", "",
		"`URL` that browsers and gateways use; passkeys and their roots are tied to its host name")
	flags.StringVar(&f.certFile, "tls-cert", "", "PEM `FILE` with the certificate chain, to serve HTTPS")
	flags.StringVar(&f.keyFile, "tls-key", "", "PEM `FILE` with the certificate's key")
	flags.StringVar(&f.ClientIPHeader, "client-ip-header", "",
		"`HEADER` in which your proxy gives the client's address, such as X-Forwarded-For")
	flags.IntVar(&f.RateLimit, "rate-limit", server.DefaultRateLimit, "requests a second from one address")
	flags.TextVar(&f.level, "log-level", slog.LevelInfo, "`LEVEL`: debug, info, warn or error")
	flags.TextVar(&f.keepCalls, "keep-calls", permission.Period(0), "delete reported calls after `SPAN`, such as 90d; without it they stay")
	flags.Lookup("keep-calls").DefValue = ""
	flags.TextVar(&f.silentAfter, "silent-after", permission.Period(server.DefaultSilentAfter),
		"flag a machine that has not reported for `SPAN`")
	flags.StringVar(&f.otlpURL, "otlp-url", "", "export reported calls to the OpenTelemetry collector at `URL`, over OTLP/HTTP")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return withDatabase(cmd, mayCreate, f.run)
}

func (f *serveFlags) run(cmd *cobra.Command, _ []string, service issuer.Issuer) error {
	if f.RateLimit <= 0 {
		return cli.Usagef("--rate-limit must be at least 1")
	}
	if err := f.configureFleet(cmd.Context()); err != nil {
		return cli.Usagef("%w", err)
	}
	if err := f.configureWebhook(); err != nil {
		return cli.Usagef("%s: %w", webhookVariable, err)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := f.open()
	if err != nil {
		return err
	}
	defer listener.Close()
	if f.PublicURL, err = f.publicURL(listener.Addr().(*net.TCPAddr)); err != nil {
		return cli.Usagef("%w", err)
	}
	f.Store, f.Log = service.Store, slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: f.level}))
	s, err := server.New(f.Config)
	if err != nil {
		return err
	}
	if err := service.SetPublicURL(ctx, f.PublicURL); err != nil {
		return err
	}
	link, err := s.SetupLink(ctx)
	if err != nil {
		return err
	}
	f.Log.Info("listening", "address", listener.Addr().String(), "public_url", f.PublicURL, "version", cli.Version)
	fmt.Fprintf(cmd.OutOrStdout(), "[wombat-issuer] Listening on %s\n", f.PublicURL)
	if link != "" {
		fmt.Fprintf(cmd.OutOrStdout(), "[wombat-issuer] Set up with this one-time link: %s\n", link)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	return s.Serve(ctx, listener)
}

// gcPercent is four times Go's default. The issuer holds only a few MiB, so under load it would
// otherwise collect garbage dozens of times a second.
const gcPercent = 400

func (f *serveFlags) configureFleet(ctx context.Context) (err error) {
	f.KeepCalls, f.SilentAfter = time.Duration(f.keepCalls), time.Duration(f.silentAfter)
	if f.KeepCalls != 0 && f.KeepCalls < 24*time.Hour { // 6m is minutes, not months
		return hint.Errorf("--keep-calls %v is less than a day\nhint: give days, as in 90d", f.keepCalls)
	}
	if f.otlpURL != "" {
		f.Export, err = otlp.New(ctx, f.otlpURL)
	}
	return err
}

// webhookVariable is not a flag, since the address is a secret and other users can read a command line.
const webhookVariable = "WOMBAT_ISSUER_WEBHOOK"

func (f *serveFlags) configureWebhook() (err error) {
	if address := os.Getenv(webhookVariable); address != "" {
		f.Webhook, err = server.NewWebhook(address)
	}
	return err
}

func (f *serveFlags) open() (net.Listener, error) {
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return nil, hint.Errorf("%w\nhint: give --listen a free address, such as 127.0.0.1:7844", err)
	}
	if f.certFile == "" {
		return listener, nil
	}
	certificate, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err != nil {
		_ = listener.Close()
		return nil, hint.Errorf("cannot load the certificate: %w\nhint: --tls-cert and --tls-key are PEM files of one key pair", err)
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}), nil
}

func (f *serveFlags) publicURL(address *net.TCPAddr) (string, error) {
	switch {
	case f.PublicURL != "":
		return server.ParsePublicURL(f.PublicURL)
	case !address.IP.IsLoopback():
		return "", hint.Errorf("--listen %s can be reached from other machines\n"+
			"hint: add --public-url https://NAME, with --tls-cert and --tls-key or a proxy in front", f.listen)
	case f.certFile != "":
		return server.ParsePublicURL(fmt.Sprintf("https://localhost:%d", address.Port))
	}
	return server.ParsePublicURL(fmt.Sprintf("http://localhost:%d", address.Port))
}
