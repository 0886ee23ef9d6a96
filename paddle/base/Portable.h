#pragma once

/// Marks a function that both the host and GPU kernels call.
#ifdef __CUDACC__
#define PADDLE_PORTABLE __host__ __device__
#else
#define PADDLE_PORTABLE
#endif
