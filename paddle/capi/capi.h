/* The C inference library: #include <paddle/capi.h> and link libpaddle_capi_shared.
 *
 * Handles share their storage: setting or getting a slot copies nothing, and destroying one handle
 * leaves the others valid. A handle must not be used by two threads at once. */

#ifndef PADDLE_CAPI_H
#define PADDLE_CAPI_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef float paddle_real;
typedef void* paddle_matrix;
typedef void* paddle_ivector;
typedef void* paddle_arguments;
typedef void* paddle_gradient_machine;

/* ---- Errors */

typedef enum {
  kPD_NO_ERROR = 0,
  kPD_NULLPTR = 1,         /* A null argument, or an empty handle where data is needed. */
  kPD_OUT_OF_RANGE = 2,    /* A slot, row or level that is not there. */
  kPD_PROTOBUF_ERROR = 3,  /* A config that does not parse. */
  kPD_NOT_SUPPORTED = 4,   /* Something that this kind of matrix cannot do. */
  kPD_UNDEFINED_ERROR = -1 /* Anything else. Its message also goes to stderr. */
} paddle_error;

const char* paddle_error_string(paddle_error error);
/* What went wrong in this thread's last call that failed. Valid until the next one fails. */
const char* paddle_last_error_message(void);

/* ---- Starting */

/* Flags only, with no program name: --threads, --use_gpu, --gpu_id and --trainer_count. Others have
 * no effect, and nor have calls after the first that succeeds. Without --threads, a machine uses
 * every core, unless it was made to share parameters. */
paddle_error paddle_init(int argc, char** argv);
/* A thread needs no preparing. This is here for programs that call it. */
paddle_error paddle_init_thread(void);

/* ---- Matrices. They are row-major, and in the host's memory whatever `gpu` says.
 * The functions that return a handle return null if there is no room. */

paddle_matrix paddle_matrix_create(uint64_t height, uint64_t width, bool gpu);
/* Compressed rows, to be filled by paddle_matrix_sparse_copy_from. */
paddle_matrix paddle_matrix_create_sparse(uint64_t height, uint64_t width, uint64_t nnz,
                                          bool binary, bool gpu);
/* An empty handle, to receive an output. */
paddle_matrix paddle_matrix_create_none(void);
paddle_error paddle_matrix_destroy(paddle_matrix matrix);

paddle_error paddle_matrix_set_row(paddle_matrix matrix, uint64_t row, const paddle_real* values);
/* Points into the matrix. The later rows follow. */
paddle_error paddle_matrix_get_row(paddle_matrix matrix, uint64_t row, paddle_real** values);
/* Both copy all of it. */
paddle_error paddle_matrix_set_value(paddle_matrix matrix, const paddle_real* values);
paddle_error paddle_matrix_get_value(paddle_matrix matrix, paddle_real* values);
/* Either may be null. */
paddle_error paddle_matrix_get_shape(paddle_matrix matrix, uint64_t* height, uint64_t* width);
/* height + 1 offsets into `columns`. A binary matrix takes null and 0 for the values. */
paddle_error paddle_matrix_sparse_copy_from(paddle_matrix matrix, const int* offsets,
                                            uint64_t offset_count, const int* columns,
                                            uint64_t column_count, const float* values,
                                            uint64_t value_count);

/* ---- Vectors of integers */

/* Without `copy`, the array must outlive every use of the vector. */
paddle_ivector paddle_ivector_create(int* items, uint64_t size, bool copy, bool gpu);
paddle_ivector paddle_ivector_create_none(void);
paddle_error paddle_ivector_destroy(paddle_ivector vector);

/* Points into the vector. */
paddle_error paddle_ivector_get(paddle_ivector vector, int** items);
paddle_error paddle_ivector_get_size(paddle_ivector vector, uint64_t* size);
/* Keeps the first items. A vector that grows moves into memory of its own. */
paddle_error paddle_ivector_resize(paddle_ivector vector, uint64_t size);

/* ---- Arguments: a slot for each input, or for each output, in the config's order.
 * A getter points an existing handle at the slot's data. */

paddle_arguments paddle_arguments_create_none(void);
paddle_error paddle_arguments_destroy(paddle_arguments arguments);
paddle_error paddle_arguments_resize(paddle_arguments arguments, uint64_t size);
paddle_error paddle_arguments_get_size(paddle_arguments arguments, uint64_t* size);

paddle_error paddle_arguments_set_value(paddle_arguments arguments, uint64_t slot,
                                        paddle_matrix matrix);
paddle_error paddle_arguments_get_value(paddle_arguments arguments, uint64_t slot,
                                        paddle_matrix matrix);
paddle_error paddle_arguments_set_ids(paddle_arguments arguments, uint64_t slot,
                                      paddle_ivector ids);
paddle_error paddle_arguments_get_ids(paddle_arguments arguments, uint64_t slot,
                                      paddle_ivector ids);
/* The first row of each sequence (level 0) or sub-sequence (level 1), then the number of rows. */
paddle_error paddle_arguments_set_sequence_start_pos(paddle_arguments arguments, uint64_t slot,
                                                     uint32_t level, paddle_ivector starts);
paddle_error paddle_arguments_get_sequence_start_pos(paddle_arguments arguments, uint64_t slot,
                                                     uint32_t level, paddle_ivector starts);
/* The sides of the slot's images, which must be those in the config. */
paddle_error paddle_arguments_set_frame_shape(paddle_arguments arguments, uint64_t slot,
                                              uint64_t height, uint64_t width);

/* ---- Machines */

/* From a serialized ModelConfig. All parameters are 0. */
paddle_error paddle_gradient_machine_create_for_inference(paddle_gradient_machine* machine,
                                                          const void* config, int size);
/* From the bytes of a merged model, which may be freed afterwards. */
paddle_error paddle_gradient_machine_create_for_inference_with_parameters(
    paddle_gradient_machine* machine, const void* merged, uint64_t size);
/* From a checkpoint, a save_dir, a tar file of either, or a merged model. `layers` names the
 * outputs, separated by commas. If it is null, they are the predictions that the costs judge. */
paddle_error paddle_gradient_machine_create_from_path(paddle_gradient_machine* machine,
                                                      const char* path, const char* layers);
/* One that uses the parameters of `origin`, matched by position, and can run at the same time.
 * With a null `config` it has the same model too. Either may be destroyed first. */
paddle_error paddle_gradient_machine_create_shared_param(paddle_gradient_machine origin,
                                                         const void* config, int size,
                                                         paddle_gradient_machine* machine);
paddle_error paddle_gradient_machine_destroy(paddle_gradient_machine machine);

/* Neither may be called while a machine with these parameters runs. `folder` is a checkpoint, or a
 * save_dir for its best one or else its newest. If loading fails, the values stay as they were. */
paddle_error paddle_gradient_machine_load_parameter_from_disk(paddle_gradient_machine machine,
                                                              const char* folder);
paddle_error paddle_gradient_machine_randomize_param(paddle_gradient_machine machine);

/* Gives `outputs` a slot for each output layer. */
paddle_error paddle_gradient_machine_forward(paddle_gradient_machine machine,
                                             paddle_arguments inputs, paddle_arguments outputs,
                                             bool is_train);
/* The same for a model that was trained on a table, with a sample for each row of the text. That is
 * read as `paddle predict` reads a file. In place of a cost it gives the prediction that the cost
 * judges, in the table's units. */
paddle_error paddle_gradient_machine_forward_csv(paddle_gradient_machine machine, const char* text,
                                                 uint64_t size, paddle_arguments outputs);
/* The class or word that an id stands for in that slot of those outputs. It lives as long as the
 * machine. */
paddle_error paddle_gradient_machine_get_class_name(paddle_gradient_machine machine, uint64_t slot,
                                                    uint64_t id, const char** name);
/* Appends a slot with what any layer gave in the last forward. */
paddle_error paddle_gradient_machine_get_layer_output(paddle_gradient_machine machine,
                                                      const char* layer,
                                                      paddle_arguments arguments);

#ifdef __cplusplus
}
#endif

#endif
