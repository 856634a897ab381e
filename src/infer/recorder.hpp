#pragma once

#include "infer/estimator.hpp"
#include "infer/sampler.hpp"
#include "infer/thinned.hpp"

namespace shoal::infer {

/// Takes every step after warm-up: keeps the draws, feeds the estimators, and passes states to the observer.
class Recorder {
 public:
  /// The target must outlive it.
  Recorder(const Target& target, std::size_t chains, Solves& solves);

  void add(std::size_t chain, const Step& step);

  /// By parameter, chain and draw.
  const std::vector<Vectors>& draws() const { return draws_; }
  /// The most finest steps that any chain has now gone without moving.
  std::size_t longest_standstill() const;
  struct Traffic {
    std::size_t draws = 0;
    std::size_t entries = 0;  ///< Steps that came from another mode.
  };
  /// Of the finest chains, per mode of the target.
  const std::vector<Traffic>& traffic() const { return traffic_; }
  std::size_t divergences() const { return divergences_; }

  /// Fills in the draws and all that follows from them.
  void conclude(Result& result) &&;

 private:
  struct Kept {
    Vector x;
    Vector outputs;  // On the finest stage only.
  };
  struct Track {
    Thinned<Kept> kept;
    std::size_t steps = 0;
    std::size_t standstill = 0;
  };

  const Target& target_;
  Solves& solves_;
  Estimator estimator_;
  std::vector<Vectors> draws_;
  std::vector<std::vector<Track>> tracks_;  // By chain and stage.
  Sizes strides_;                           // Per stage, between the states that the observer gets.
  std::vector<Traffic> traffic_;
  std::size_t divergences_ = 0;
};

}  // namespace shoal::infer
