package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
)

const (
	read    = permission.Read
	write   = permission.Write
	execute = permission.Execute
	remove  = permission.Delete
)

// anyOf makes one alternative of each word.
func anyOf(words string) string { return "(" + strings.Join(strings.Fields(words), "|") + ")" }

// startsWith matches the actions whose names start with one of the verbs.
func startsWith(verbs string) *regexp.Regexp {
	return regexp.MustCompile(`^(Batch|Admin|Bulk)?` + anyOf(verbs) + `([A-Z]|$)`)
}

// What an action's name says. A name that says nothing is a write.
var (
	reads = startsWith(`Get List Describe Search Head Lookup Query Scan Select Count Filter Simulate Estimate
		Validate Check Is View TransactGet`)
	deletes = startsWith(`Delete Remove Terminate Destroy Purge Flush Deregister Unregister Release Deprovision
		Dispose Discard Expire Clear Evict Retire`)
	onlyUntags = regexp.MustCompile(`^Remove(All)?(Resource)?Tags`)
	invokes    = startsWith(`Invoke TestInvoke Converse`)
	runs       = startsWith(`Run Execute Launch Redrive Rerun Deploy SendCommand SendAutomationSignal SubmitJob
		SubmitServiceJob AddJobFlowSteps CreateJob CreateTrainingJob CreateProcessingJob CreateTransformJob
		CreateDeployment CreateQuantumTask ResumeSession TestState TestFunction TestConnectionFunction EvaluateCode
		SendSSHPublicKey SendSerialConsoleSSHPublicKey
		(Start|Retry|Resume)\w*` + anyOf(`Executions? Run Build Job Session Task Command Query Pipeline Workflow
		Deployment Canary Experiment Sandbox Once`))
	// These change nothing, but give out a credential or use a key.
	unlocks = startsWith(`Assume Decrypt ReEncrypt Sign Derive GenerateDataKey GenerateMac`)
	// The models do not mark what these return.
	namesSecret = regexp.MustCompile(`^(Batch)?(Get|List|Create|Update|Generate|Download|Reset)\w*` +
		anyOf(`Credentials Password Token A(pi|PI)Keys? UsagePlanKeys? AccessDetails U(rl|RL) DownloadLink UrlForLayer`) + `$`)
)

// byHand has the actions for which the rules are wrong, by the CLI's name for their service.
var byHand = map[string]permission.Mode{
	"account:CloseAccount":                           remove,
	"organizations:CloseAccount":                     remove,
	"kms:ScheduleKeyDeletion":                        remove,
	"license-manager:CheckInLicense":                 write,
	"cognito-idp:GetUserAttributeVerificationCode":   write, // it sends a message
	"cognito-identity:GetId":                         write,
	"waf:GetChangeToken":                             read,
	"waf-regional:GetChangeToken":                    read,
	"rds:DownloadDBLogFilePortion":                   read,
	"redshift:DescribeAuthenticationProfiles":        execute,
	"sqs:GetQueueUrl":                                read,
	"iam:ListServiceSpecificCredentials":             read,
	"codebuild:ListSourceCredentials":                read,
	"logs:StartQuery":                                read,
	"logs:StartLiveTail":                             read,
	"logs:StopQuery":                                 read,
	"dynamodb:BatchWriteItem":                        write | remove,
	"dynamodb:TransactWriteItems":                    write | remove,
	"s3:PutBucketLifecycle":                          write | remove,
	"s3:PutBucketLifecycleConfiguration":             write | remove,
	"ecr:PutLifecyclePolicy":                         write | remove,
	"cloudcontrol:GetResource":                       execute, // any service's resource, with all its properties
	"cloudcontrol:ListResources":                     execute,
	"cloudcontrol:GetResourceRequestStatus":          execute,
	"cloudcontrol:ListResourceRequests":              execute,
	"cloudcontrol:CreateResource":                    write | execute,
	"cloudcontrol:UpdateResource":                    write | execute,
	"cloudformation:CreateStack":                     write | execute,
	"cloudformation:UpdateStack":                     write | execute,
	"elasticbeanstalk:DescribeConfigurationSettings": execute, // with the environment's variables
	"cognito-idp:DescribeIdentityProvider":           execute, // with its client secret
	"cognito-idp:GetIdentityProviderByIdentifier":    execute,
	"sns:GetEndpointAttributes":                      execute, // with the device's token
	"sns:ListEndpointsByPlatformApplication":         execute,
	"emr:DescribeCluster":                            execute, // with its configuration's passwords
}

// unmarked has the actions whose answers hold a secret, though nothing in their models says so.
var unmarked = strings.Fields(
	// These return another resource's whole configuration, with its variables.
	`config:GetResourceConfigHistory config:BatchGetResourceConfig config:SelectResourceConfig
	config:GetAggregateResourceConfig config:SelectAggregateResourceConfig cloudformation:GetGeneratedTemplate ` +
		// These return a document with passwords or keys in it.
		`directconnect:DescribeRouterConfiguration amp:DescribeAlertManagerDefinition apigateway:GetExport
		emr:ListInstanceGroups emr:ListInstanceFleets ` +
		// These return other people's requests, with their cookies and tokens.
		`waf:GetSampledRequests waf-regional:GetSampledRequests wafv2:GetSampledRequests ` +
		// These return a token, or a signed link.
		`quicksight:GetIdentityContext emr-serverless:GetDashboardForJobRun amplify:GetJob
		iot:GetJobDocument iot-jobs-data:DescribeJobExecution inspector2:GetCisScanReport
		imagebuilder:GetMarketplaceResource`)

func (m *model) mode(o operation) permission.Mode {
	if mode := byHand[m.cliName+":"+o.Name]; mode != 0 {
		return mode
	}
	mode := write
	changesByMethod := slices.Contains([]string{"PUT", "PATCH", "DELETE"}, o.HTTP.Method)
	switch {
	case invokes.MatchString(o.Name), unlocks.MatchString(o.Name):
		return execute
	case runs.MatchString(o.Name):
		return write | execute
	case deletes.MatchString(o.Name) && !onlyUntags.MatchString(o.Name):
		mode = remove
	case reads.MatchString(o.Name) && !changesByMethod:
		mode = read
	}
	isUnmarked := slices.Contains(unmarked, m.cliName+":"+o.Name)
	if isUnmarked || namesSecret.MatchString(o.Name) || m.secretIn(o) != "" {
		return mode&^read | execute
	}
	return mode
}

func endsWith(words string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + anyOf(words) + `$`) }

// What a field's name says.
var (
	secretName = endsWith(anyOf(`password passwd passphrase passcode secret credentials? token psk plaintext
		userdata connectionstrings? keymaterial environment env variables envvars
		(private|access|api|auth|shared|stream|signing|secret|license|session|integration|apps?|nwks?|nwksenc|nwksint)keys?
		(activation|authorization|registration|access|unlock)code
		(signed\w*|embed|login|authorized|streaming|session|download|upload|webhook|invitation)ur[li]`) +
		`(value|string|base64|pem|data|param|override|text|blob|binary)?`)
	// notSecret names look like a secret's, and mark a page or a version.
	notSecret = endsWith(anyOf(`next\w* page pagination continuation client idempotency request change lock update
		previous prev forward backward revision version sequence creation purchase offer conditional grant`) +
		`token computeenvironment`)
	// A signed URL is a credential, and often only its documentation says that it is one.
	location     = endsWith(`ur[li]s? links? location`)
	saysIsSigned = regexp.MustCompile(`(?i)\b((pre-?)?signed|valid for \d+ (minutes|hours))\b`)
	// AWS also marks as sensitive what is only personal or descriptive.
	descriptive = endsWith(`names? description comment title e?mail(address)?(es)? phonenumbers? ipaddress ids? arns?
		identifier tags? tagkeys? ownerinformation encryptioncontext`)
	// bare names say nothing themselves, so the field that holds them counts.
	bare = regexp.MustCompile(`(?i)^(values?|data|content|text)$`)
)

// harmless has the fields that the rules would take for secrets, by the CLI's name for their service.
var harmless = map[string]bool{
	"apigateway:credentials":           true, // a role's ARN
	"apigateway:authorizerCredentials": true,
	"codebuild:credential":             true, // a secret's ARN
	"rds:MasterUserPassword":           true, // always "****"
	"docdb:MasterUserPassword":         true,
	"neptune:MasterUserPassword":       true,
	"redshift:MasterUserPassword":      true,
	"logs:tokenString":                 true, // a word of a log line
}

// secretIn returns the name of a field in an action's response that can hold a secret, or "".
func (m *model) secretIn(o operation) string {
	if o.Output.Shape == "" {
		return ""
	}
	s := search{model: m, seen: map[field]bool{}}
	return s.in(field{shape: o.Output.Shape})
}

type search struct {
	*model
	seen map[field]bool
}

// field is a place in a response.
type field struct {
	name, shape string
	sensitive   bool // AWS marks it, or something that holds it
}

func (s *search) in(f field) string {
	shape := s.Shapes[f.shape]
	f.sensitive = f.sensitive || shape.Sensitive
	if s.seen[f] || harmless[s.cliName+":"+f.name] {
		return ""
	}
	s.seen[f] = true
	switch shape.Type {
	case "list":
		return s.in(field{f.name, shape.Member.Shape, f.sensitive})
	case "map":
		for _, key := range s.Shapes[shape.Key.Shape].Enum {
			if secretName.MatchString(strings.ReplaceAll(key, "_", "")) {
				return key
			}
		}
		return s.in(field{f.name, shape.Value.Shape, f.sensitive})
	case "structure":
		if len(shape.Members) > 0 { // one without members is a document, and can hold anything
			return s.inMembers(f, shape)
		}
	case "string", "blob":
	default:
		return ""
	}
	isSecret := secretName.MatchString(f.name) || f.sensitive && !descriptive.MatchString(f.name)
	if isSecret && len(shape.Enum) == 0 && !notSecret.MatchString(f.name) {
		return f.name
	}
	return ""
}

func (s *search) inMembers(f field, shape shape) string {
	for name, member := range shape.Members {
		if location.MatchString(name) && saysIsSigned.MatchString(member.Documentation) {
			return name
		}
		if bare.MatchString(name) && f.name != "" {
			name = f.name
		}
		if found := s.in(field{name, member.Shape, f.sensitive || member.Sensitive}); found != "" {
			return found
		}
	}
	return ""
}
