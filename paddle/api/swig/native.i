// The SWIG interface of py_paddle._native. v1's classes are written in python/py_paddle, on top of
// these. Each call releases the GIL. The C++ headers have the documentation.
%module native

%{
#include "paddle/api/HostCall.h"
#include "paddle/api/swig/Conversions.h"
#include "paddle/api/swig/LooseParameters.h"
#include "paddle/api/swig/Settings.h"
#include "paddle/api/swig/SgdBinding.h"
#include "paddle/api/swig/TrainerBinding.h"
#include "paddle/api/swig/UpdaterBinding.h"
#include "paddle/trainer/Version.h"

using namespace paddle;
using namespace paddle::python;
%}

%init %{
startLogging();
%}

%exception {
  try {
    const WithoutGil withoutGil;  // First: a fork holds the GIL while it waits for the call.
    const HostCall call;
    $action
  } catch (const std::exception&) {
    raiseInPython();
    SWIG_fail;
  }
}

%apply long { int64_t };
%apply unsigned long { uint64_t };

%typemap(in) const std::string& (std::string word) {
  if (!fromPython($input, word)) SWIG_fail;
  $1 = &word;
}
%typemap(in) std::vector<std::string> {
  if (!fromPython($input, $1)) SWIG_fail;
}
// As an rvalue, since SWIG copies an argument that is declared by value.
%typemap(in) std::vector<InputSlot>&& (std::vector<InputSlot> given) {
  if (!fromPython($input, given)) SWIG_fail;
  $1 = &given;
}
%typemap(freearg) std::vector<InputSlot>&& ""
%typemap(in) std::span<const char> (Buffer buffer), std::span<const float> (Buffer buffer) {
  if (PyObject_GetBuffer($input, &buffer.view, PyBUF_SIMPLE) != 0) SWIG_fail;
  $1 = buffer.items<decltype($1)::value_type>();
}
%typemap(out) std::string { $result = PyUnicode_DecodeFSDefaultAndSize($1.data(), $1.size()); }
%typemap(out) std::vector<float>, LayerOutput, MetricValues { $result = toPython($1); }

// These have default constructors, so SWIG need not wrap them.
%feature("novaluewrapper") LayerOutput;
struct LayerOutput;
%feature("novaluewrapper") MetricValues;
struct MetricValues;
namespace std {
%feature("novaluewrapper") string;
class string;
template <class T> class vector {};
template <class T> class span {};
}
%template() std::vector<std::string>;
%template() std::vector<InputSlot>;
%template() std::vector<float>;
%template() std::span<const char>;
%template() std::span<const float>;

void setFlags(std::vector<std::string> flags);
bool usesGpu();
void setUseGpu(bool uses);
int trainerCount();
std::string configPath();
std::string configArguments();
bool hasInsertionOrder(const std::string& path);
std::string versionText();
std::vector<float> drawValues(std::span<const char> config);
std::string savedParameterConfigs(const std::string& path);

class EvaluatorState {
 public:
  void clear();
};

%newobject MachineBinding::forStepwiseDecoding;
class MachineBinding {
 public:
  MachineBinding(std::span<const char> config);
  MachineBinding* forStepwiseDecoding() const;

  void randomize();
  void loadFolder(const std::string& folder);
  void loadFile(int parameter, const std::string& path);
  void saveFile(int parameter, const std::string& path);
  void markLoaded(int parameter);
  void beforeWrite();
  void expectWrites();

  bool hasBuffer(int parameter, int type);
  uint64_t addressOf(int parameter, int type);
  std::vector<float> download(int parameter, int type);
  void upload(int parameter, int type, std::span<const float> values);

  void startPass(int pass);
  void forward(std::vector<InputSlot>&& slots, bool isTraining);
  void backward();
  LayerOutput output(const std::string& layer, int topK);
  bool forgetState();

  void enableEvaluators();
  void evaluate(EvaluatorState& state);
  MetricValues metrics(const EvaluatorState& state) const;
  MetricValues loggedMetrics(const EvaluatorState& state) const;
  std::string report(const EvaluatorState& state) const;
  void logSummaries(const EvaluatorState& state) const;
};

class UpdaterBinding {
 public:
  UpdaterBinding(MachineBinding& machine, std::span<const char> config);

  void update(MachineBinding& machine, int64_t batchSize, int pass);
  void finishPass();
  void catchUp();
  void apply();
  void restore();
};

class SgdBinding {
 public:
  SgdBinding(MachineBinding& machine, std::span<const char> config);

  void start();
  void feed(std::vector<InputSlot>&& slots);
  double forwardBackward();
  void update(bool keepsLayers);
  void finishPass();
  void stop();

  std::vector<float> gradient(int parameter);
  MetricValues batchMetrics() const;
  MetricValues passMetrics() const;

  void startTest();
  double test(std::vector<InputSlot>&& slots);
  MetricValues finishTest();

  void apply();
  void restore();
};

class TrainerBinding {
 public:
  TrainerBinding(MachineBinding& machine, std::span<const char> config);

  void startPass();
  void finishPass();
  void finish();
  int passId() const;
  bool shouldStop() const;

  void train(std::vector<InputSlot>&& slots, int64_t size);
  bool trainOnNext();
  bool forwardNext();

  void startTest();
  void test(std::vector<InputSlot>&& slots, int64_t size);
  void finishTest();

  LayerOutput output(const std::string& layer, int topK);
};
