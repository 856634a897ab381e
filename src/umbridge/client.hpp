#pragma once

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
  Result run(const Request& request);

 private:
  http::Response call(Call call, std::string_view body);

  http::Loop loop_;
  http::Url url_;
  http::Client connection_;
};

}  // namespace shoal::umbridge
