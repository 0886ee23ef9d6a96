#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "paddle/api/Feed.h"
#include "paddle/api/LayerOutput.h"
#include "paddle/evaluators/MetricValue.h"

// For the typemaps of native.i. Arrays cross as buffers of bytes, so that this needs no NumPy.
// python/py_paddle/slot.py is the other side.

namespace paddle::python {

/// Holds a contiguous buffer for as long as a call lasts.
struct Buffer {
  Buffer() = default;
  ~Buffer() { PyBuffer_Release(&view); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  template <class T>
  std::span<const T> items() const {
    return {static_cast<const T*>(view.buf), view.len / sizeof(T)};
  }
  template <class T>
  void copyTo(std::vector<T>& to) const {
    to.assign(items<T>().begin(), items<T>().end());
  }

  Py_buffer view{};
};

// A conversion that returns false or null has set a Python exception.

/// Copies a buffer, or concatenates a list of them, so that a batch's rows are copied only once.
inline bool gatherValues(PyObject* given, std::vector<float>& values) {
  const bool isList = PyList_Check(given);
  const Py_ssize_t count = isList ? PyList_GET_SIZE(given) : 1;
  std::vector<Buffer> buffers(count);
  size_t size = 0;
  for (Py_ssize_t i = 0; i < count; ++i) {
    PyObject* item = isList ? PyList_GET_ITEM(given, i) : given;
    if (PyObject_GetBuffer(item, &buffers[i].view, PyBUF_SIMPLE) != 0) return false;
    __builtin_prefetch(buffers[i].view.buf);
    size += buffers[i].items<float>().size();
  }
  values.reserve(size);
  for (const Buffer& buffer : buffers)
    values.insert(values.end(), buffer.items<float>().begin(), buffer.items<float>().end());
  return true;
}

inline bool fromPython(PyObject* tuple, InputSlot& slot) {
  HostTensor& column = slot.column;
  int kind = 0;
  int level = 0;
  PyObject* values = nullptr;
  Buffer ids, rowOffsets, starts, subStarts;
  if (!PyArg_ParseTuple(tuple, "iliOy*y*y*y*ll", &kind, &column.type.width, &level, &values,
                        &ids.view, &rowOffsets.view, &starts.view, &subStarts.view,
                        &slot.frameHeight, &slot.frameWidth)) {
    return false;
  }
  column.type.kind = TensorKind(kind);
  column.type.level = SequenceLevel(level);
  if (!gatherValues(values, column.values)) return false;
  ids.copyTo(column.ids);
  rowOffsets.copyTo(column.rowOffsets);
  starts.copyTo(column.sequences.starts);
  subStarts.copyTo(column.sequences.subStarts);
  return true;
}

inline bool fromPython(PyObject* text, std::string& word) {
  PyObject* bytes = nullptr;
  if (!PyUnicode_FSConverter(text, &bytes)) return false;
  word = PyBytes_AS_STRING(bytes);
  Py_DECREF(bytes);
  return true;
}

template <class T>
bool fromPython(PyObject* list, std::vector<T>& items) {
  const Py_ssize_t count = PyList_Size(list);
  for (Py_ssize_t i = 0; i < count; ++i) {
    if (!fromPython(PyList_GET_ITEM(list, i), items.emplace_back())) return false;
  }
  return count >= 0;
}

template <class T>
PyObject* toPython(const std::vector<T>& items) {
  return PyByteArray_FromStringAndSize(reinterpret_cast<const char*>(items.data()),
                                       items.size() * sizeof(T));
}

inline PyObject* toPython(const std::optional<HostTensor>& column) {
  if (!column) Py_RETURN_NONE;
  const TensorType& type = column->type;
  return Py_BuildValue("iliNNNNN", static_cast<int>(type.kind), type.width,
                       static_cast<int>(type.level), toPython(column->values),
                       toPython(column->ids), toPython(column->rowOffsets),
                       toPython(column->sequences.starts), toPython(column->sequences.subStarts));
}

inline PyObject* toPython(const LayerOutput& output) {
  return Py_BuildValue("NNN", toPython(output.value), toPython(output.ids),
                       toPython(output.scores));
}

/// A list of (name, value).
inline PyObject* toPython(const MetricValues& metrics) {
  PyObject* list = PyList_New(std::ssize(metrics));
  for (Py_ssize_t i = 0; list && i < std::ssize(metrics); ++i) {
    PyObject* pair =
        Py_BuildValue("Nd", PyUnicode_DecodeFSDefault(metrics[i].name.c_str()), metrics[i].value);
    if (pair) {
      PyList_SET_ITEM(list, i, pair);
    } else {
      Py_CLEAR(list);
    }
  }
  return list;
}

/// Python code that we called has raised an exception, which is still set.
struct RaisedInPython : std::exception {};

/// Turns the C++ exception that is being handled into a Python exception.
inline void raiseInPython() {
  try {
    throw;
  } catch (const RaisedInPython&) {
    return;
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyObject* message = PyUnicode_DecodeFSDefault(error.what());
    PyErr_SetObject(PyExc_RuntimeError, message);
    Py_XDECREF(message);
  }
}

/// Releases the GIL while it exists.
class WithoutGil {
 public:
  WithoutGil() = default;
  ~WithoutGil() { PyEval_RestoreThread(thread_); }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

}  // namespace paddle::python
