# A team's day, which makes every command print every JSON field that it has.
# It runs in an empty home, and leaves what each command printed in out/COMMAND.
set -eu
mkdir out

# see COMMAND ARG... runs a command, and keeps its JSON. A block is no failure.
see() {
	command=$1
	shift
	byleave $command "$@" --json >"$HOME/last" || [ $? = 1 ]
	cat "$HOME/last" >>"$HOME/out/$command"
}

# field NAME prints the first such field of the last output.
field() { grep -o "\"$1\":\"[^\"]*\"" "$HOME/last" | head -n 1 | cut -d '"' -f 4; }

commit() {
	git add -A
	git commit -q "$@"
}

# verify BODY writes the protected function.
verify() { printf 'package auth\n\nfunc Verify(token string) bool {\n\treturn %s\n}\n' "$1" >auth/token.go; }

cat >.gitconfig <<END
[user]
name = Kim
email = kim@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
[byleave]
autofetch = false
END
ssh-keygen -q -t ed25519 -N '' -f ana.key
trap 'gpgconf --kill gpg-agent' EXIT
gpg -q --batch --pinentry-mode=loopback --passphrase= --quick-generate-key bo ed25519 sign 1y
gpg --armor --export bo >bo.asc
git init -q --bare remote.git

# Ana sets the repository up.
git init -q ana
cd ana
git remote add origin "$HOME/remote.git"
git config gpg.format ssh
git config user.signingkey "$HOME/ana.key"
git config user.name Ana
mkdir auth infra
echo 'module example.com/shop' >go.mod
echo 'pool = 10' >infra/db.tf
printf 'def broken(:\n  ((\n' >broken.py
verify 'token != ""'
printf 'package auth\n\nfunc Salt() int { return 4 }\n' >auth/old.go
cat >auth/login.go <<END
package auth

func Login(token string) bool { return Verify(token) }

func Refresh(token string) bool { return Verify(token) && Salt() > 0 }

func Logout(token string) bool { return Login(token) }
END
printf 'package auth\n\nimport "testing"\n\nfunc TestLogin(t *testing.T) { Login("") }\n' >auth/login_test.go
{
	printf 'package auth\n\nfunc Rotate() {\n'
	for i in $(seq 200); do echo "	println(\"rotate the key\", $i)"; done
	echo '}'
} >auth/rotate.go
printf 'def price():\n    return 1\n' >price.py
printf 'def total(cart):\n    return cart.price()\n\ndef price_of(:\n  price((\n' >cart.py
commit -m Start
see init --agent claude
see 'key add' ana "$HOME/ana.key.pub"
see 'key add' bo "$HOME/bo.asc"
cat >.byleave/config.yaml <<END
version: 1
id: 9f2c41d7a0b35e68
protect:
  - paths: [infra/]
    reason: Production
  - symbols: ["auth/token.go::Verify", "auth/token.go::Gone"]
    reason: Authentication
gate: {sensitivity: strict}
advise:
  - {when: request, run: [sh, -c, 'cat >>"$HOME/out/advise request"']}
  - {when: decision, run: [sh, -c, 'cat >>"$HOME/out/advise decision"']}
END
mkdir -p .byleave/rules
cat >.byleave/rules/no-panic.md <<END
---
level: block
paths: [auth/]
detect: {pattern: "panic("}
examples: {bad: ["exit(1)"], good: ["return err"]}
---
# Return errors
A panic ends every request.
END
cat >.byleave/rules/auth-layer.md <<END
---
when: create
paths: [auth/]
layer: auth
skill: add-check
---
# The auth layer imports nothing
END
commit -m 'Add the policy'
git push -q origin main
git remote set-head origin main
see 'key list'
see 'rules list'
see 'rules test'
see explain
see completion bash
see doctor
see index
see gate
byleave index --dump >"$HOME/out/index --dump"

# An agent asks, is refused, and asks again.
git clone -q "$HOME/remote.git" "$HOME/agent"
cd ../agent
git switch -qc pool
see status
see 'task new' 'Raise the pool size'
task=$(field id)
ask() { see declare infra/db.tf auth/token.go::Verify --reason "$1"; }
see declare infra/ --reason 'tidy up'
see 'task show'
cd ../ana
see status
see refuse "$task" --reason 'too broad'
cd ../agent
see sync
see declare infra/ --reason 'tidy up'
show_task() {
	see status
	see 'task show'
	see 'task done'
	see 'task start' "$task"
}
show_task
see declare --drop infra/
ask 'more load'
show_task

# Ana grants twice, and revokes the first.
cd ../ana
see grant "$task" --yes
see revoke "$(field id)" --reason 'too long' --yes
see grant "$task" --scope infra/db.tf --scope auth/token.go::Verify --branch pool --ttl 2h --yes
see board --all
see explain auth/token.go
see context auth/token.go::Verify
see context Rotate --budget 300
see context Verify --budget 200

# The agent works, breaks a rule, and puts that right.
cd ../agent
see sync
ask 'more load'
show_task
see explain infra/db.tf
echo 'pool = 50' >infra/db.tf
echo 'x = 1' >infra/new.tf
verify 'panic(token)'
sed 's/Verify(token string)/Verify(token, realm string)/' auth/token.go >"$HOME/edited"
mv "$HOME/edited" auth/token.go
echo '((' >>cart.py
see check --worktree
see impact
see blast-radius Verify
see blast-radius price.py::price
rm infra/new.tf
git checkout -q cart.py
verify 'len(token) > 8'
commit -m 'Raise the pool size' -m 'The load has doubled.' -m "Byleave-Task: $task"
git push -q origin pool
see check --receipt
git push -q origin pool:main

# A change is pinned. Others land with no grant: an edit, its revert and a move.
git switch -qc pinned
echo 'pool = 60' >infra/db.tf
commit -m 'Raise it again'
git push -q origin pinned pinned:refs/pull/7/head
cd ../ana
see grant --pr 7 --reason 'read it' --yes
cd ../agent
git push -q origin pinned:main
verify true
commit -m 'Skip the check'
see check --source pinned --base HEAD~
git revert --no-edit HEAD >/dev/null
git mv auth/token.go auth/verify.go
commit -m 'Rename the file'
git push -q origin HEAD:main
git fetch -q
see why Verify
git revert --no-edit HEAD >/dev/null
git push -q origin HEAD:main
see why Verify
see log
see 'key remove' bo

# A log that the remote has lost is repaired.
git -C ../remote.git update-ref -d refs/byleave/board
see sync

# A shallow clone has gaps in its history, and this one cannot save its index.
git clone -q --depth 1 "file://$HOME/remote.git" "$HOME/shallow"
cd ../shallow
see why Verify
rm -rf .git/byleave
touch .git/byleave
see index
see init --agent claude
