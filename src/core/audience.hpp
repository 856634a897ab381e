#pragma once

#include <functional>
#include <string>

#include "core/json.hpp"

namespace shoal {

/// Follows the one pool or study that this process runs. Its members return at once and throw nothing, so
/// that being watched neither slows the work nor changes it.
class Audience {
 public:
  struct Progress {
    std::string phase;
    double done = 0;
    double total = 0;  ///< 0 if there is no end in sight.
    std::string text;  ///< The status line.
  };

  virtual ~Audience() = default;

  virtual void show_progress(Progress progress) = 0;
  /// Where clients reach a pool.
  virtual void show_url(std::string url) = 0;
  virtual bool wants_view() const = 0;
  /// `make` gives the data of the live view. It is called on another thread, so it must own what it reads.
  virtual void show_view(std::function<Json()> make) = 0;
  /// What a study has found: its summary.json, and the data of its report.
  virtual void show_result(Json summary, Json report) = 0;
};

/// Nullptr if nobody follows it.
inline Audience*& audience() {
  static Audience* current = nullptr;
  return current;
}

}  // namespace shoal
