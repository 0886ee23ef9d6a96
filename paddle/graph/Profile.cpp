#include "paddle/graph/Profile.h"

#include <utility>

#include "paddle/tensor/Device.h"

namespace paddle {

Profile::Entry* Profile::switchTo(Entry* next) {
  // After an error the device may fail again, and this is called from a destructor.
  if (std::uncaught_exceptions() == 0) toHost(device_, probe_.data());
  const auto now = std::chrono::steady_clock::now();
  if (open_) {
    open_->seconds += std::chrono::duration<double>(now - openedAt_).count();
    open_->flops += flopsOfThisThread() - flopsBefore_;
  }
  openedAt_ = now;
  flopsBefore_ = flopsOfThisThread();
  return std::exchange(open_, next);
}

}  // namespace paddle
