#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A flat_node is the C side of the Go type node.
typedef struct {
  uint32_t start, end, line, parent, after;
  uint16_t kind;
  uint8_t field, flags;
} flat_node;

enum { FLAG_NAMED = 1, FLAG_EXTRA = 2, FLAG_ERROR = 4, FLAG_HAS_ERROR = 8 };

typedef struct {
  const flat_node *nodes; // NULL if the parse ran past its limits
  uint32_t count;
} flat_tree;

typedef struct arena arena;

void install_allocator(void);
arena *arena_new(void);
void arena_enter(arena *a);
void *arena_alloc(size_t size);
size_t arena_size(void);
void arena_reset(arena *a);

flat_tree parse_flat(arena *a, const void *language, const char *text, uint32_t length, uint32_t max_depth);

uint32_t ts_language_symbol_count(const void *language);
uint32_t ts_language_field_count(const void *language);
void list_names(const void *language, const char **kinds, const char **fields);
