#pragma once

namespace paddle {

/// The multiplications and additions of all products and convolutions that this thread has run.
double flopsOfThisThread();

}  // namespace paddle
