package awsapi_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission/awsapi"
)

func named(t *testing.T, cliName string) *awsapi.API {
	i := slices.IndexFunc(awsapi.All(), func(api *awsapi.API) bool { return api.CLIName == cliName })
	if i < 0 {
		t.Fatalf("the table has no %s", cliName)
	}
	return awsapi.All()[i]
}

func TestModes(t *testing.T) {
	for want, actions := range map[string]string{
		"r": `ec2:DescribeInstances iam:ListAccessKeys iam:GetRole sts:GetCallerIdentity s3:GetObject s3:HeadObject
			dynamodb:Query logs:FilterLogEvents logs:StartQuery rds:DescribeDBInstances secretsmanager:DescribeSecret
			cloudformation:DescribeStacks ecs:DescribeServices sqs:GetQueueUrl kms:DescribeKey route53:ListHostedZones`,
		"w": `s3:PutObject s3:CopyObject ec2:CreateVpc ec2:StopInstances sqs:ReceiveMessage dynamodb:PutItem
			rds:RemoveTagsFromResource license-manager:CheckInLicense`,
		"d":  `ec2:TerminateInstances s3:DeleteObjects sqs:PurgeQueue kms:ScheduleKeyDeletion ecr:BatchDeleteImage`,
		"wd": `dynamodb:BatchWriteItem`,
		"x": `secretsmanager:GetSecretValue secretsmanager:BatchGetSecretValue ssm:GetParameter ssm:GetParametersByPath
			kms:Decrypt kms:Sign sts:AssumeRole sts:GetSessionToken sts:GetFederationToken sso:GetRoleCredentials
			ecr:GetAuthorizationToken codeartifact:GetAuthorizationToken ec2:GetPasswordData ec2:DescribeVpnConnections
			ec2:DescribeInstanceAttribute ec2:DescribeLaunchTemplateVersions autoscaling:DescribeLaunchConfigurations
			lambda:GetFunction lambda:ListFunctions ecs:DescribeTaskDefinition batch:DescribeJobDefinitions
			codebuild:BatchGetProjects apigateway:GetApiKeys appsync:ListApiKeys glue:GetConnection
			redshift:GetClusterCredentials lightsail:GetInstanceAccessDetails cognito-idp:DescribeUserPoolClient
			connect:GetFederationToken gamelift:GetComputeAccess s3control:GetDataAccess directconnect:DescribeVirtualInterfaces
			storagegateway:DescribeChapCredentials chime-sdk-meetings:GetAttendee cloudcontrol:GetResource
			config:GetResourceConfigHistory wafv2:GetSampledRequests directconnect:DescribeRouterConfiguration
			snowball:GetJobUnlockCode amplify:ListWebhooks lambda:GetLayerVersion quicksight:GetIdentityContext
			lambda:Invoke bedrock-runtime:InvokeModel`,
		"wx": `iam:CreateAccessKey ec2:CreateKeyPair lightsail:DownloadDefaultKeyPair acm:ExportCertificate
			lambda:UpdateFunctionConfiguration ec2:RunInstances ecs:RunTask ecs:ExecuteCommand ssm:SendCommand
			ssm:StartSession codebuild:StartBuild batch:SubmitJob stepfunctions:StartExecution glue:StartJobRun
			athena:StartQueryExecution rds-data:ExecuteStatement ec2-instance-connect:SendSSHPublicKey`,
	} {
		for pair := range strings.FieldsSeq(actions) {
			service, name, _ := strings.Cut(pair, ":")
			if action, _ := named(t, service).Named(name); action.Letters != want {
				t.Errorf("%s needs %q, want %q", pair, action.Letters, want)
			}
		}
	}
}

func TestEveryAPIHasHostsAndEveryActionAMode(t *testing.T) {
	mode := regexp.MustCompile(`^(r|w?x?d?)$`)
	for _, api := range awsapi.All() {
		for _, action := range api.Actions() {
			if action.Letters == "" || !mode.MatchString(action.Letters) {
				t.Errorf("%s:%s needs %q", api.CLIName, action.Name, action.Letters)
			}
		}
		// Whoever rents one of these would be sent a signature.
		for _, host := range []string{
			"ec2-1-2-3-4.us-west-2.compute.amazonaws.com", "a1b2.execute-api.us-east-1.amazonaws.com",
			"us-a-1.us-east-1.elb.amazonaws.com", "search-a.us-east-1.es.amazonaws.com", "sts.amazonaws.com.example.test",
			"a-123456789012.s3-accesspoint.us-east-1.amazonaws.com", "a.s3-website-us-east-1.amazonaws.com",
			"s3-a-b-1.elb.amazonaws.com", "s3.us-east-1.rds.amazonaws.com",
		} {
			if api.IsAt(host) {
				t.Errorf("%s is taken for a host of %s", host, api.CLIName)
			}
		}
	}
}

func TestHosts(t *testing.T) {
	for host, service := range map[string]string{
		"ec2.eu-west-1.amazonaws.com": "ec2", "ec2.us-east-1.api.aws": "ec2", "iam.amazonaws.com": "iam",
		"sts.cn-north-1.amazonaws.com.cn": "sts", "sts-fips.us-gov-west-1.amazonaws.com": "sts",
		"123456789012.ddb.us-east-1.amazonaws.com": "dynamodb", "api.ecr.us-east-1.amazonaws.com": "ecr",
		"sync-states.us-east-1.amazonaws.com": "stepfunctions", "account.us-east-1.amazonaws.com": "account",
		"123456789012.s3-control.us-east-1.amazonaws.com": "s3control",
	} {
		if !named(t, service).IsAt(host) || named(t, "s3").IsAt(host) {
			t.Errorf("%s is not taken for a host of %s alone", host, service)
		}
	}
	for host, want := range map[string]string{
		"s3.amazonaws.com": "", "s3.dualstack.eu-west-1.amazonaws.com": "", "b.s3.eu-west-1.amazonaws.com": "b",
		"a.s3.b.s3-us-west-2.amazonaws.com": "a.s3.b", "s3.s3.amazonaws.com": "s3", "b.s3-accelerate.amazonaws.com": "b",
	} {
		if bucket, isS3 := awsapi.BucketAt(host); !isS3 || bucket != want {
			t.Errorf("%s: got the bucket %q, %v, want %q", host, bucket, isS3, want)
		}
	}
}
