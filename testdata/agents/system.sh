# The life of a managed machine. TestSystemConfiguration runs this as root, with an /etc of its own.
[ -x /etc/programs/wombat ] || exit
set +e
umask 077 # as a device manager may have it
mkdir "$USER_HOME/project" && chown -R 65534:65534 "$USER_HOME" && cd "$USER_HOME/project" || exit

user() { setpriv --reuid=65534 --regid=65534 --clear-groups env HOME="$USER_HOME" "$@"; }

# want PATTERN COMMAND... runs the command, and complains unless its output matches.
want() {
  local output
  output=$("${@:2}" 2>&1)
  [[ $output =~ $1 ]] || echo "WRONG: line ${BASH_LINENO[0]}: want $1 in: $output"
}

# ask AGENT FILE [FLAG...] has the user's hook decide a read in a new session. Variables come from $with.
ask() {
  local call='{"hook_event_name":"PreToolUse","session_id":"%s","tool_use_id":"1","cwd":"%s",'
  printf "$call"'"tool_name":"Bash","tool_input":{"command":"cat %s"}}' "$SRANDOM" "$PWD" "$2" |
    user $with wombat-hook hook --agent "$1" "${@:3}"
}
managed() { ask claude "$@" --managed; }

user mkdir "$USER_HOME/.claude"
user tee signed.json >/dev/null <<'END'
{"version": "0.1", "grants": [{"resource": "shell/cat", "mode": "--x-"}, {"resource": "filesystem/**/open", "mode": "r---"},
  {"resource": "shell/tee", "mode": "--x-"}, {"resource": "filesystem/etc", "mode": "rw--"}]}
END
user tee any.json >/dev/null <<<'{"version": "0.1", "umask": "rwxd", "grants": []}'
gateway=$(user wombat --keygen 2>&1 | grep -o 'did:key:\w*' | head -1)
sign() { user wombat credential sign --root-key "$1" --manifest "$2" --subject "$gateway" --agent-id agent --ttl 1h; }
root=$(user wombat credential root --root-key company.key)
own=$(user wombat credential root --root-key own.key)
sign company.key signed.json | user tee company.json >/dev/null
sign own.key any.json | user tee own.json >/dev/null
export WOMBAT_ISSUER_DB=~/issuer.db
token=$(wombat-issuer issue --credential company.json --root "$root" --json | grep -o 'agent\.[^" ]*' | head -1)
wombat-issuer serve >~/issuer 2>&1 &
until grep -qs Listening ~/issuer; do kill -0 $! || exit; sleep 0.1; done

# Before, the user's own choices hold.
user wombat trust "$own" >/dev/null
user wombat config set manifest any.json
user wombat config set contain false
want '^$|"allow"' ask claude closed

# The administrator has settings already.
(
  umask 022
  mkdir /etc/{claude-code,codex,gemini-cli,opencode}
  echo '{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/usr/bin/env"}}' >/etc/claude-code/managed-settings.json
  printf '# ours\n[features] # these\napps = false # stays off\n\n[other]\na = 1\n' >/etc/codex/requirements.toml
  echo '{"hooks": {"BeforeTool": [{"matcher": "x", "hooks": [{"type": "command", "command": "true"}]}]}}' >/etc/gemini-cli/settings.json
  echo '{"plugin": ["ours"]}' >/etc/opencode/opencode.json
)
settings() { find /etc/{claude-code,codex,gemini-cli,opencode,github-copilot,cursor} -type f 2>/dev/null | sort | xargs tail; }
before=$(settings)

pin=(init --system --yes --root "$root" --api-url http://localhost:7843)
cp /etc/programs/wombat "$USER_HOME/wombat" && chmod 755 "$USER_HOME/wombat"
want 'only root' user wombat "${pin[@]}"
want 'install wombat and wombat-hook as root' "$USER_HOME/wombat" "${pin[@]}"
want 'no root is named' wombat init --system --yes
want 'need --system' wombat init --root "$root"
want 'dry run' wombat "${pin[@]}" --dry-run
want 'No such file' ls /etc/wombat
want 'create +/etc/wombat/config.json' env -u HOME wombat "${pin[@]}"
want 'Nothing to change' wombat init --system
want '^0$' grep -c SHELL_PREFIX /etc/claude-code/managed-settings.d/wombat.json

# Nothing but a credential from the issuer decides.
want 'denied.*wombat enroll LINK' managed closed
want '"decision":"deny"' tail -1 "$USER_HOME/.local/state/wombat/wombat-audit.jsonl"
want 'denied.*local manifest decides nothing' managed closed --manifest any.json
want 'denied.*local manifest decides nothing' managed closed --manifest any.json --live-reload
want 'local manifest decides nothing' user wombat serve --manifest any.json </dev/null
want 'local manifest decides nothing' user wombat run --manifest any.json -- true
want 'allow' user wombat explain --manifest any.json --tool native__Read --args '{"file_path": "closed"}'
want 'denied.*not from a file' managed closed --credential own.json
want 'denied.*not from a file' managed open --credential company.json
want 'denied.*fixes which roots' managed closed --credential own.json --root "$own"
want 'denied.*fixes which roots' managed open --token "$token" --api-url http://localhost:7844
want 'fixes which roots' user wombat trust "$own"
want 'fixes which roots' user wombat trust remove "$root"
want 'fixes which roots.*The demo ends here.*ended well' user sh -c 'wombat demo && echo ended well'
want 'another copy' user "$USER_HOME/wombat" init --yes
want 'until you run `wombat enroll' user wombat init --yes

want 'Files' user wombat init --yes --token "$token"
want '"allow"' managed open
want '"deny"' managed closed
want '"deny".*own files' managed 'open | tee /etc/wombat/config.json'
with="WOMBAT_HOME=$USER_HOME/other" want 'denied.*wombat enroll LINK' managed open
want 'ok +claude: the hook in /etc/claude-code/managed-settings.d/wombat.json answers' user wombat doctor

# The user's own hook yields only where the managed one is sure to run.
with=WOMBAT_MANAGED_HOOK=1 want '^$' ask claude closed
want '"deny"' ask claude closed
want '^$' ask codex closed
mv /etc/codex/hooks.json ~
want '"deny"' ask codex closed
user mkdir "$USER_HOME/.codex"
want 'fail +codex: Wombat.s part of /etc/codex/hooks.json is missing' user wombat doctor
mv ~/hooks.json /etc/codex

user wombat config unset token
want 'denied.*wombat enroll LINK' managed open

# With a source of its own, the system needs nothing of the user's but the key.
want 'change +/etc/wombat/config.json' wombat init --system --yes --token "$token"
with=WOMBAT_TOKEN=other.token want '"allow"' managed open
want 'denied.*fixes the source' managed open --token other.token

# A file that a user could have written denies every call.
chmod g+w /etc/wombat
want 'denied.*others than root can write /etc/wombat' managed open
chmod g-w /etc/wombat && chown 65534 /etc/wombat/config.json
want 'denied.*does not belong to root' managed open
chown 0 /etc/wombat/config.json

want 'only root' user wombat uninstall --system --yes
want 'The old files are in' wombat uninstall --system --yes
want '^$' diff <(echo "$before") <(settings)
want 'No such file' ls /etc/wombat/config.json
want '^$|"allow"' ask claude closed --manifest any.json
echo the end
