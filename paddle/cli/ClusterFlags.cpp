#include "paddle/cli/ClusterFlags.h"

#include <gflags/gflags.h>
#include <glog/logging.h>
#include <unistd.h>

#include <bitset>
#include <set>

#include "paddle/base/Cores.h"
#include "paddle/cli/Flags.h"

DECLARE_bool(local);
DECLARE_bool(loadsave_parameters_in_pserver);
DECLARE_int32(num_gradient_servers);

namespace paddle {
namespace {

void checkWithoutLauncher() {
  if (!FLAGS_local) {
    fail(
        "--local=false needs mpirun, since there are no parameter servers. Start all trainers with "
        "one command, without --trainer_id:\n  mpirun -n {} --host HOST1,HOST2,... --bind-to none "
        "paddle train FLAGS",
        FLAGS_num_gradient_servers > 1 ? std::to_string(FLAGS_num_gradient_servers) : "TRAINERS");
  }
  if (FLAGS_loadsave_parameters_in_pserver)
    fail("--loadsave_parameters_in_pserver cannot be used with --local=true");
}

void checkAgainstMpi(const Options& options, Communicator communicator) {
  if (isFlagSet("num_gradient_servers") && FLAGS_num_gradient_servers != communicator.worldSize()) {
    fail("--num_gradient_servers={} disagrees with MPI, which has {} ranks; leave the flag out",
         FLAGS_num_gradient_servers, communicator.worldSize());
  }
  if (isFlagSet("trainer_id") && options.trainerId != communicator.rank()) {
    fail("--trainer_id={} disagrees with MPI, by which this is rank {}; leave the flag out",
         options.trainerId, communicator.rank());
  }
  if (communicator.isSingleRank()) return;
  if (isFlagSet("local") && FLAGS_local) {
    fail("--local=true disagrees with MPI, which has {} ranks; leave the flag out",
         communicator.worldSize());
  }
  if (options.job != Job::kTrain && options.job != Job::kTest && options.job != Job::kTime)
    fail("this job runs in one process, and MPI has {} ranks; start it without mpirun",
         communicator.worldSize());
}

/// The flags that must be equal on all ranks: those of Flags.cpp that do not describe one machine.
std::vector<std::string> commonFlags() {
  const std::set<std::string> perMachine = {
      "trainer_id",   "local",           "trainer_count",
      "threads",      "gpu_id",          "allow_only_one_model_on_one_gpu",
      "blas",         "config",          "config_args",
      "save_dir",     "init_model_path", "predict_output_dir",
      "continue_from"};
  std::vector<gflags::CommandLineFlagInfo> flags;
  gflags::GetAllFlags(&flags);
  std::vector<std::string> facts;
  for (const gflags::CommandLineFlagInfo& flag : flags) {
    if (flag.filename.ends_with("/Flags.cpp") && !perMachine.contains(flag.name))
      facts.push_back(fmt::format("--{}={}", flag.name, flag.current_value));
  }
  return facts;
}

/// This rank's share of the cores that it has in common with other ranks on its host.
int coresOfRank(Communicator communicator) {
  struct Placement {
    std::array<char, 256> host{};
    std::bitset<1024> cores;
  } own;
  gethostname(own.host.data(), own.host.size() - 1);
  for (const int core : affinityMask()) own.cores.set(core % own.cores.size());
  int onHost = 0;
  int onItsCores = 0;
  for (const Placement& other : communicator.allGather(own)) {
    if (other.host != own.host) continue;
    ++onHost;
    if ((other.cores & own.cores).any()) ++onItsCores;
  }
  return usableCores(onItsCores, onHost);
}

}  // namespace

void configureForCluster(Options& options, Communicator communicator) {
  if (!communicator.isLaunched()) return checkWithoutLauncher();
  communicator.runOnAllRanks([&] { checkAgainstMpi(options, communicator); });
  communicator.requireSame(commonFlags());

  options.communicator = communicator;
  options.trainerId = communicator.rank();
  const int cores = coresOfRank(communicator);
  if (options.compute.threads == 0) options.compute.threads = cores;
  if (!isFlagSet("gpu_id")) options.compute.localRank = communicator.localRank();
  if (!communicator.isRoot()) {
    FLAGS_minloglevel = google::GLOG_ERROR;
    options.logging.dotPeriod = 0;
  }
  LOG(INFO) << "MPI has " << communicator.worldSize() << " ranks, and this is the log of rank 0";
  const int wanted = std::max(options.compute.trainerCount, options.compute.threads);
  LOG_IF(WARNING, coresInAffinityMask() < wanted)
      << "This rank may use " << coresInAffinityMask()
      << " of the machine's cores, and has work for " << wanted << "; give mpirun --bind-to none";
}

}  // namespace paddle
