# Only a verdict (exit 1) stops the commit. CI catches what an error lets by.
if [ -d .byleave ] && command -v byleave >/dev/null 2>&1; then
	byleave check --staged --offline </dev/null || [ $? -ne 1 ] || exit 1
fi
