#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "http/client.hpp"
#include "umbridge/codec.hpp"

namespace shoal::umbridge {

/// Makes one call at a time to one server, and waits for it. For many at once, see pool/pool.hpp.
class Client {
 public:
  /// Throws InputError if the URL is unusable.
  explicit Client(std::string_view url);

  /// Throws InputError if the model or its config is refused, and Error if no server answers.
  Sizes input_sizes(const std::string& model, const Json& config);
  Sizes output_sizes(const std::string& model, const Json& config);
  std::vector<Operation> operations(const std::string& model);
  Result run(const Request& request);
  /// Evaluates requests that differ only in their inputs, in batches if the server takes them. It hands over
  /// the results in order, a group at a time as they come. Throws Error if no UM-Bridge server answers at the
  /// start.
  void evaluate_all(std::span<const Request> requests,
                    const std::function<void(std::span<const Result>)>& on_results);

 private:
  std::vector<Result> run_batch(std::span<const Request> requests);
  http::Response call(Call call, std::string_view body);

  http::Loop loop_;
  http::Url url_;
  http::Client connection_;
};

}  // namespace shoal::umbridge
