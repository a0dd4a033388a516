# Name the current task, unless the message is empty and git is about to abort.
if [ -d .byleave ] && sed -e '/^. -* >8 -*$/,$d' -e '/^Signed-off-by: /d' "$1" | git stripspace --strip-comments | grep . >/dev/null; then
	byleave_task=$(byleave task show --offline --json </dev/null 2>/dev/null | sed -n 's/^{"id":"\([0-9a-z]*\)".*/\1/p') || true
	[ -z "$byleave_task" ] || git interpret-trailers --in-place --no-divider \
		--if-exists addIfDifferent --if-missing add --trailer "Byleave-Task: $byleave_task" "$1" || true
fi
