      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false # other workflows can write to the cache
      - name: Build byleave from its pinned source
        run: |
          git init -q "$RUNNER_TEMP/byleave"
          cd "$RUNNER_TEMP/byleave"
          git fetch -q --depth 1 -- "$BYLEAVE_SOURCE" "$BYLEAVE_COMMIT"
          git checkout -q --detach "$BYLEAVE_COMMIT"
          go build -trimpath -o "$RUNNER_TEMP/bin/" ./cmd/byleave
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
