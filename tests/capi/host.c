/* A host that has a timer, forks, and reloads from a damaged folder. Prints the first score. */

#define _GNU_SOURCE

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { kRows = 32, kWidth = 512, kStackSize = 1 << 20 };

static uintptr_t main_frame;
static volatile sig_atomic_t ticks, stray_ticks;

static void on_tick(int number) {
  ++ticks;
  if (main_frame - (uintptr_t)&number > kStackSize) ++stray_ticks;
}

static float answer(paddle_gradient_machine machine) {
  paddle_matrix rows = paddle_matrix_create(kRows, kWidth, false);
  paddle_arguments inputs = paddle_arguments_create_none(),
                   outputs = paddle_arguments_create_none();
  paddle_real* numbers;
  OK(paddle_matrix_get_row(rows, 0, &numbers));
  for (int i = 0; i < kRows * kWidth; ++i) numbers[i] = i % 7;
  OK(paddle_arguments_resize(inputs, 1));
  OK(paddle_arguments_set_value(inputs, 0, rows));
  OK(paddle_gradient_machine_forward(machine, inputs, outputs, false));
  OK(paddle_arguments_get_value(outputs, 0, rows));
  OK(paddle_matrix_get_row(rows, 0, &numbers));
  const float first = numbers[0];
  OK(paddle_matrix_destroy(rows));
  OK(paddle_arguments_destroy(inputs));
  OK(paddle_arguments_destroy(outputs));
  return first;
}

static void check_timer(paddle_gradient_machine machine, float expected) {
  signal(SIGALRM, on_tick);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
  while (ticks < 200) REQUIRE(answer(machine) == expected);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
  signal(SIGALRM, SIG_DFL);
  REQUIRE(stray_ticks == 0);
}

static void* keep_busy(void* machine) {
  for (int i = 0; i < 20; ++i) answer(machine);
  return NULL;
}

static void check_forks(paddle_gradient_machine machine, float expected) {
  pthread_t busy;
  REQUIRE(pthread_create(&busy, NULL, keep_busy, machine) == 0);
  for (int i = 0; i < 3; ++i) {
    if (fork() > 0) continue;
    alarm(60);
    REQUIRE(answer(machine) == expected);
    OK(paddle_gradient_machine_destroy(machine));
    exit(0);
  }
  for (int status; wait(&status) > 0;) REQUIRE(status == 0);
  pthread_join(busy, NULL);
}

int main(int argc, char** argv) {
  static Contents config;
  main_frame = (uintptr_t)&argc;
  read_file("wide.bin", &config);
  OK(paddle_init(argc - 1, argv + 1));
  paddle_gradient_machine machine;
  OK(paddle_gradient_machine_create_for_inference(&machine, config.bytes, config.size));
  OK(paddle_gradient_machine_randomize_param(machine));
  const float expected = answer(machine);

  check_timer(machine, expected);
  check_forks(machine, expected);
  REFUSED(paddle_gradient_machine_load_parameter_from_disk(machine, "run"), kPD_UNDEFINED_ERROR,
          "pass-00000 has no file for parameter '_wide.wbias'");
  REQUIRE(answer(machine) == expected);
  printf("%g\n", expected);
  return 0;
}
