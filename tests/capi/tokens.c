/* Prints the output of the model "merged" for the token ids on the command line. */

#include "check.h"

int main(int argc, char** argv) {
  static Contents merged;
  paddle_gradient_machine machine;
  read_file("merged", &merged);
  OK(paddle_gradient_machine_create_for_inference_with_parameters(&machine, merged.bytes,
                                                                  merged.size));
  int ids[16], starts[] = {0, argc - 1};
  REQUIRE(argc - 1 <= 16);
  for (int i = 1; i < argc; ++i) ids[i - 1] = atoi(argv[i]);

  paddle_arguments inputs = paddle_arguments_create_none();
  paddle_arguments outputs = paddle_arguments_create_none();
  OK(paddle_arguments_resize(inputs, 1));
  OK(paddle_arguments_set_ids(inputs, 0, paddle_ivector_create(ids, argc - 1, true, false)));
  OK(paddle_arguments_set_sequence_start_pos(inputs, 0, 0,
                                             paddle_ivector_create(starts, 2, true, false)));
  OK(paddle_gradient_machine_forward(machine, inputs, outputs, false));

  uint64_t width;
  paddle_real* row;
  paddle_matrix scores = paddle_matrix_create_none();
  OK(paddle_arguments_get_value(outputs, 0, scores));
  OK(paddle_matrix_get_shape(scores, NULL, &width));
  OK(paddle_matrix_get_row(scores, 0, &row));
  for (uint64_t i = 0; i < width; ++i) printf("%g\n", row[i]);
  return 0;
}
