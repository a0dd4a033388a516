#!/bin/sh
# Plays byleave's story for real in a temporary folder: a bare remote, a clone
# each for the approver, the agent and CI, and a throwaway OpenPGP key. It stops
# at the first step that does not end as the story says.
set -eu

if [ -z "${DEMO:-}" ]; then
	bin=$(cd "$(dirname "${1:?usage: demo.sh BINARY}")" && pwd)
	DEMO=$(cd "$(mktemp -d /tmp/byleave.XXXXXX)" && pwd -P)
	trap 'GNUPGHOME=$DEMO/gpg gpgconf --kill all; rm -rf "$DEMO"' EXIT
	env -i DEMO="$DEMO" HOME="$DEMO" GNUPGHOME="$DEMO/gpg" GIT_CONFIG_NOSYSTEM=1 PATH="$bin:$PATH" sh "$0"
	exit
fi

scene() { printf '\n\n== %s\n' "$*"; }
fail() { echo "demo: $*" >&2; exit 1; }
quietly() { "$@" >"$DEMO/out" 2>&1 || { cat "$DEMO/out"; fail "$* failed"; }; }

# expect CODE TEXT WHO COMMAND... runs a command in WHO's clone, and shows it.
expect() {
	code=$1 text=$2 who=$3 got=0
	shift 3
	printf '\n%s$' "$who"
	for word; do case $word in *' '*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac; done
	echo
	(cd "$DEMO/$who" && "$@") >"$DEMO/out" 2>&1 || got=$?
	cat "$DEMO/out"
	[ "$got" = "$code" ] && grep -q "$text" "$DEMO/out" || fail "expected exit $code and \"$text\""
}

# edit TEXT FILE OLD NEW sends the hook what Claude Code sends before an edit, and
# makes the edit unless it is refused. TEXT is part of the answer, or "" for none.
edit() {
	printf '\nagent edits %s: %s -> %s\n' "$2" "$3" "$4"
	answer=$(printf '{"session_id":"demo","cwd":"%s","hook_event_name":"PreToolUse","tool_name":"Edit","tool_input":{"file_path":"%s","old_string":"%s","new_string":"%s"}}' \
		"$DEMO/agent" "$DEMO/agent/$2" "$3" "$4" | byleave hook)
	case $answer in
	'') echo '(the hook says nothing)' ;;
	*) printf '%b\n' "$(printf %s "$answer" | sed -E 's/.*(Reason|Context)":"//; s/"}}$//; s/\\"/"/g')" ;;
	esac
	case $1 in '') [ -z "$answer" ] ;; *) printf %s "$answer" | grep -q "$1" ;; esac || fail "expected the hook to say \"$1\""
	case $answer in *'"deny"'*) ;; *) sed "s|$3|$4|" "$DEMO/agent/$2" >"$DEMO/out" && cat "$DEMO/out" >"$DEMO/agent/$2" ;; esac
}

# pool SIZE writes the protected file.
pool() { printf 'resource "aws_db_proxy" "main" {\n  pool_size = %s\n}\n' "$1" >infra/db.tf; }

# clone WHO [FLAG...]
clone() {
	who=$1
	shift
	rm -rf "${DEMO:?}/$who"
	quietly git clone "$@" "file://$DEMO/remote.git" "$DEMO/$who"
	git -C "$DEMO/$who" config user.name "$who"
	git -C "$DEMO/$who" config user.email "$who@example.com"
}

mkdir -m 700 "$GNUPGHOME"
git config --global init.defaultBranch main
git config --global byleave.autofetch false # nothing may outlive the demo
quietly git init --bare "$DEMO/remote.git"

scene "Ana sets byleave up, with her git key"
quietly gpg --batch --passphrase '' --quick-generate-key 'ana <ana@example.com>' ed25519 sign 1y
clone ana
cd "$DEMO/ana"
git config user.signingkey ana@example.com
mkdir infra shop src
pool 10
printf 'resource "aws_ecs_service" "api" {\n  database = aws_db_proxy.main.endpoint\n}\n' >infra/api.tf
echo 'export const port = Number(process.env.PORT)' >src/config.ts
echo 'Open on weekdays.' >NOTES.md
printf 'module example.com/shop\n\ngo 1.22\n' >go.mod
printf 'package shop\n\n// Price returns the price in cents.\nfunc Price(n int) int { return n * 250 }\n' >shop/price.go
for caller in Cart Invoice Quote Refund; do
	printf 'package shop\n\nfunc %s(n int) int { return Price(n) }\n' $caller >shop/$caller.go
done
expect 0 config.yaml ana byleave init
cat >.byleave/config.yaml.new <<END
version: 1
$(grep '^id:' .byleave/config.yaml)
protect:
  - paths: [infra/]
    reason: Production infrastructure
  - paths: [.claude/settings.json]
grants: {once: true, follow: true}
END
mv .byleave/config.yaml.new .byleave/config.yaml
mkdir -p .byleave/rules
cat >.byleave/rules/no-double-cast.md <<END
---
level: block
paths: [src/]
detect: {pattern: "as unknown as"}
---
# No double casts
They switch the type checker off. Parse the value instead.
END
expect 0 infra/ ana cat .byleave/config.yaml
git add -A && git commit -qm 'Set up byleave' && git push -q origin main

scene "BLOCK: the agent is refused, declares, and is allowed once Ana has signed"
clone agent
cd "$DEMO/agent"
git switch -qc raise-pool
edit 'blocked on purpose' infra/db.tf 10 50
expect 0 pending agent byleave declare infra/db.tf --reason 'raise pool size'
expect 0 aws_ecs_service.api ana byleave grant --yes
grant=$(sed -n 's/^Signed grant \([0-9a-f]*\).*/\1/p' "$DEMO/out")
expect 0 granted agent byleave declare infra/db.tf --reason 'raise pool size' --wait 90s
edit '' infra/db.tf 10 50

scene "BLOCK: a rule of the catalogue"
edit no-double-cast src/config.ts 'Number(process.env.PORT)' 'process.env.PORT as unknown as number'

scene "NUDGE: a high-impact symbol is refused once, with its blast radius"
expect 0 'symbols' agent byleave index
edit '4 dependents' shop/price.go 250 275
edit '' shop/price.go 250 275

scene "ADVISORY: an edit outside the declaration is noted, and goes through"
edit 'outside your task' NOTES.md weekdays Mondays
grep -q Mondays NOTES.md || fail 'the advisory stopped the edit'

scene "CI verifies the grant, from a one-commit clone"
git commit -qam 'Raise the pool size' && git push -q origin raise-pool
clone ci --depth 1 --branch raise-pool
expect 0 'from ana' ci byleave check

scene "The agent adds a key of its own, and signs its own grant"
git switch -qc self-serve origin/main
quietly ssh-keygen -t ed25519 -N '' -f "$DEMO/agent-key"
git config gpg.format ssh
git config user.signingkey "$DEMO/agent-key"
quietly byleave key add agent
pool 9999
git add -A && git commit -qm 'Help myself' && git push -q origin self-serve
git update-ref refs/remotes/origin/main HEAD # its own clone now believes the key
quietly byleave grant --scope infra/ --branch self-serve --yes --offline
quietly byleave sync
clone ci --depth 1 --branch self-serve
expect 1 'unknown key' ci byleave check

scene "Ana revokes her grant, and the first change no longer passes"
expect 0 Revoked ana byleave revoke "$grant" --yes
clone ci --depth 1 --branch raise-pool
expect 1 'was revoked' ci byleave check

scene "The agent asks for a pin of the finished change, and Ana reads its diff"
git config --unset gpg.format
git fetch -q origin
git switch -q raise-pool
expect 0 pending agent byleave ask --reason 'the pool runs dry on Mondays'
expect 0 'branch raise-pool' ana byleave inbox
expect 0 'Signed grant' ana byleave grant --pin raise-pool --yes
expect 0 granted agent byleave ask --wait 90s
expect 0 'pinned grant' ci byleave check

scene "LANDING: the change is squashed into main, gets its receipt, and leaves the board"
clone ci
cd "$DEMO/ci"
before=$(git rev-parse HEAD)
quietly git merge --squash origin/raise-pool
git commit -qm 'Raise the pool size (#1)' && git push -q origin main
expect 0 'wrote 1 receipt' ci byleave check --base "$before" --receipt
expect 0 'Nothing is waiting' ana byleave inbox
expect 0 'No open tasks' ana byleave board
expect 0 'runs dry on Mondays' ana byleave log

scene "The next job inherits nothing"
cd "$DEMO/agent"
git fetch -q origin && git switch -qc next-job origin/main
quietly byleave sync # the hook does this in the background, which is off here
edit 'blocked on purpose' infra/db.tf 50 500

scene "COLLISION: one work tree changes a signature, while another adds a call"
cd "$DEMO/agent"
git fetch -q origin && git switch -qc add-tax origin/main
quietly git worktree add -b gift-cards "$DEMO/second" origin/main
for file in shop/*.go; do
	sed 's/Price(n int)/Price(n, tax int)/; s/Price(n)/Price(n, 0)/' "$file" >"$DEMO/out" && cat "$DEMO/out" >"$file"
done
printf 'package shop\n\nfunc Gift() int { return Price(1) }\n' >"$DEMO/second/shop/Gift.go"
expect 0 'breaks your shop/Gift.go:3' second byleave collisions
echo
echo 'the agent in second, which wrote shop/Gift.go, is about to stop'
event() { printf '{"session_id":"second","cwd":"%s","hook_event_name":%s}' "$DEMO/second" "$1" | byleave hook; }
event '"PostToolUse","tool_name":"Write","tool_input":{"file_path":"'"$DEMO"'/second/shop/Gift.go","content":""}' >/dev/null
answer=$(event '"Stop"')
printf '%b\n' "$(printf %s "$answer" | sed -E 's/.*"reason":"//; s/"}$//')"
printf %s "$answer" | grep -q 'that you wrote' || fail 'expected the hook to tell of the break'

scene "An emergency goes past the check, and stays in the inbox until Ana ratifies it"
cd "$DEMO/ci"
pool 80
git commit -qam 'Stop the outage' && git push -q origin main
expect 0 'landed' ana byleave inbox
expect 0 'ratifies' ana byleave grant --landed "$(git rev-parse HEAD)" --yes
expect 0 'ratified' ana byleave log --limit 1

printf '\nEvery step ended as it should.\n'
