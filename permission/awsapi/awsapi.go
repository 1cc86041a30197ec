// Package awsapi knows AWS's services: their hosts, their actions, and the mode that each action needs.
// Its table comes from AWS's service models; `make generate-aws` renews it.
package awsapi

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/wombat/wombat/permission/jsonc"
)

//go:embed actions.txt
var table string

// API is one of AWS's service models. A service can have several, as ses has for its two versions.
type API struct {
	SigningName string // as a signature names the service
	Service     string // as a resource does
	ConfigName  string // as ~/.aws/config does
	CLIName     string // as the AWS CLI does
	Protocol    string
	Actions     func() []Action

	hosts []string // without region and domain
}

// Action is something that a request can ask for.
type Action struct {
	Name    string
	Letters string // of its mode, as in "wx"

	// Only the actions of REST services have these.
	Method   string
	path     []string // "*" is any segment, and "**" is one or more
	required []string // parameters: "NAME", "NAME=VALUE", or "NAME=*" for any value
	optional []string // listed only for S3
}

// All returns every API. Each one's actions are read when they are first needed.
var All = sync.OnceValue(func() (apis []*API) {
	for _, section := range strings.Split(table, "\n[ ")[1:] {
		heading, actions, _ := strings.Cut(section, "\n")
		fields := strings.Fields(heading)
		apis = append(apis, &API{
			SigningName: fields[0], Service: fields[1], ConfigName: fields[2], CLIName: fields[3], Protocol: fields[4],
			hosts: fields[5:], Actions: sync.OnceValue(func() []Action { return readActions(actions) }),
		})
	}
	return apis
})

func readActions(text string) (actions []Action) {
	isAmpersand := func(r rune) bool { return r == '&' }
	for line := range strings.Lines(text) {
		fields := append(strings.Fields(line), "", "", "")
		path, required, _ := strings.Cut(fields[3], "?")
		actions = append(actions, Action{
			Name: fields[0], Letters: fields[1], Method: fields[2], path: segments(path),
			required: strings.FieldsFunc(required, isAmpersand), optional: strings.FieldsFunc(fields[4], isAmpersand),
		})
	}
	return actions
}

// Named returns the action with a name, whatever its case.
func (api *API) Named(name string) (Action, bool) {
	for _, action := range api.Actions() {
		if strings.EqualFold(action.Name, name) {
			return action, true
		}
	}
	return Action{}, false
}

// ServiceMeantBy returns a service's name in resources, given that name, the AWS CLI's, or a misspelling.
func ServiceMeantBy(name string) string {
	var services []string
	meant := ""
	for _, api := range All() {
		if api.Service == name {
			return name
		}
		if api.CLIName == name || api.SigningName == name {
			meant = api.Service
		}
		services = append(services, api.Service)
	}
	if meant == "" {
		meant, _ = jsonc.Nearest(name, services)
	}
	return meant
}
