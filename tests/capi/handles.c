/* What handles share, and what is refused. Prints the rows of one sample's 'vectors' layer. */

#include <float.h>

#include "check.h"

static void check_holders(void) {
  uint64_t size = 0;
  paddle_real* row;
  paddle_matrix matrix = paddle_matrix_create(2, 3, false), view = paddle_matrix_create_none();
  paddle_arguments slots = paddle_arguments_create_none();
  REFUSED(paddle_matrix_get_shape(view, &size, NULL), kPD_NULLPTR, "matrix");
  REFUSED(paddle_matrix_get_row(matrix, 2, &row), kPD_OUT_OF_RANGE, "row 2");
  REFUSED(paddle_matrix_sparse_copy_from(matrix, NULL, 0, NULL, 0, NULL, 0), kPD_NOT_SUPPORTED,
          "dense");
  REFUSED(paddle_arguments_set_value(slots, 0, matrix), kPD_OUT_OF_RANGE, "slot 0");
  REFUSED(paddle_matrix_destroy(NULL), kPD_NULLPTR, "matrix");
  REQUIRE(!paddle_matrix_create(UINT64_MAX, 2, false));
  REQUIRE(strcmp(paddle_error_string(kPD_OUT_OF_RANGE), "out of range error") == 0);

  OK(paddle_arguments_resize(slots, 1));
  OK(paddle_arguments_set_value(slots, 0, matrix));
  OK(paddle_arguments_get_value(slots, 0, view));
  OK(paddle_matrix_set_row(matrix, 1, (float[]){4, 5, 6}));
  OK(paddle_matrix_destroy(matrix));
  OK(paddle_matrix_get_row(view, 0, &row));
  REQUIRE(row[5] == 6);

  int borrowed[] = {7, 8}, *items;
  paddle_ivector vector = paddle_ivector_create(borrowed, 2, false, false);
  REFUSED(paddle_arguments_get_sequence_start_pos(slots, 0, 0, vector), kPD_NULLPTR, "start");
  REFUSED(paddle_arguments_set_sequence_start_pos(slots, 0, 2, vector), kPD_OUT_OF_RANGE, "level");
  OK(paddle_ivector_get(vector, &items));
  REQUIRE(items == borrowed);
  OK(paddle_ivector_resize(vector, 3));
  OK(paddle_ivector_get(vector, &items));
  OK(paddle_ivector_get_size(vector, &size));
  REQUIRE(items != borrowed && items[1] == 8 && size == 3);
}

static void check_bad_models(void) {
  static Contents merged;
  read_file("merged", &merged);
  paddle_gradient_machine machine;
  REFUSED(paddle_gradient_machine_create_for_inference(&machine, "text", 4), kPD_PROTOBUF_ERROR,
          "ModelConfig");
  for (size_t size = 0; size < merged.size; size += size < 16 ? 1 : 101) {
    REQUIRE(paddle_gradient_machine_create_for_inference_with_parameters(&machine, merged.bytes,
                                                                         size) != kPD_NO_ERROR);
    REQUIRE(!machine);
  }
  REQUIRE(strstr(paddle_last_error_message(), "the merged model is cut short"));
}

static void check_bad_batches(paddle_gradient_machine machine) {
  paddle_arguments inputs = sample(1), outputs = paddle_arguments_create_none();
  int words[] = {3, 10}, starts[] = {0, 3};
  OK(paddle_arguments_set_ids(inputs, 2, paddle_ivector_create(words, 2, false, false)));
  REFUSED(paddle_gradient_machine_forward(machine, inputs, outputs, false), kPD_UNDEFINED_ERROR,
          "slot 'words': 10 is out of range");
  OK(paddle_arguments_set_sequence_start_pos(inputs, 2, 0,
                                             paddle_ivector_create(starts, 2, false, false)));
  REFUSED(paddle_gradient_machine_forward(machine, inputs, outputs, false), kPD_UNDEFINED_ERROR,
          "end with 2");
  OK(paddle_arguments_resize(inputs, 2));
  REFUSED(paddle_gradient_machine_forward(machine, inputs, outputs, false), kPD_UNDEFINED_ERROR,
          "3 inputs (x, tags, words)");
}

int main(void) {
  REFUSED(paddle_init(1, (char*[]){"--use_gpu=perhaps"}), kPD_UNDEFINED_ERROR, "perhaps");
  OK(paddle_init(2, (char*[]){"-use_gpu=False", "--log_period=5"}));
  OK(paddle_init(1, (char*[]){"--use_gpu=perhaps"}));
  check_holders();
  check_bad_models();

  static Contents config;
  read_file("model.bin", &config);
  paddle_gradient_machine machine;
  OK(paddle_gradient_machine_create_for_inference(&machine, config.bytes, config.size));
  REFUSED(paddle_gradient_machine_load_parameter_from_disk(machine, "nowhere"), kPD_UNDEFINED_ERROR,
          "no folder nowhere");
  OK(paddle_gradient_machine_randomize_param(machine));
  OK(paddle_gradient_machine_load_parameter_from_disk(machine, "model"));
  check_bad_batches(machine);

  uint64_t size, height, width;
  paddle_arguments outputs = paddle_arguments_create_none();
  OK(paddle_gradient_machine_forward(machine, sample(2), outputs, false));
  volatile float least = FLT_MIN;
  REQUIRE(least / 2 > 0); /* The library must not leave denormals switched off. */
  REFUSED(paddle_gradient_machine_get_layer_output(machine, "vector", outputs), kPD_UNDEFINED_ERROR,
          "did you mean 'vectors'");
  OK(paddle_gradient_machine_get_layer_output(machine, "vectors", outputs));
  OK(paddle_arguments_get_size(outputs, &size));
  REQUIRE(size == 2);

  int* starts;
  paddle_real* values;
  paddle_matrix rows = paddle_matrix_create_none();
  paddle_ivector positions = paddle_ivector_create_none();
  OK(paddle_arguments_get_value(outputs, 1, rows));
  OK(paddle_arguments_get_sequence_start_pos(outputs, 1, 0, positions));
  OK(paddle_gradient_machine_destroy(machine));
  OK(paddle_matrix_get_shape(rows, &height, &width));
  OK(paddle_matrix_get_row(rows, 0, &values));
  OK(paddle_ivector_get(positions, &starts));
  REQUIRE(starts[0] == 0 && starts[1] == (int)height);
  for (uint64_t i = 0; i < height * width; ++i) printf("%.9g\n", values[i]);
  return 0;
}
