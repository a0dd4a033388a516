# Only a verdict (exit 1) stops the commit. CI catches what an error lets by.
if [ -d .byleave ] && command -v byleave >/dev/null 2>&1; then
	byleave_exit=0
	byleave_said=$(byleave check --staged --offline </dev/null 2>&1) || byleave_exit=$?
	if [ $byleave_exit -eq 1 ]; then # a grant may have been signed since the last fetch
		GIT_TERMINAL_PROMPT=0 byleave sync --fetch --wait 3s </dev/null >/dev/null 2>&1 || true
		byleave_exit=0
		byleave_said=$(byleave check --staged --offline </dev/null 2>&1) || byleave_exit=$?
	fi
	printf '%s\n' "$byleave_said" >&2
	if [ $byleave_exit -eq 1 ]; then
		echo 'Or commit a draft, and ask for a pin:  git commit --no-verify, git push, byleave ask --reason "why"' >&2
		exit 1
	fi
fi
