<% if not .Pin.Archive -%>
- uses: actions/setup-go@v6
  with:
    go-version: stable
    cache: false # other workflows can write to the cache
<% end -%>
- name: Install the pinned byleave
  env:
    BYLEAVE_TOKEN: ${{ secrets.BYLEAVE_TOKEN }} # only if that is private
  run: |
    work=$(mktemp -d "$RUNNER_TEMP/byleave.XXXXXX")
<% include .Install 4 . %>
    echo "$work/bin" >> "$GITHUB_PATH"
    echo "BYLEAVE_CLONE=$work/clone" >> "$GITHUB_ENV"
- name: Clone the default branch
  env:
    JOB_TOKEN: ${{ github.token }}
  run: |
    git clone -q --depth 1 --config credential.helper= \
      --config credential.helper='!f() { echo username=x-access-token; echo "password=$JOB_TOKEN"; }; f' \
      -- "${GITHUB_SERVER_URL%/}/$GITHUB_REPOSITORY.git" "$BYLEAVE_CLONE"
