package ci_test

import (
	"slices"
	"testing"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/sandbox/team"
)

const lock = "package-lock.json"

// withBot makes a world in which renovate may change the lock file, and returns
// a clone that signs its commits with renovate's key.
func withBot(t *testing.T, makeKey func(*sandbox.Box, string) sandbox.Key) (world, *team.Clone) {
	w := simple(t, lock, "1\n")
	key := makeKey(w.Box, "renovate")
	w.moveMain(configPath, team.Header+protectInfra+"  - {paths: ["+lock+"], bots: [renovate]}\n", ".byleave/bots/"+key.File, string(key.Public))
	bot := w.Clone("bot", "-c", "commit.gpgSign=true")
	w.UseKey(bot.Dir, key)
	return w, bot
}

func TestABotsSignedCommitsNeedNoGrant(t *testing.T) {
	for format, makeKey := range map[string]func(*sandbox.Box, string) sandbox.Key{"ssh": (*sandbox.Box).SSHKey, "openpgp": (*sandbox.Box).PGPKey} {
		t.Run(format, func(t *testing.T) {
			w, bot := withBot(t, makeKey)
			bot.Offer("bump", "Bump", lock, "2\n")
			bot.Change("Bump again", lock, "3\n")
			if r := w.passes(bot, head, "by the bot renovate"); !slices.Equal(r.Bots, []ci.BotFile{{Path: lock, Bot: "renovate"}}) {
				t.Errorf("got %+v", r.Bots)
			}
			w.passes(bot, ci.Options{Subject: ci.Worktree})
			bot.Write(lock, "4\n")
			w.fails(bot, ci.Options{Subject: ci.Worktree}, lock+" is protected")

			bot.Change("Stray", lock, "4\n", "infra/a.tf", "b\n")
			w.fails(bot, head, "infra/a.tf is protected", "!"+lock+" is protected")

			w.UseKey(bot.Dir, makeKey(w.Box, "eve"))
			bot.Offer("forged", "Bump", lock, "2\n")
			w.fails(bot, head, lock+" is protected")
		})
	}
}

func TestOnlyAnUnbrokenChainIsTheBots(t *testing.T) {
	w, bot := withBot(t, (*sandbox.Box).SSHKey)
	byHand := func(files ...string) {
		bot.Git("config", "commit.gpgSign", "false")
		bot.Change("By hand", files...)
		bot.Git("config", "commit.gpgSign", "true")
	}
	bot.Offer("before", "Start", "a", "a\n")
	byHand(lock, "evil\n")
	bot.Change("Bump", lock, "evil\n2\n")
	w.fails(bot, head, lock+" is protected")

	bot.Offer("after", "Bump", lock, "2\n")
	byHand("README", "a\n")
	w.passes(bot, head)

	w.moveMain("other", "a\n")
	bot.Git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
	w.passes(bot, head)

	// The bot's own signature on a merge is no link.
	bot.Write(lock, "0\n")
	bot.Git("commit", "-qa", "--amend", "--no-edit")
	w.fails(bot, head, lock+" is protected")
}

func TestAPullRequestsHeadVouchesForItsSquash(t *testing.T) {
	w, bot := withBot(t, (*sandbox.Box).SSHKey)
	bot.Git("checkout", "-qb", "bump")
	bot.Change("Bump", lock, "2\n")
	before := w.Main.Git("rev-parse", "HEAD")
	squash := func(message, content string) ci.Options {
		w.Main.Git("reset", "-q", "--hard", before)
		id := w.Main.Change(message, lock, content)
		w.Main.Git("push", "-qf", "origin", "main")
		return ci.Options{Target: "main", Base: before, Head: id}
	}
	w.fails(w.Main, squash("Bump (#1)", "2\n"), lock+" is protected")
	bot.Git("push", "-q", "origin", "HEAD:refs/pull/1/head")
	w.passes(w.Main, squash("Bump (#1)", "2\n"), "by the bot renovate")
	w.passes(w.Main, squash("Bump", "2\n"), "by the bot renovate")
	w.fails(w.Main, squash("Bump (#1)", "3\n"), lock+" is protected")
}
