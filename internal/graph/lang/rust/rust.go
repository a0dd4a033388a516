//go:build cgo

package rust

import (
	_ "embed"

	grammar "github.com/tree-sitter/tree-sitter-rust/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

var parser = syntax.Grammar{Language: grammar.Language, Mends: mends}

//go:embed library.txt
var library string

const common = `abs add append args as_bytes as_fd as_raw_fd as_str build bytes capacity chars checked_add checked_sub
clear close cmp
contains contains_key display end ends_with eq exists extend fetch_add fetch_sub fill finish flush fmt from hash id
is_dir is_empty is_err is_file is_none is_ok is_pending is_ready is_some join kind len lines load metadata name open parent path
poll push_back push_str read_exact read_to_end read_to_string recv reserve reset resize seek send set shutdown split start
starts_with store swap to_string to_vec trim truncate try_recv wait wake wake_by_ref waker write_all`

const traits = `AsMut.as_mut AsRef.as_ref Borrow.borrow Clone.clone Debug.fmt Default.default Display.fmt Drop.drop
From.from FromIterator.from_iter FromStr.from_str Hash.hash Index.index Into.into IntoIterator.into_iter Iterator.next
Ord.cmp PartialEq.eq PartialOrd.partial_cmp TryFrom.try_from
Add.add Sub.sub Mul.mul Div.div Neg.neg Not.not Extend.extend IndexMut.index_mut Copy. Eq. Error. Send. Sync.`

// wrapperMethods are those of Option and Result, and of their traits, that the library leaves out.
const wrapperMethods = `and as_deref as_deref_mut as_mut as_mut_slice as_ref as_slice borrow borrow_mut clamp clone clone_from cloned cmp
copied eq flatten fmt ge get_or_insert get_or_insert_default gt hash inspect inspect_err into into_iter is_err is_err_and is_none
is_none_or is_ok is_ok_and is_some iter iter_mut le lt map_or map_or_else max min ne or or_else partial_cmp take_if to_owned transpose
try_into unwrap_unchecked unzip xor zip`

// New returns the language.
func New() lang.Language {
	return &nominal.Language{
		Tree:     parse,
		Describe: func(b *nominal.Builder, root syntax.Node) { (&walker{Builder: b}).items(root) },
		Rules:    &rules,
		Library:  library,
		Common:   common,
		Traits:   traits,
		Arrange:  arrange,
		Modules:  true,
		Deref:    "Target",

		Wrappers:       []string{"Option", "Result"},
		WrapperMethods: wrapperMethods,
	}
}

// A walker describes one file.
type walker struct {
	*nominal.Builder
	// heading holds the tokens of the impls and macros around an item. They are
	// no symbols, so they count towards the signature of each item inside.
	heading []syntax.Node
	lead    syntax.Node // the first attribute of the current item
}
