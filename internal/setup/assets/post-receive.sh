# The pre-receive hook leaves such a file for a push to a target. No other push needs a process.
for byleave_file in @PENDING@*; do
	[ -e "$byleave_file" ] || continue
	byleave_updates=$(cat)
	@PROGRAM@ receive --landed <<END || true
$byleave_updates
END
	exec <<END
$byleave_updates
END
	break
done
