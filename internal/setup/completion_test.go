package setup_test

import "testing"

func TestBashCompletion(t *testing.T) {
	r := newRepo(t)
	const script = `eval "$(byleave completion bash)"
for line; do
	read -ra COMP_WORDS <<<"$line"; [[ $line == *' ' ]] && COMP_WORDS+=('')
	COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	$(complete -p byleave | sed 's/.*-F //; s/ .*//'); echo "[${COMPREPLY[*]}]"
done`
	got := r.Run("", "bash", "-c", script, "bash",
		"byleave doc", "byleave --ver", "byleave key ", "byleave key list --j", "byleave init --agent codex --git", "byleave declare key ")
	if want := "[doctor]\n[--version]\n[add list remove]\n[--json]\n[--git-hooks]\n[]"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOtherCompletions(t *testing.T) {
	r := newRepo(t)
	for _, shell := range []string{"zsh", "fish", "powershell"} {
		has(t, r.ok("completion", shell), "byleave key add", "git-hooks")
	}
	r.refuses("choose bash", "completion", "csh")
}
