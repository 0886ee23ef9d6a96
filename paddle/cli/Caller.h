#pragma once

#include <nlohmann/json.hpp>

// A Python program that runs this one as a job (python/paddle/jobs.py). It names a descriptor in
// $PADDLE_CALLER, and reads a line of JSON from it for each fact.

namespace paddle {

/// If there is a caller, its death from now on stops this process as SIGTERM does.
void connectToCaller();

/// Returns false if there is no caller.
bool tellCaller(const char* key, const nlohmann::json& value);

}  // namespace paddle
