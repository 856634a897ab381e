#include "pool/questions.hpp"

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "pool/subject.hpp"
#include "umbridge/codec.hpp"

namespace shoal::pool {
namespace {

using umbridge::Call;

constexpr std::size_t max_anticipated_models = 32;

/// The same text however a client spells the question. Nothing if the answer should not be kept.
std::optional<std::string> plain_form(Call call, std::string_view body) try {
  if (call == Call::info || body.size() > Questions::max_kept_bytes) return std::nullopt;
  const auto [model, config] = subject_of(body);
  return call == Call::model_info ? model : umbridge::encode_question(model, config);
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

Questions::Questions(http::Loop& loop, Relay& relay, bool anticipates)
    : loop_(loop), relay_(relay), anticipates_(anticipates) {
  relay_.watchers().emplace_back([this] { on_server_up(); });
}

void Questions::ask(Relay::Ticket ticket, Call call, std::string_view body, Callback done) {
  std::optional<Key> key;
  if (auto text = plain_form(call, body)) key.emplace(call, std::move(*text));
  if (const auto found = key ? kept_.find(*key) : kept_.end(); found != kept_.end()) {
    found->second.last_use = ++uses_;
    return done({.body = found->second.answer});
  }
  pose(ticket, {call, std::make_shared<const std::string>(body), std::move(key), std::move(done)});
  not_asked_aside_.insert(ticket);
  relay_.advance();
  ask_aside();
}

void Questions::pose(Relay::Ticket ticket, Open question) {
  relay_.enqueue(ticket, {.call = question.call,
                          .body = *question.body,
                          .priority = std::numeric_limits<int>::max(),
                          .done = [this, ticket](const Reply& reply) { on_answer(ticket, reply.response); }});
  open_.emplace(ticket, std::move(question));
}

void Questions::cancel(Relay::Ticket ticket) {
  if (!relay_.cancel(ticket)) return;
  open_.erase(ticket);
  not_asked_aside_.erase(ticket);
  ask_aside();
}

void Questions::on_answer(Relay::Ticket ticket, const http::Response& response) {
  const Open question = std::move(open_.extract(ticket).mapped());
  not_asked_aside_.erase(ticket);
  keep(question, response);
  if (question.done) question.done(response);
  ask_aside();
}

void Questions::keep(const Open& question, const http::Response& response) {
  if (!question.key) return;
  kept_.erase(*question.key);
  if (response.status != 200 || question.body->size() + response.body.size() > max_kept_bytes ||
      umbridge::is_protocol_error(response)) {
    return;
  }
  if (kept_.size() == max_kept) {
    kept_.erase(std::ranges::min_element(kept_, {}, [](const auto& each) { return each.second.last_use; }));
  }
  kept_[*question.key] = {*question.body, response.body, ++uses_};
}

void Questions::on_server_up() {
  const auto check = [this](Call call, const std::string& body) {
    if (auto text = plain_form(call, body)) {
      pose(relay_.new_ticket(),
           {call, std::make_shared<const std::string>(body), Key(call, std::move(*text))});
    }
  };
  for (auto& [key, kept] : kept_) {
    if (!std::exchange(kept.being_checked, true)) check(key.first, kept.question);
  }
  if (!anticipates_) return;
  // Only once for each model: one that needs a config may fail, or even crash, without it.
  for (const std::string& model : *relay_.fleet().models()) {
    if (anticipated_.size() == max_anticipated_models || !anticipated_.insert(model).second) continue;
    const std::string body = umbridge::encode_question(model, relay_.options().config);
    for (const Call call : {Call::model_info, Call::input_sizes, Call::output_sizes}) check(call, body);
  }
}

void Questions::ask_aside() {
  if (aside_ && relay_.is_waiting(aside_ticket_)) return;
  aside_.reset();
  while (!not_asked_aside_.empty()) {
    aside_ticket_ = not_asked_aside_.extract(not_asked_aside_.begin()).value();
    const Server* server = relay_.is_waiting(aside_ticket_) ? relay_.fleet().next_up() : nullptr;
    if (!server) continue;
    const Open& question = open_.at(aside_ticket_);
    aside_body_ = question.body;
    aside_.emplace(loop_, server->supervisor->url())
        .send(method_of(question.call), path_of(question.call), *aside_body_, [this](http::Answer& answer) {
          if (answer.fault == http::Fault::none && relay_.withdraw(aside_ticket_)) {
            const http::Response& response = answer.response;
            return on_answer(aside_ticket_,
                             response.status == 200 ? response : umbridge::as_protocol_error(response));
          }
          aside_.reset();
          ask_aside();
        });
    return;
  }
}

}  // namespace shoal::pool
