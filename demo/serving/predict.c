/* Usage: predict MERGED_MODEL NUMBER...
 * Prints the first output of a model whose one input is a dense vector. */

#include <paddle/capi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(paddle_error error) {
  if (error == kPD_NO_ERROR) return;
  fprintf(stderr, "predict: %s\n", paddle_last_error_message());
  exit(1);
}

static paddle_gradient_machine load(const char* path) {
  FILE* file = fopen(path, "rb");
  if (!file) {
    perror(path);
    exit(1);
  }
  fseek(file, 0, SEEK_END);
  size_t size = ftell(file);
  rewind(file);
  void* bytes = malloc(size);
  size = bytes ? fread(bytes, 1, size, file) : 0;
  fclose(file);

  paddle_gradient_machine machine;
  check(paddle_gradient_machine_create_for_inference_with_parameters(&machine, bytes, size));
  free(bytes);
  return machine;
}

int main(int argc, char** argv) {
  if (argc < 3) {
    fprintf(stderr, "Usage: predict MERGED_MODEL NUMBER...\n");
    return 1;
  }
  paddle_gradient_machine machine = load(argv[1]);

  paddle_real* row;
  paddle_matrix sample = paddle_matrix_create(1, argc - 2, false);
  check(paddle_matrix_get_row(sample, 0, &row));
  for (int i = 2; i < argc; ++i) row[i - 2] = strtof(argv[i], NULL);

  paddle_arguments inputs = paddle_arguments_create_none();
  paddle_arguments outputs = paddle_arguments_create_none();
  check(paddle_arguments_resize(inputs, 1));
  check(paddle_arguments_set_value(inputs, 0, sample));
  check(paddle_gradient_machine_forward(machine, inputs, outputs, false));

  uint64_t width;
  paddle_matrix scores = paddle_matrix_create_none();
  check(paddle_arguments_get_value(outputs, 0, scores));
  check(paddle_matrix_get_shape(scores, NULL, &width));
  check(paddle_matrix_get_row(scores, 0, &row));
  for (uint64_t i = 0; i < width; ++i) printf("%g\n", row[i]);

  paddle_matrix_destroy(scores);
  paddle_matrix_destroy(sample);
  paddle_arguments_destroy(outputs);
  paddle_arguments_destroy(inputs);
  paddle_gradient_machine_destroy(machine);
  return 0;
}
