#include "pool/supervisor.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/plain_number.hpp"
#include "pool/options.hpp"
#include "umbridge/batch.hpp"
#include "umbridge/codec.hpp"

namespace shoal::pool {
namespace {

using namespace std::chrono_literals;

// How long a server that should be running may refuse connections, and may keep silent on one.
constexpr auto refusal_patience = 2s;
constexpr auto silence_patience = 30s;

std::size_t stated_slots(const http::Response& response) {
  const std::string_view text = response.headers.find(umbridge::slots_header).value_or("1");
  return std::clamp<std::size_t>(leading_number<std::size_t>(text), 1, max_servers);
}

Offer offer_in(const http::Response& info) {
  Offer offer{.slots = stated_slots(info),
              .largest_batch = umbridge::batch_limit(info),
              .balancer_id = std::string(info.headers.find(balancer_id_header).value_or(""))};
  const Json body = Json::parse(info.body);
  if (const Json* models = body.find("models"); models && models->is_array()) {
    for (const Json& name : models->array()) {
      if (name.is_string()) offer.models.push_back(name.string());
    }
  }
  return offer;
}

}  // namespace

Supervisor::Supervisor(http::Loop& loop, sites::Launcher launcher, Events events)
    : loop_(loop),
      launcher_(std::move(launcher)),
      events_(std::move(events)),
      next_step_(loop),
      deadline_(loop),
      reminder_(loop) {}

void Supervisor::start() {
  next_step_.after({}, [this] { launch(); });
}

void Supervisor::launch() {
  // The last life may still hold a GPU, a licence or a file that the next one needs.
  if (launch_ && !launch_->gone()) return next_step_.after(10ms, [this] { launch(); });
  launch_.reset();
  const auto on_address = [this](http::Url url) {
    url_ = std::move(url);

    await_answer(launcher_.start_timeout);
  };
  try {
    launch_ =
        launcher_.launch({.on_address = on_address,
                          .on_end = [this](const std::string& ending) { fail(ending); },
                          .on_refusal = [this](const std::string& words) { go_down(words, true); },
                          .on_expiring = [this](TimePoint end) { on_expiring(end); },
                          .on_usage = [this](double cpu, std::size_t bytes) { record_usage(cpu, bytes); }});
  } catch (const Error& error) {
    fail(fmt::format("could not be launched: {}", error.what()));
  }
}

void Supervisor::on_expiring(TimePoint end) {
  if (!expiry_) began_ = Clock::now();
  expiry_ = end;
}

void Supervisor::remind_unless_answered(const std::string& awaited) {
  if (!failure_.empty()) return;
  reminder_.after(10s, [=, this] {
    events_.notify(fmt::format("waiting for {} to {}{}", name(), awaited + why_unheard(), last_words(5)));
  });
}

std::string Supervisor::why_unheard() const {
  const std::string why = may_be_starting_ && launch_ ? sites::why_unheard(launch_->sockets(), url_) : "";
  return why.empty() ? "" : ". " + why;
}

void Supervisor::record_usage(double cpu_seconds, std::size_t resident_bytes) {
  // A job script runs, and so is measured, before it gives an address.
  if (!usage_ && !up_ && !probe_) remind_unless_answered("write its URL");
  usage_ = Usage{earlier_cpu_seconds_ + cpu_seconds, resident_bytes,
                 std::max(resident_bytes, usage_ ? usage_->peak_resident_bytes : 0)};
  events_.on_usage();
}

void Supervisor::recheck() {
  if (up_ && !probe_) await_answer(std::nullopt);
}

void Supervisor::glance() {
  if (glance_ || probe_) return;
  constexpr auto call = umbridge::Call::info;
  glance_.emplace(loop_, url_).send(method_of(call), path_of(call), {}, [this](const http::Answer& answer) {
    if (answer.fault != http::Fault::none) recheck();
    glance_.reset();
  });
}

void Supervisor::await_answer(std::optional<std::chrono::seconds> start_timeout) {
  may_be_starting_ = start_timeout.has_value();
  probing_since_ = Clock::now();
  const auto limit = start_timeout.value_or(silence_patience);
  const std::string place =
      may_be_starting_
          ? fmt::format(" on $PORT ({}), the port that it must take from its environment", url_.text())
          : "";
  deadline_.after(limit, [=, this] {
    fail(fmt::format("did not answer within {} s{}", limit.count(), place + why_unheard()));
  });
  remind_unless_answered("answer" + place);
  probe_.emplace(loop_, url_);
  probe();
}

void Supervisor::probe() {
  constexpr auto call = umbridge::Call::info;
  probe_->send(method_of(call), path_of(call), {}, [this](const http::Answer& answer) { on_probe(answer); });
}

void Supervisor::on_probe(const http::Answer& answer) {
  const bool answered = answer.fault == http::Fault::none;
  const auto fault = answered ? umbridge::fault_in_info(answer.response) : answer.cause;
  if (!fault) {
    offer_ = offer_in(answer.response);
    probe_.reset();  // A server with one thread serves no other connection while this one is open.
    deadline_.cancel();
    reminder_.cancel();
    if (!up_ && !failure_.empty()) events_.notify(fmt::format("{} is back", name()));
    up_ = true;
    recovery_.on_up();
    return events_.on_up();
  }
  if (answer.fault == http::Fault::unreadable || (answered && answer.response.status < 500)) {
    return fail(fmt::format("cannot be used: {}", *fault));
  }
  const Clock::duration waited = Clock::now() - probing_since_;
  if (!may_be_starting_ && waited >= refusal_patience)
    return fail(fmt::format("does not answer: {}", *fault));
  next_step_.after(std::clamp<Clock::duration>(waited / 8, 2ms, 250ms), [this] { probe(); });
}

void Supervisor::go_down(std::string what, bool refused) {
  if (expiry_ && Clock::now() >= *expiry_ - 2s) what += ", at its time limit";
  refused_ = refused;
  expiry_.reset();
  if (usage_) {
    earlier_cpu_seconds_ = usage_->cpu_seconds;
    usage_->resident_bytes = 0;
  }
  const bool was_up = std::exchange(up_, false);
  const bool was_given_up = given_up();
  const std::string words = last_words(30);
  // UM-Bridge's examples all take port 4242, which is also the balancer's.
  if (!was_up && words.find("ddress already in use") != std::string::npos)
    what += ". Does it listen on a fixed port? It must take the one in $PORT";
  failure_ = fmt::format("{} {}{}", name(), what, words);
  const std::string news = fmt::format("{} {}{}", name(), what, last_words(3));
  stop();
  const TimePoint now = Clock::now();
  next_step_.after(refused ? recovery_.on_refusal(now) : recovery_.on_failure(now), [this] { launch(); });
  if (was_up) events_.notify(news);
  if (given_up() && !was_given_up)
    events_.notify("no longer counting on a server that stays down: " + failure_);
  events_.on_down();
}

void Supervisor::stop() {
  probe_.reset();
  glance_.reset();
  next_step_.cancel();
  deadline_.cancel();
  reminder_.cancel();
  if (launch_) launch_->stop();
}

std::string Supervisor::last_words(std::size_t lines) {
  const std::string output = launch_ ? launch_->last_output(lines) : "";
  return output.empty() ? "" : ". Its last output:" + output;
}

}  // namespace shoal::pool
