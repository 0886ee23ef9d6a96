// v1's flags that have no effect here. They are accepted so that old scripts run.

#include <gflags/gflags.h>

// Without effect in v1 too, or only in special builds.
DEFINE_string(comment, "", "");
DEFINE_string(feat_file, "", "");
DEFINE_bool(test_all_data_in_one_period, false, "");
DEFINE_int32(log_period_server, 500, "");
DEFINE_int32(enable_grad_share, 104857600, "");
DEFINE_int32(grad_share_block_num, 64, "");
DEFINE_string(python_path, "", "");
DEFINE_string(python_bin, "python2.7", "");
DEFINE_int32(profile_signal, 12, "");
DEFINE_string(profile_data_file, "gperf.prof", "");
DEFINE_bool(nnpack_allocate_outside, true, "");
DEFINE_int32(nnpack_num_threads, 0, "");

// Speed, memory and diagnostics of v1's own machinery.
DEFINE_bool(rnn_use_batch, false, "");
DEFINE_bool(use_nnpack, false, "");
DEFINE_int32(enable_parallel_vector, 0, "");
DEFINE_uint64(pool_limit_size, 536870912, "");
DEFINE_bool(layer_stack_error_only_current_thread, true, "");
DEFINE_bool(thread_local_rand_use_global_seed, false, "");
DEFINE_string(cuda_dir, "", "");
DEFINE_string(cudnn_dir, "", "");
DEFINE_string(lapack_dir, "", "");
DEFINE_string(warpctc_dir, "", "");

// Validation layers only log.
DEFINE_string(predict_file, "", "");

// Parameter servers.
DEFINE_int32(num_gradient_servers, 1, "");
DEFINE_string(pservers, "127.0.0.1", "");
DEFINE_int32(port, 20134, "");
DEFINE_int32(ports_num, 1, "");
DEFINE_int32(ports_num_for_sparse, 0, "");
DEFINE_string(nics, "xgbe0,xgbe1", "");
DEFINE_string(rdma_tcp, "tcp", "");
DEFINE_bool(use_old_updater, false, "");
DEFINE_int32(parallel_thread_num, 1, "");
DEFINE_int32(pserver_num_threads, 1, "");
DEFINE_bool(small_messages, false, "");
DEFINE_int32(sock_send_buf_size, 41943040, "");
DEFINE_int32(sock_recv_buf_size, 41943040, "");
DEFINE_int32(sock_listen_queue_size, 1024, "");
DEFINE_double(async_lagged_ratio_min, 1.0, "");
DEFINE_double(async_lagged_ratio_default, 1.5, "");
DEFINE_bool(check_sparse_distribution_in_pserver, false, "");
DEFINE_bool(show_check_sparse_distribution_log, false, "");
DEFINE_int32(check_sparse_distribution_batches, 100, "");
DEFINE_double(check_sparse_distribution_ratio, 0.6, "");
DEFINE_double(check_sparse_distribution_unbalance_degree, 2.0, "");
DEFINE_bool(start_pserver, false, "");
DEFINE_bool(loadsave_parameters_in_pserver, false, "");
DEFINE_bool(distribute_test, false, "");
