format=sha1
[ ${#BYLEAVE_COMMIT} -eq 40 ] || format=sha256
git init -q --object-format=$format "$work/source"
cd "$work/source"
if [ -n "${BYLEAVE_TOKEN:-}" ]; then
  git config "credential.$BYLEAVE_SOURCE.helper" '!f() { echo username=byleave; echo "password=$BYLEAVE_TOKEN"; }; f'
fi
git fetch -q --depth 1 -- "$BYLEAVE_SOURCE" "$BYLEAVE_COMMIT"
git checkout -q --detach "$BYLEAVE_COMMIT"
go build -trimpath -o "$work/bin/" ./cmd/byleave
