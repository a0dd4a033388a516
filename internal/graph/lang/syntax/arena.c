//go:build cgo

// tree-sitter makes a small allocation or two for every node, and all of them
// die with the tree. An arena hands them out from large chunks and forgets them
// at once, which saves both malloc and the walk that would free the tree.
//
// tree-sitter has one allocator for the whole process, and the program that links
// us may parse too. So an arena serves only the thread that is inside parse_flat.
// Every other call goes to the allocator that was there before.

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "parse.h"

extern void *(*ts_current_malloc)(size_t);
extern void *(*ts_current_calloc)(size_t, size_t);
extern void *(*ts_current_realloc)(void *, size_t);
extern void (*ts_current_free)(void *);
void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));

enum {
  GRAIN = 8,      // every block is a multiple of this, and follows a header this long
  SMALL = 1024,   // freed blocks up to this size are used again
  CHUNK = 1 << 20,
  KEPT_CHUNKS = 16,
};

typedef struct chunk {
  struct chunk *next;
  uint64_t size;
} chunk;

struct arena {
  char *next, *limit;
  chunk *used, *spare;
  size_t size, spares;
  void *freed[SMALL / GRAIN + 1];
};

static _Thread_local arena *current;

static void *must(void *p) {
  if (!p) abort();
  return p;
}

static uint64_t *header(void *block) { return (uint64_t *)block - 1; }

static void grow(arena *a, size_t need) {
  chunk *c = a->spare;
  if (c && need <= CHUNK) {
    a->spare = c->next;
    a->spares--;
  } else {
    size_t size = need > CHUNK ? need : CHUNK;
    c = must(malloc(sizeof(chunk) + size));
    c->size = size;
  }
  c->next = a->used;
  a->used = c;
  a->size += c->size;
  a->next = (char *)(c + 1);
  a->limit = a->next + c->size;
}

void *arena_alloc(size_t size) {
  arena *a = current;
  size = size ? (size + GRAIN - 1) & ~(size_t)(GRAIN - 1) : GRAIN;
  if (size <= SMALL && a->freed[size / GRAIN]) {
    void *block = a->freed[size / GRAIN];
    a->freed[size / GRAIN] = *(void **)block;
    return block;
  }
  if ((size_t)(a->limit - a->next) < GRAIN + size) grow(a, GRAIN + size);
  void *block = a->next + GRAIN;
  a->next += GRAIN + size;
  *header(block) = size;
  return block;
}

static void arena_free(void *block) {
  if (!block || *header(block) > SMALL) return;
  void **list = &current->freed[*header(block) / GRAIN];
  *(void **)block = *list;
  *list = block;
}

static void *arena_calloc(size_t count, size_t size) { return memset(arena_alloc(count * size), 0, count * size); }

static void *arena_realloc(void *block, size_t size) {
  if (!block) return arena_alloc(size);
  if (size <= *header(block)) return block;
  void *moved = memcpy(arena_alloc(size), block, *header(block));
  arena_free(block);
  return moved;
}

// host is the allocator of the program that links us.
static struct {
  void *(*malloc)(size_t);
  void *(*calloc)(size_t, size_t);
  void *(*realloc)(void *, size_t);
  void (*free)(void *);
} host;

static void *route_malloc(size_t size) { return current ? arena_alloc(size) : host.malloc(size); }

static void *route_calloc(size_t count, size_t size) { return current ? arena_calloc(count, size) : host.calloc(count, size); }

static void *route_realloc(void *block, size_t size) { return current ? arena_realloc(block, size) : host.realloc(block, size); }

static void route_free(void *block) { current ? arena_free(block) : host.free(block); }

// install_allocator puts the routes in front of the program's allocator, unless
// they are there. The program may have set another one since the last parse.
void install_allocator(void) {
  if (ts_current_malloc == route_malloc) return;
  host.malloc = ts_current_malloc;
  host.calloc = ts_current_calloc;
  host.realloc = ts_current_realloc;
  host.free = ts_current_free;
  atomic_thread_fence(memory_order_release); // another thread may be parsing
  ts_set_allocator(route_malloc, route_calloc, route_realloc, route_free);
}

arena *arena_new(void) { return must(calloc(1, sizeof(arena))); }

// arena_enter makes a serve this thread's allocations. NULL hands them back to the host.
void arena_enter(arena *a) { current = a; }

size_t arena_size(void) { return current->size; }

// arena_reset frees every block, and keeps some chunks for the next file.
void arena_reset(arena *a) {
  for (chunk *c = a->used, *next; c; c = next) {
    next = c->next;
    if (c->size == CHUNK && a->spares < KEPT_CHUNKS) {
      c->next = a->spare;
      a->spare = c;
      a->spares++;
    } else {
      free(c);
    }
  }
  *a = (arena){.spare = a->spare, .spares = a->spares};
}
