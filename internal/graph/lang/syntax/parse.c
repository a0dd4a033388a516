//go:build cgo

#include "parse.h"

// The binding links tree-sitter in, but cgo cannot include another module's
// headers. These are the parts of its public interface (0.25) that are used here.

typedef struct { uint32_t row, column; } TSPoint;
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
typedef struct { void *payload; uint32_t offset; bool has_error; } TSParseState;
typedef struct { void *payload; bool (*progress)(TSParseState *); } TSParseOptions;
typedef struct {
  void *payload;
  const char *(*read)(void *, uint32_t, TSPoint, uint32_t *);
  int encoding;
  void *decode;
} TSInput;

void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void *ts_parser_parse_with_options(void *, const void *, TSInput, TSParseOptions);
TSNode ts_tree_root_node(const void *);
uint32_t ts_node_descendant_count(TSNode);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
TSPoint ts_node_start_point(TSNode);
bool ts_node_is_named(TSNode);
bool ts_node_is_extra(TSNode);
bool ts_node_is_missing(TSNode);
bool ts_node_has_error(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
const char *ts_language_symbol_name(const void *, uint16_t);
const char *ts_language_field_name_for_id(const void *, uint16_t);

enum {
  ERROR_SYMBOL = 0xffff,
  PAGE = 4096, // the lexer gets this much text at a time, so that its reading can be counted
};

// A job is one parse with its allowance. The limits count work and not time, so
// a file gives the same result on every machine.
typedef struct {
  const char *text;
  uint32_t length;
  int64_t steps, pages;
  size_t memory;
} job;

static const char *read_page(void *payload, uint32_t offset, TSPoint point, uint32_t *length) {
  job *j = payload;
  if (offset >= j->length || --j->pages < 0) {
    *length = 0;
    return "";
  }
  *length = j->length - offset < PAGE ? j->length - offset : PAGE;
  return j->text + offset;
}

// exhausted is called after every hundred parser actions.
static bool exhausted(TSParseState *state) {
  job *j = state->payload;
  return --j->steps < 0 || arena_size() > j->memory;
}

static flat_node flatten_node(const TSTreeCursor *cursor, uint32_t parent, bool may_have_error) {
  TSNode n = ts_tree_cursor_current_node(cursor);
  uint16_t symbol = ts_node_symbol(n);
  uint8_t flags = (ts_node_is_named(n) ? FLAG_NAMED : 0) | (ts_node_is_extra(n) ? FLAG_EXTRA : 0);
  if (may_have_error && ts_node_has_error(n)) flags |= FLAG_HAS_ERROR;
  if (may_have_error && (symbol == ERROR_SYMBOL || ts_node_is_missing(n))) {
    flags = (flags & ~FLAG_EXTRA) | FLAG_ERROR | FLAG_HAS_ERROR;
  }
  return (flat_node){
      .start = ts_node_start_byte(n),
      .end = ts_node_end_byte(n),
      .line = ts_node_start_point(n).row + 1,
      .parent = parent,
      .kind = symbol == ERROR_SYMBOL ? 1 : symbol + 2,
      .field = ts_tree_cursor_current_field_id(cursor),
      .flags = flags,
  };
}

// flatten lists a tree in preorder from index 1; index 0 stands for no node.
static flat_tree flatten(TSNode root, uint32_t max_depth) {
  flat_node *nodes = arena_alloc((ts_node_descendant_count(root) + 1) * sizeof(flat_node));
  nodes[0] = (flat_node){0};
  bool has_error = ts_node_has_error(root);
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  for (uint32_t count = 1, parent = 0, depth = 0;;) {
    uint32_t i = count++;
    nodes[i] = flatten_node(&cursor, parent, has_error);
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      if (++depth > max_depth) return (flat_tree){0};
      parent = i;
      continue;
    }
    nodes[i].after = count;
    while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
      if (!ts_tree_cursor_goto_parent(&cursor)) return (flat_tree){nodes, count};
      nodes[parent].after = count;
      parent = nodes[parent].parent;
      depth--;
    }
  }
}

flat_tree parse_flat(arena *a, const void *language, const char *text, uint32_t length, uint32_t max_depth) {
  arena_enter(a);
  job j = {
      .text = text,
      .length = length,
      .steps = 1000 + length / 10,
      .pages = 20000 + length / 16,
      .memory = (32 << 20) + (size_t)length * 200,
  };
  // In an arena a new parser costs next to nothing. It is deleted only because
  // a grammar's scanner may hold memory from malloc.
  void *parser = ts_parser_new();
  ts_parser_set_language(parser, language);
  void *tree = ts_parser_parse_with_options(parser, NULL, (TSInput){&j, read_page}, (TSParseOptions){&j, exhausted});
  ts_parser_delete(parser);
  flat_tree flat = tree && j.pages >= 0 ? flatten(ts_tree_root_node(tree), max_depth) : (flat_tree){0};
  arena_enter(NULL);
  return flat;
}

void list_names(const void *language, const char **kinds, const char **fields) {
  for (uint32_t i = 0; i < ts_language_symbol_count(language); i++) kinds[i] = ts_language_symbol_name(language, i);
  for (uint32_t i = 0; i < ts_language_field_count(language); i++) fields[i] = ts_language_field_name_for_id(language, i + 1);
}
