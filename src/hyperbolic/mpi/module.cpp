// MPI's default error handler ends all ranks, so no call here returns a failure.
#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#include "hyperbolic/launch.hpp"

namespace shoal::hyperbolic {
namespace {

class MpiLaunch : public Launch {
 public:
  MpiLaunch() {
    // A server solves on another thread than the one that starts it.
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    if (granted < MPI_THREAD_SERIALIZED) {
      std::fputs("shoal needs an MPI that allows threads\n", stderr);
      MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    sharers_ = count_sharers();
    on_exit(end_the_others, nullptr);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int ranks_on_my_cores() const override { return sharers_; }
  void finish() override { MPI_Finalize(); }

  void pass(std::span<const std::byte> sent, int to, std::span<std::byte> received, int from) override {
    MPI_Sendrecv(sent.data(), static_cast<int>(sent.size()), MPI_BYTE, peer(to), 0, received.data(),
                 static_cast<int>(received.size()), MPI_BYTE, peer(from), 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }

  void take_largest(std::span<double> values) override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_MAX,
                  MPI_COMM_WORLD);
  }

  void hear_first(std::span<double> values) override {
    MPI_Request request;
    MPI_Ibcast(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

 private:
  static int peer(int rank) { return rank == nobody ? MPI_PROC_NULL : rank; }

  /// srun would leave the others waiting for ever.
  static void end_the_others(int status, void* /*argument*/) {
    int finished = 0;
    MPI_Finalized(&finished);
    if (finished) return;
    std::fflush(nullptr);
    MPI_Abort(MPI_COMM_WORLD, status);
  }

  static int count_sharers() {
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int ranks = 0;
    MPI_Comm_size(node, &ranks);
    cpu_set_t own;
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof own, &own);
    std::vector<cpu_set_t> all(ranks);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, node);
    MPI_Comm_free(&node);
    const auto overlaps = [&](cpu_set_t other) {
      CPU_AND(&other, &other, &own);
      return CPU_COUNT(&other) > 0;
    };
    return std::max(1, static_cast<int>(std::ranges::count_if(all, overlaps)));
  }

  int rank_ = 0, size_ = 1, sharers_ = 1;
};

}  // namespace
}  // namespace shoal::hyperbolic

shoal::hyperbolic::Launch* shoal_start_mpi() {
  static shoal::hyperbolic::MpiLaunch launch;
  return &launch;
}
