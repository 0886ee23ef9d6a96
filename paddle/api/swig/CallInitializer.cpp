#include "paddle/api/swig/CallInitializer.h"

#include "paddle/api/swig/Conversions.h"
#include "paddle/base/Fork.h"

namespace paddle::python {
namespace {

struct HeldGil {
  HeldGil() = default;
  ~HeldGil() { PyGILState_Release(state); }
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;

  PyGILState_STATE state = PyGILState_Ensure();
};

using Reference = std::unique_ptr<PyObject, decltype(&Py_DecRef)>;

Reference owned(PyObject* object) {
  if (!object) throw RaisedInPython();
  return {object, Py_DecRef};
}

}  // namespace

std::vector<float> callInitializer(const ParameterConfig& config) {
  const std::string message = config.SerializeAsString();
  const ForksAllowed forksAllowed;
  const HeldGil gil;
  const Reference module = owned(PyImport_ImportModule("py_paddle.configs"));
  const Reference array = owned(PyObject_CallMethod(module.get(), "initial_values_of", "y#",
                                                    message.data(), std::ssize(message)));
  Buffer buffer;
  if (PyObject_GetBuffer(array.get(), &buffer.view, PyBUF_SIMPLE) != 0) throw RaisedInPython();
  std::vector<float> values;
  buffer.copyTo(values);
  return values;
}

}  // namespace paddle::python
