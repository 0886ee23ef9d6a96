#include <paddle/capi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition)                                                                   \
  do {                                                                                       \
    if (condition) break;                                                                    \
    fprintf(stderr, "line %d: %s; %s\n", __LINE__, #condition, paddle_last_error_message()); \
    exit(1);                                                                                 \
  } while (0)
#define OK(call) REQUIRE((call) == kPD_NO_ERROR)
#define REFUSED(call, code, fact) \
  REQUIRE((call) == (code) && strstr(paddle_last_error_message(), fact))

typedef struct {
  char bytes[1 << 16];
  size_t size;
} Contents;

static void read_file(const char* path, Contents* contents) {
  FILE* file = fopen(path, "rb");
  REQUIRE(file);
  contents->size = fread(contents->bytes, 1, sizeof(contents->bytes), file);
  fclose(file);
}

/* The model's inputs: a dense row, a sparse row and a sequence of words, all made from `seed`. */
static inline paddle_arguments sample(int seed) {
  const float numbers[] = {seed / 8.0F, -1, 0.5F};
  int offsets[] = {0, 2}, columns[] = {seed % 7, 7};
  int words[] = {seed % 10, 3, 9, 1}, starts[] = {0, 1 + seed % 4};
  paddle_matrix dense = paddle_matrix_create(1, 3, false);
  paddle_matrix sparse = paddle_matrix_create_sparse(1, 8, 2, true, false);
  paddle_ivector ids = paddle_ivector_create(words, starts[1], true, false);
  paddle_ivector positions = paddle_ivector_create(starts, 2, true, false);
  OK(paddle_matrix_set_value(dense, numbers));
  OK(paddle_matrix_sparse_copy_from(sparse, offsets, 2, columns, 2, NULL, 0));

  paddle_arguments inputs = paddle_arguments_create_none();
  OK(paddle_arguments_resize(inputs, 3));
  OK(paddle_arguments_set_value(inputs, 0, dense));
  OK(paddle_arguments_set_value(inputs, 1, sparse));
  OK(paddle_arguments_set_ids(inputs, 2, ids));
  OK(paddle_arguments_set_sequence_start_pos(inputs, 2, 0, positions));
  OK(paddle_matrix_destroy(dense));
  OK(paddle_matrix_destroy(sparse));
  OK(paddle_ivector_destroy(ids));
  OK(paddle_ivector_destroy(positions));
  return inputs;
}
