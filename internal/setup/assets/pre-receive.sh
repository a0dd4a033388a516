# Any failure refuses the push. Git gives the updates once, so they are handed on to what follows.
byleave_updates=$(cat) || exit 1
@PROGRAM@ receive <<END || exit 1
$byleave_updates
END
exec <<END
$byleave_updates
END
