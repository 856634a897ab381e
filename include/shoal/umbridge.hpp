#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "shoal/model.hpp"

namespace shoal {

/// Serves the models by UM-Bridge until SIGINT, SIGTERM or SIGHUP, one evaluation at a time. The port is
/// `port`, else $PORT, else 4242. Only this user on this machine gets in, unless $SHOAL_LISTEN and
/// $SHOAL_TOKEN say otherwise, as they do in a pool's jobs.
void serve(std::vector<std::shared_ptr<const Model>> models, std::optional<std::uint16_t> port = {});

/// A model on a UM-Bridge server or balancer. Each thread that calls it gets a connection of its own.
/// It throws InputError for a request that is refused, and Error for a failed solve or a lost server.
class RemoteModel final : public Model {
 public:
  explicit RemoteModel(std::string url, std::string name = "forward");
  ~RemoteModel() override;

  std::string name() const override { return name_; }
  Sizes input_sizes(const Json& config) const override;
  Sizes output_sizes(const Json& config) const override;
  Vectors evaluate(const Vectors& inputs, const Json& config) const override;
  bool supports(Operation operation) const override;
  Vector differentiate(Operation operation, const Derivative& derivative, const Vectors& inputs,
                       const Json& config) const override;

  /// The outputs for each of many inputs. shoal's balancer gets them in batches, and solves them side by
  /// side.
  std::vector<Vectors> evaluate_all(const std::vector<Vectors>& inputs, const Json& config) const;

 private:
  class Connections;

  std::string name_;
  std::unique_ptr<Connections> connections_;
  std::vector<Operation> operations_;
};

}  // namespace shoal
