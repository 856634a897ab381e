#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <numeric>

#include "campaign/fields.hpp"
#include "core/evaluator.hpp"
#include "http/url.hpp"
#include "scripting/models.hpp"
#include "umbridge/server.hpp"

namespace shoal::scripting {
namespace {

constexpr std::array<const char*, 4> operation_names{"evaluate", "gradient", "jacobian", "hessian"};
constexpr std::size_t most_remembered_configs = 1000;

/// Throws what the script raised.
Message ask(Channel& script, Json::Object question, const Vector& numbers = {}) {
  script.send(std::move(question), bytes_of(numbers));
  std::optional<Message> answer = script.receive();
  if (!answer) std::_Exit(EXIT_FAILURE);  // A client must see a lost server, not a point that failed.
  const Json* error = answer->head.find("error");
  if (!error) return std::move(*answer);
  if (error->at("type").string() == "InvalidInput") throw InputError("{}", error->at("message").string());
  throw Error("{}", error->at("message").string());
}

Sizes sizes_in(const Json& list) {
  Sizes sizes;
  for (const Json& size : list.array()) sizes.push_back(size.integer());
  return sizes;
}

/// Appends `part` as the vector at `place` among others that are zero.
void append_padded(Vector& numbers, const Vector& part, const Sizes& sizes, std::size_t place) {
  const auto start =
      std::reduce(sizes.begin(), sizes.begin() + static_cast<std::ptrdiff_t>(place), numbers.size());
  numbers.resize(numbers.size() + total(sizes));
  std::ranges::copy(part, std::span(numbers).subspan(start).begin());
}

/// What the models of one script share.
struct Script {
  Channel& solves;  // Only the server's one solving thread uses it.
  Channel& questions;
  std::mutex asking;
};

class ScriptModel : public Model {
 public:
  ScriptModel(Script& script, const Json& description)
      : script_(script),
        name_(description.at("name").string()),
        operations_(description.at("operations").array()) {}

  std::string name() const override { return name_; }
  Sizes input_sizes(const Json& config) const override { return shape(config).inputs; }
  Sizes output_sizes(const Json& config) const override { return shape(config).outputs; }
  bool supports(Operation operation) const override {
    return std::ranges::count(operations_, name_of(operation)) > 0;
  }

  Vectors evaluate(const Vectors& inputs, const Json& config) const override {
    const Sizes sizes = output_sizes(config);
    const Vector outputs = solve(Operation::evaluate, config, join(inputs), {});
    return outputs.size() == total(sizes) ? split(outputs, sizes)
                                          : Vectors{outputs};  // The server refuses it.
  }

  Vector differentiate(Operation operation, const Derivative& wanted, const Vectors& inputs,
                       const Json& config) const override {
    const ModelShape sizes = shape(config);
    const bool is_jacobian = operation == Operation::apply_jacobian;
    Vector numbers = join(inputs);
    Sizes cuts;
    if (!is_jacobian) {
      cuts.push_back(numbers.size());
      append_padded(numbers, wanted.sens, sizes.outputs, wanted.out_wrt);
    }
    if (operation != Operation::gradient) {
      cuts.push_back(numbers.size());
      append_padded(numbers, wanted.vec, sizes.inputs, is_jacobian ? wanted.in_wrt : wanted.in_wrt2);
    }
    const Sizes& parts = is_jacobian ? sizes.outputs : sizes.inputs;
    const Vector whole = solve(operation, config, numbers, cuts);
    if (whole.size() != total(parts)) {
      throw Error("the {} has {} numbers, not {}", name_of(operation).string(), whole.size(), total(parts));
    }
    return split(whole, parts)[is_jacobian ? wanted.out_wrt : wanted.in_wrt];
  }

 private:
  static Json name_of(Operation operation) { return operation_names.at(static_cast<std::size_t>(operation)); }

  ModelShape shape(const Json& config) const {
    const std::scoped_lock lock(script_.asking);
    const std::string key = config.dump(Json::NonFinite::as_words);
    if (const auto known = shapes_.find(key); known != shapes_.end()) return known->second;
    const Json reply = ask(script_.questions, {{"call", "sizes"}, {"model", name_}, {"config", config}}).head;
    if (shapes_.size() == most_remembered_configs) shapes_.clear();
    return shapes_[key] = {sizes_in(reply.at("inputs")), sizes_in(reply.at("outputs"))};
  }

  /// `cuts` are the places at which a further argument begins.
  Vector solve(Operation operation, const Json& config, const Vector& numbers, const Sizes& cuts) const {
    Json::Object call{{"call", name_of(operation)}, {"model", name_}, {"config", config}, {"cuts", cuts}};
    return numbers_in(ask(script_.solves, std::move(call), numbers).bytes);
  }

  Script& script_;
  std::string name_;
  Json::Array operations_;
  mutable std::map<std::string, ModelShape> shapes_;
};

}  // namespace

void serve_models(const Json& request, Channel& solves, Channel& questions) {
  const campaign::Fields fields(request, {"models", "port", "listen", "allow", "questions"});
  Script script{solves, questions};
  std::vector<std::shared_ptr<const Model>> models;
  for (const Json& model : fields.list("models"))
    models.push_back(std::make_shared<ScriptModel>(script, model));
  http::Loop loop;
  const umbridge::Server server(
      loop, std::move(models), http::parse_port(campaign::text_of(request.at("port")), "the port"),
      http::with_environment({.listen = fields.text("listen"), .allow = fields.texts("allow")}));
  solves.send({{"reply", Json::Object{{"url", server.url()}}}});
  for (;;) loop.run();
}

}  // namespace shoal::scripting
