/* Four threads on one set of parameters. Prints the scores of each sample. Arguments are flags. */

#include <pthread.h>

#include "check.h"

enum { kThreads = 4, kSamples = 200, kClasses = 3 };

static paddle_gradient_machine machines[kThreads];
static float scores[kSamples][kClasses];

static void* serve(void* own) {
  paddle_gradient_machine* machine = own;
  paddle_arguments outputs = paddle_arguments_create_none();
  paddle_matrix row = paddle_matrix_create_none();
  OK(paddle_init_thread());
  for (int i = machine - machines; i < kSamples; i += kThreads) {
    paddle_arguments inputs = sample(i);
    OK(paddle_gradient_machine_forward(*machine, inputs, outputs, false));
    OK(paddle_arguments_get_value(outputs, 0, row));
    OK(paddle_matrix_get_value(row, scores[i]));
    OK(paddle_arguments_destroy(inputs));
  }
  OK(paddle_matrix_destroy(row));
  OK(paddle_arguments_destroy(outputs));
  OK(paddle_gradient_machine_destroy(*machine));
  return NULL;
}

int main(int argc, char** argv) {
  static Contents merged, renamed;
  read_file("merged", &merged);
  read_file("renamed.bin", &renamed);
  OK(paddle_init(argc - 1, argv + 1));

  paddle_gradient_machine origin;
  OK(paddle_gradient_machine_create_for_inference_with_parameters(&origin, merged.bytes,
                                                                  merged.size));
  for (int i = 0; i < kThreads; ++i) {
    OK(paddle_gradient_machine_create_shared_param(origin, i % 2 ? renamed.bytes : NULL,
                                                   renamed.size, &machines[i]));
  }
  OK(paddle_gradient_machine_destroy(origin));

  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i)
    REQUIRE(pthread_create(&threads[i], NULL, serve, &machines[i]) == 0);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
  for (int i = 0; i < kSamples; ++i)
    printf("%.8g %.8g %.8g\n", scores[i][0], scores[i][1], scores[i][2]);
  return 0;
}
