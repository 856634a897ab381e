#include "cli/simulator_models.hpp"

#include "cli/access_flags.hpp"
#include "cli/form.hpp"
#include "study/simulator_model.hpp"
#include "umbridge/server.hpp"

namespace shoal::cli {
namespace {

using study::SimulatorModel;

bool keeps_environment = false;

/// Gives a simulator's results the name that clients ask for.
class NamedModel final : public Evaluator {
 public:
  NamedModel(std::shared_ptr<study::SimulatorRuns> runs, const std::vector<std::string>& inputs,
             const std::vector<std::string>& outputs)
      : simulator_(std::move(runs), inputs, SimulatorModel::Seeds::of_runs),
        results_(SimulatorModel::model_for(outputs)) {}

  ModelShape shape(const std::string& /*model*/, const Json& config) override {
    return simulator_.shape(results_, config);
  }
  std::size_t slots() const override { return simulator_.slots(); }
  Ticket submit(Request request, Callback done) override {
    request.model = results_;
    return simulator_.submit(std::move(request), std::move(done));
  }
  void cancel(Ticket ticket) override { simulator_.cancel(ticket); }

 private:
  SimulatorModel simulator_;
  const std::string results_;
};

struct Serving {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string name = "forward";
  umbridge::ServeOptions options;
};

ExitStatus serve(Call& call, Serving given) {
  if (given.outputs.empty())
    throw InputError("name each result that the model returns, as in --output energy --output 'curve[20]'");
  jobs::parse_result_keys(given.outputs);
  keeps_environment = call.options.keep_environment;
  auto runs = std::make_shared<study::SimulatorRuns>(connect_to_owner, call.request);
  const bool takes_floats = given.inputs.empty();
  for (const Json& parameter : runs->description().at("parameter_definitions").array()) {
    if (takes_floats && parameter.at("type") == Json("Float"))
      given.inputs.push_back(parameter.at("key").string());
  }
  if (given.inputs.empty())
    throw InputError("the simulator has no Float parameter; name the model's inputs with --input");
  // As for outputs, k[3] is a list of three.
  umbridge::serve(
      std::make_unique<NamedModel>(std::move(runs), study::names_of_numbers(given.inputs), given.outputs),
      given.name, given.options);
  return success;
}

}  // namespace

study::OwnerCall connect_to_owner() {
  const auto owner = std::make_shared<api::Connection>(
      chosen_workspace(),
      api::Connection::Options{.keep_environment = keeps_environment, .outlasts_signals = true});
  return [owner](std::string_view route, Json::Object request) {
    return owner->call(route, std::move(request));
  };
}

study::ProblemFile read_problem(const std::string& path, study::DataIs data) {
  study::ProblemFile file = study::ProblemFile::read(path, data);
  file.connect_to_owner = connect_to_owner;
  return file;
}

void add_simulator_flags(const Command& command) {
  const Command group = command.under("For a simulator");
  add_workspace_flag(group);
  group.flag("--keep-environment", keeps_environment,
             "Use the PATH of the work in progress, even if this shell has another");
}

void add_simulator_serve(const Command& simulator) {
  const Form form(simulator, "serve", "Serve a simulator as a UM-Bridge model; each evaluation is a run");
  const auto given = std::make_shared<Serving>();
  form.text({"simulator", "", "The simulator's name"}, Command::Times::once);
  const auto list = [&](const char* flag, std::vector<std::string>& keys, const char* help) {
    form.command().each(
        flag, "KEY", Command::Times::any, [&keys](const std::string& key) { keys.push_back(key); }, help);
  };
  list("--input", given->inputs, "A parameter in the input vector; may be repeated (default: every Float)");
  list("--output", given->outputs,
       "A result in the output vector, or a list as 'curve[20]'; may be repeated");
  form.command().optional("--name NAME", given->name, "The model's name (default: forward)");
  form.command().optional("--port", given->options.port, "Where clients connect (default: $PORT, else 4242)");
  add_access_flags(form.command(), given->options.access);
  form.may_start_programs();
  form.order();
  form.on_run([given](Call& call) { return serve(call, *given); });
}

}  // namespace shoal::cli
