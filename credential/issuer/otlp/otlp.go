// Package otlp exports the fleet's log to an OpenTelemetry collector, as OTLP logs over HTTP.
// Reports wait in the database until the collector has taken them, so each is exported at least once.
package otlp

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/log"
	sdk "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/resource"

	"github.com/wombat/wombat/credential/auditlog"
	"github.com/wombat/wombat/credential/issuer/store"
	"github.com/wombat/wombat/internal/hint"
)

const (
	idlePeriod = time.Second
	// After each failure in a row the pause doubles, up to longestPause.
	longestPause = time.Minute
	// lease is how long a replica has to export what it took, before any replica tries again.
	lease           = time.Minute
	parcelsPerLease = 50
	// requestBytes is how much of the log closes a request. Collectors bound its size.
	requestBytes = 1 << 20
)

// Exporter sends to one collector.
type Exporter struct {
	client  *otlploghttp.Exporter
	logger  log.Logger
	records recorder
}

// New returns an exporter for the collector at address, to which it adds /v1/logs if that has no path.
func New(ctx context.Context, address string) (*Exporter, error) {
	// The SDK would take a bad address as leave to use its default one.
	endpoint, err := url.Parse(strings.TrimSpace(address))
	if err != nil || endpoint.Hostname() == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, hint.Errorf("the collector's address is not an http:// or https:// URL\n" +
			"hint: write it like https://collector.example.com:4318")
	}
	if endpoint.User != nil || endpoint.RawQuery != "" {
		return nil, hint.Errorf("the collector's address has a user or a query\nhint: give a key in OTEL_EXPORTER_OTLP_HEADERS")
	}
	if strings.Trim(endpoint.Path, "/") == "" {
		endpoint.Path = "/v1/logs"
	}
	e := new(Exporter)
	e.client, err = otlploghttp.New(ctx, otlploghttp.WithEndpointURL(endpoint.String()),
		// The SDK honours Retry-After, until the lease ends.
		otlploghttp.WithRetry(otlploghttp.RetryConfig{Enabled: true, InitialInterval: time.Second, MaxInterval: lease}))
	if err != nil {
		return nil, err
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "wombat-issuer")),
		resource.WithTelemetrySDK(), resource.WithFromEnv()) // last, so that OTEL_SERVICE_NAME counts
	if err != nil {
		return nil, hint.Errorf("%w\nhint: write OTEL_RESOURCE_ATTRIBUTES like key=value,other=value", err)
	}
	e.logger = sdk.NewLoggerProvider(sdk.WithProcessor(&e.records), sdk.WithResource(service)).Logger("wombat")
	return e, nil
}

// Run exports until ctx ends.
func (e *Exporter) Run(ctx context.Context, from *store.Store, logger *slog.Logger) {
	s := shipper{e, from, logger}
	s.logFault(ctx, from.RecallParcels(ctx)) // the collector, or its address, may have been put right
	for pause := idlePeriod; ctx.Err() == nil; {
		exported, err := s.shipSome(ctx)
		s.logFault(ctx, err)
		pause = min(2*pause, longestPause)
		if err == nil {
			pause = idlePeriod
		}
		if exported == parcelsPerLease {
			continue
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause/2 + rand.N(pause)): // so that replicas do not come back in step
		}
	}
}

// shipper empties one outbox.
type shipper struct {
	*Exporter
	outbox *store.Store
	log    *slog.Logger
}

func (s shipper) logFault(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.log.Error("export", "error", err)
	}
}

func (s shipper) shipSome(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	parcels, err := s.outbox.LeaseParcels(ctx, parcelsPerLease, lease)
	if err != nil {
		return 0, err
	}
	for rest := parcels; len(rest) > 0; {
		count := 0
		for size := 0; count < len(rest) && size < requestBytes; count++ {
			size += rest[count].Size
		}
		if err := s.ship(ctx, rest[:count]); err != nil {
			return 0, err
		}
		rest = rest[count:]
	}
	return len(parcels), nil
}

// OTLP forbids sending a request again after these answers. The SDK gives neither a type of its own.
var (
	partlyTaken    = regexp.MustCompile(`^OTLP partial success`)
	refusedForGood = regexp.MustCompile(`^failed to send logs to \S+ (400|413) `)
)

// ship sends parcels in one request. If the collector refuses what they hold, it sends each alone.
func (s shipper) ship(ctx context.Context, parcels []store.Parcel) error {
	s.records = nil
	for _, parcel := range parcels {
		s.emit(ctx, parcel)
	}
	err := s.client.Export(ctx, s.records)
	finish := s.outbox.DeleteParcel
	switch {
	case err == nil:
	case partlyTaken.MatchString(err.Error()):
		s.log.Warn("export", "error", err)
	case !refusedForGood.MatchString(err.Error()):
		return err
	case len(parcels) > 1:
		finish = func(ctx context.Context, p store.Parcel) error { return s.ship(ctx, []store.Parcel{p}) }
	default:
		s.log.Error("export: a report is set aside until an issuer starts", "agent", parcels[0].AgentID, "error", err)
		finish = s.outbox.SetParcelAside
	}
	for _, parcel := range parcels {
		if err := finish(ctx, parcel); err != nil {
			return err
		}
	}
	return nil
}

// emit makes a parcel's records.
func (e *Exporter) emit(ctx context.Context, p store.Parcel) {
	count := 0
	emit := func(event string, at time.Time, severity log.Severity, body string, attributes ...attribute.KeyValue) {
		var record log.Record
		record.SetEventName(event)
		record.SetTimestamp(at)
		record.SetObservedTimestamp(p.Taken)
		record.SetSeverity(severity)
		record.SetSeverityText(severity.String())
		record.SetBody(attribute.StringValue(body))
		record.AddAttributes(attributes...)
		record.AddAttributes(
			attribute.String("log.record.uid", fmt.Sprint(p.ID, "-", count)),
			attribute.String("user.name", p.Person), attribute.String("host.name", p.Host),
			attribute.String("wombat.team_id", p.TeamID), attribute.String("wombat.agent_id", p.AgentID),
			attribute.String("wombat.machine", p.Machine))
		e.logger.Emit(ctx, record)
		count++
	}
	for _, line := range p.Lines {
		var call auditlog.Call
		_ = json.Unmarshal(line, &call) // it was read once on its way in
		severity := log.SeverityInfo
		if call.Verdict == "deny" {
			severity = log.SeverityWarn
		}
		emit("wombat.call", call.Time, severity, string(line),
			attribute.String("wombat.decision", call.Verdict), attribute.String("wombat.agent", call.Agent),
			attribute.String("wombat.tool", call.Tool), attribute.String("wombat.resource", call.Resource),
			attribute.String("wombat.mode", call.Mode))
	}
	for _, flag := range p.Flags {
		emit("wombat.flag", p.Taken, log.SeverityError, flag.Detail, attribute.String("wombat.flag", flag.Kind))
	}
}

// recorder keeps the records that are emitted. The SDK's own processors drop a record when its export fails.
type recorder []sdk.Record

func (r *recorder) OnEmit(_ context.Context, record *sdk.Record) error {
	*r = append(*r, record.Clone())
	return nil
}

func (*recorder) Enabled(context.Context, sdk.EnabledParameters) bool { return true }
func (*recorder) Shutdown(context.Context) error                      { return nil }
func (*recorder) ForceFlush(context.Context) error                    { return nil }
