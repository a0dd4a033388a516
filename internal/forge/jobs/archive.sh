curl -fsSLg --retry 3 -H 'Accept: application/octet-stream' ${BYLEAVE_TOKEN:+-H "Authorization: Bearer $BYLEAVE_TOKEN"} \
  -o "$work/byleave.tar.gz" --url "$BYLEAVE_ARCHIVE"
echo "$BYLEAVE_SHA256  $work/byleave.tar.gz" | sha256sum -c
mkdir "$work/bin"
tar -xzf "$work/byleave.tar.gz" -C "$work/bin" --strip-components=1
