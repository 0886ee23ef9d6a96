#include <glog/logging.h>

#include <csignal>
#include <cstdlib>

#include "paddle/base/Files.h"
#include "paddle/base/Interrupt.h"
#include "paddle/cli/Caller.h"
#include "paddle/cli/ClusterFlags.h"
#include "paddle/cli/Flags.h"
#include "paddle/cli/Jobs.h"
#include "paddle/cli/OutputChecks.h"
#include "paddle/cli/Terminal.h"

namespace paddle {
namespace {

void run(Options options) {
  configureForTerminal(options);
  if (options.job == Job::kSchema) return runSchemaJob();
  if (options.job == Job::kPredict) return runPredictJob(options);
  if (options.job == Job::kGenerate) return runGenerateJob(options);
  if (options.job == Job::kMergeModel) return runMergeModelJob(options);
  if (options.job == Job::kColumnStatistics) return runColumnStatisticsJob(options);
  if (options.job == Job::kTest) return runTestJob(options);
  if (options.job == Job::kExportGraph || options.job == Job::kExportParameters)
    return runExportJob(options);
  Session session(options);
  requireReplaceableOutputs(session);
  switch (options.job) {
    case Job::kTrain: return runTrainJob(session);
    case Job::kTime: return runTimeJob(session);
    case Job::kCheck: return runCheckJob(session);
    case Job::kCheckGrad: return runCheckGradJob(session);
    case Job::kColumnStatistics:
    case Job::kExportGraph:
    case Job::kExportParameters:
    case Job::kTest:
    case Job::kPredict:
    case Job::kGenerate:
    case Job::kSchema:
    case Job::kMergeModel: break;
  }
}

int exitWithError(const Error& error, Communicator communicator) {
  if (communicator.isLaunched() || !tellCaller("error", error.what()))
    communicator.finalizeWithError(error);
  return 1;
}

}  // namespace
}  // namespace paddle

int main(int argc, char** argv) {
  paddle::reserveStandardStreams();
  paddle::connectToCaller();
  if (!std::getenv("GLOG_logtostderr")) FLAGS_logtostderr = true;
  FLAGS_log_year_in_prefix = false;
  google::InitGoogleLogging(argv[0]);
  // Such writes then return errors. A failed write of an output is reported, and one of the log is
  // ignored.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  paddle::Communicator communicator;
  try {
    paddle::Options options = paddle::parseFlags(argc, argv);
    communicator = paddle::Communicator::init();
    paddle::handleStopSignals();  // After MPI, whose libraries may bring handlers of their own.
    paddle::configureForCluster(options, communicator);
    paddle::run(options);
    communicator.runOnAllRanks([] {});  // Another rank may yet fail.
    communicator.finalize();
    return 0;
  } catch (const paddle::Interrupted& interrupted) {
    communicator.finalize();
    return 128 + interrupted.signal;
  } catch (const paddle::ClosedPipe& error) {
    return communicator.isLaunched() ? paddle::exitWithError(error, communicator) : 128 + SIGPIPE;
  } catch (const paddle::Error& error) {
    return paddle::exitWithError(error, communicator);
  } catch (const std::filesystem::filesystem_error& error) {
    return paddle::exitWithError(paddle::Error(error.what()), communicator);
  } catch (const std::bad_alloc&) {
    return paddle::exitWithError(paddle::Error("out of memory"), communicator);
  }
}
