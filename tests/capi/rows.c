/* Usage: rows MODEL LAYERS < ROWS.csv
 * Prints every number of each output on a line, from a machine that shares the first one's
 * parameters. A failure prints its message. */

#include <paddle/capi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(paddle_error error) {
  if (error == kPD_NO_ERROR) return;
  printf("%s\n", paddle_last_error_message());
  exit(1);
}

int main(int argc, char** argv) {
  static char text[1 << 16];
  const size_t size = fread(text, 1, sizeof text, stdin);
  paddle_gradient_machine first, machine;
  check(paddle_gradient_machine_create_from_path(&first, argv[1], argc > 2 ? argv[2] : NULL));
  check(paddle_gradient_machine_create_shared_param(first, NULL, 0, &machine));
  check(paddle_gradient_machine_destroy(first));

  /* A failure must leave the machine usable. */
  paddle_arguments outputs = paddle_arguments_create_none();
  if (paddle_gradient_machine_forward_csv(machine, "", 0, outputs) == kPD_NO_ERROR) return 2;
  check(paddle_gradient_machine_forward_csv(machine, text, size, outputs));

  uint64_t count, height, width;
  paddle_real* values;
  paddle_matrix matrix = paddle_matrix_create_none();
  check(paddle_arguments_get_size(outputs, &count));
  for (uint64_t slot = 0; slot < count; ++slot) {
    check(paddle_arguments_get_value(outputs, slot, matrix));
    check(paddle_matrix_get_shape(matrix, &height, &width));
    check(paddle_matrix_get_row(matrix, 0, &values));
    for (uint64_t i = 0; i < height * width; ++i) printf("%.9g ", values[i]);
    printf("\n");
  }
  return 0;
}
