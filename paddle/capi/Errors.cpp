#include "paddle/capi/Errors.h"

#include <cstdio>

namespace paddle::capi {
namespace {

thread_local std::string lastMessage;

}  // namespace

paddle_error recordError() {
  try {
    throw;
  } catch (const CodedError& refusal) {
    lastMessage = refusal.what();
    return refusal.code;
  } catch (const std::bad_alloc&) {
    lastMessage = "out of memory";
  } catch (const std::exception& error) {
    lastMessage = error.what();
  }
  // Programs that were written for v1 never ask for the message, and the code tells them nothing.
  std::fprintf(stderr, "paddle: %s\n", lastMessage.c_str());
  return kPD_UNDEFINED_ERROR;
}

}  // namespace paddle::capi

const char* paddle_last_error_message() { return paddle::capi::lastMessage.c_str(); }

const char* paddle_error_string(paddle_error error) {
  switch (error) {
    case kPD_NO_ERROR: return "";
    case kPD_NULLPTR: return "nullptr error";
    case kPD_OUT_OF_RANGE: return "out of range error";
    case kPD_PROTOBUF_ERROR: return "protobuf error";
    case kPD_NOT_SUPPORTED: return "not supported error";
    default: return "undefined error";
  }
}
