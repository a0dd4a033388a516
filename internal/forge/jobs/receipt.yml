receipt:
  name: byleave receipt
  if: github.event_name == 'push'
  runs-on: ubuntu-latest
  timeout-minutes: 15
  permissions:
    contents: write # to push refs/notes/byleave
  steps:
<% include "steps.yml" 4 . %>
    - name: Record the grants that let this in
      env:
        JOB_TOKEN: ${{ github.token }}
      run: cd "$BYLEAVE_CLONE" && byleave check --receipt
