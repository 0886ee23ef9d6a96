/* Usage: predict_csv MODEL < ROWS.csv
 * Prints each row's best class and its score, or else the numbers that the model predicts. MODEL is
 * a checkpoint, a save_dir or a merged model that was trained on a table. */

#include <paddle/capi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(paddle_error error) {
  if (error == kPD_NO_ERROR) return;
  fprintf(stderr, "predict_csv: %s\n", paddle_last_error_message());
  exit(1);
}

static char* read_input(size_t* size) {
  char* text = NULL;
  *size = 0;
  for (size_t room = 4096; !feof(stdin); room *= 2) {
    text = realloc(text, room);
    if (text) *size += fread(text + *size, 1, room - *size, stdin);
    if (text && !ferror(stdin)) continue;
    perror("predict_csv");
    exit(1);
  }
  return text;
}

static void print_row(paddle_gradient_machine machine, const paddle_real* row, uint64_t width) {
  uint64_t best = 0;
  for (uint64_t i = 1; i < width; ++i) best = row[i] > row[best] ? i : best;
  const char* name;
  if (paddle_gradient_machine_get_class_name(machine, 0, best, &name) == kPD_NO_ERROR) {
    printf("%s\t%g\n", name, row[best]);
    return;
  }
  for (uint64_t i = 0; i < width; ++i) printf("%g%c", row[i], i + 1 < width ? '\t' : '\n');
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "Usage: predict_csv MODEL < ROWS.csv\n");
    return 1;
  }
  paddle_gradient_machine machine;
  check(paddle_gradient_machine_create_from_path(&machine, argv[1], NULL));

  size_t size;
  char* text = read_input(&size);
  paddle_arguments outputs = paddle_arguments_create_none();
  check(paddle_gradient_machine_forward_csv(machine, text, size, outputs));

  uint64_t height, width;
  paddle_real* rows;
  paddle_matrix scores = paddle_matrix_create_none();
  check(paddle_arguments_get_value(outputs, 0, scores));
  check(paddle_matrix_get_shape(scores, &height, &width));
  check(paddle_matrix_get_row(scores, 0, &rows));
  for (uint64_t i = 0; i < height; ++i) print_row(machine, rows + i * width, width);

  paddle_matrix_destroy(scores);
  paddle_arguments_destroy(outputs);
  paddle_gradient_machine_destroy(machine);
  free(text);
  return 0;
}
